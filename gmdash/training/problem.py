"""Everything a method is allowed to know."""

from dataclasses import dataclass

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
