"""Which method leads, and whether that is clear. Differences are paired by seed."""

from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from gmdash.analysis.intervals import Estimate, estimate
from gmdash.wording import counted, joined

BySeed = Mapping[int, float]


class Directed(Protocol):
    """What a comparison needs of a score."""

    @property
    def title(self) -> str: ...
    @property
    def sign(self) -> int: ...


def paired(first: BySeed, second: BySeed) -> Estimate | None:
    """First minus second, on the seeds that both have."""
    shared = sorted(first.keys() & second.keys())
    return estimate(first[seed] - second[seed] for seed in shared) if shared else None


def gain(first: BySeed, second: BySeed, score: Directed) -> Estimate | None:
    """By how much the first is better."""
    return paired(first, second) if score.sign > 0 else paired(second, first)


def _shared(scores: Mapping[str, BySeed]) -> list[int]:
    return sorted(set.intersection(*map(set, scores.values()))) if scores else []


def ranking(scores: Mapping[str, BySeed], sign: int = 1) -> list[str]:
    """Best first, on the seeds that all methods have; empty if they share none."""
    if not (shared := _shared(scores)):
        return []
    return sorted(scores, key=lambda name: -sign * sum(scores[name][s] for s in shared))


def areas(curve: Mapping[float, BySeed], values: Sequence[float]) -> dict[int, float]:
    """Each seed's mean height over the axis, by trapezoids; of the seeds that have every value."""
    seeds = sorted(set.intersection(*(set(curve.get(x, ())) for x in values)))
    if not seeds or len(values) == 1:
        return {seed: curve[values[0]][seed] for seed in seeds}
    heights = [[curve[x][seed] for seed in seeds] for x in values]
    return dict(zip(seeds, _mean_heights(heights, values), strict=True))


def area_weights(values: Sequence[float]) -> list[float]:
    """How much each value counts in that mean."""
    return _mean_heights(np.eye(len(values)), values) if len(values) > 1 else [1.0]


def _mean_heights(heights: ArrayLike, values: Sequence[float]) -> list[float]:
    found = np.trapezoid(np.asarray(heights), values, axis=0) / (values[-1] - values[0])
    return [float(height) for height in np.ravel(found)]


def auc(curve: Mapping[float, BySeed], values: Sequence[float]) -> Estimate | None:
    found = areas(curve, values)
    return estimate(found.values()) if found else None


def is_clear(difference: Estimate) -> bool:
    """Beyond the noise of the seeds, and large enough to show in print."""
    return difference.excludes_zero and round(difference.mean, 3) != 0


def front(
    scores: Mapping[str, BySeed], score: Directed, tests: int = 1
) -> tuple[list[str], list[str]]:
    """The best and those that are not clearly behind it, then the rest. Each is in order.

    `tests` is how many such comparisons are read together.
    """
    order = ranking(scores, score.sign)
    leads = {name: gain(scores[order[0]], scores[name], score) for name in order}
    behind = [
        name
        for name, lead in leads.items()
        if lead and lead.mean > 0 and is_clear(lead.corrected(tests))
    ]
    return [name for name in order if name not in behind], behind


def verdict(scores: Mapping[str, BySeed], score: Directed, measure: str = "") -> str:
    """One sentence. A method leads only if it is clearly above every other."""
    if not (shared := _shared(scores)):
        return "the methods have no finished seed in common yet."
    if any(len(own) > len(shared) for own in scores.values()):
        cut = {name: {seed: own[seed] for seed in shared} for name, own in scores.items()}
        return (
            f"on the {counted(len(shared), 'seed')} that all have, {verdict(cut, score, measure)}"
        )
    (best, *close), behind = front(scores, score)
    level = f"{measure or score.title} {estimate(scores[best].values()).mean:.3f}"
    if len(scores) == 1:
        return f"{best} scores {level}."
    leads = {n: lead for n in close + behind if (lead := gain(scores[best], scores[n], score))}
    tied = [name for name, lead in leads.items() if round(lead.mean, 3) == 0]
    if len(shared) == 1:
        top = joined([best, *tied])
        return f"one seed cannot show which is best. Its top score, {level}, is from {top}."
    if not close:
        gap = f"{leads[behind[0]].text()} {'above' if score.sign > 0 else 'below'} {behind[0]}"
        return f"{best} clearly leads with {level}, which is {gap}."
    if close == tied:
        return f"{joined([best, *tied])} tie at {level}."
    return f"there is no clear difference between {best} ({level}) and {joined(close, 'or')}."
