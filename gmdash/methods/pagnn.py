"""PaGNN. Jiang and Zhang, arXiv 2003.10130.

The first layer averages over observed entries only, with 0/0 = 0:

    G = (Â1) ⊙ (ÂX₀) ⊘ (ÂO),   logits = Â · dropout(ReLU(GW + b)) · W₂ + b₂

With nothing missing, G = ÂX and this is a GCN.
"""

import numpy as np

from gmdash.arrays import Floats
from gmdash.methods.architecture import Architecture, published
from gmdash.methods.scaling import fill
from gmdash.topology import Topology
from gmdash.training import Backbone, Problem, Trainer, Training
from gmdash.training.backbones import Stage
from gmdash.training.loop import Learner


def partial_aggregation(topology: Topology, x: Floats) -> Floats:
    spread = topology.normalised
    weights = spread @ (~np.isnan(x)).astype(np.float32)
    sums = spread.sum(axis=1)[:, None] * (spread @ fill(x, 0))
    return sums / np.where(weights > 0, weights, 1)


class PaGnnBackbone(Backbone):
    name = "pagnn"
    summary = "PaGNN's two layers. On features without gaps they compute what a GCN does."

    def learner(self, problem: Problem, x: Floats, training: Training, device: str) -> Learner:
        from gmdash.training.tuned import TunedLearner

        topology = problem.topology
        stages = [
            Stage(x.shape[1], training.hidden),
            Stage(training.hidden, problem.classes, topology.normalised, glorot=True),
        ]
        return TunedLearner(
            stages, problem, x, training, device, lambda x: partial_aggregation(topology, x)
        )


class PaGnn(Architecture):
    name = "pagnn"
    summary = "A GCN whose first layer averages over the observed entries only."
    assumes = "The neighbours that observe a column are typical of those that do not."
    departures = (
        "This is the form in the FP authors' code, which the EGS paper's figures come from. The "
        "authors' later PaGCN has one more layer.",
    )

    hidden: int = published("hidden", 64)
    dropout: float = published("dropout")

    def learner(self, problem: Problem, x: Floats, trainer: Trainer) -> Learner:
        return PaGnnBackbone().learner(problem, x, self.schedule, trainer.device)
