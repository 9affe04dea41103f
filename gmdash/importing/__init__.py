"""From a user's files or objects to a graph: first tables, then the role of each column."""
