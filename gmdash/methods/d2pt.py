r"""D2PT. Liu et al., "Learning Strong Graph Neural Networks with Weak Information", KDD 2023.

Zero-filled features diffuse over the graph ($Z$), and over a k-nearest-neighbour graph of the
result ($Z'$). One MLP reads both, and their class prototypes are aligned:

$$Z \gets (1-\alpha)\hat A Z + \alpha X_0$$
$$\mathcal L = \mathrm{CE}(Z) + \lambda_1 \mathrm{CE}(Z') + \lambda_2 \mathcal L_\text{align}$$

Prediction uses $Z$ alone.
"""

from typing import Any

import numpy as np

from gmdash.arrays import Floats
from gmdash.methods.core.architecture import Architecture, picked_from, published
from gmdash.methods.core.scaling import fill
from gmdash.parts import setting
from gmdash.topology import Topology
from gmdash.training import Problem, Trainer
from gmdash.training.autograd.network import Classifier
from gmdash.training.lazy import Tensor, torch
from gmdash.training.loop import Learner

TEMPERATURE = 0.3


class D2pt(Architecture):
    name = "d2pt"
    title = "D2PT"
    version = 2
    picks_in_step = True
    summary = "Diffuse zero-filled features over the graph and a similarity graph; align the two."
    assumes = "Neighbours have similar features. It never looks at the mask."
    departures = (
        "The authors' 20 steps, rate of 0.1 and weight decay of 0.005 over-smooth a dense graph. "
        "Each run also trains with 2 steps, 0.01 and no decay, and keeps the network of lower log "
        "loss on its validation nodes.",
        "The other defaults are the authors' for Cora. For CiteSeer they use α = 0.1, k = 15, "
        "λ₁ = 0.2 and λ₂ = 6; for PubMed k = 20 and λ₁ = 1.",
        "Dropout is 0, as in effect in their code, which stays in evaluation mode.",
        "Only a positive cosine makes a link, and a class with no members is left out.",
    )

    alpha: float = setting(
        0.05,
        "α",
        "How strongly diffusion returns to the input.",
        gt=0,
        le=1,
        search=(0.01, 0.1, 0.3),
    )
    steps: int | None = setting(
        None,
        "Diffusion steps",
        "Rounds of diffusion.",
        ge=1,
        le=1000,
        picks=(20, 2),
        search=(5, 10),
    )
    neighbors: int = setting(
        5, "Neighbours k", "Links per node in the second graph.", ge=1, le=100, search=(15, 20)
    )
    lambda1: float = setting(
        0.0, "λ₁", "The weight of the second channel's cross-entropy.", ge=0, search=(0.2, 1)
    )
    lambda2: float = setting(
        4.0, "λ₂", "The weight of the prototypes' alignment.", ge=0, search=(0, 1, 6)
    )
    hidden: int = published("hidden", 64)
    dropout: float = published("dropout", 0.0)
    epochs: int = published("epochs", 2000)
    lr: float | None = picked_from("lr", 0.1, 0.01)  # type: ignore[assignment]
    weight_decay: float | None = picked_from("weight_decay", 0.005, 0.0)  # type: ignore[assignment]

    def learner(self, problem: Problem, x: Floats, trainer: Trainer) -> Learner:
        return self.autograd(D2ptNetwork(self, problem, x, trainer.device), x)


def alignment(u: Tensor, v: Tensor) -> Tensor:
    """For unit prototypes of the first and second channel."""
    across, within = v @ u.T / TEMPERATURE, v @ v.T / TEMPERATURE
    others = within.masked_fill(torch.eye(len(v), dtype=torch.bool, device=v.device), -torch.inf)
    return (torch.cat([across, others], 1).logsumexp(1) - across.diagonal()).mean()


class D2ptNetwork(Classifier):
    def __init__(self, settings: D2pt, problem: Problem, x: Floats, device: str) -> None:
        from gmdash.methods.core.similarity import best_new_links

        super().__init__(problem, device)
        self.settings, hidden = settings, settings.hidden
        unlinked = Topology(len(x), np.empty((0, 2), int))
        pairs, _ = best_new_links(unlinked, self.read(x).cpu().numpy(), settings.neighbors)
        self.second_input = self._diffuse(Topology(len(x), pairs), x)
        self.first = self.linear(x.shape[1], hidden)
        self.classify, self.project = (
            self.linear(hidden, problem.classes),
            self.linear(hidden, hidden),
        )

    def _diffuse(self, topology: Topology, x: Floats) -> Tensor:
        spread = self.operator(topology.normalised)
        z = start = self.tensor(fill(x, 0))
        assert self.settings.steps is not None
        for _ in range(self.settings.steps):
            z = spread(z).lerp_(start, self.settings.alpha)
        return z

    def read(self, x: Floats) -> Any:
        return self._diffuse(self.problem.topology, x)

    def _hidden(self, z: Tensor) -> Tensor:
        dropout = self.settings.dropout
        return self.drop(self.first(self.drop(z, dropout)).relu(), dropout)

    def logits(self, inputs: Tensor) -> Tensor:
        return self.classify(self._hidden(inputs))

    def loss(self, inputs: Tensor) -> Tensor:
        hidden = self._hidden(inputs), self._hidden(self.second_input)
        logits, second_logits = map(self.classify, hidden)
        sureness, predicted = logits.softmax(1).max(1)
        sureness = sureness.index_fill(0, self.train_nodes, 1)
        predicted = predicted.index_copy(0, self.train_nodes, self.labels)
        members = torch.nn.functional.one_hot(predicted, self.problem.classes).T
        weights = members[members.any(1)] * sureness
        u, v = (torch.nn.functional.normalize(weights @ self.project(h)) for h in hidden)
        return (
            self.cross_entropy(logits)
            + self.settings.lambda1 * self.cross_entropy(second_logits)
            + self.settings.lambda2 * alignment(u, v)
        )
