"""Every backbone in plain PyG layers: how `gat` trains, and the oracle for the tuned path."""

import math

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.nn import GATConv, GCNConv, GINConv, SAGEConv, SGConv

from gmdash.topology import Topology
from gmdash.training import backbones
from gmdash.training.backbones import Backbone
from gmdash.training.network import Classifier
from gmdash.training.problem import Problem
from gmdash.training.settings import Training


class PygNetwork(nn.Module):
    edge_index: Tensor

    def __init__(
        self, backbone: Backbone, topology: Topology, inputs: int, classes: int, training: Training
    ) -> None:
        super().__init__()
        arcs = torch.from_numpy(np.stack(topology.adjacency.nonzero())).long()
        self.register_buffer("edge_index", arcs, persistent=False)
        self.layers = nn.ModuleList(_layers(backbone, inputs, classes, training))
        self.dropout = nn.Dropout(training.dropout)

    def forward(self, x: Tensor) -> Tensor:
        for index, layer in enumerate(self.layers):
            if index:
                x = self.dropout(x.relu())
            x = layer(x) if isinstance(layer, nn.Linear) else layer(x, self.edge_index)
        return x


class PygClassifier(Classifier):
    def __init__(
        self, backbone: Backbone, problem: Problem, inputs: int, training: Training, device: str
    ) -> None:
        super().__init__(problem, device)
        torch.manual_seed(int(self.rng.integers(2**63)))
        self.module = PygNetwork(backbone, problem.topology, inputs, problem.classes, training)
        self.parameters = list(self.module.to(device).parameters())

    def logits(self, inputs: Tensor) -> Tensor:
        return self.module.train(self.training)(inputs)


def _layers(backbone: Backbone, inputs: int, classes: int, training: Training) -> list[nn.Module]:
    sizes, hidden = backbones.layer_sizes(inputs, classes, training), training.hidden
    match backbone:
        case backbones.Gcn():
            return [GCNConv(*size) for size in sizes]
        case backbones.Sage():
            return [SAGEConv(*size) for size in sizes]
        case backbones.Gin():
            return [
                GINConv(nn.Sequential(nn.Linear(a, hidden), nn.ReLU(), nn.Linear(hidden, b)))
                for a, b in sizes
            ]
        case backbones.Gat(heads=heads):
            per_head = math.ceil(hidden / heads)
            widths = [inputs, *[per_head * heads] * (training.layers - 1)]
            return [
                *(GATConv(width, per_head, heads) for width in widths[:-1]),
                GATConv(widths[-1], classes),
            ]
        case backbones.Sgc():
            return [SGConv(inputs, classes, K=training.layers)]
        case backbones.Mlp():
            return [nn.Linear(*size) for size in sizes]
    raise ValueError(f"{backbone.name} has no PyG layers")
