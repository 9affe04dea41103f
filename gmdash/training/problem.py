"""Everything a method is allowed to know."""

from dataclasses import dataclass

import numpy as np

from gmdash.arrays import Bools, Floats, Ints
from gmdash.topology import Topology


@dataclass(frozen=True, eq=False)
class Problem:
    """Hidden values and test labels are absent, so no method can use them."""

    topology: Topology
    x: Floats  # nodes × features in the data's own units, NaN in the gaps
    continuous: Bools  # per column: whether to centre and scale it
    classes: int
    train: Ints
    train_labels: Ints
    val: Ints
    val_labels: Ints
    seed: int
    sensitive: Ints | None = None  # each node's group, 0 or 1; −1 where it is hidden

    @property
    def one_hot(self) -> Floats:
        """The training labels as nodes × classes, with zero rows for all other nodes."""
        labels = np.zeros((self.topology.nodes, self.classes))
        labels[self.train, self.train_labels] = 1
        return labels
