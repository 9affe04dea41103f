"""The rows of `gmdash run`, with a line for each contender and a column for each experiment."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from gmdash.analysis.compare import areas
from gmdash.datasets import DATASETS, SPLITS
from gmdash.errors import InputError
from gmdash.methods import BACKBONES, METHODS
from gmdash.missingness import MECHANISMS
from gmdash.papers.protocol import DEFAULT, Protocol, defaults, known, settings_of, takes_labels
from gmdash.papers.score_table import ScoreColumn, ScoreTable
from gmdash.runs.contender import is_contenders
from gmdash.runs.grid import STANDARD_RATES
from gmdash.runs.grouping import Row, curves_of_rows
from gmdash.runs.learning import did_not_learn
from gmdash.runs.rows import IMPORTED, is_imported
from gmdash.runs.scoring import Score, accuracy, f1
from gmdash.studies.unlearned import marks_mean

Facets = dict[str, str]  # choices in words, by the name of each
Experiment = tuple[str, ...]  # the choices in which it differs from others


def _settings(row: Row, usual: Facets) -> Facets:
    """`usual` has the defaults of those that are wanted."""
    own = usual | settings_of(row)
    return {name: f"{name}={own[name].removesuffix('.0')}" for name in usual}


def _experiment(row: Row, usual: Facets) -> Facets:
    test = row["test_mechanism"]
    return {
        "dataset": DATASETS.title(row["dataset"]),
        "dataset's name": row["dataset"],
        "component": "largest component" if row["largest_component"] else "whole graph",
        "split": f"{SPLITS.title(row['split'])} split",
        "mechanism": MECHANISMS.title(row["mechanism"]),
        "test": f"tested under {MECHANISMS.title(test)}" if test else "no shift",
        "test rate": f"test μ = {row['test_rate']:g}" if test else "",
        **_settings(row, usual),
    }


def _differing(facets: Sequence[Facets]) -> list[str]:
    return [name for name in facets[0] if len({own[name] for own in facets}) > 1]


class Pivot:
    def __init__(self, rows: Iterable[Row], score: Score, names: Sequence[str] = ()) -> None:
        """`names` are those of the rows' contenders, if they have some already."""
        self.rows, self.score = known(rows), score
        if not self.rows:
            raise InputError("There are no rows.")
        self.names = names or self._contenders()
        self.rates = sorted({row["rate"] for row in self.rows})

    def _changed(self, rows: Iterable[Row], contenders: bool) -> Facets:
        """The contenders' settings that some row changes, or the data's, with their defaults."""
        names = dict.fromkeys(name for row in rows for name in settings_of(row))
        usual = defaults() if names else {}
        methods = {row["method"] for row in self.rows}  # an imported plugin need not be here
        theirs = {n for n in names if is_contenders(n) or n.rpartition(".")[0] in methods}
        return {n: usual.get(n, DEFAULT) for n in names if (n in theirs) == contenders}

    def _contenders(self) -> list[str]:
        """Each by its method's title and, among those of one method, by what differs.

        Imported rows are a contender of their own.
        """
        alike, names = defaultdict(list), {}
        for index, row in enumerate(self.rows):
            alike[row["method"]].append(index)
        titles = list(map(METHODS.title, alike))
        for (method, places), title in zip(alike.items(), titles, strict=True):
            rows = [self.rows[index] for index in places]
            changed = self._changed(rows, contenders=True)
            facets = [
                {"backbone": BACKBONES.title(row["backbone"] or ""), **_settings(row, changed)}
                for row in rows
            ]
            differing = _differing(facets)
            for index, own in zip(places, facets, strict=True):
                more = [method] * (titles.count(title) > 1) + [own[name] for name in differing]
                more += [IMPORTED] * is_imported(self.rows[index])
                names[index] = title + f" ({', '.join(more)})" * bool(more)
        return [names[index] for index in range(len(self.rows))]

    @cached_property
    def contenders(self) -> dict[str, bool]:
        """And whether each takes labels as input."""
        rows = dict(zip(self.names, self.rows, strict=True))
        return {name: takes_labels(row) for name, row in rows.items()}

    @cached_property
    def experiments(self) -> dict[Experiment, Mapping[str, list[Row]]]:
        """The rows of each, at all rates, by contender."""
        changed = self._changed(self.rows, contenders=False)
        facets = [_experiment(row, changed) for row in self.rows]
        differing = _differing(facets)
        if len({own["dataset"] for own in facets}) == len({row["dataset"] for row in self.rows}):
            differing = [name for name in differing if name != "dataset's name"]
        found: dict[Experiment, Any] = defaultdict(lambda: defaultdict(list))
        for row, name, own in zip(self.rows, self.names, facets, strict=True):
            # A setting of one dataset or mechanism says nothing of the others.
            parts = {"edges", *(value for value in row.values() if isinstance(value, str))}
            used = (n for n in differing if n not in changed or n.rpartition(".")[0] in parts)
            found[tuple(filter(None, (own[n] for n in used)))][name].append(row)
        return found

    def column(
        self, experiment: Experiment, rates: Sequence[float], score: Score, *heads: str
    ) -> ScoreColumn:
        """At one rate, or the AUC over several."""
        seeds, unlearned = {}, []
        for name, every in self.experiments[experiment].items():
            rows = [row for row in every if row["rate"] in rates]
            seeds[name] = areas(curves_of_rows(rows, lambda _: 0, score.name).get(0, {}), rates)
            idle = sum(map(did_not_learn, rows))
            unlearned += [name] * marks_mean(idle, len(rates), len(seeds[name]))
        *group, head = heads or [""]
        return ScoreColumn(", ".join(group), head, score, seeds, unlearned)

    def _columns(self, experiment: Experiment) -> list[ScoreColumn]:
        score, rates = self.score, self.rates
        if len(rates) == 1 and not experiment:
            shown = dict.fromkeys([score, f1, accuracy])
            return [self.column(experiment, rates, own, own.heading) for own in shown]
        if len(rates) == 1:
            return [self.column(experiment, rates, score, *experiment)]
        found = [self.column(experiment, [r], score, *experiment, f"μ = {r:g}") for r in rates]
        if tuple(rates) == STANDARD_RATES:
            found.append(self.column(experiment, rates, score, *experiment, "AUC"))
        return found

    def table(self) -> ScoreTable:
        columns = [column for own in self.experiments for column in self._columns(own)]
        title = (
            f"Test {self.score.title}" if len({c.score for c in columns}) == 1 else "Test scores"
        )
        protocol = Protocol(self.rows).line
        if tuple(self.rates) == STANDARD_RATES:
            protocol += " AUC is the mean height of the curve over μ."
        if failed := sum(bool(row["error"]) for row in self.rows):
            protocol += f" Runs that failed, {failed:,} of {len(self.rows):,}, are left out."
        return ScoreTable(title, self.contenders, columns, protocol)
