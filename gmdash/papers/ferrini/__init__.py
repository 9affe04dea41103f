"""The grids of Ferrini et al.: AUC under five mechanisms, sparse against dense, and the shift."""

from collections.abc import Sequence
from dataclasses import replace

from gmdash.datasets import DATASETS, Source
from gmdash.methods import METHODS, Method
from gmdash.missingness import MECHANISMS, Gaps, Mechanism
from gmdash.papers import seeds
from gmdash.papers.labels import titled
from gmdash.papers.table import BenchmarkTable, Cell
from gmdash.runs.grid import STANDARD_RATES, STANDARD_TEST_RATES
from gmdash.runs.overrides import Overrides
from gmdash.runs.presets import Strong

Names = Sequence[str]

DENSE = ("synthetic-published", "air", "electric", "tadpole")
OFFLINE = ("synthetic", "breast-cancer")
SPARSE = ("cora", "citeseer", "pubmed")
FIVE = ("u-mcar", "s-mcar", "ld-mcar", "fd-mnar", "cd-mnar")
FAST = ("gnnmim", "gnnmim-plus", "egs", "zero", "mean", "label-prop", "fp", "pcfi")
COMPARED = tuple(name for name, count in seeds.GRID.items() if count)
ON_SPARSE = ("gnnmim", "mean", "fp", "pcfi", "gcnmf", "goodie")
CROSSED = ("gnnmim", "mean", "fp")

SEEDS, SPARSE_SEEDS = range(5), range(3)  # where `seeds.GRID` does not say
SPARSE_RATES = (0.0, 0.3, 0.5, 0.7, 0.9, 0.99)
NO_SHIFT = "no shift"


def source(name: str) -> Source:
    return Source(DATASETS[name]())


def _by_default(methods: Names) -> dict[str, Method]:
    return {name: METHODS[name]() for name in methods}


def grid_seeds(method: str, dataset: str, mechanism: str) -> range:
    """Those that the atlas has of this curve, or else the usual ones."""
    planned = dataset in DENSE and mechanism in FIVE and seeds.GRID.get(method)
    return range(planned) if planned else SEEDS


def strong(mechanism: Mechanism) -> Mechanism:
    """Under the strong preset, which leaves all but the MNAR mechanisms as they are."""
    (preset,) = Overrides((), [type(mechanism)], [Strong]).variants(type(mechanism))
    return mechanism.model_copy(update=preset.changed())


def auc_grid(
    datasets: Names = DENSE, mechanisms: Names = FIVE, methods: Names = COMPARED
) -> BenchmarkTable:
    sources, hiding = {d: source(d) for d in datasets}, {m: MECHANISMS[m]() for m in mechanisms}
    cells = {
        (row, (dataset, name)): Cell(
            sources[dataset], hiding[name], STANDARD_RATES, method, grid_seeds(row, dataset, name)
        )
        for row, method in _by_default(methods).items()
        for dataset in datasets
        for name in mechanisms
    }
    return BenchmarkTable("AUC of macro-F1 against the rate", cells)


def row_loss(datasets: Names = SPARSE + DENSE, methods: Names = ON_SPARSE) -> BenchmarkTable:
    """Curves under `s-mcar`. The sparse graphs are slow, so they have fewer rates and seeds."""
    cells = {
        (method, (dataset, "s-mcar")): Cell(
            source(dataset),
            MECHANISMS["s-mcar"](),
            SPARSE_RATES if dataset in SPARSE else STANDARD_RATES,
            METHODS[method](),
            SPARSE_SEEDS if dataset in SPARSE else grid_seeds(method, dataset, "s-mcar"),
        )
        for method in methods
        for dataset in datasets
    }
    return BenchmarkTable("Macro-F1 when a share μ of the nodes lose all features", cells)


def by_rate(table: BenchmarkTable) -> BenchmarkTable:
    """A table of curves, with a column for each of their rates."""
    cells = {
        (row, (group, f"{rate:g}")): replace(cell, rates=(rate,))
        for (row, (group, _)), cell in table.cells.items()
        for rate in cell.rates
    }
    return BenchmarkTable(table.title, cells)


def shift(
    train: Gaps,
    tests: Sequence[Gaps],
    datasets: Names,
    methods: Names,
    most: int | None = len(SEEDS),
) -> BenchmarkTable:
    """Regime R2. The first column of each dataset tests under the training gaps.

    `most` limits a method's seeds.
    """
    settings = {NO_SHIFT: train} | {f"{t.mechanism.name} at {t.rate:g}": t for t in tests}
    sources = {name: source(name) for name in datasets}
    cells = {
        (row, (dataset, label)): Cell(
            sources[dataset],
            train.mechanism,
            (train.rate,),
            method,
            grid_seeds(row, dataset, train.mechanism.name)[:most],
            test_gaps=test,
        )
        for row, method in _by_default(methods).items()
        for dataset in datasets
        for label, test in settings.items()
    }
    trained = f"{titled(train.mechanism.name)} at μ = {train.rate:g}"
    return BenchmarkTable(f"Macro-F1 after training under {trained}, by test gaps", cells)


def standard_shift(is_strong: bool = False, methods: Names = COMPARED) -> BenchmarkTable:
    """The mild one has all the grid's seeds."""
    mechanism = MECHANISMS["fd-mnar"]()
    tests = [Gaps(MECHANISMS["u-mcar"](), rate) for rate in STANDARD_TEST_RATES]
    if is_strong:
        return shift(Gaps(strong(mechanism), 0.5), tests, DENSE, methods)
    return shift(Gaps(mechanism, 0.5), tests, DENSE, methods, most=None)


def crossed(
    dataset: str, method: str, mechanisms: Sequence[Mechanism], rate: float
) -> BenchmarkTable:
    """Rows train under a mechanism, and columns test under one."""
    cells = {
        (train.name, (method, test.name)): Cell(
            source(dataset), train, (rate,), METHODS[method](), SEEDS, test_gaps=Gaps(test, rate)
        )
        for train in mechanisms
        for test in mechanisms
    }
    subject = f"{titled(method)} on {titled(dataset)} at μ = {rate:g}"
    return BenchmarkTable(f"Macro-F1 of {subject}, trained by row and tested by column", cells)
