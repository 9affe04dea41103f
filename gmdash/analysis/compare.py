"""Which method leads, and whether that is clear. Differences are paired by seed."""

from collections.abc import Mapping, Sequence

import numpy as np

from gmdash.analysis.intervals import Estimate, estimate

BySeed = Mapping[int, float]


def paired(first: BySeed, second: BySeed) -> Estimate | None:
    """First minus second, on the seeds that both have."""
    shared = sorted(first.keys() & second.keys())
    return estimate(first[seed] - second[seed] for seed in shared) if shared else None


def ranking(scores: Mapping[str, BySeed]) -> list[str]:
    """Best first, on the seeds that all methods have; empty if they share none."""
    shared = set.intersection(*(set(seeds) for seeds in scores.values())) if scores else set()
    if not shared:
        return []
    return sorted(scores, key=lambda name: -sum(scores[name][seed] for seed in sorted(shared)))


def auc(curve: Mapping[float, BySeed], rates: Sequence[float]) -> Estimate | None:
    """Trapezoid area under score against rate, over the range; of the seeds that have all rates."""
    seeds = set.intersection(*(set(curve.get(rate, ())) for rate in rates))
    if not seeds:
        return None
    areas = (np.trapezoid([curve[rate][seed] for rate in rates], rates) for seed in sorted(seeds))
    return estimate(float(area) / (rates[-1] - rates[0]) for area in areas)


def verdict(scores: Mapping[str, BySeed], measure: str = "macro-F1") -> str:
    """One sentence. A lead is clear only if its interval excludes 0 against every other method."""
    order = ranking(scores)
    if not order:
        return "the methods have no finished seed in common yet."
    leader, *others = order
    level = f"{measure} {estimate(scores[leader].values()).mean:.3f}"
    if not others:
        return f"{leader} scores {level}."
    leads = {name: lead for name in others if (lead := paired(scores[leader], scores[name]))}
    runner_up = leads[others[0]]
    if any(lead.count == 1 for lead in leads.values()):
        return f"{leader} is ahead with {level}, but one seed cannot show whether that is clear."
    close = [name for name, lead in leads.items() if not (lead.excludes_zero and lead.mean > 0)]
    if not close:
        return f"{leader} clearly leads with {level}, {runner_up.text()} ahead of {others[0]}."
    if runner_up.mean == 0:
        return f"{leader} and {others[0]} tie at {level}: no clear difference."
    return (
        f"{leader} is ahead with {level}, but there is no clear difference from {_listed(close)}."
    )


def _listed(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} or {names[-1]}"
