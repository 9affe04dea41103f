"""The networks that classify prepared features, described without torch.

A backbone whose aggregation is a fixed sparse matrix lists its `stages`, and trains on the tuned
path. Every backbone also has plain PyG layers in `pyg.py`.
"""

from dataclasses import dataclass
from itertools import pairwise

from gmdash.arrays import Sparse
from gmdash.parts import Part, Registry, setting
from gmdash.topology import Topology
from gmdash.training.settings import Training


@dataclass(frozen=True, eq=False)
class Stage:
    """H ↦ Sᵏ H W + H W_root + b, followed by ReLU unless it is the last stage."""

    inputs: int
    outputs: int
    spread: Sparse | None = None  # S; None is the identity
    hops: int = 1  # k; above 1 only in a first stage
    root: bool = False  # whether there is a W_root
    glorot: bool = False  # Glorot weights and zero bias, else torch's default for Linear
    dropout: bool = True  # whether dropout follows the ReLU


class Backbone(Part):
    def stages(
        self, topology: Topology, inputs: int, classes: int, training: Training
    ) -> list[Stage] | None:
        """The network as stages, or None if it cannot be written so."""
        return None


def layer_sizes(inputs: int, classes: int, training: Training) -> list[tuple[int, int]]:
    return list(pairwise([inputs, *[training.hidden] * (training.layers - 1), classes]))


class Gcn(Backbone):
    name = "gcn"
    summary = "Graph convolution (Kipf and Welling): a degree-weighted mean over the neighbourhood."

    def stages(
        self, topology: Topology, inputs: int, classes: int, training: Training
    ) -> list[Stage]:
        sizes = layer_sizes(inputs, classes, training)
        return [Stage(*size, topology.normalised, glorot=True) for size in sizes]


class Sage(Backbone):
    name = "sage"
    summary = "GraphSAGE (Hamilton et al.): separate weights for a node and its neighbours' mean."

    def stages(
        self, topology: Topology, inputs: int, classes: int, training: Training
    ) -> list[Stage]:
        sizes = layer_sizes(inputs, classes, training)
        return [Stage(*size, topology.averaging, root=True) for size in sizes]


class Gin(Backbone):
    name = "gin"
    summary = "Graph isomorphism network (Xu et al.): a small MLP on the neighbourhood's sum."

    def stages(
        self, topology: Topology, inputs: int, classes: int, training: Training
    ) -> list[Stage]:
        return [
            stage
            for before, after in layer_sizes(inputs, classes, training)
            for stage in (
                Stage(before, training.hidden, topology.looped, dropout=False),
                Stage(training.hidden, after),
            )
        ]


class Gat(Backbone):
    name = "gat"
    summary = "Graph attention (Veličković et al.): learns how much each neighbour counts. Slower."

    heads: int = setting(4, "Attention heads", "Heads that share each hidden layer.", ge=1, le=64)


class Sgc(Backbone):
    name = "sgc"
    summary = "Simplified convolution (Wu et al.): smooth the features, then one linear layer."

    def stages(
        self, topology: Topology, inputs: int, classes: int, training: Training
    ) -> list[Stage]:
        return [Stage(inputs, classes, topology.normalised, hops=training.layers)]


class Mlp(Backbone):
    name = "mlp"
    summary = "A multilayer perceptron that ignores the edges."

    def stages(
        self, topology: Topology, inputs: int, classes: int, training: Training
    ) -> list[Stage]:
        return [Stage(*size) for size in layer_sizes(inputs, classes, training)]


BACKBONES: Registry[Backbone] = Registry("backbone", [Gcn, Sage, Gin, Gat, Sgc, Mlp])
