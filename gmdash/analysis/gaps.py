"""What a mask looks like, and where it falls."""

from dataclasses import dataclass

import numpy as np

from gmdash.analysis.columns import Histogram, histogram
from gmdash.arrays import Floats, Ints
from gmdash.datasets import Graph, Split
from gmdash.missingness import Mask

OBSERVED, HIDDEN, OWN_GAP = range(3)
Rates = dict[str, float | None]  # None where the rate counts no entry


@dataclass(frozen=True, eq=False)
class GapView:
    graph: Graph
    mask: Mask

    def matrix(self, columns: Ints, most_rows: int) -> tuple[Ints, Ints]:
        """The state of each entry, and each row's class. Rows are sorted by class, and thinned."""
        rows = np.argsort(self.graph.y, kind="stable")
        rows = rows[np.linspace(0, len(rows) - 1, min(most_rows, len(rows))).round().astype(int)]
        cells = np.ix_(rows, columns)
        states = np.where(self.graph.present[cells], HIDDEN * self.mask.hidden[cells], OWN_GAP)
        return states, self.graph.y[rows]

    def by_node(self, nodes: list[int]) -> Floats:
        """The share of each node's values that is hidden."""
        return self.mask.hidden[nodes].sum(axis=1) / self.graph.present[nodes].sum(axis=1).clip(1)

    def by_feature(self, columns: Ints) -> Rates:
        hidden, present = (
            a[:, columns].sum(axis=0) for a in (self.mask.hidden, self.graph.present)
        )
        return {
            self.graph.feature_name(column): float(lost / held) if held else None
            for column, lost, held in zip(columns.tolist(), hidden, present, strict=True)
        }

    def by_class(self) -> Rates:
        names = enumerate(self.graph.class_names)
        return {name: self._rate(np.flatnonzero(self.graph.y == label)) for label, name in names}

    def by_split(self, split: Split) -> Rates:
        return dict(zip(("train", "validation", "test"), map(self._rate, split), strict=True))

    def _rate(self, rows: Ints) -> float | None:
        return self.mask.rate(rows) if self.mask.eligible[rows].any() else None

    def values(self, column: int) -> Histogram:
        hidden = self.mask.hidden[:, column]
        return histogram(self.graph, column, {"observed": ~hidden, "hidden": hidden})
