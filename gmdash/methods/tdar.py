r"""TDAR. Li et al., "Topology-Driven Attribute Recovery", arXiv 2501.10151.

Propagated features are encoded as unit rows $Z$ and decoded again. Two regularisers draw neighbours
together and push unlinked nodes apart:

$$\mathcal L = \mathcal L_\text{rec} + 0.1 \big(\mathcal L_\text{hom}(Z')
  + 0.1 \, \mathcal L_\text{non}(Z')\big)$$
$$Z' = Z + \varepsilon \operatorname{diag}(w) (Z - \bar Z) R$$

$R$ correlates the columns of $Z$, and $w$ grows with a node's nearness to observations and to gaps.
"""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy import sparse

from gmdash.arrays import Bools, Floats
from gmdash.methods.core.imputer import (
    Imputer,
    LearnedImputer,
    imputer_epochs,
    imputer_lr,
    imputer_patience,
)
from gmdash.methods.core.scaling import column_means, fill
from gmdash.methods.fp import diffuse
from gmdash.methods.pcfi import hops_to
from gmdash.parts import setting
from gmdash.training import Problem
from gmdash.training.autograd.network import Linear, descend
from gmdash.training.lazy import Tensor, torch

SIZE, STEPS_PER_EPOCH = 256, 10
REPELLED, JUDGED = 128, 1024  # the most nodes in L_non's rows, and in the held-out loss
ALPHA, THRESHOLD = 0.9, 0.2


class Tdar(LearnedImputer):
    name = "tdar"
    title = "TDAR"
    version = 2
    summary = "Refine propagated features with an autoencoder that respects the edges."
    assumes = "Neighbours have similar features, and unlinked nodes do not."
    departures = (
        "The original handles whole missing rows of binary features. Here propagation and the loss "
        "go entry by entry, and other columns take a squared error.",
        "The epoch (ten steps) is picked on held-out observed values. The authors' code picks it "
        "on the test nodes' hidden features, and propagates the validation nodes' true ones.",
        "A step takes 256 random nodes and one random neighbour of each, where theirs takes the "
        "whole graph. The held-out loss is taken on at most 1,024 nodes.",
        "The input is centred, and the decoder has a bias that starts at each binary column's "
        "log-odds. Without these it stops early, having learnt only how common each word is.",
        "The classifier gets probabilities in the gaps. Theirs gets the raw logits, of restored "
        "nodes only, from which the shared classifier learns next to nothing.",
        "The encoder and dropout are theirs for Cora, and the rate is theirs for the Amazon "
        "graphs. There they use the gcn encoder and dropout 0.2; on Cora, a rate of 0.001.",
    )

    encoder: Literal["linear", "gcn"] = setting(
        "linear", "Encoder", "One layer of this kind.", search=("gcn",)
    )
    code_dropout: float = setting(
        0.8, "Code dropout", "Dropout before the decoder.", ge=0, lt=1, search=(0, 0.2, 0.5)
    )
    epsilon: float = setting(
        0.01, "ε", "How strongly the code's columns mix.", ge=0, search=(0.001, 0.1)
    )
    batch: int = setting(
        256, "Nodes a step", "A step's losses are taken on so many nodes.", ge=2, le=10**6
    )
    imputer_epochs: int = imputer_epochs(2000)
    imputer_patience: int = imputer_patience(5)
    imputer_lr: float = imputer_lr(0.01)

    def network(self, problem: Problem, x: Floats, binary: Bools, device: str) -> Imputer:
        return TdarNetwork(self, problem, x, binary, device)


class Sample(NamedTuple):
    """The nodes of one step, and weights that make its sums unbiased for the whole graph's."""

    nodes: Tensor  # those drawn, then a random neighbour of each; an isolated one has itself
    together: Tensor  # of L_hom's pairs: each drawn node and its neighbour
    apart: Tensor  # of L_non's pairs: the first few drawn nodes × all drawn nodes


class TdarNetwork(Imputer):
    def __init__(
        self, settings: Tdar, problem: Problem, x: Floats, binary: Bools, device: str
    ) -> None:
        super().__init__(problem, x, binary, device)
        self.settings, topology, gaps = settings, problem.topology, np.isnan(x)
        hops, bare = hops_to(topology, ~gaps).mean(axis=1), topology.adjacency @ gaps.mean(axis=1)
        self.node_weights = self.tensor(ALPHA**hops + 1 - ALPHA**bare)[:, None]
        self.means = column_means(x)
        layer = self.glorot_linear if settings.encoder == "gcn" else self.linear
        self.encoder = layer(x.shape[1], SIZE)
        ones, zeros = ((x == value).sum(axis=0) + 0.5 for value in (1, 0))
        weight = self.linear(SIZE, x.shape[1], bias=False).weight
        self.decoder = Linear(weight, self.parameter(np.log(ones / zeros) * binary))
        self.optimiser = self.adam(settings.imputer_lr)

    def read(self, x: Floats) -> Any:
        topology = self.problem.topology
        without_loops = sparse.diags_array(1.0 * (topology.degrees > 0)) - topology.laplacian
        return self.tensor(diffuse(without_loops, x, 30, self.device) - self.means)

    def encode(self, inputs: Tensor, nodes: Tensor) -> Tensor:
        if self.settings.encoder == "gcn":
            spread = self.operator(self.problem.topology.normalised[nodes.cpu().numpy()])
            rows = spread(self.drop(inputs, 0.5))
        else:
            rows = inputs[nodes]
        return torch.nn.functional.normalize(self.encoder(rows))

    def decode(self, inputs: Tensor) -> Tensor:
        return self.decoder(self.encode(inputs, torch.arange(len(inputs), device=self.device)))

    def held_out_loss(self, inputs: Tensor, x: Floats, held: Bools) -> Callable[[], Tensor]:
        nodes = self.rng.permutation(np.flatnonzero(held.any(axis=1)))[:JUDGED]
        values, where = map(self.tensor, (fill(x[nodes], 0), held[nodes]))
        rows = self.indices(nodes)
        return lambda: self.reconstruction(self.decoder(self.encode(inputs, rows)), values, where)

    def sample(self) -> Sample:
        topology, rng = self.problem.topology, self.rng
        count = min(self.settings.batch, topology.nodes)
        nodes = rng.choice(topology.nodes, count, replace=False)
        partners, together = nodes.copy(), np.zeros(count)
        average, linked = topology.averaging, topology.degrees[nodes] > 0
        degrees = topology.degrees[nodes[linked]]
        arcs = average.indptr[nodes[linked]] + rng.integers(degrees)
        partners[linked], together[linked] = average.indices[arcs], average.data[arcs] * degrees

        rows = nodes[:REPELLED]
        apart = np.full((len(rows), count), (topology.nodes - 1) / max(count - 1, 1))
        np.fill_diagonal(apart, 1)
        apart[average[rows][:, nodes].nonzero()] = 0
        return Sample(
            self.indices(np.concatenate([nodes, partners])),
            self.tensor(together / count),
            self.tensor(apart / (len(rows) * topology.nodes)),
        )

    def regularisers(self, z: Tensor, sample: Sample) -> tuple[Tensor, Tensor]:
        """L_hom and L_non, from the codes of the sample's nodes."""
        from gmdash.training.tensors import multiply

        count = len(sample.together)
        centred = z - z[:count].mean(0)
        covariance = multiply(centred[:count].T, centred[:count])
        scale = (covariance.diagonal() + 1e-12).rsqrt()
        correlation = (covariance * scale * scale[:, None]).fill_diagonal_(0)
        weights = self.settings.epsilon * self.node_weights[sample.nodes]
        z = z + weights * multiply(centred, correlation)
        own, partners = torch.nn.functional.normalize(z).split(count)
        products = multiply(z[: len(sample.apart)], z[:count].T)
        apart = (products * (products > THRESHOLD) * sample.apart).sum()
        return -(own * partners).sum(1) @ sample.together, apart

    def epoch(self, inputs: Tensor) -> float:
        for _ in range(STEPS_PER_EPOCH):
            sample = self.sample()
            z, drawn = self.encode(inputs, sample.nodes), sample.nodes[: len(sample.together)]
            output = self.decoder(self.drop(z[: len(drawn)], self.settings.code_dropout))
            together, apart = self.regularisers(z, sample)
            fit = self.reconstruction(output, self.values[drawn], self.observed[drawn])
            loss = descend(self.optimiser, fit + 0.1 * (together + 0.1 * apart))
        return loss
