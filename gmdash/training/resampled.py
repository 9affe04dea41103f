"""The tuned path for a network whose input and targets are drawn anew each epoch."""

from collections.abc import Callable

import torch
from torch import Tensor

from gmdash.arrays import Floats
from gmdash.training.backbones import Stage
from gmdash.training.problem import Problem
from gmdash.training.settings import Training
from gmdash.training.tuned import TunedLearner


class ResampledLearner(TunedLearner):
    """It validates and predicts with a running average of its weights."""

    def __init__(
        self,
        stages: list[Stage],
        problem: Problem,
        x: Floats,
        training: Training,
        device: str,
        read: Callable[[Floats], Floats],
        draw: Callable[[], tuple[Tensor, Tensor]],
        averaging: float,
    ) -> None:
        """`draw` gives an epoch's input, and 1 for each training node that its loss is taken on."""
        super().__init__(stages, problem, x, training, device, read)
        self.draw, self.averaging = draw, averaging
        self.whole_input, self.all_targets = self.input, self.targets
        self.raw, self.average = self.weights.clone(), self.weights.clone()

    @torch.inference_mode()
    def step(self) -> tuple[float, Floats]:
        features, scored = self.draw()
        self.input, self.targets = self.first.aggregate(features), self.all_targets * scored
        self.targets /= self.targets.sum().clamp(min=1e-9)
        self.node_weights = self.targets.sum(0, keepdim=True)

        self.weights.copy_(self.raw)
        self._first_stage(self.input, out=self.hidden)
        loss = self.backpropagate()
        self._adam()
        self.raw.copy_(self.weights)
        self.weights.copy_(self.average.lerp_(self.raw, max(1 - self.averaging, 1 / self.steps)))
        return loss.item(), self._validate(self.whole_input)
