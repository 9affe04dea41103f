"""Comparing methods over many settings. Scores are methods × settings × seeds."""

from dataclasses import dataclass

import numpy as np

from gmdash.analysis.intervals import Estimate, estimate
from gmdash.arrays import Floats


def _beats(scores: Floats) -> Floats:
    """1 where the first method is ahead of the second, and ½ at a tie."""
    return (1 + np.sign(scores[:, None] - scores[None])) / 2


def ranks(scores: Floats) -> Floats:
    """Along the first axis. The best is 1, and tied methods share the mean of their places."""
    return _beats(scores).sum(axis=0) + 0.5


def mean_ranks(scores: Floats) -> list[Estimate]:
    """Each seed gives one mean rank over the settings."""
    return [estimate(by_seed.tolist()) for by_seed in ranks(scores).mean(axis=1)]


def win_rates(scores: Floats) -> Floats:
    """How often the row's method beats the column's on the same setting and seed."""
    return _beats(scores).mean(axis=(2, 3))


@dataclass(frozen=True)
class Shortfall:
    gap: float
    setting: int
    best: int  # the method that leads there


def worst_gaps(scores: Floats) -> list[Shortfall]:
    """Where each method's mean is furthest behind the best one."""
    means = scores.mean(axis=2)
    gaps = means.max(axis=0) - means
    return [
        Shortfall(float(own[at]), int(at), int(means[:, at].argmax()))
        for own, at in zip(gaps, gaps.argmax(axis=1), strict=True)
    ]


def spearman(first: Floats, second: Floats) -> float | None:
    """None with fewer than three methods, or if they all tie."""
    a, b = ranks(first), ranks(second)
    return float(np.corrcoef(a, b)[0, 1]) if len(a) > 2 and a.std() and b.std() else None
