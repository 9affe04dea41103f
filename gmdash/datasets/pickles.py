"""Read the pickled upstream files as plain arrays, running none of their code.

This also spares the page process an import of torch and PyG, which takes seconds.
"""

import pickle
import zipfile
from collections import OrderedDict, defaultdict
from pathlib import Path
from typing import IO, Any

import numpy as np
from scipy import sparse


class _Inert:
    """Stands in for a pickled class and keeps only its state."""

    def __init__(self, *_: Any) -> None:
        self.state: Any = None

    def __setstate__(self, state: Any) -> None:
        self.state = state


def _tensor(storage: Any, offset: int, shape: Any, strides: Any, *_: Any) -> Any:
    steps = [stride * storage.itemsize for stride in strides]
    return np.ndarray(shape, storage.dtype, storage, offset * storage.itemsize, steps).copy()


_ALLOWED: dict[str, Any] = {
    "numpy.core.multiarray._reconstruct": np.empty(0).__reduce__()[0],
    "numpy.ndarray": np.ndarray,
    "numpy.dtype": np.dtype,
    "scipy.sparse.csr.csr_matrix": _Inert,
    "collections.defaultdict": defaultdict,
    "collections.OrderedDict": OrderedDict,
    "__builtin__.list": list,
    "torch.BoolStorage": "?",
    "torch.LongStorage": "<i8",
    "torch.FloatStorage": "<f4",
    "torch.DoubleStorage": "<f8",
    "torch.Size": tuple,
    "torch._utils._rebuild_tensor_v2": _tensor,
    "torch._utils._rebuild_sparse_tensor": _Inert,
    "torch.serialization._get_layout": _Inert,
    "torch_geometric.data.data.Data": _Inert,
    "torch_geometric.data.data.DataEdgeAttr": _Inert,
    "torch_geometric.data.data.DataTensorAttr": _Inert,
    "torch_geometric.data.storage.GlobalStorage": _Inert,
}


class _Unpickler(pickle.Unpickler):
    def __init__(self, content: IO[bytes], storages: zipfile.Path | None = None) -> None:
        super().__init__(content, encoding="latin1")
        self.storages = storages

    def find_class(self, module: str, name: str) -> Any:
        if f"{module}.{name}" not in _ALLOWED:
            raise pickle.UnpicklingError(f"{module}.{name} is not allowed in a data file")
        return _ALLOWED[f"{module}.{name}"]

    def persistent_load(self, reference: Any) -> Any:
        _, dtype, key, *_ = reference
        assert self.storages is not None
        return np.frombuffer((self.storages / key).read_bytes(), dtype)


def read_pickle(path: Path) -> Any:
    """A Python 2 pickle of an array, a dictionary of lists, or a CSR matrix (made dense)."""
    with path.open("rb") as content:
        value = _Unpickler(content).load()
    if not isinstance(value, _Inert):
        return value
    parts = tuple(value.state[name] for name in ("data", "indices", "indptr"))
    return sparse.csr_array(parts, shape=value.state["_shape"]).toarray()


def read_pyg_data(path: Path) -> dict[str, Any]:
    """The attributes of a PyG `Data` object written by `torch.save`."""
    with zipfile.ZipFile(path) as archive:
        (folder,) = zipfile.Path(archive).iterdir()
        with archive.open(f"{folder.name}/data.pkl") as content:
            data = _Unpickler(content, folder / "data").load()
    return dict(data.state["_store"].state["_mapping"])
