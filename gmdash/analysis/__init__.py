"""Statistics over results, and diagnostics of datasets."""
