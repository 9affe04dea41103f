"""Feature Propagation. Rossi et al., LoG 2022, arXiv 2111.12128.

    Z ← ÂZ, then write the observed values back; 40 times from Z = X₀

Â has self-loops, as in the authors' code. What no observation reaches stays 0.
"""

import numpy as np

from gmdash.arrays import Floats, Sparse
from gmdash.methods.base import FeatureMethod, Transform
from gmdash.methods.scaling import Scaler, fill
from gmdash.parts import setting
from gmdash.topology import Topology
from gmdash.training import Problem, Trainer
from gmdash.training.lazy import torch

# Columns never interact, so the CPU takes them in blocks that stay in its cache.
CPU_BLOCK = 64


class FeaturePropagation(FeatureMethod):
    name = "fp"
    summary = "Feature Propagation: diffuse the observed values along the edges into the gaps."
    assumes = "Neighbours have similar features, and the gaps are unrelated to the values."
    departures = ("It feeds the shared classifier; the paper's own is the fp-paper preset.",)

    steps: int = setting(40, "Propagation steps", "Rounds of diffusion.", ge=1, le=10_000)

    def prepare(self, problem: Problem, scaler: Scaler, trainer: Trainer) -> Transform:
        return lambda x: self.propagate(problem.topology, x, trainer.device)

    def propagate(self, topology: Topology, x: Floats, device: str = "cpu") -> Floats:
        return diffuse(topology.normalised, x, self.steps, device)


def diffuse(
    operator: Sparse, x: Floats, steps: int, device: str, trust: Floats | None = None
) -> Floats:
    """Z ← SZ in the gaps of `x`, from 0. With `trust` P, Z ← S(P ⊙ Z) ⊘ SP in P's precision."""
    from gmdash.training.tensors import sparse_tensor

    filled = fill(x, 0).astype(np.float32 if trust is None else trust.dtype)
    spread = sparse_tensor(operator.astype(filled.dtype), device)
    width = CPU_BLOCK if device == "cpu" else x.shape[1]
    for start in range(0, x.shape[1], width):
        block = np.s_[:, start : start + width]
        z = known = torch.tensor(filled[block], device=device)
        gaps = torch.tensor(np.isnan(x[block]), dtype=known.dtype, device=device)
        if not gaps.any():
            continue
        weights = None if trust is None else torch.tensor(trust[block], device=device)
        if weights is not None:
            gaps /= spread @ weights
        for _ in range(steps):
            z = torch.addcmul(known, gaps, spread @ (z if weights is None else weights * z))
        filled[block] = z.cpu().numpy()
    return filled
