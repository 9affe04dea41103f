"""A table whose cells are sets of runs. A cell has a score only once all of its runs have one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from operator import is_
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from gmdash.analysis.compare import areas
from gmdash.analysis.intervals import Estimate, estimate
from gmdash.caching import Recent
from gmdash.datasets import Source, Splitter
from gmdash.datasets.splits import Stratified
from gmdash.edges import UNCHANGED, Edges
from gmdash.methods import Method
from gmdash.missingness import Gaps, Mechanism
from gmdash.runs.grouping import curve_of, means
from gmdash.runs.run import Run
from gmdash.runs.scoring import SCORES, Score, f1
from gmdash.runs.series import series
from gmdash.runs.task import Result, Results, unlearned
from gmdash.runs.task_list import TaskList
from gmdash.studies.comparison import Side
from gmdash.studies.unlearned import marks_mean, unlearned_places
from gmdash.training import Backbone, Training
from gmdash.training.backbones import Gcn
from gmdash.tuning import UNTUNED, Tuning

Column = tuple[str, str]  # its group, such as a dataset, and its own label

ATLAS, LOCAL, BOTH = "atlas", "this machine", "atlas and this machine"
KEPT_RUNS = 300_000  # in the lists of the latest tables


@dataclass(frozen=True)
class Entry:
    by_seed: dict[int, float]
    origin: str
    seconds: float  # of one run
    unlearned: int = 0  # how many of its runs did not learn
    rates: int = 1

    @cached_property
    def estimate(self) -> Estimate:
        return estimate(self.by_seed.values())

    @property
    def marked(self) -> bool:
        """As not learned."""
        return marks_mean(self.unlearned, self.rates, len(self.by_seed))

    @property
    def deviation(self) -> float | None:
        """The sample standard deviation over seeds."""
        scores = list(self.by_seed.values())
        return float(np.std(scores, ddof=1)) if len(scores) > 1 else None


@dataclass(frozen=True)
class Cell:
    """Its score is `measure` at its one rate, or the AUC over several."""

    source: Source
    mechanism: Mechanism
    rates: tuple[float, ...]
    method: Method
    seeds: range
    splitter: Splitter = Stratified()  # noqa: RUF009  (parts are frozen)
    backbone: Backbone = Gcn()  # noqa: RUF009
    training: Training = Training()  # noqa: RUF009
    test_gaps: Gaps | None = None
    measure: str = f1.name
    edges: Edges = UNCHANGED
    tuning: Tuning = UNTUNED

    @cached_property
    def _series(self) -> "_Series":
        return _series(self if self.measure == f1.name else replace(self, measure=f1.name))

    @property
    def runs(self) -> list[Run]:
        """Rate by rate."""
        return self._series.runs

    @property
    def keys(self) -> list[str]:
        return self._series.keys

    def side(self, name: str = "") -> Side:
        return Side.over(name, dict(zip(self.rates, self.runs[:: len(self.seeds)], strict=True)))

    @property
    def _points(self) -> dict[float, list[Run]]:
        count = len(self.seeds)
        return {rate: self.runs[i * count : (i + 1) * count] for i, rate in enumerate(self.rates)}

    def unlearned_rates(self, results: Results) -> list[float]:
        return unlearned_places(self._points, results)

    def read(self, results: Results) -> Entry | None:
        """The atlas's results are the same objects each time, so a redraw finds its entry again."""
        own = self._series
        ended = list(map(results.get, own.keys))
        last = own.entries.get(self.measure)
        if last and all(map(is_, last[0], ended)):
            return last[1]
        entry = self._entry([result for result in ended if result])
        if entry and entry.origin == ATLAS:
            own.entries[self.measure] = ended, entry
        return entry

    def _entry(self, ended: list[Result]) -> Entry | None:
        scores = np.array([result.values.get(self.measure) for result in ended], float)
        if len(ended) < len(self.runs) or np.isnan(scores).any():
            return None
        heights = scores.reshape(len(self.rates), -1).tolist()
        curve = {
            x: dict(zip(self.seeds, own, strict=True))
            for x, own in zip(self.rates, heights, strict=True)
        }
        seconds = fmean([result.values["seconds"] for result in ended])
        by_seed = areas(curve, self.rates)
        return Entry(by_seed, origin(ended), seconds, unlearned(ended), len(self.rates))

    def curve(self, results: Results) -> dict[float, Estimate]:
        """At the rates whose seeds are all in."""
        points = means(curve_of(self._points, results, self.measure))
        return {rate: point for rate, point in points.items() if point.count == len(self.seeds)}


@dataclass(frozen=True, eq=False)
class _Series:
    """What outlasts a page's cell, as a grid has tens of thousands of runs."""

    runs: list[Run]
    keys: list[str]
    entries: dict[str, tuple[list[Result | None], Entry]]  # by score, with what each was read from


@lru_cache(maxsize=4096)
def _series(cell: Cell) -> _Series:
    rest = cell.splitter, cell.backbone, cell.training, cell.test_gaps, cell.edges, cell.tuning
    first = Run(cell.source, Gaps(cell.mechanism, 0), cell.method, 0, *rest)
    runs = series(first, cell.rates, cell.seeds)
    return _Series(runs, [run.key for run in runs], {})


def origin(results: Sequence[Result]) -> str:
    shipped = {result.shipped for result in results}
    return BOTH if len(shipped) > 1 else ATLAS if True in shipped else LOCAL


class BenchmarkTable(NamedTuple):
    title: str
    cells: dict[tuple[str, Column], Cell]  # by row and column, in the order of display

    @property
    def rows(self) -> list[str]:
        return list(dict.fromkeys(row for row, _ in self.cells))

    @property
    def columns(self) -> list[Column]:
        return list(dict.fromkeys(column for _, column in self.cells))

    @property
    def runs(self) -> list[Run]:
        return runs_of(self)

    @property
    def score(self) -> Score:
        return SCORES[next((cell.measure for cell in self.cells.values()), f1.name)]

    def _with(self, **fields: Any) -> "BenchmarkTable":
        return self._replace(cells={at: replace(own, **fields) for at, own in self.cells.items()})

    def scored_by(self, score: Score) -> "BenchmarkTable":
        """The same runs under another score, which also takes the old one's place in the title."""
        if (old := self.score) == score:
            return self
        title = self.title.replace(old.title, score.title).replace(old.heading, score.heading)
        return self._with(measure=score.name)._replace(title=title)

    def dialled(self, edges: Edges, splitter: Splitter) -> "BenchmarkTable":
        return self._with(edges=edges, splitter=splitter)

    def tuned(self, tuning: Tuning) -> "BenchmarkTable":
        return self._with(tuning=tuning)

    def with_seeds(self, seeds: range) -> "BenchmarkTable":
        return self._with(seeds=seeds)

    def limited(self, seeds: int) -> "BenchmarkTable":
        """With at most so many seeds in a cell."""
        cells = {at: replace(own, seeds=own.seeds[:seeds]) for at, own in self.cells.items()}
        return self._replace(cells=cells)

    def read(self, results: Results) -> dict[tuple[str, Column], Entry]:
        """Without the cells that are not complete."""
        return {at: entry for at, cell in self.cells.items() if (entry := cell.read(results))}


_lists: Recent[TaskList[Run]] = Recent(KEPT_RUNS, len, most=32)


def _listed(parts: Iterable[_Series]) -> TaskList[Run]:
    return TaskList.of(run for own in parts for run in own.runs)


def _parts(tables: Iterable[BenchmarkTable]) -> tuple[_Series, ...]:
    return tuple(cell._series for table in tables for cell in table.cells.values())


def run_list(*tables: BenchmarkTable) -> TaskList[Run]:
    """For a page: a redraw of the same tables gets the same object."""
    parts = _parts(tables)
    return _lists.get(parts, lambda: _listed(parts))


def runs_of(*tables: BenchmarkTable) -> list[Run]:
    return list(_listed(_parts(tables)))
