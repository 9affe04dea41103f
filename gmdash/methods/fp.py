"""Feature Propagation. Rossi et al., LoG 2022, arXiv 2111.12128.

    Z ← ÂZ, then write the observed values back; 40 times from Z = X₀

Â has self-loops, as in the authors' code. What no observation reaches stays 0.
"""

import numpy as np

from gmdash.arrays import Floats
from gmdash.methods.base import FeatureMethod, Transform
from gmdash.methods.scaling import Scaler, fill
from gmdash.parts import setting
from gmdash.topology import Topology
from gmdash.training import Problem, Trainer

# Columns never interact, so the CPU takes them in blocks that stay in its cache.
CPU_BLOCK = 64


class FeaturePropagation(FeatureMethod):
    name = "fp"
    summary = "Feature Propagation: diffuse the observed values along the edges into the gaps."

    steps: int = setting(40, "Propagation steps", "Rounds of diffusion.", ge=1, le=10_000)

    def prepare(self, problem: Problem, scaler: Scaler, trainer: Trainer) -> Transform:
        return lambda x: self.propagate(problem.topology, x, trainer.device)

    def propagate(self, topology: Topology, x: Floats, device: str = "cpu") -> Floats:
        import torch

        from gmdash.training.tensors import sparse_tensor

        spread = sparse_tensor(topology.normalised, device)
        width = CPU_BLOCK if device == "cpu" else x.shape[1]
        filled = fill(x, 0)
        for start in range(0, x.shape[1], width):
            block = np.s_[:, start : start + width]
            gaps = torch.tensor(np.isnan(x[block]), dtype=torch.float32, device=device)
            if not gaps.any():
                continue
            z = known = torch.tensor(filled[block], dtype=torch.float32, device=device)
            for _ in range(self.steps):
                z = torch.addcmul(known, gaps, spread @ z)
            filled[block] = z.cpu().numpy()
        return filled
