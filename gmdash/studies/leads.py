"""Who leads where: at a point, along an axis and over a map, and that in words.

A contender leads only where it is clearly ahead of every other, also of its method's others.
The intervals of leads hold for all points at once, or a long axis would show some by chance.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from gmdash.analysis.compare import BySeed, front, gain
from gmdash.analysis.intervals import Estimate, estimate
from gmdash.runs.scoring import Score
from gmdash.studies.close_leads import beaten
from gmdash.studies.comparison import Outcome
from gmdash.wording import counted, joined

CLEAR_LEAD = "A lead is over every other contender, by intervals that hold for all points at once."


class Lead(NamedTuple):
    front: list[str]  # the best mean, then those that are not clearly behind it
    scores: dict[str, Estimate]
    gap: Estimate | None  # how far the best is ahead of the next, paired by seed. None if alone.
    undecided: bool  # a tie that would be a lead if this were the only point
    equivalent: bool = False  # a tie that further seeds have shown to be one
    unlearned: Collection[str] = ()  # the contenders with a run here that did not learn

    @property
    def leader(self) -> str | None:
        return self.front[0] if self.gap and not self.front[1:] else None

    @property
    def best(self) -> Estimate:
        return self.scores[self.front[0]]

    @property
    def text(self) -> str:
        if self.leader and self.gap:
            return f"{self.leader}, by {self.gap.text()}"
        tie = f"{'equivalent' if self.equivalent else 'tie'}: {joined(self.front)}"
        return tie if self.gap else f"only {self.front[0]} has a score"

    def after(self, outcomes: Sequence[Outcome], among: int) -> "Lead":
        """With what further seeds have shown, by intervals that hold `among` all comparisons.

        A decision that was taken for this point alone can so leave it a tie.
        """
        judged = (own.among(among) for own in outcomes)
        told = [own for own in judged if own.decided or {*own.comparison.names} <= {*self.front}]
        if not told:
            return self
        found, alone = self._after(told), self._after(outcomes)
        return found._replace(undecided=bool(alone.leader and not found.leader))

    def _after(self, outcomes: Sequence[Outcome]) -> "Lead":
        looks = [(own.comparison.names, own.decision) for own in outcomes if own.decision]
        met = dict.fromkeys([*self.front, *(name for pair, _ in looks for name in pair)])
        ahead = [name for name in met if name not in beaten(outcomes)]
        if not (gaps := [look.difference for pair, look in looks if {*pair} & {*ahead}]):
            return self
        least = min(gaps, key=lambda gap: abs(gap.mean))
        level = {name for pair, look in looks if look.verdict == "equivalent" for name in pair}
        gap = replace(least, mean=abs(least.mean))
        return self._replace(front=ahead, gap=gap, undecided=False, equivalent=level >= {*ahead})


def lead_of(scores: Mapping[str, BySeed], score: Score, points: int) -> Lead | None:
    """At one of so many `points`, among those that have the score. None if they share no seed."""
    scores = {name: seeds for name, seeds in scores.items() if seeds}
    ahead, behind = front(scores, score, points)
    if not ahead:
        return None
    best, *others = [*ahead, *behind]
    gap = gain(scores[best], scores[others[0]], score) if others else None
    means = {name: estimate(seeds.values()) for name, seeds in scores.items()}
    undecided = len(ahead) > 1 and len(front(scores, score)[0]) == 1
    return Lead(ahead, means, gap and gap.corrected(points), undecided)


def _undecided(leads: Collection[Lead]) -> str:
    """Keeps a tie for want of seeds from being read as equality."""
    count = sum(lead.undecided for lead in leads)
    return f" More seeds may decide {count} of the ties." * bool(count)


def _span(own: Sequence[float], values: Sequence[float]) -> str:
    """From the least of `own` to the greatest, among the axis's `values`."""
    low, high = min(own), max(own)
    if low == high:
        return f"at {low:g}"
    if high == values[-1]:
        return f"from {low:g} on"
    return f"up to {high:g}" if low == values[0] else f"from {low:g} to {high:g}"


def _where(own: Collection[float], values: Sequence[float]) -> str:
    if len(own) == len(values):
        return "throughout"
    stretches = (list(run) for inside, run in groupby(values, own.__contains__) if inside)
    return joined(_span(stretch, values) for stretch in stretches)


def _one_seed(leads: Collection[Lead]) -> bool:
    return all(lead.gap.margin is None for lead in leads if lead.gap)


def _course(leads: Mapping[float, Lead], subject: str) -> str:
    """How the best score moves. A turn is named if it lies beyond both ends by its margin."""
    best = {x: lead.best for x, lead in leads.items()}
    first, *_, last = (own.mean for own in best.values())
    beyond = {
        x: max(own.low - max(first, last), min(first, last) - own.high) for x, own in best.items()
    }
    turn = max(beyond, key=beyond.__getitem__)
    through = f", through {_number(best[turn].mean)} at {turn:g}," * (round(beyond[turn], 3) > 0)
    return f"{subject} goes from {_number(first)}{through} to {_number(last)}."


def _number(value: float) -> str:
    return Estimate(value, None, 1).text()


def along(
    leads: Mapping[float, Lead], values: Sequence[float], axis: str, score: Score, held: str = ""
) -> str:
    """Empty until two of `values`, which are in order, have a lead. `held` is what stays fixed."""
    leads = {x: leads[x] for x in values if x in leads}
    if len(leads) < 2:
        return ""
    known = list(leads)
    start = f"For {axis} from {known[0]:g} to {known[-1]:g}" + f" at {held}" * bool(held)
    if len(known) < len(values):
        start += f" ({len(known)} of {len(values)} values have a score)"
    names = list(dict.fromkeys(name for lead in leads.values() for name in lead.scores))
    if len(names) == 1:
        return f"{start}, {_course(leads, f'the {score.title} of {names[0]}')}"
    course = _course(leads, f"The best {score.title}")
    if _one_seed(leads.values()):
        return f"{start}, one seed cannot show who leads. {course}"
    course += _undecided(leads.values())
    led: dict[str | None, list[float]] = {}
    for x, lead in leads.items():
        if lead.gap:
            led.setdefault(lead.leader, []).append(x)
    ties = led.pop(None, [])
    behind = {
        name: [x for x, lead in leads.items() if name in lead.scores and name not in lead.front]
        for name in names
    }
    if led:
        (leader, own), *others = led.items()
        clauses = [f"{leader} clearly leads {_where(own, known)}"]
        clauses += [f"{name} {_where(own, known)}" for name, own in others]
        said = f"{start}, {', and '.join(clauses)}" + f"; it is a tie {_where(ties, known)}" * bool(
            ties
        )
        # The first contender is the one that was asked about.
        if ties and (first := names[0]) not in led and len(names) > 2 and behind[first]:
            said += f". {first} leads nowhere, and is clearly behind {_where(behind[first], known)}"
        return f"{said}. {course}"
    laggards = [f"{name} {_where(own, known)}" for name, own in behind.items() if own]
    if not laggards:
        return f"{start}, {joined(names)} tie throughout. {course}"
    return f"{start}, none leads alone. Clearly behind the best: {'; '.join(laggards)}. {course}"


def across(leads: Mapping[tuple[float, float], Lead], axes: Mapping[str, Sequence[float]]) -> str:
    """Of a map. `axes` gives the two names, each with all its values in order."""
    compared = {at: lead for at, lead in leads.items() if lead.gap}
    if len(compared) < 2:
        return ""
    (first, xs), (second, ys) = axes.items()
    start = f"Of the {len(xs) * len(ys)} cells of {first} against {second}"
    if _one_seed(compared.values()):
        return f"{start}, one seed cannot show who leads in any."
    led: dict[str | None, list[tuple[float, float]]] = {}
    for at, lead in compared.items():
        led.setdefault(lead.leader, []).append(at)
    ties, clauses = led.pop(None, []), list[str]()
    for name, own in sorted(led.items(), key=lambda item: -len(item[1])):
        limits = [
            f"{axis} {_span(taken, values)}"
            for (axis, values), taken in zip(axes.items(), zip(*own, strict=True), strict=True)
            if (min(taken), max(taken)) != (values[0], values[-1])
        ]
        verb = "in" if clauses else "clearly leads in"
        clauses.append(
            f"{name} {verb} {len(own)}" + f" (only with {joined(limits)})" * bool(limits)
        )
    said = [", and ".join(clauses) or "none has a clear leader"]
    said += [counted(len(ties), "is a tie", "are ties")] * bool(ties)
    if unknown := len(xs) * len(ys) - len(compared):
        said.append(f"{counted(unknown, 'has', 'have')} no result")
    return f"{start}, {'; '.join(said)}.{_undecided(compared.values())}"
