r"""Gradient-boosted trees. Friedman, Annals of Statistics 2001; binned as in LightGBM (Ke et al.,
NIPS 2017).

$$p_i = \operatorname{softmax}\big(b + \eta \textstyle\sum_t f_t(x_i)\big)$$

Each round $t$ fits small trees $f_t$ to the gradient of the cross-entropy on the training nodes.
Nothing is filled in: every split learns which way a gap goes. It does not use the graph.
"""

from typing import ClassVar, Literal

import numpy as np

from gmdash.arrays import Floats, Ints
from gmdash.methods.core.architecture import published
from gmdash.methods.core.base import Method, Model, Prediction
from gmdash.methods.core.scaling import column_means, fill
from gmdash.methods.trees.boosting import Boosting
from gmdash.parts import setting
from gmdash.topology import Extent, Topology
from gmdash.training import Problem, Trainer, Training
from gmdash.training.loop import train

BINS = 63
NODES_PER_LEAF_NODE = 50  # so few labels still allow splits on rare values
USUAL_BEST_ROUND = 80


class Trees(Method):
    name = "trees"
    title = "Boosted trees"
    summary = "Gradient-boosted trees on each node's own features, with the gaps left in."
    assumes = (
        "Nothing about why values are missing; it can learn from where they are. A split that met "
        "no gap in training sends gaps to its larger side."
    )
    shared: ClassVar[tuple[str, ...]] = (
        "It is scikit-learn's HistGradientBoostingClassifier with 63 bins, smaller trees, an L2 "
        "penalty and a share of the columns at each split. It keeps the best round on the "
        "validation nodes, and its curves call a round an epoch.",
        "On wide data it reads only the columns whose class means differ most on the training "
        "nodes, by the F statistic.",
    )
    uses_backbone = False
    reads_edges: ClassVar[bool] = False
    views: ClassVar[int] = 1  # columns of its table for each of the data's

    epochs: int = setting(500, "Rounds", "The most rounds a run may take.", ge=1, le=100_000)
    patience: int = setting(
        20, "Patience", "Stop after this many rounds without a new best.", ge=1, le=100_000
    )
    stop_on: Literal["loss", "f1", "accuracy"] = published("stop_on")
    class_weights: Literal["none", "balanced"] = published("class_weights")
    shrinkage: float = setting(
        0.1, "Shrinkage η", "The weight of each tree.", gt=0, le=1, search=(0.03, 0.2)
    )
    leaves: int = setting(8, "Leaves", "The most in one tree.", ge=2, le=1024, search=(4, 16, 31))
    leaf_size: int = setting(
        20,
        "Leaf size",
        "The fewest nodes in a leaf; at most a 50th of the training nodes.",
        ge=1,
        search=(2, 5),
    )
    penalty: float = setting(
        1.0, "Penalty", "L2 penalty on the leaves' values.", ge=0, search=(0, 10)
    )
    column_share: float = setting(
        0.3,
        "Column share",
        "Of the columns, drawn anew for each split.",
        gt=0,
        le=1,
        search=(0.1, 0.6, 1),
    )
    max_columns: int = setting(256, "Most columns", "Of the data's, that it reads.", ge=1)

    @property
    def slow_imports(self) -> tuple[str, ...]:
        return ("sklearn.ensemble",)

    def _width(self, extent: Extent) -> int:
        return self.views * min(extent.features, self.max_columns)

    def memory(self, extent: Extent) -> float:
        """The table in double precision, the histograms, the trees, and the rounds grown ahead."""
        width, ahead = self._width(extent), min(self.patience, self.epochs)
        tables = extent.nodes * (32 * width + 8 * extent.classes * (8 + ahead))
        trees = self.leaves * (40 * BINS * width + 120 * self.epochs * extent.classes)
        return super().memory(extent) + tables + trees

    def own_seconds(self, extent: Extent) -> float:
        rounds = min(self.epochs, USUAL_BEST_ROUND + self.patience)
        trees, width = rounds * (extent.classes if extent.classes > 2 else 1), self._width(extent)
        each = self.leaves * (6e-5 + 1.5e-6 * width) + extent.nodes * (4e-7 + 2e-9 * width)
        return trees * each

    def table(self, topology: Topology, x: Floats) -> Floats:
        """What the trees read."""
        return x

    def fit(self, problem: Problem, trainer: Trainer) -> Model:
        columns = telling_columns(problem, self.max_columns)
        fitted = self.table(problem.topology, problem.x[:, columns])
        schedule = Training(**self.model_dump(include=set(Training.model_fields)))
        leaf_size = min(self.leaf_size, max(len(problem.train) // NODES_PER_LEAF_NODE, 1))
        learner = Boosting(
            problem,
            fitted,
            schedule,
            learning_rate=self.shrinkage,
            max_leaf_nodes=self.leaves,
            min_samples_leaf=leaf_size,
            l2_regularization=self.penalty,
            max_features=self.column_share,
            max_bins=BINS,
        )
        history = train(learner, problem, schedule, trainer.report)

        def predict(x: Floats) -> Prediction:
            table = fitted if x is problem.x else self.table(problem.topology, x[:, columns])
            return Prediction(learner.predict(table))

        return Model(predict, history)


def telling_columns(problem: Problem, most: int) -> Ints:
    """Those with most of their variance between the classes, which orders them as F does."""
    x = problem.x[problem.train]
    if x.shape[1] <= most:
        return np.arange(x.shape[1])
    centred, members = fill(x - column_means(x), 0), problem.one_hot[problem.train]
    between = (1 / np.maximum(members.sum(axis=0), 1)) @ np.square(members.T @ centred)
    total = np.square(centred, dtype=np.float64).sum(axis=0)
    return np.sort(np.argsort(-between / np.where(total > 0, total, 1), kind="stable")[:most])
