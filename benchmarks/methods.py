"""Each method's cost, and its scores where a known answer exists."""

from dataclasses import replace
from itertools import product
from statistics import fmean
from time import process_time
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.common import Rows, f1_of, means, print_chosen, whole_run
from gmdash.methods import METHODS
from gmdash.papers.ferrini import DENSE
from gmdash.runs.grid import STANDARD_RATES, Grid
from gmdash.runs.run import Run
from gmdash.training.autograd import residual
from gmdash.training.trainer import ignore

# Test accuracy on Cora with 99.5% hidden, from the PCFI and FISF papers.
PUBLISHED = {
    ("pcfi", "s-mcar"): 75.49,
    ("pcfi", "u-mcar"): 78.53,
    ("fisf", "s-mcar"): 79.29,
    ("fisf", "u-mcar"): 79.09,
}
# Chialà et al.'s areas under macro-F1 on tadpole, under u-mcar and rt-mcar.
AREAS = {
    "zero": (0.757, 0.739),
    "median": (0.740, 0.702),
    "mean": (0.742, 0.713),
    "fp": (0.747, 0.725),
    "pcfi": (0.759, 0.727),
    "fisf": (0.757, 0.723),
    "gcnmf": (0.759, 0.715),
    "gnnmim": (0.748, 0.747),
    "pemix": (0.809, 0.824),
}
# A method, its backbone and any settings.
BASELINES = (
    *("gnnmim gcn", "correct-smooth gcn", "graph-trees gcn", "graph-trees gcn two_hop=false"),
    *("gnnmim mlp", "trees gcn", "gnnmim sage", "gnnmim resgcn", "mean gcn", "mice gcn"),
    *("mice gcn with_mask=true", "missforest gcn", "missforest gcn with_mask=true"),
)
# A method, a graph, a rate, and the backbone and settings to change to.
# On another than gcn, mean fill runs.
SHORTFALLS = (
    "egs synthetic-published 0 gcn lambda1=10",
    *("gspn tadpole 0 gcn gspn.layers=1", "gspn tadpole 0 mlp"),
    *("gspn synthetic-published 0 gcn gspn.layers=1", "gspn synthetic-published 0 mlp"),
    *("egs synthetic 0 gcn lambda1=10", "egs computers 0.35 gcn lambda1=10"),
    *("zero air 0.3 gcn with_mask=true", "random air 0.3 gcn with_mask=true"),
    *(
        "random electric 0.3 gcn with_mask=true",
        "random synthetic-published 0.3 gcn with_mask=true",
    ),
    *("d2pt tadpole 0.3 gcn lambda2=0", "d2pt tadpole 0.3 sgc"),
    *(
        "graph-trees synthetic-published 0 gcn two_hop=false",
        "graph-trees synthetic-published 0 sgc",
    ),
)
# The slow graph gets two seeds, under the atlas's conditions.
SLOW: dict[str, dict[str, Any]] = {"computers": {"splits": ["per-class"], "seeds": 2}}


def time() -> Rows:
    """Seconds for a run on tadpole with half hidden."""
    grids = [Grid(["tadpole"], ["u-mcar"], [name], [0.5]) for name in METHODS.names]
    found = zip(METHODS.names, means(grids, "seconds", fresh=True), means(grids, "f1"), strict=True)
    return [dict(zip(("method", "seconds", "f1"), row, strict=True)) for row in found]


def memory() -> Rows:
    """On pubmed with half hidden. Memory does not grow with epochs, so each phase takes three."""
    rows = []
    for method in METHODS:
        caps = ["epochs=3", *(["imputer_epochs=3"] * ("imputer_epochs" in method.model_fields))]
        row = whole_run("pubmed", method.name, 0.5, *caps)
        rows.append({"method": method.name} | {key: row[key] for key in ("peak GB", "estimate GB")})
    return rows


def complete() -> Rows:
    """Macro-F1 with nothing hidden, where `mean` is a plain GCN."""
    columns = {
        f"{dataset}, {seeds} seeds": means(
            [Grid([dataset], ["u-mcar"], [name], [0], seeds=seeds) for name in METHODS.names], "f1"
        )
        for dataset, seeds in (("tadpole", 5), ("cora", 1))
    }
    return [
        {"method": name} | {title: scores[index] for title, scores in columns.items()}
        for index, name in enumerate(METHODS.names)
    ]


def published() -> Rows:
    """pcfi and fisf on Cora in their papers' setting, with the defaults of the authors' code."""
    grids = [
        Grid(
            *(["cora"], [mechanism], [method], [0.995]),
            presets=["pcfi-paper"],
            settings=["alpha=0.9", "beta=1"] * (method == "pcfi")
            + ["planted_is_source=false"] * ((method, mechanism) == ("fisf", "s-mcar")),
        )
        for method, mechanism in PUBLISHED
    ]
    return [
        {"method": method, "mechanism": mechanism, "published": theirs, "ours": 100 * ours}
        for ((method, mechanism), theirs), ours in zip(
            PUBLISHED.items(), means(grids, "accuracy"), strict=True
        )
    ]


def areas() -> Rows:
    """As Chialà et al. give them: not divided by the range of rates."""
    cases = list(product(AREAS, ("u-mcar", "rt-mcar")))
    held = ["hidden=16", "dropout=0.5", "lr=0.005", "weight_decay=0.01"]  # as GCNmf's authors do
    grids = [
        Grid(["tadpole"], [m], [name], [rate], settings=held * (name in ("gcnmf", "pemix")))
        for name, m in cases
        for rate in STANDARD_RATES
    ]
    ours = np.trapezoid(np.reshape(means(grids, "f1"), (len(AREAS), 2, -1)), STANDARD_RATES)
    return [
        {"method": name, "u-mcar": f"{a:.3f} / {b:.3f}", "rt-mcar": f"{c:.3f} / {d:.3f}"}
        for (name, (a, c)), (b, d) in zip(AREAS.items(), ours, strict=True)
    ]


def baselines() -> Rows:
    """Macro-F1 under u-mcar and fd-mnar at 0.5, seeds 1000 to 1002, and a run's CPU seconds."""
    rows = []
    for contender in BASELINES:
        (method, backbone, *settings), scores, seconds = contender.split(), {}, []
        for graph in (*DENSE, "breast-cancer"):
            parts = [graph], ["u-mcar", "fd-mnar"], [method], [0.5], [backbone]
            grid = Grid(*parts, seeds=3, first_seed=1000, settings=settings)
            found = np.array([_score_and_seconds(run) for run in grid.runs()])
            scores[graph] = found[:, 0].mean()
            seconds.append(np.median(found[:, 1]))
        span = f"{min(seconds):.2f} to {max(seconds):.2f}"
        mean = np.mean(list(scores.values()))
        rows.append({"contender": contender, **scores, "mean": mean, "seconds": span})
    return rows


def against_mean() -> Rows:
    """Each method's lead over mean fill in macro-F1, under u-mcar at 0.3."""
    leads = {}
    for graph in DENSE:
        found = means([Grid([graph], ["u-mcar"], [name], [0.3]) for name in METHODS.names], "f1")
        leads[graph] = np.subtract(found, found[list(METHODS.names).index("mean")])
    return [
        {"method": name} | {graph: f"{own[index]:+.3f}" for graph, own in leads.items()}
        for index, name in enumerate(METHODS.names)
    ]


def shortfalls() -> Rows:
    """Macro-F1 under u-mcar where a method trails mean fill, beside the run that says why."""
    rows = []
    for case in SHORTFALLS:
        method, graph, rate, backbone, *settings = case.split()
        base = replace(Grid([graph], ["u-mcar"], ["mean"], [float(rate)]), **SLOW.get(graph, {}))
        changed = [method if backbone == "gcn" else "mean"]
        grids = [base, replace(base, methods=[method])]
        grids.append(replace(base, methods=changed, backbones=[backbone], settings=settings))
        scores = zip(("mean", "default", "changed"), means(grids, "f1"), strict=True)
        rows.append({"case": case} | dict(scores))
    return rows


def skip_weights() -> Rows:
    """gnnmim on resgcn, as in `baselines`, without a node's own weights."""
    build = residual.Block

    def without_skip(convolution: Any, skip: Any, *norm: Any) -> Any:
        return build(convolution, lambda h: 0, *norm)  # type: ignore[arg-type]

    def score(graph: str) -> float:
        parts = [graph], ["u-mcar", "fd-mnar"], ["gnnmim"], [0.5], ["resgcn"]
        return fmean(map(f1_of, Grid(*parts, seeds=3, first_seed=1000).runs()))

    with patch.object(residual, "Block", without_skip):
        return [{"graph": own, "f1": score(own)} for own in ("synthetic-published", "tadpole")]


def _score_and_seconds(run: Run) -> tuple[float, float]:
    started = process_time()
    (row,) = Run.compute([run], "cpu", ignore)
    return row["f1"], process_time() - started


if __name__ == "__main__":
    print_chosen(
        __doc__,
        time,
        memory,
        complete,
        published,
        areas,
        baselines,
        against_mean,
        shortfalls,
        skip_weights,
    )
