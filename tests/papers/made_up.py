"""Results whose right reading is known."""

from unittest.mock import patch

from gmdash.papers import seeds
from gmdash.papers.protocol import described
from gmdash.runs.grid import Grid
from gmdash.runs.rows import row_of
from gmdash.runs.task import Result


def results(tables, score, shipped=True):
    """`score` maps a run to its F1 and accuracy, or to None if it is not computed."""
    found = {}
    for run in (run for table in tables for run in table.runs):
        if (value := score(run)) is not None:
            values = {"f1": value, "accuracy": value, "seconds": 2.0}
            converged = not getattr(run.method, "as_printed", False)
            found[run.key] = Result(values | {"converged": converged}, shipped=shipped)
    return found


def usual_seeds():
    """So that made-up worlds do not change as the atlas grows."""
    return patch.multiple(
        seeds,
        GRID=dict.fromkeys(seeds.GRID, 5),
        CLAIMED_SHIFT=5,
        EGS=dict.fromkeys(seeds.EGS, (3,) * 5),
        EGS_EXTREMES=3,
        EGS_ABLATIONS=3,
        TUNED=dict.fromkeys(seeds.TUNED, 0),
    )


def noise(run):
    """Small, and different for each method and seed."""
    return 0.001 * ((run.seed * len(run.method.name)) % 3)


def rows(score, **grid):
    """Those of `gmdash run`. `score` maps a run to every score that it has."""
    runs = Grid(**{"datasets": ["air"], "mechanisms": ["u-mcar"], "rates": [0.5]} | grid).runs()
    found = {
        run.key: Result(dict.fromkeys(("f1", "accuracy", "log_loss"), score(run))) for run in runs
    }
    return [row_of(own, found[run.key]) for run, own in zip(runs, described(runs), strict=True)]
