"""GOODIE's network. This form predicts, trains on a GPU, and tests the CPU's step."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from gmdash.arrays import Floats
from gmdash.methods.fp import FeaturePropagation
from gmdash.training import Problem
from gmdash.training.autograd.network import Classifier
from gmdash.training.lazy import Tensor, torch

LEAK = 0.3
BLOCK_CELLS = 1 << 20  # similarities held at once


class Contrast(NamedTuple):
    """The contrastive term of the loss."""

    weight: float
    temperature: float
    node_loss_up_to: int  # nodes; larger graphs contrast class centres


class GoodieNetwork(Classifier):
    def __init__(
        self, problem: Problem, hidden: int, alpha: float, contrast: Contrast, device: str
    ) -> None:
        super().__init__(problem, device)
        self.contrast, spread = contrast, problem.topology.normalised
        scores = start = problem.one_hot
        for _ in range(50):
            scores = np.clip(alpha * (spread @ scores) + (1 - alpha) * start, 0, 1)
        confidence = softmax(scores, axis=1).max(axis=1)
        confidence[problem.train] = 1
        members = np.eye(problem.classes)[scores.argmax(axis=1)]
        self.members = self.tensor(members[:, members.any(axis=0)])
        self.confidence, self.label_input = self.tensor(confidence), self.tensor(spread @ scores)

        self.from_features = self.glorot_linear(problem.x.shape[1], hidden)
        self.from_labels = self.glorot_linear(problem.classes, hidden)
        self.attention = self.glorot(hidden, 1)
        self.last = self.gcn(hidden, problem.classes)

    def read(self, x: Floats) -> Any:
        topology = self.problem.topology
        return self.tensor(
            topology.normalised @ FeaturePropagation().propagate(topology, x, self.device)
        )

    def embed(self, inputs: Tensor) -> Tensor:
        branches = self.from_features(inputs).relu(), self.from_labels(self.label_input).relu()
        first, second = (torch.nn.functional.leaky_relu(h @ self.attention, LEAK) for h in branches)
        return torch.lerp(*branches, (second - first).sigmoid())

    def logits(self, inputs: Tensor) -> Tensor:
        return self.last(self.embed(inputs))

    def loss(self, inputs: Tensor) -> Tensor:
        z = self.embed(inputs)
        if not self.contrast.weight:
            return self.cross_entropy(self.last(z))
        term = self.node_loss if len(z) <= self.contrast.node_loss_up_to else self.class_loss
        return self.cross_entropy(self.last(z)) + self.contrast.weight * term(z)

    def _log_sum(self, unit: Tensor, start: int, rows: int) -> Tensor:
        """log Σ exp s_ik over k ≠ i, for a block of rows."""
        similarity = (unit[start : start + rows] / self.contrast.temperature) @ unit.T
        similarity.diagonal(start).fill_(-torch.inf)
        return similarity.logsumexp(1)

    def node_loss(self, z: Tensor) -> Tensor:
        from torch.utils.checkpoint import checkpoint

        unit, p = torch.nn.functional.normalize(z), self.confidence
        rows = max(1, BLOCK_CELLS // len(z))
        if rows >= len(z):
            log_sums = self._log_sum(unit, 0, rows)
        else:
            starts = range(0, len(z), rows)
            blocks = (checkpoint(self._log_sum, unit, s, rows, use_reentrant=False) for s in starts)
            log_sums = torch.cat(list(blocks))

        def over_peers(values: Tensor) -> Tensor:
            return self.members @ (self.members.T @ values) - values

        attraction = (unit * over_peers(p[:, None] * unit)).sum(1) / self.contrast.temperature
        peers = over_peers(torch.ones_like(p)).clamp(min=1)
        return -(p * (attraction - over_peers(p) * log_sums) / peers).mean()

    def class_loss(self, z: Tensor) -> Tensor:
        centres = torch.nn.functional.normalize(self.members.T @ (self.confidence[:, None] * z))
        if len(centres) < 2:
            return z.new_zeros(())
        similarity = centres @ centres.T / self.contrast.temperature
        return -(similarity - self._log_sum(centres, 0, len(centres))[:, None]).sum(1).mean()
