"""The rounds of scikit-learn's IterativeImputer, around any of its regressors.

That class itself cannot report a round or stop on held-out values, and on wide data it draws a
column's predictors at random.
"""

import math
from abc import abstractmethod
from collections.abc import Iterator
from functools import cache
from typing import Any, ClassVar, NamedTuple

import numpy as np

from gmdash.arrays import Bools, Floats, Ints
from gmdash.methods.core.base import FeatureMethod, Transform
from gmdash.methods.core.scaling import Scaler, fill
from gmdash.parts import setting
from gmdash.seeding import stream
from gmdash.topology import Extent
from gmdash.training import Problem, Report, Trainer

HELD_OUT = 0.1
LEAST_GAIN = 0.005  # of the held-out loss, for another round
USUAL_ROUNDS = 3


def max_fits(default: int) -> Any:
    help = "In all rounds. With more columns that have gaps, those that vary least get their mean."
    return setting(default, "Most regressions", help, ge=1)


class Step(NamedTuple):
    """One column's fitted regression."""

    column: int
    predictors: Ints
    regressor: Any
    span: tuple[float, float]  # of the values that it learned from

    def apply(self, filled: Floats, gaps: Bools) -> None:
        if len(rows := np.flatnonzero(gaps[:, self.column])):
            estimates = self.regressor.predict(filled[np.ix_(rows, self.predictors)])
            filled[rows, self.column] = np.clip(estimates, *self.span)


class Chained(FeatureMethod):
    version = 2
    costly = True
    footprint = (24, 0)
    shared: ClassVar[tuple[str, ...]] = (
        "The rounds are those of scikit-learn's IterativeImputer, from the column with the fewest "
        "gaps on. They stop when the error on a held-out tenth of the observed values no longer "
        "falls. If the first does not lower it, the gaps get their column's mean.",
        "Binary columns are regressed like the rest, and estimates are cut to the observed range.",
        "The settings bound the work on large data: a column is predicted from those most "
        "correlated with it, on a sample of the nodes, and the regressions are limited in number.",
    )

    imputer_epochs: int = setting(10, "Rounds", "The most passes over the columns.", ge=1, le=1000)
    predictors: int = setting(
        32, "Predictors", "The most columns that predict one.", ge=1, search=(4, 12)
    )
    max_rows: int = setting(4000, "Most nodes", "That one regression learns from.", ge=2)
    max_fits: int = max_fits(2000)

    @abstractmethod
    def regressor(self, seed: int) -> Any:
        """One of scikit-learn's, unfitted."""

    @abstractmethod
    def seconds_of_fit(self, rows: int, predictors: int) -> float: ...

    def fits(self, columns: int, rounds: int) -> int:
        """Only whole rounds are made."""
        columns = min(max(columns, 1), self.max_fits)
        return columns * min(rounds, self.imputer_epochs, self.max_fits // columns)

    def memory(self, extent: Extent) -> float:
        correlations = 4 * extent.features * min(extent.features, self.max_fits)
        return super().memory(extent) + correlations

    def own_seconds(self, extent: Extent) -> float:
        rows, width = min(extent.nodes // 2, self.max_rows), min(extent.features, self.predictors)
        return self.fits(extent.features, USUAL_ROUNDS) * self.seconds_of_fit(rows, width)

    def _plan(
        self, filled: Floats, gaps: Bools, spare: Bools, rng: np.random.Generator
    ) -> dict[int, Ints]:
        """The columns to predict, in turn, each with its predictors."""
        spread = filled.std(axis=0)
        varying = np.flatnonzero(spread > 0)
        if len(varying) < 2:
            return {}
        targets = np.sort(np.lexsort((-spread[varying], spare[varying]))[: self.max_fits])
        targets = targets[np.argsort(gaps.sum(axis=0)[varying[targets]], kind="stable")]
        sample = filled[np.ix_(self._sample(np.arange(len(filled)), rng), varying)]
        sample /= spread[varying]
        plan, count = {}, min(self.predictors, len(varying) - 1)
        for target, products in zip(targets, sample[:, targets].T @ sample, strict=True):
            distance = -np.abs(products)
            distance[target] = np.inf
            plan[int(varying[target])] = varying[np.sort(distance.argpartition(count - 1)[:count])]
        return plan

    def _sample(self, rows: Ints, rng: np.random.Generator) -> Ints:
        return rows if len(rows) <= self.max_rows else rng.choice(rows, self.max_rows, False)

    def rounds(
        self, x: Floats, rng: np.random.Generator, held: Bools | bool = False
    ) -> Iterator[tuple[list[Step], Floats]]:
        """Each round's steps, and the centred `x` as filled after it, without the `held` values."""
        own = np.isnan(x)
        gaps = own | held
        filled = np.where(gaps, 0, x)
        # A column without a gap to predict gets a regression only if some are left over.
        plan = self._plan(filled, gaps, own[~own.all(axis=1)].sum(axis=0) == 0, rng)
        for _ in range(min(self.imputer_epochs, self.max_fits // len(plan)) if plan else 0):
            steps = []
            for column, predictors in plan.items():
                rows = self._sample(np.flatnonzero(~gaps[:, column]), rng)
                values, regressor = filled[rows, column], self.regressor(int(rng.integers(2**32)))
                regressor.fit(filled[np.ix_(rows, predictors)].astype(float), values.astype(float))
                steps.append(Step(column, predictors, regressor, (values.min(), values.max())))
                steps[-1].apply(filled, gaps)
            yield steps, filled

    def _learn(self, x: Floats, seed: int, report: Report) -> list[Step]:
        rng, kept = stream(seed, "chain"), []
        held = ~np.isnan(x) & (rng.random(x.shape, np.float32) < HELD_OUT)
        truth = x[held]
        best = float(np.square(truth).mean()) if truth.size else math.inf
        for steps, filled in self.rounds(x, rng, held):
            loss = float(np.square(filled[held] - truth).sum()) / max(truth.size, 1)
            report("imputer", {"held_out_loss": loss})
            if loss < best:
                kept += steps
            if loss >= (1 - LEAST_GAIN) * best:
                break
            best = loss
        return kept

    def prepare(self, problem: Problem, scaler: Scaler, trainer: Trainer) -> Transform:
        @cache
        def steps() -> list[Step]:
            """Not before there is a gap to fill."""
            return self._learn(scaler.apply(problem.x) - scaler.mean, problem.seed, trainer.report)

        def transform(x: Floats) -> Floats:
            gaps, filled = np.isnan(x), fill(x - scaler.mean, 0)
            gaps[gaps.all(axis=1)] = False  # an empty row has nothing to predict from
            for step in steps() if gaps.any() else ():
                step.apply(filled, gaps)
            return fill(x, filled + scaler.mean)

        return transform
