r"""Ensemble. This project's own method, with the selection of Caruana et al., ICML 2004.

$$p_i = \textstyle\sum_m w_m\, \frac1F \sum_f p_{mf}(i)$$

Each member $m$ is trained on each of $F = 5$ folds of the labelled nodes. The weights $w$ are built
in 20 greedy steps, by the log loss on the nodes that each fold held out.

The first member is a GNNmim. The others read the mask and $Z$, the features with each gap set to
its Gaussian mean, given the node's other values and its neighbours' means. They are a GraphSAGE,
an MLP, an MLP on $Z$ averaged over up to eight hops, and two GCNs that also read where a node lies
in the graph: by leading eigenvectors, and by random codes that near nodes share.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

import numpy as np

from gmdash.arrays import Floats
from gmdash.methods.core.architecture import published
from gmdash.methods.core.base import Method, Model, Prediction
from gmdash.methods.ensemble import weights
from gmdash.methods.ensemble.members import MEMBERS, Member, Trained, schedule
from gmdash.methods.ensemble.views import COMPONENTS, NARROW, Viewer, Views
from gmdash.parts import setting
from gmdash.seeding import stream
from gmdash.topology import Extent
from gmdash.training import Problem, Report, Trainer, Training
from gmdash.training.class_weights import class_weights
from gmdash.training.folds import FOLDS, folds, validation_parts
from gmdash.training.loop import validated

# Past any of these there is one fold: the run's own split.
MOST_NODES, MOST_EDGES, MOST_CELLS = 5000, 200_000, 500_000
TRAINING_PER_VALIDATION_NODE = 2  # with fewer, the folds would add too many labels to the run's
DENSE_COLUMNS = 1500  # wider inputs are sparse, and take no longer


def is_small(extent: Extent) -> bool:
    nodes, edges, features, _ = extent
    return nodes < MOST_NODES and edges <= MOST_EDGES and nodes * features <= MOST_CELLS


def folds_of(problem: Problem) -> list[Problem]:
    """The first is the problem itself."""
    topology = problem.topology
    small = is_small(Extent(topology.nodes, topology.edges, problem.x.shape[1], problem.classes))
    few = len(problem.train) > TRAINING_PER_VALIDATION_NODE * len(problem.val)
    return folds(problem) if small and few else [problem]


class Ensemble(Method):
    name = "ensemble"
    title = "Ensemble"
    summary = "gmdash's own: six small networks, bagged over folds and weighted out of fold."
    assumes = (
        "Nothing about why values are missing. It gains most where nodes that lie close in the "
        "graph share labels."
    )
    departures = (
        "Four of its five folds also train on the validation nodes, so it learns from more labels "
        "than other methods do, though no one fit has more.",
        "A validation node is predicted by the one fold that trains on none of them, under weights "
        "chosen without it. So its validation scores lack the gain from bagging.",
        "It trains on the run's own split alone if the graph is large, or if there are half as "
        "many validation as training nodes. GNNmim then has its full size.",
        f"With more than {NARROW} columns, Z is up to {COMPONENTS} principal components of a "
        "Feature Propagation fill, and the mask is each node's share of gaps.",
        "Its curves and epochs are those of its first member on the run's own split.",
    )
    caveat = (
        "also trains on validation nodes where it bags over folds, and by default reads where "
        "nodes lie in the graph"
    )
    labels_setting = "label_inputs"
    uses_backbone = False

    label_inputs: bool = setting(
        False, "Labels as input", "Add three members that read the training labels of near nodes."
    )
    members: Literal["all", "no-positions", "gnnmim"] = setting(
        "all",
        "Members",
        "With no-positions, none reads where a node lies. With gnnmim, a full-size GNNmim is "
        "bagged. Label inputs add theirs to these.",
    )
    epochs: int = setting(500, "Epochs", "The most for any member.", ge=1, le=1_000_000)
    class_weights: Literal["none", "balanced"] = published("class_weights")

    @property
    def slow_imports(self) -> tuple[str, ...]:
        return ()

    def chosen(self, edges: int) -> list[Member]:
        def wanted(member: Member) -> bool:
            if member.takes_labels:
                return self.label_inputs
            if member.kind == "positions":
                return self.members == "all" and edges > 0
            return self.members != "gnnmim" or member.kind == "whole"

        return list(filter(wanted, MEMBERS))

    def _schedule(self, member: Member, fold_count: int) -> Training:
        own = schedule(member, fold_count == 1 or self.members == "gnnmim")
        changes = {"epochs": min(own.epochs, self.epochs), "class_weights": self.class_weights}
        return own.model_copy(update=changes)

    def _fits(self, extent: Extent) -> Iterator[tuple[Training, int]]:
        """The schedule of each, and about how many columns it reads."""
        count = FOLDS if is_small(extent) else 1
        narrowed = 2 * extent.features if extent.features <= NARROW else COMPONENTS
        for member in self.chosen(extent.edges) * count:
            columns = 2 * extent.features if member.kind == "whole" else 2 * narrowed + 16
            yield self._schedule(member, count), columns * (3 if member.takes_labels else 1)

    def memory(self, extent: Extent) -> float:
        """Every trained network is kept, with its input and activations."""
        held = sum(3 * columns + 5 * own.hidden for own, columns in self._fits(extent))
        fits = len(list(self._fits(extent)))
        outputs = extent.nodes * (held + 4 * fits * extent.classes)
        return super().memory(extent) + 4 * outputs + 50 * fits * extent.edges + 8e7

    def own_seconds(self, extent: Extent) -> float:
        nodes, edges, _, classes = extent

        def seconds(own: Training, columns: int) -> float:
            unit = (
                nodes * (2e-11 * (min(columns, DENSE_COLUMNS) + classes) + 1.8e-9) + 6e-11 * edges
            )
            return min(own.epochs, 4 * own.patience) * (1e-4 + own.hidden * unit) + 4e-3

        return sum(seconds(*fit) for fit in self._fits(extent))

    def _bag(
        self, member: Member, views: Views, parts: list[Problem], trainer: Trainer
    ) -> list[Trained]:
        training, trained = self._schedule(member, len(parts)), []
        # Networks that are small enough to bag are too small to gain from a GPU.
        device = trainer.device if len(parts) == 1 else "cpu"
        for index, fold in enumerate(parts):
            report = trainer.report
            if index or member is not MEMBERS[0]:
                seed = int(stream(fold.seed, f"{member.name} {index}").integers(2**63))
                fold, report = replace(fold, seed=seed), _silent(report)
            own = Trainer(training=training, device=device, report=report)
            trained.append(member.fit(views, fold, own))
        return trained

    def fit(self, problem: Problem, trainer: Trainer) -> Model:
        viewer, parts = Viewer(problem), folds_of(problem)
        members = self.chosen(problem.topology.edges)
        bags = [self._bag(member, viewer.fitted, parts, trainer) for member in members]

        def outputs(views: Views) -> Floats:
            """Members × folds × nodes × classes."""
            return np.array([[own.predict(views) for own in bag] for bag in bags])

        fitted = outputs(viewer.fitted)
        counted = class_weights(problem, Training(class_weights=self.class_weights))
        overall, validation = _weigh(fitted, parts, counted)
        names = (member.name for member in members)
        trainer.findings[weights.COLUMN] = weights.as_text(dict(zip(names, overall, strict=True)))

        def predict(x: Floats) -> Prediction:
            own = fitted if x is problem.x else outputs(Views(viewer, x))
            found = np.einsum("m,mnc->nc", overall, own.mean(axis=1))
            found[problem.val] = np.einsum("nm,mnc->nc", validation, own[:, 0, problem.val])
            return Prediction(found)

        scores = validated(problem, predict(problem.x).probabilities[problem.val])
        return Model(predict, replace(bags[0][0].history, **scores))


def _weigh(outputs: Floats, parts: list[Problem], counted: Floats) -> tuple[Floats, Floats]:
    """The weights by all held-out nodes, and for each validation node by those outside its part."""
    held = [outputs[:, index, fold.val, fold.val_labels] for index, fold in enumerate(parts)]
    right = np.hstack(held).astype(np.float64)
    counts = counted[np.concatenate([fold.val_labels for fold in parts])]
    validation = np.empty((len(parts[0].val), len(outputs)))
    for part in validation_parts(parts[0]):
        validation[part] = weights.greedy_weights(
            np.delete(right, part, 1), np.delete(counts, part)
        )
    return weights.greedy_weights(right, counts), validation


def _silent(report: Report) -> Report:
    """Adds no point, and still stops when the run is told to."""
    return lambda *_: report("members", {})
