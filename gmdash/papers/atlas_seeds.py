"""How many seeds are stored of each entry of `seeds`: what can be written there."""

from collections.abc import Iterator

from gmdash.methods import METHODS
from gmdash.papers import egs, ferrini, seeds, tuned
from gmdash.papers.ferrini.claims import claimed_shift
from gmdash.papers.table import BenchmarkTable, runs_of
from gmdash.store.store import Store


def _entries() -> Iterator[tuple[str, int, list[BenchmarkTable]]]:
    """Each with its name, its count, and the tables that it governs."""
    for name, count in seeds.GRID.items():
        if name in METHODS.built_in:
            tables = [ferrini.auc_grid(methods=[name]), ferrini.standard_shift(methods=[name])]
            yield f"GRID {name}", count, tables
    yield "CLAIMED_SHIFT", seeds.CLAIMED_SHIFT, [claimed_shift()]
    for name, counts in seeds.EGS.items():
        for graph, count in zip(egs.GRAPHS, counts, strict=True):
            yield f"EGS {name} on {graph}", count, [egs.table([graph], [name])]
    yield "EGS_EXTREMES", seeds.EGS_EXTREMES, [egs.extremes()]
    yield "EGS_ABLATIONS", seeds.EGS_ABLATIONS, [egs.ablations()]
    for name, count in seeds.TUNED.items():
        if name in METHODS.built_in:
            yield f"TUNED {name}", count, [table := tuned.grid([name]), tuned.defaults(table)]


def _whole_seeds(store: Store, tables: list[BenchmarkTable]) -> int:
    """From seed 0 on, here or in the atlas."""
    count, limit = 0, 0
    while count == limit:
        limit = 2 * limit or 3
        runs = runs_of(*(table.with_seeds(range(count, limit)) for table in tables))
        results = store.results(runs)
        absent = (run.seed for run in runs if run.key not in results or results[run.key].error)
        count = min(absent, default=limit)
    return count


def seeds_ready(store: Store) -> list[dict[str, object]]:
    """The entries whose count is not the number of seeds that are whole."""
    found = ((name, count, _whole_seeds(store, tables)) for name, count, tables in _entries())
    return [{"entry": name, "planned": count, "whole": n} for name, count, n in found if n != count]
