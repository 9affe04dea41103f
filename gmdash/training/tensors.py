"""From NumPy and SciPy to torch, and onto a device."""

import warnings
from collections.abc import Callable
from typing import Any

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


class _SparseProduct(torch.autograd.Function):
    """torch's own backward pass transposes the matrix anew each time."""

    @staticmethod
    def forward(context: Any, x: Tensor, matrix: Tensor, transposed: Tensor) -> Tensor:
        context.transposed = transposed
        return matrix @ x.contiguous()

    @staticmethod
    def backward(context: Any, *grads: Tensor) -> tuple[Tensor, None, None]:
        return context.transposed @ grads[0].contiguous(), None, None


def sparse_operator(matrix: Sparse, device: str) -> Callable[[Tensor], Tensor]:
    matrix = matrix.astype(np.float32)
    pair = sparse_tensor(matrix, device), sparse_tensor(matrix.T, device)
    return lambda x: _SparseProduct.apply(x, *pair)
