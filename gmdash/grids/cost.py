"""Roughly how long runs will take, from the times that the atlas recorded."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from statistics import fmean

from gmdash.experiments.atlas import Atlas
from gmdash.experiments.run import Run
from gmdash.experiments.task import Task

# The atlas times every method on this dataset, and this method on every dataset.
YARDSTICK_DATASET, YARDSTICK_METHOD = "tadpole", "mean"


@cache
def _times(atlas: Atlas, dataset: str) -> dict[str, float]:
    seconds = defaultdict(list)
    for row in atlas.rows(dataset):
        seconds[row["spec"]["method"]["name"]].append(row["outcome"]["seconds"])
    return {method: fmean(own) for method, own in seconds.items()}


def _one_run(atlas: Atlas, dataset: str, method: str) -> float | None:
    here = _times(atlas, dataset)
    if method in here:
        return here[method]
    yardstick = _times(atlas, YARDSTICK_DATASET)
    if YARDSTICK_METHOD in here and {method, YARDSTICK_METHOD} <= yardstick.keys():
        return here[YARDSTICK_METHOD] * yardstick[method] / yardstick[YARDSTICK_METHOD]
    return None


def _is_standard(run: Run) -> bool:
    """Other sizes of graph or network would make the recorded times meaningless."""
    return not (run.source.dataset.changed() or run.training.changed())


def seconds(atlas: Atlas, tasks: Iterable[Task]) -> float | None:
    """On one worker. None if some task is unlike anything that was timed."""
    fits: Counter[tuple[str, str]] = Counter()
    for task in {task.unit: task for task in tasks}.values():
        if not (isinstance(task, Run) and _is_standard(task)):
            return None
        fits[task.source.dataset.name, task.method.name] += 1
    total = 0.0
    for kind, count in fits.items():
        if (each := _one_run(atlas, *kind)) is None:
            return None
        total += count * each
    return total
