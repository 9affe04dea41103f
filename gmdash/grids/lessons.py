"""The results that the lessons draw on. All are in the atlas, so the tour needs no download."""

from gmdash.experiments.miniature import Frames, Weights
from gmdash.experiments.run import Gaps
from gmdash.experiments.task import Task
from gmdash.grids import ferrini
from gmdash.grids.board import Board
from gmdash.methods import METHODS
from gmdash.methods.egs import Egs
from gmdash.missingness import MECHANISMS

SPARSE, DENSE, SHIFTED = "cora", "air", "synthetic-published"
TRAINED_UNDER, RATE = "cd-mnar", 0.5

WEIGHTS = Weights(
    ferrini.source("synthetic"), Gaps(MECHANISMS[TRAINED_UNDER](), RATE), METHODS["gnnmim"]()
)
FRAMES = Frames(
    ferrini.source("synthetic"),
    Gaps(MECHANISMS["u-mcar"](), 0.25),
    Egs(lambda1=0.5, start="zero", iterations=4),
)
TASKS: list[Task] = [WEIGHTS, FRAMES]


def robustness() -> Board:
    return ferrini.row_loss([SPARSE, DENSE], ["mean"])


def shift() -> Board:
    """Rows are methods, trained under the strong preset. Columns are the test mechanisms."""
    mechanisms = [ferrini.strong(MECHANISMS[name]()) for name in ferrini.FIVE]
    cells = {
        (method, ("", test)): cell
        for method in ("gnnmim", "mean")
        for (train, (_, test)), cell in ferrini.crossed(
            SHIFTED, method, mechanisms, RATE
        ).cells.items()
        if train == TRAINED_UNDER
    }
    return Board("Macro-F1 by test mechanism", cells)
