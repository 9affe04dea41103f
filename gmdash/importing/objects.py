"""Graphs that are already in memory: PyG's and NetworkX's."""

from typing import Any

from gmdash.errors import InputError
from gmdash.importing import graphs
from gmdash.importing.files import Tables


def array(tensor: Any) -> Any:
    return tensor.detach().to_dense().cpu().numpy()


def tables_of(data: Any, name: str) -> tuple[Tables, dict[str, Any]]:
    """With the roles that its columns have unless the caller says otherwise."""
    usual: dict[str, Any] = {"id": graphs.ID, "label": graphs.LABEL}
    if hasattr(data, "edge_index"):
        if data.x is None or data.y is None:
            raise InputError("A PyG graph needs features in x and labels in y.")
        pairs = None if data.edge_index is None else array(data.edge_index).T
        found = graphs.from_arrays(name, array(data.x), array(data.y), pairs)
        return Tables(*found), usual | {"unlabelled": -1}
    if hasattr(data, "adjacency"):
        return Tables(*graphs.from_records(name, data.nodes(data=True), data.edges())), usual
    raise InputError(f"That is a {type(data).__name__}, not a PyG Data or a NetworkX graph.")
