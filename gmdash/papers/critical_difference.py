"""Which contenders differ in rank over several datasets or mechanisms."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from statistics import fmean
from typing import Any, Self

import numpy as np

from gmdash.analysis import friedman
from gmdash.analysis.ranks import ranks
from gmdash.arrays import Bools, Floats
from gmdash.errors import InputError
from gmdash.papers.labels import titled
from gmdash.papers.rankings import Rankings
from gmdash.papers.row_tables import Pivot
from gmdash.papers.score_table import LABELS_LEGEND, LABELS_SIGN
from gmdash.runs.grouping import Row
from gmdash.runs.scoring import Score
from gmdash.studies.caveats import caveats
from gmdash.studies.unlearned import SHORT_LEGEND, SIGN
from gmdash.wording import counted, joined

LEVEL = 0.05
MOST_NAMED = 6
READING = (
    "Ranks are those of each column's means. A bar joins methods of which no two differ at 5%, by "
    "Wilcoxon's signed-rank test with Holm's correction."
)
DEPENDENT = "Columns from one graph are not independent"


def check_rankable(contenders: int, columns: int) -> None:
    if min(contenders, columns) < 2:
        raise InputError(
            "Ranks need two methods or more, with scores on two datasets or mechanisms or more. "
            "Rates do not count: over several, a method is ranked by its AUC."
        )


@dataclass(frozen=True, eq=False)
class CriticalDifference:
    names: list[str]  # best mean rank first
    scores: Floats  # names × columns; higher is better
    graphs: int  # how many the columns come from
    with_labels: Collection[str] = ()  # the names that take labels as input
    left_out: int = 0  # columns in which some contender has no score
    unlearned: Collection[str] = ()  # the names with a column that is marked as not learned
    caveats: Sequence[str] = ()

    @classmethod
    def of(
        cls,
        scores: Mapping[str, Sequence[float]],
        graphs: Iterable[str],
        with_labels: Collection[str] = (),
        left_out: int = 0,
    ) -> Self:
        """`scores` are each contender's means by column, and `graphs` each column's dataset."""
        names, means = list(scores), np.array(list(scores.values())).round(friedman.DECIMALS)
        check_rankable(*means.shape)
        order = np.argsort(ranks(means).mean(axis=1), kind="stable")
        return cls(
            [names[at] for at in order], means[order], len(set(graphs)), with_labels, left_out
        )

    @classmethod
    def of_rows(cls, rows: Iterable[Row], score: Score) -> Self:
        """A column is an experiment: at its one rate, or the AUC over the rows' rates."""
        pivot = Pivot(rows, score)
        columns = {at: pivot.column(at, pivot.rates, score) for at in pivot.experiments}
        whole = [at for at, own in columns.items() if all(map(own.seeds.get, pivot.contenders))]
        means = {
            name: [score.sign * fmean(columns[at].seeds[name].values()) for at in whole]
            for name in pivot.contenders
        }
        graphs = (next(iter(pivot.experiments[at].values()))[0]["dataset"] for at in whole)
        with_labels = [name for name, labels in pivot.contenders.items() if labels]
        found = cls.of(means, graphs, with_labels, len(columns) - len(whole))
        idle = {name for at in whole for name in columns[at].unlearned}
        return replace(found, unlearned=idle, caveats=caveats(row["method"] for row in pivot.rows))

    @classmethod
    def of_rankings(cls, rankings: Rankings) -> Self:
        names = list(map(titled, rankings.methods))
        means = dict(zip(names, rankings.scores.mean(axis=2).tolist(), strict=True))
        with_labels = list(map(titled, rankings.with_labels))
        found = cls.of(means, (dataset for dataset, _ in rankings.columns), with_labels)
        idle = list(map(titled, rankings.unlearned))
        return replace(found, unlearned=idle, caveats=caveats(rankings.methods))

    @property
    def columns(self) -> int:
        return self.scores.shape[1]

    @cached_property
    def mean_ranks(self) -> list[float]:
        return ranks(self.scores).mean(axis=1).tolist()

    @cached_property
    def p_value(self) -> float:
        return friedman.friedman(self.scores)[1]

    @cached_property
    def _pairs(self) -> Floats:
        return friedman.pairwise(self.scores)

    @property
    def _differs(self) -> Bools:
        return (self._pairs < LEVEL) & (self.p_value < LEVEL)

    @property
    def bars(self) -> list[tuple[int, int]]:
        """By the places of their first and last names."""
        return friedman.level_runs(self._differs)

    @property
    def p_text(self) -> str:
        return "p < 0.001" if self.p_value < 0.001 else f"p = {self.p_value:.3f}"

    @property
    def notes(self) -> list[str]:
        """What the diagram must carry along."""
        labels = [LABELS_LEGEND] * bool(self.with_labels)
        idle = [SHORT_LEGEND] * bool(self.unlearned)
        return [*[DEPENDENT] * (self.graphs < self.columns), *labels, *idle, *self.caveats]

    def signs(self, name: str) -> str:
        return LABELS_SIGN * (name in self.with_labels) + SIGN * (name in self.unlearned)

    @property
    def text(self) -> str:
        best, *others = self.names
        over = f"Over {counted(self.columns, 'column')}"
        tied = [
            n
            for n, own in zip(self.names, self.mean_ranks, strict=True)
            if own == self.mean_ranks[0]
        ]
        said = [
            f"{over}, {joined(tied)} {'share' if tied[1:] else 'has'} the best mean rank, "
            f"{self.mean_ranks[0]:.2f}."
        ]
        close = [name for name, own in zip(others, self._differs[0, 1:], strict=True) if not own]
        # Even a method that wins every column has a p-value of 2 / 2 ** columns.
        needed = math.floor(math.log2(2 * math.comb(len(self.names), 2) / LEVEL)) + 1
        if self.p_value >= LEVEL:
            said.append(f"Friedman's test finds no difference ({self.p_text}).")
        else:
            said.append(f"Friedman's test finds that the methods differ ({self.p_text}).")
        if self.columns < needed:
            said.append(f"It takes {needed} columns for any pair of so many methods to differ.")
        elif self.p_value < LEVEL:
            named = (
                joined(close, "or") if len(close) <= MOST_NAMED else f"{len(close)} of the others"
            )
            said.append(
                f"After Holm's correction, {best} "
                + (f"cannot be told from {named}." if close else "differs from every other.")
            )
        if self.graphs < self.columns:
            said.append(
                f"{DEPENDENT}, and these come from {counted(self.graphs, 'graph')}, so the "
                "p-values are optimistic."
            )
        if self.left_out:
            said.append(
                f"Left out, as a method has no score there: {counted(self.left_out, 'column')}."
            )
        return " ".join(said)

    def summary(self) -> dict[str, Any]:
        """All that is said of it, as JSON."""
        return {
            "text": self.text,
            "columns": self.columns,
            "mean_ranks": dict(zip(self.names, self.mean_ranks, strict=True)),
            "statistic": friedman.friedman(self.scores)[0],
            "p_value": self.p_value,
            "pairs": [
                {"first": self.names[a], "second": self.names[b]}
                | {"p_value": float(self._pairs[a, b]), "differs": bool(self._differs[a, b])}
                for a, b in combinations(range(len(self.names)), 2)
            ],
        }
