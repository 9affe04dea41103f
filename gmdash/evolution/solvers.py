"""Two ways to take EGS's step X ← (K − XXᵀ/c)⁻¹ X₀, where K = I + Δ₀/(2λ₁) and c = 8λ₁λ₂."""

import torch
from torch import Tensor

from gmdash.arrays import Sparse
from gmdash.errors import RunError
from gmdash.training.tensors import Map, dense_product, sparse_product, sparse_tensor

CPU_BLOCK = 32  # columns solved together, so that their vectors stay in the cache
PIVOT_BLOCK = 192
MAX_CG_STEPS = 20_000


def conjugate_gradients(k: Map, right: Tensor, guess: Tensor, tolerance: float) -> Tensor:
    """K⁻¹·right for a sparse positive definite K, each column to a relative residual."""
    width = right.shape[1] if right.is_cuda else CPU_BLOCK
    solution = torch.empty_like(right)
    for b, x0, out in zip(*(t.split(width, 1) for t in (right, guess, solution)), strict=True):
        x = x0.clone(memory_format=torch.contiguous_format)
        residual = b - k(x)
        direction, size = residual.clone(), _dots(residual, residual)
        enough = tolerance**2 * torch.maximum(_dots(b, b), size)
        for _ in range(MAX_CG_STEPS):
            if not (size > enough).any():
                break
            image = k(direction)
            step = _ratio(size, _dots(direction, image))
            x.addcmul_(direction, step)
            residual.addcmul_(image, step, value=-1)
            size, before = _dots(residual, residual), size
            torch.addcmul(residual, direction, _ratio(size, before), out=direction)
        else:
            raise RunError("The smoothing step of EGS cannot be solved. Try a larger λ₁.")
        out.copy_(x)
    return solution


def _dots(a: Tensor, b: Tensor) -> Tensor:
    return (a * b).sum(0)


def _ratio(top: Tensor, bottom: Tensor) -> Tensor:
    """A column that is already solved gets 0, not 0/0."""
    return torch.where(bottom > 0, top / bottom, 0)


def gram(a: Tensor, b: Tensor | None = None) -> Tensor:
    """AᵀB where that is known to be symmetric, so that the upper blocks can be mirrored."""
    b = a if b is None else b
    size = a.shape[1]
    width = max(256, -(-size // 6))
    product = a.new_empty(size, size)
    for start in range(0, size, width):
        end = start + width
        product[start:end, :end] = dense_product(a[:, start:end].T, b[:, :end])
        product[:start, start:end] = product[start:end, :start].T
    return product


def _solve_definite(matrix: Tensor, right: Tensor) -> None:
    """Block elimination, which needs no pivots here and is nearly all products. Both are lost."""
    size = len(matrix)
    blocks = [(start, start + PIVOT_BLOCK) for start in range(0, size, PIVOT_BLOCK)]
    for index, (start, end) in enumerate(blocks):
        inverse = torch.cholesky_inverse(torch.linalg.cholesky(matrix[start:end, start:end]))
        below = matrix[end:, start:end]
        # The upper triangle is free to hold the eliminated rows.
        matrix[start:end, end:] = beside = dense_product(inverse, below.T)
        right[start:end] = dense_product(inverse, right[start:end])
        dense_product(-below, right[start:end], onto=right[end:])
        for top, bottom in blocks[index + 1 :]:
            rows = -matrix[top:bottom, start:end]
            dense_product(rows, beside[:, : bottom - end], onto=matrix[top:bottom, end:bottom])
    for start, end in reversed(blocks):
        dense_product(-matrix[start:end, end:], right[end:], onto=right[start:end])


def _solve(matrix: Tensor, right: Tensor, definite: bool) -> Tensor:
    if definite:
        solution = right.clone(memory_format=torch.contiguous_format)
        _solve_definite(matrix, solution)
        return solution
    solution, singular = torch.linalg.solve_ex(matrix, right)
    if singular:
        raise RunError("EGS as printed has met a singular matrix: it does not converge here.")
    return solution


class Woodbury:
    """With B = K⁻¹X₀ and W = K⁻¹X:  X ← B + W (cI − XᵀW)⁻¹ XᵀB.  No n × n matrix is made."""

    def __init__(
        self, k: Sparse, start: Tensor, c: float, definite: bool, tolerance: float
    ) -> None:
        self.k = sparse_product(k, start.device)
        self.c, self.definite, self.tolerance = c, definite, tolerance
        self.smoothed = self.w = self.x = conjugate_gradients(self.k, start, start, tolerance)

    def size(self) -> float:
        """‖XᵀX‖² at the current X."""
        return float(gram(self.x).square_().sum())

    def step(self) -> None:
        self.w = conjugate_gradients(self.k, self.x, self.w, self.tolerance)
        core = gram(self.x, self.w).neg_()
        core.diagonal().add_(self.c)
        mix = _solve(core, dense_product(self.x.T, self.smoothed), self.definite)
        self.x = dense_product(self.w, mix, onto=self.smoothed.clone())


class Direct:
    """Solves the n × n system, which is the smaller job when there are about as many features."""

    def __init__(
        self, k: Sparse, start: Tensor, c: float, definite: bool, tolerance: float
    ) -> None:
        self.k = sparse_tensor(k, start.device).to_dense()
        self.start, self.c, self.definite = start, c, definite
        self._move_to(conjugate_gradients(sparse_product(k, start.device), start, start, tolerance))

    def _move_to(self, x: Tensor) -> None:
        self.x, self.outer = x.contiguous(), gram(x.T, x.T.contiguous())

    def size(self) -> float:
        return float(torch.linalg.vector_norm(self.outer)) ** 2

    def step(self) -> None:
        system = torch.sub(self.k, self.outer, alpha=1 / self.c, out=self.outer)
        self._move_to(_solve(system, self.start, self.definite))


def cheaper_solver(nodes: int, features: int) -> type[Woodbury] | type[Direct]:
    """By operation count. An n × n matrix is then never more than 2.5 times the size of X."""
    return Direct if nodes <= 2.5 * features else Woodbury
