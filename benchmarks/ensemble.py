"""The ensemble against GNNmim and its rivals, and where its gain comes from, on seeds from 0.

Each seed has one MCAR and one MNAR setting, and six seeds go through them all.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from statistics import fmean

import numpy as np

from benchmarks.common import DENSE_GRAPHS, Rows, as_worker, f1_of, print_chosen, results_of, timed
from gmdash.analysis.intervals import estimate
from gmdash.analysis.ranks import mean_ranks
from gmdash.arrays import Floats
from gmdash.papers import tuned as tuned_grid
from gmdash.runs.grid import Grid
from gmdash.runs.run import Run

DEVELOPED_ON = (*DENSE_GRAPHS, "breast-cancer")
UNSEEN = ("synthetic", "german", "nba", "us-counties", "cora")
RATES = (0.2, 0.5, 0.8)
KINDS = {
    "MCAR": list(product(("u-mcar", "s-mcar"), RATES)),
    "MNAR": list(product(("fd-mnar", "cd-mnar"), RATES)),
}
LABELLED = "ensemble label_inputs=true"
# A method and any settings, with its number of seeds.
PARTS = {"gnnmim": 6, "ensemble members=gnnmim": 6, "ensemble members=no-positions": 6}
RIVALS = {"gnnmim": 6, "fp": 6, "pcfi": 6, "graph-trees": 6, "mice with_mask=true": 6}
SLOW_RIVALS = {"pemix": 6, "fairac": 6}


def runs_of(contender: str, graph: str, seed: int) -> list[Run]:
    """One of each kind."""
    method, *settings = contender.split()
    grid = Grid([graph], [], [method], seeds=1, first_seed=seed, settings=settings)
    chosen = (kind[seed % len(kind)] for kind in KINDS.values())
    grids = (replace(grid, mechanisms=[name], rates=[rate]) for name, rate in chosen)
    return [run for own in grids for run in own.runs()]


def f1s(runs: Sequence[Sequence[Sequence[Run]]]) -> Floats:
    results = results_of([run for graph in runs for seed in graph for run in seed])
    return np.array([[[results[r.key].values["f1"] for r in seed] for seed in g] for g in runs])


def scores(contender: str, seeds: int, graphs: Sequence[str] = DEVELOPED_ON) -> Floats:
    """Test macro-F1 as graphs × seeds × kinds."""
    return f1s([[runs_of(contender, graph, seed) for seed in range(seeds)] for graph in graphs])


def leads(differences: Floats, graphs: Sequence[str] = DEVELOPED_ON) -> dict[str, str]:
    """By graph and on average, with 95% intervals over seeds."""
    by_seed = differences.mean(axis=2)
    rows = zip((*graphs, "mean"), (*by_seed, by_seed.mean(axis=0)), strict=True)
    return {name: estimate(own.tolist()).text("+") for name, own in rows}


def _against(rivals: Mapping[str, int], ours: str = "ensemble") -> Rows:
    return [
        {"against": name, "seeds": seeds} | leads(scores(ours, seeds) - scores(name, seeds))
        for name, seeds in rivals.items()
    ]


def _with_gnnmim(graphs: Sequence[str], seeds: int) -> Rows:
    ours, theirs = (scores(name, seeds, graphs) for name in ("ensemble", "gnnmim"))
    names, differences = (*graphs, "mean"), ours - theirs
    rows = [
        {"row": name} | dict(zip(names, [*own.mean(axis=(1, 2)), own.mean()], strict=True))
        for name, own in (("gnnmim", theirs), ("ensemble", ours))
    ]
    rows.append({"row": "lead"} | leads(differences, graphs))
    rows += [{"row": kind} | leads(differences[..., [at]], graphs) for at, kind in enumerate(KINDS)]
    behind = (differences < -0.015).sum(axis=(1, 2))
    counts = (f"{own} of {differences[0].size}" for own in behind)
    return [*rows, {"row": "runs .015 behind", "mean": ""} | dict(zip(graphs, counts, strict=True))]


def lead() -> Rows:
    """Over gnnmim."""
    return _with_gnnmim(DEVELOPED_ON, 12)


def unseen() -> Rows:
    """Over gnnmim, on graphs that played no part in its design."""
    return _with_gnnmim(UNSEEN, 24)


def parts() -> Rows:
    """Its lead over bagged gnnmim, and over itself without the members that read positions."""
    return _against(PARTS)


def tuned() -> Rows:
    """Its lead over tuned methods, in the atlas's tuned grid."""
    table = tuned_grid.grid(tuned_grid.planned())
    entries = table.read(results_of(table.runs))

    def of(name: str) -> Floats:
        found = [[*entries[name, at].by_seed.values()] for at in table.columns]
        return np.reshape(found, (len(DENSE_GRAPHS), len(tuned_grid.THREE), -1)).swapaxes(1, 2)

    others = (name for name in table.rows if name != "ensemble")
    return [{"against": n} | leads(of("ensemble") - of(n), DENSE_GRAPHS) for n in others]


def rivals() -> Rows:
    """Its lead over the best methods without label inputs."""
    return _against(RIVALS | SLOW_RIVALS)


def ranks() -> Rows:
    """Among those, over the graphs and the seeds that all have."""
    names, seeds = ["ensemble", *RIVALS], min(RIVALS.values())
    found = np.array([scores(name, seeds).swapaxes(1, 2).reshape(-1, seeds) for name in names])
    pairs = zip(names, mean_ranks(found), strict=True)
    return [{"method": name, "mean rank": rank.text()} for name, rank in pairs]


def labels() -> Rows:
    """Its lead over gnnmim-plus, without and with label inputs."""
    return [
        {"ours": ours} | row
        for ours in ("ensemble", LABELLED)
        for row in _against({"gnnmim-plus": 6}, ours)
    ]


def seconds() -> Rows:
    """A run's CPU time, and its estimate, at a rate of 0.5."""
    as_worker()
    f1_of(runs_of(LABELLED, "air", 0)[0])
    rows = []
    for graph in (*DEVELOPED_ON, "cora"):
        runs = {name: runs_of(name, graph, 1) for name in ("gnnmim", "ensemble")}
        extent = runs["ensemble"][0].graph().extent
        times = {name: fmean(timed(f1_of, run)[1] for run in own) for name, own in runs.items()}
        guess = runs["ensemble"][0].method.own_seconds(extent)
        rows.append({"graph": graph, **times, "estimate": guess})
    return rows


if __name__ == "__main__":
    print_chosen(__doc__, lead, unseen, parts, tuned, rivals, ranks, labels, seconds)
