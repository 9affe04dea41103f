r"""SAT. Chen et al., "Learning on Attribute-Missing Graphs", IEEE TPAMI 2022, arXiv 2011.01623.

A code from a node's features ($z^x$) and one from the graph ($z^a$) share a latent space. Each must
decode to both the features ($\ell_x$) and the edges ($\ell_a$), and pass for standard normal noise:

$$\mathcal L = \ell_x(z^x) + \ell_a(z^a) + \lambda \big(\ell_x(z^a) + \ell_a(z^x)\big)
  + \ell_\text{adv}(z^x) + \ell_\text{adv}(z^a)$$

An empty row is filled by decoding $z^a$.
"""

from typing import Any

import numpy as np

from gmdash.arrays import Bools, Floats
from gmdash.methods.core.imputer import Imputer, LearnedImputer
from gmdash.parts import setting
from gmdash.topology import Topology
from gmdash.training import Problem
from gmdash.training.autograd.network import Network, descend
from gmdash.training.lazy import Tensor, torch


class Sat(LearnedImputer):
    name = "sat"
    title = "SAT"
    version = 2
    footprint = (38, 3000)
    summary = "Learn one latent space for features and structure, and decode features from either."
    assumes = "A node's place in the graph predicts its features."
    departures = (
        "The original handles whole missing rows only. A partly observed row is zero-filled for "
        "the encoder, and filled from the mean of both decodings.",
        "The epoch is picked by the held-out loss, not by Recall@10.",
        "λ and the generator's steps are the authors' for Cora. For PubMed they use 50 and 5.",
        "The learning rate is 0.001, which their code uses whatever its setting says.",
    )

    cross: float = setting(
        10.0,
        "λ",
        "The weight of decoding each code into the other mode.",
        ge=0,
        search=(0.1, 1, 50),
    )
    generator_steps: int = setting(
        2, "Generator steps", "Per discriminator step.", ge=1, le=20, search=(5,)
    )

    def network(self, problem: Problem, x: Floats, binary: Bools, device: str) -> Imputer:
        return SatNetwork(self, problem, x, binary, device)


class ListedPairs:
    """The non-zeros of A + I, and as many non-edges, drawn once. Each edge is listed one way."""

    def __init__(self, network: Network, topology: Topology) -> None:
        loops = np.repeat(np.arange(topology.nodes), 2).reshape(-1, 2)
        linked = np.concatenate([topology.pairs, loops])
        drawn = network.rng.integers(max(topology.nodes, 1), size=(4 * len(linked), 2))
        if len(drawn):
            drawn = drawn[topology.looped[drawn[:, 0], drawn[:, 1]] == 0][: len(linked)]
        weights = np.repeat([2.0, 1.0], [topology.edges, topology.nodes])
        weights = np.append(weights, np.full(len(drawn), weights.sum() / max(len(drawn), 1)))
        self.first, self.second = network.indices(np.concatenate([linked, drawn]).T)
        self.weights = network.tensor(weights / max(weights.sum(), 1))
        self.linked = network.tensor(np.arange(len(weights)) < len(linked))

    def logits(self, z: Tensor) -> Tensor:
        return (z.index_select(0, self.first) * z.index_select(0, self.second)).sum(1)

    def loss(self, z: Tensor) -> Tensor:
        entropy = torch.nn.functional.binary_cross_entropy_with_logits
        return entropy(self.logits(z), self.linked, self.weights, reduction="sum")


class SatNetwork(Imputer):
    def __init__(
        self, settings: Sat, problem: Problem, x: Floats, binary: Bools, device: str
    ) -> None:
        super().__init__(problem, x, binary, device)
        self.settings, topology, columns = settings, problem.topology, x.shape[1]
        known = np.flatnonzero(~np.isnan(x).all(axis=1))
        self.known = self.indices(known)
        self.all_pairs, self.known_pairs = (
            ListedPairs(self, t) for t in (topology, topology.subgraph(known))
        )
        self.weight_of_ones = self.tensor(
            max(np.sum(x[:, binary] == 0), 1) / max(np.sum(x[:, binary] == 1), 1)
        )

        self.spread = self.operator(topology.normalised)
        self.table, self.mix = self.glorot(topology.nodes, 200, 1.414), self.glorot(200, 64, 1.414)
        self.encoder = self.mlp(columns, 200, 64, dropout=0.5)
        self.decoder = self.mlp(64, 200, columns, dropout=0.5)
        self.edge_decoder = self.mlp(64, 64, 64, dropout=0.5)
        count = len(self.parameters)
        self.discriminator = self.mlp(64, 64, 1, dropout=0.5)
        self.generating, self.discriminating = (
            self.adam(settings.imputer_lr, 5e-4, part)
            for part in (self.parameters[:count], self.parameters[count:])
        )

    def structure_code(self) -> Tensor:
        elu = torch.nn.functional.elu
        return elu(self.spread(self.drop(elu(self.spread(self.table)), 0.5) @ self.mix))

    def decode(self, inputs: Any) -> Tensor:
        values, observed = inputs
        from_graph = self.decoder(self.structure_code())
        return from_graph.lerp(
            self.decoder(self.encoder(values)), observed.amax(1, keepdim=True) / 2
        )

    def _judged(self, code: Tensor, real: bool) -> Tensor:
        logits = self.discriminator(code)
        return torch.nn.functional.softplus(-logits if real else logits).sum() / max(len(code), 1)

    def epoch(self, inputs: Any) -> float:
        values, observed = (part[self.known] for part in inputs)
        cross = self.settings.cross
        for _ in range(self.settings.generator_steps):
            own, structure = self.encoder(self.drop(values, 0.5)), self.structure_code()
            codes = own, structure[self.known]
            direct, crossed = (
                self.reconstruction(self.decoder(z), values, observed) for z in codes
            )
            direct = direct + self.all_pairs.loss(self.edge_decoder(structure))
            crossed = crossed + self.known_pairs.loss(self.edge_decoder(own))
            passing = self._judged(codes[0], True) + self._judged(codes[1], True)
            loss = descend(self.generating, direct + cross * crossed + passing)
        telling = [
            self._judged(self.normal(*z.shape), True) + self._judged(z.detach(), False)
            for z in codes
        ]
        descend(self.discriminating, (telling[0] + telling[1]) / 2)
        return loss
