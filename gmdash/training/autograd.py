"""The general path: any torch module, trained with autograd."""

import copy
from collections.abc import Callable

import torch
from torch import nn
from torch.nn import functional

from gmdash.arrays import Floats
from gmdash.seeding import stream
from gmdash.training.problem import Problem
from gmdash.training.settings import Training


class AutogradLearner:
    def __init__(
        self,
        build: Callable[[], nn.Module],
        problem: Problem,
        x: Floats,
        training: Training,
        device: str,
    ) -> None:
        """`build` makes a module from features to logits. It is called once torch is seeded."""
        torch.manual_seed(int(stream(problem.seed, "network").integers(2**63)))
        self.device = device
        self.network = build().to(device)
        self.optimiser = torch.optim.Adam(
            self.network.parameters(), training.lr, weight_decay=training.weight_decay
        )
        self.x = torch.tensor(x, dtype=torch.float32, device=device)
        self.train, self.labels, self.val = (
            torch.tensor(values, device=device)
            for values in (problem.train, problem.train_labels, problem.val)
        )

    def step(self) -> tuple[float, Floats]:
        self.network.train()
        self.optimiser.zero_grad()
        loss = functional.cross_entropy(self.network(self.x)[self.train], self.labels)
        loss.backward()
        self.optimiser.step()
        return loss.item(), self._logits(self.x)[self.val].log_softmax(1).T.cpu().numpy()

    @torch.no_grad()
    def _logits(self, x: torch.Tensor) -> torch.Tensor:
        return self.network.eval()(x)

    def keep(self) -> None:
        self.kept = copy.deepcopy(self.network.state_dict())

    def restore(self) -> None:
        self.network.load_state_dict(self.kept)

    def predict(self, features: Floats) -> Floats:
        x = torch.tensor(features, dtype=torch.float32, device=self.device)
        return self._logits(x).softmax(1).cpu().numpy()
