"""What the atlas holds, in the order in which it is computed."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from gmdash.datasets import DATASETS, Source
from gmdash.datasets.offline import Synthetic
from gmdash.datasets.splits import Stratified
from gmdash.edges import UNCHANGED, Edges
from gmdash.methods import METHODS, Method
from gmdash.missingness import MECHANISMS
from gmdash.papers import egs, ferrini, flat_curve, lessons, tuned
from gmdash.papers.egs import structure
from gmdash.papers.ferrini.claims import claimed_shift
from gmdash.papers.four_checks import Checks
from gmdash.papers.questions import FIRST, QUESTIONS
from gmdash.papers.table import Cell, runs_of
from gmdash.runs.run import Run
from gmdash.runs.task import Task
from gmdash.studies.egs_study import SENSITIVITIES, EgsStudy
from gmdash.studies.information_loss import DEFAULT_SEEDS, uniform_sweep
from gmdash.studies.rings import RingsStudy
from gmdash.studies.sparsity import USUAL_SPARSITY, SparsityStudy
from gmdash.studies.sweep import Sweep
from gmdash.training import Training
from gmdash.training.backbones import Gcn

# For time estimates, every method that does not count its own work is timed on this dataset, and
# this method on every dataset.
YARDSTICK_DATASET, YARDSTICK_METHOD = "tadpole", "mean"
WIDE_DATASET = "cora"  # for those that do count it: their counts err otherwise on narrow graphs

_NETWORK = Gcn(), Training()


class AtlasPart(NamedTuple):
    title: str
    runs: Sequence[Task]
    timed: bool = True  # whether time estimates learn from it


def _at_half(dataset: str, mechanism: str, method: str, seeds: range) -> Cell:
    return Cell(ferrini.source(dataset), MECHANISMS[mechanism](), (0.5,), METHODS[method](), seeds)


def _egs_page(dataset: str = "synthetic", edges: Edges = UNCHANGED) -> EgsStudy:
    data, methods = (ferrini.source(dataset), structure.GAPS), [METHODS["egs"]()]
    return EgsStudy(Sweep.of(*data, methods, ferrini.SEEDS, Stratified(), *_NETWORK, edges))


def with_curves() -> list[Task]:
    """Those that Explore and EGS open on, also from a lesson. The others keep only scores."""
    pages = _egs_page(), _egs_page(*structure.EXAMPLE)
    traces = (trace for page in pages for trace in page.traces.values())
    dial = flat_curve.DIALS[flat_curve.ONWARD]
    onward = (run for name in flat_curve.HIDDEN for run in flat_curve.sweep(dial, name).chosen)
    return [*FIRST.chosen, *traces, *onward]


def with_all_scores() -> list[Run]:
    """Those of Explore's first screen and examples. Other rows keep the scores that they have."""
    return [*FIRST.tasks, *_examples()]


def _first_screens() -> list[Task]:
    """What pages open on, where no grid holds it."""
    synthetic = ferrini.source("synthetic")
    return [
        *Checks(synthetic, METHODS["fp"]()).shifts.runs,
        *lessons.TASKS,
        *_egs_page().tasks,
        *RingsStudy(synthetic, *_NETWORK).tasks,
        *uniform_sweep(ferrini.source("cora"), range(DEFAULT_SEEDS), *_NETWORK).tasks,
    ]


def _sparsity() -> Sequence[Task]:
    sparse = Source(Synthetic(sparsity=USUAL_SPARSITY))
    return SparsityStudy(uniform_sweep(sparse, range(DEFAULT_SEEDS), *_NETWORK)).tasks


def _examples() -> list[Run]:
    return [run for question in QUESTIONS for run in question.sweep.tasks]


def _timings() -> list[Run]:
    graphs = {
        name: YARDSTICK_DATASET if kind.own_seconds is Method.own_seconds else WIDE_DATASET
        for name, kind in METHODS.built_in.items()
    }
    cells = [_at_half(graph, "u-mcar", name, range(2)) for name, graph in graphs.items()]
    yardstick = _at_half(YARDSTICK_DATASET, "u-mcar", YARDSTICK_METHOD, range(1))
    cells += [replace(yardstick, source=ferrini.source(name)) for name in DATASETS.built_in]
    return [run for cell in cells for run in cell.runs]


def parts() -> dict[int, AtlasPart]:
    mild = [MECHANISMS[name]() for name in ferrini.FIVE]
    crossed = [
        ferrini.crossed(dataset, method, mechanisms, 0.5)
        for dataset in ferrini.DENSE
        for method in ferrini.CROSSED
        for mechanisms in (mild, list(map(ferrini.strong, mild)))
    ]
    shifts = ferrini.standard_shift(), claimed_shift(), ferrini.standard_shift(True)
    dense = runs_of(ferrini.auc_grid(), *shifts)
    offline = ferrini.auc_grid(ferrini.OFFLINE, methods=ferrini.FAST)
    studies = runs_of(
        *(egs.extremes(), egs.ablations(), egs.as_printed(), egs.variants()),
        *map(egs.sensitivity, SENSITIVITIES),
        *egs.planned([name for name in egs.COMPARED if name not in egs.ON_ALL_GRAPHS]),
    )
    found = [
        AtlasPart("The AUC grid and the shift on the four dense graphs", dense),
        AtlasPart("The AUC grid on the two offline graphs", offline.runs),
        AtlasPart("Cora, CiteSeer and PubMed under s-mcar", ferrini.row_loss(ferrini.SPARSE).runs),
        AtlasPart("The EGS table for five methods", runs_of(*egs.planned(egs.ON_ALL_GRAPHS))),
        AtlasPart(
            "Train × test grids, timings, and what the pages open on",
            [*runs_of(*crossed), *_timings(), *_first_screens()],
        ),
        AtlasPart("EGS's slower rivals, ablations, variants and sensitivity", studies),
    ]
    damaged = [*structure.tasks(), *_egs_page(*structure.EXAMPLE).tasks]
    what_ifs: dict[str, Sequence[Task]] = {
        "Explore's example questions, and the bound against sparsity": [*_examples(), *_sparsity()],
        "What keeps Cora's curve flat": flat_curve.runs(*flat_curve.HIDDEN),
        "EGS's structure step under dropped and false edges": damaged,
        "The leading methods, tuned and with their defaults": tuned.runs(),
    }
    # These shared their cores with much other work, so their times say little.
    found += [AtlasPart(title, runs, timed=False) for title, runs in what_ifs.items()]
    return dict(enumerate(found, 1))


def timed(among: Iterable[AtlasPart]) -> set[str]:
    """The keys of the runs that time estimates learn from."""
    return {run.key for part in among if part.timed for run in part.runs}
