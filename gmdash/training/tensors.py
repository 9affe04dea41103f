"""From NumPy and SciPy to torch, and onto a device."""

import warnings

import numpy as np
import torch
from torch import Tensor

from gmdash.arrays import Sparse
from gmdash.errors import InputError


def choose_device(wanted: str) -> str:
    """`auto` is CUDA where there is one, else the CPU."""
    if wanted == "cpu":
        return "cpu"
    if torch.cuda.is_available():
        return "cuda"
    if wanted == "cuda":
        raise InputError("PyTorch finds no CUDA GPU on this machine. Use --device cpu or auto.")
    return "cpu"


def sparse_tensor(matrix: Sparse, device: str | torch.device) -> Tensor:
    matrix = matrix.tocsr()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")
        return torch.sparse_csr_tensor(
            torch.from_numpy(matrix.indptr.astype(np.int32, copy=False)),
            torch.from_numpy(matrix.indices.astype(np.int32, copy=False)),
            torch.from_numpy(matrix.data),
            matrix.shape,
            check_invariants=False,
        ).to(device)
