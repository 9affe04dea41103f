"""Words for the runs that did not learn."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from gmdash.runs.learning import MEANING
from gmdash.runs.run import Run
from gmdash.runs.task import Results, Task, unlearned
from gmdash.wording import counted, joined

MOST_NAMED = 6
SIGN = "†"
LEGEND = f"{SIGN} includes a run that did not learn: {MEANING}."
SHORT_LEGEND = f"{SIGN} includes runs that did not learn"


def sign(runs: Iterable[Run], results: Results) -> str:
    """To follow a mean."""
    return SIGN * bool(unlearned(results.get(run.key) for run in runs))


def unlearned_places(points: Mapping[float, Iterable[Run]], results: Results) -> list[float]:
    """Of a curve, from the runs at each of its places."""
    return [x for x, runs in points.items() if sign(runs, results)]


def remark(count: int, seeds: int) -> str:
    """To follow the name of a row with so many seeds, of which `count` did not learn."""
    return f" (did not learn{f' in {count} of {seeds} seeds' * (count < seeds)})" * bool(count)


def unlearned_runs(tasks: Iterable[Task], results: Results) -> list[Run]:
    ended = ((task, results.get(task.key)) for task in tasks)
    return [task for task, own in ended if own and own.learned is False and isinstance(task, Run)]


def unlearned_note(tasks: Iterable[Task], results: Results, signed: bool = True) -> str:
    """Empty if all learned. With `signed`, it also explains the sign."""
    runs, rates = unlearned_runs(tasks, results), defaultdict(set)
    for run in runs:
        rates[run.method.title].add(run.gaps.rate)
    named = [f"{name} at μ = {_span(own)}" for name, own in rates.items()]
    if rest := len(named[MOST_NAMED:]):
        named[MOST_NAMED:] = [counted(rest, "more method")]
    said = f"{counted(len(runs), 'run')} did not learn" + f" ({SIGN})" * signed
    return f"{said}, being {MEANING}: {joined(named)}." * bool(runs)


def _span(rates: set[float]) -> str:
    return f"{min(rates):g}" + f" to {max(rates):g}" * (len(rates) > 1)


def marks_mean(count: int, rates: int, seeds: int) -> bool:
    """Whether so many runs that did not learn mark a score over these rates and seeds.

    Most curves have such a run at their far end, so an AUC takes a fifth of its runs.
    """
    return count >= (rates * seeds / 5 if rates > 1 else 1)
