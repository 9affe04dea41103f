"""What the atlas holds, in the order in which it is computed."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from gmdash.datasets import DATASETS
from gmdash.experiments.egs_study import SENSITIVITIES
from gmdash.experiments.run import Run
from gmdash.experiments.task import Task
from gmdash.grids import egs, ferrini, lessons
from gmdash.grids.board import Cell, runs_of
from gmdash.grids.checks import Checks
from gmdash.grids.cost import YARDSTICK_DATASET, YARDSTICK_METHOD
from gmdash.methods import METHODS
from gmdash.missingness import MECHANISMS


class Part(NamedTuple):
    title: str
    runs: Sequence[Task]


def _at_half(dataset: str, mechanism: str, method: str, seeds: range) -> Cell:
    return Cell(ferrini.source(dataset), MECHANISMS[mechanism](), (0.5,), METHODS[method](), seeds)


def with_curves() -> list[Run]:
    """Those on Explore's first screen. The others keep only their scores."""
    cells = (_at_half("synthetic", "cd-mnar", name, ferrini.SEEDS) for name in ("gnnmim", "fp"))
    return [run for cell in cells for run in cell.runs]


def _timings() -> list[Run]:
    cells = [_at_half(YARDSTICK_DATASET, "u-mcar", name, range(2)) for name in METHODS.built_in]
    yardstick = _at_half(YARDSTICK_DATASET, "u-mcar", YARDSTICK_METHOD, range(1))
    cells += [replace(yardstick, source=ferrini.source(name)) for name in DATASETS.built_in]
    return [run for cell in cells for run in cell.runs]


def parts() -> dict[int, Part]:
    mild = [MECHANISMS[name]() for name in ferrini.FIVE]
    crossed = [
        ferrini.crossed(dataset, method, mechanisms, 0.5)
        for dataset in ferrini.DENSE
        for method in ferrini.CROSSED
        for mechanisms in (mild, list(map(ferrini.strong, mild)))
    ]
    report = Checks(ferrini.source("synthetic"), METHODS["fp"]()).shifts  # what its page opens on
    dense = runs_of(ferrini.auc_grid(), ferrini.standard_shift(), ferrini.standard_shift(True))
    offline = ferrini.auc_grid(ferrini.OFFLINE, methods=ferrini.FAST)
    sparse = ferrini.with_gentle(ferrini.row_loss(ferrini.SPARSE))
    studies = runs_of(
        *(egs.extremes(), egs.ablations(), egs.as_printed(), egs.variants()),
        *(egs.table(["cora"], egs.SLOW), *map(egs.sensitivity, SENSITIVITIES)),
        egs.table(["citeseer"], egs.SLOW),
    )
    found = [
        Part("The AUC grid and the shift on the four dense graphs", dense),
        Part("The AUC grid on the two offline graphs", offline.runs),
        Part("Cora, CiteSeer and PubMed under s-mcar", sparse.runs),
        Part("The EGS table for five methods", egs.table(methods=egs.ON_ALL_GRAPHS).runs),
        Part(
            "Train × test grids, timings, and what Report and Lessons open on",
            [*runs_of(*crossed, report), *_timings(), *lessons.TASKS],
        ),
        Part("EGS's slower rivals, ablations, variants and sensitivity", studies),
    ]
    return dict(enumerate(found, 1))
