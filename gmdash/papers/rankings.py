"""Rankings from a grid. Methods are compared on the columns and seeds that all have."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self, TypeVar

import numpy as np

from gmdash.analysis import ranks
from gmdash.analysis.intervals import Estimate, estimate
from gmdash.arrays import Floats
from gmdash.papers.labels import listed, titled
from gmdash.papers.table import BenchmarkTable, Column, Entry
from gmdash.runs.scoring import Score, f1
from gmdash.studies.unlearned import SIGN
from gmdash.wording import counted

T = TypeVar("T")

WITHOUT_LABELS, WITH_LABELS = "Without label inputs", "With the training labels as input"


def _taking_labels(table: BenchmarkTable, takes: bool) -> BenchmarkTable:
    cells = {at: cell for at, cell in table.cells.items() if cell.method.takes_labels == takes}
    return table._replace(cells=cells)


def without_labels(table: BenchmarkTable) -> BenchmarkTable:
    return _taking_labels(table, False)


def largest_block(has: Mapping[str, set[T]], fewest: int = 1) -> tuple[list[str], set[T]]:
    """Rows, and what they all have. Empty if there are not `fewest` such rows."""
    kinds = dict.fromkeys(map(frozenset, has.values()))
    candidates = dict.fromkeys([*kinds, *(a & b for a in kinds for b in kinds)])
    blocks = [([row for row in has if own <= has[row]], set(own)) for own in candidates if own]
    blocks = [block for block in blocks if len(block[0]) >= fewest]
    return max(blocks, key=lambda block: len(block[0]) * len(block[1]), default=([], set()))


def _named(column: Column) -> str:
    return " under ".join(map(titled, column))


@dataclass(frozen=True, eq=False)
class Rankings:
    methods: list[str]  # best mean rank first
    columns: list[Column]
    scores: Floats  # methods × columns × seeds, times the score's sign: higher is better
    seconds: list[float]  # of a run
    score: Score = f1
    is_area: bool = True  # or else the cells are at one rate
    with_labels: tuple[str, ...] = ()  # the methods that take labels as input
    unlearned: tuple[str, ...] = ()  # those with a cell that is marked as not learned

    @classmethod
    def of(
        cls, table: BenchmarkTable, entries: Mapping[tuple[str, Column], Entry], fewest: int = 2
    ) -> Self | None:
        """On the largest block of at least `fewest` methods that has no absent cell."""
        columns = table.columns
        has = {row: {at for at in columns if (row, at) in entries} for row in table.rows}
        methods, shared = largest_block(has, fewest)
        if not methods:
            return None
        columns = [at for at in columns if at in shared]
        found = [[entries[row, at] for at in columns] for row in methods]
        seeds = sorted(set.intersection(*(set(e.by_seed) for row in found for e in row)))
        scores = np.array([[[e.by_seed[seed] for seed in seeds] for e in row] for row in found])
        scores = table.score.sign * scores
        order = np.argsort(ranks.ranks(scores).mean(axis=(1, 2)), kind="stable")
        seconds = [float(np.mean([entry.seconds for entry in found[index]])) for index in order]
        names, is_area = [methods[index] for index in order], found[0][0].rates > 1
        labelled = tuple(row for row in names if table.cells[row, columns[0]].method.takes_labels)
        idle = tuple(row for row in names if any(entries[row, at].marked for at in columns))
        return cls(names, columns, scores[order], seconds, table.score, is_area, labelled, idle)

    @classmethod
    def apart(
        cls, table: BenchmarkTable, entries: Mapping[tuple[str, Column], Entry]
    ) -> dict[str, Self]:
        """By title, those without label inputs first. Labels as input are a head start."""
        groups = {WITHOUT_LABELS: without_labels(table), WITH_LABELS: _taking_labels(table, True)}
        return {
            title: found
            for title, own in groups.items()
            if (found := cls.of(own, entries) or cls.of(own, entries, fewest=1))
        }

    def left_out(self, table: BenchmarkTable, others: Iterable["Rankings"] = ()) -> str:
        """`others` rank further rows of the table."""
        groups = [self, *others]
        methods = [row for row in table.rows if not any(row in own.methods for own in groups)]
        columns = [_named(at) for at in table.columns if at not in self.columns]
        names = "; ".join(listed(part) for part in (methods, columns) if part)
        return names and f"Left out, because some of their cells are not computed: {names}."

    def label(self, name: str) -> str:
        return titled(name) + SIGN * (name in self.unlearned)

    @property
    def seeds(self) -> int:
        return int(self.scores.shape[2])

    @property
    def measure(self) -> str:
        return "AUC" if self.is_area else self.score.title

    @property
    def scope(self) -> str:
        grid = "the AUC grid" + f" of {self.score.title}" * (self.score != f1)
        columns = (
            f"{counted(len(self.columns), 'column')} of {grid if self.is_area else self.measure}"
        )
        return f"{columns} and {counted(self.seeds, 'shared seed')}"

    @property
    def mean_ranks(self) -> dict[str, Estimate]:
        return dict(zip(self.methods, ranks.mean_ranks(self.scores), strict=True))

    @property
    def mean_scores(self) -> dict[str, Estimate]:
        by_seed = (self.score.sign * self.scores.mean(axis=1)).tolist()
        return dict(zip(self.methods, map(estimate, by_seed), strict=True))

    @property
    def worst_gaps(self) -> dict[str, tuple[float, str]]:
        """Each method's largest gap to the best, and where that is."""
        return {
            name: (s.gap, f"{_named(self.columns[s.setting])}, to {titled(self.methods[s.best])}")
            for name, s in zip(self.methods, ranks.worst_gaps(self.scores), strict=True)
        }

    @property
    def transfer(self) -> dict[Column, float | None]:
        """Spearman's ρ between the order under each mechanism and that under `u-mcar`."""
        means = dict(zip(self.columns, self.scores.mean(axis=2).T, strict=True))
        return {
            (dataset, mechanism): ranks.spearman(means[dataset, "u-mcar"], own)
            for (dataset, mechanism), own in means.items()
            if mechanism != "u-mcar" and (dataset, "u-mcar") in means
        }

    def rows(self) -> list[dict[str, Any]]:
        places, scores, gaps = self.mean_ranks, self.mean_scores, self.worst_gaps
        wins = (ranks.win_rates(self.scores).sum(axis=1) - 0.5) / (len(self.methods) - 1 or 1)
        return [
            {
                "method": name,
                "mean rank": places[name].mean,
                "rank margin": places[name].margin,
                f"mean {self.measure}": scores[name].mean,
                f"{self.measure} margin": scores[name].margin,
                "worst gap": gaps[name][0],
                "win rate": float(won) if self.methods[1:] else None,
                "seconds": seconds,
            }
            for name, won, seconds in zip(self.methods, wins, self.seconds, strict=True)
        ]
