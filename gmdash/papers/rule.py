"""The one rule by which all claims are judged. It was fixed before seeds were added to the atlas.

Seeds are added while a claim is open, so it is judged only at `LOOKS`, each time by 99% intervals.
A claim gives each verdict a `Condition` on paired differences, and the first that is met stands.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from gmdash.analysis import effects
from gmdash.analysis.deciding import MARGIN, Decision, Rule
from gmdash.analysis.effects import Effect
from gmdash.analysis.intervals import Estimate

LOOKS = (3, *effects.LOOKS)  # the EGS paper has three seeds

Verdict = Literal["holds", "fails", "no difference", "open", "not computed"]
HOLDS: Verdict = "holds"
FAILS: Verdict = "fails"
NO_DIFFERENCE: Verdict = "no difference"
OPEN: Verdict = "open"


def last_look(seeds: int) -> int:
    return max((look for look in LOOKS if look <= seeds), default=seeds)


@dataclass(frozen=True)
class Difference:
    label: str
    by_seed: tuple[float, ...]
    among: int = 1  # how many it was picked from, for Bonferroni's correction

    @cached_property
    def effect(self) -> Effect:
        return Effect.of(self.by_seed, MARGIN, self.among)

    @property
    def size(self) -> Estimate:
        return self.effect.size

    @property
    def clarity(self) -> float:
        """Above 1 if its interval is above 0."""
        return self.size.mean / (self.size.margin or 1e-12)

    def _beyond(self, threshold: float, sign: int) -> "Condition":
        size = self.size
        room = sign * (size.mean - threshold)
        if size.margin is None or not room:
            return Condition(room > 0, math.inf, self, threshold)
        effort = 0 if abs(room) > size.margin else size.count * (size.margin / room) ** 2
        return Condition(room > 0, effort, self, threshold)

    def above(self, threshold: float) -> "Condition":
        return self._beyond(threshold, 1)

    def below(self, threshold: float) -> "Condition":
        return self._beyond(threshold, -1)

    def _clear(self, sign: int) -> "Condition":
        found = self._beyond(0, sign)
        negligible = self.effect.direction == "negligible"
        return found._replace(expected=False, effort=0) if negligible else found

    @property
    def positive(self) -> "Condition":
        """Above 0, and not wholly inside the margin."""
        return self._clear(1)

    @property
    def negative(self) -> "Condition":
        return self._clear(-1)

    @property
    def negligible(self) -> "Condition":
        return every([self.above(-MARGIN), self.below(MARGIN)])


class Condition(NamedTuple):
    expected: bool  # whether the means meet it
    effort: float  # 0 if the intervals confirm that; else it grows as the seeds that would
    difference: Difference  # which it turns on, against the threshold
    threshold: float

    @property
    def met(self) -> bool:
        return self.expected and not self.effort

    @property
    def seeds_needed(self) -> int | None:
        if self.met:  # on these seeds alone, while the claim needs more than it
            return next((look for look in LOOKS if look > len(self.difference.by_seed)), None)
        beyond = tuple(value - self.threshold for value in self.difference.by_seed)
        needed = Decision(beyond, Rule(margin=0, among=self.difference.among)).seeds_needed
        return needed and next((look for look in LOOKS if look >= needed), needed)


def at_least(count: int, conditions: Iterable[Condition]) -> Condition:
    ordered = sorted(conditions, key=lambda own: own.effort)
    if len(expected := [own for own in ordered if own.expected]) >= count:
        return expected[count - 1]
    return [own for own in ordered if not own.expected][len(ordered) - count]


def every(conditions: Iterable[Condition]) -> Condition:
    conditions = list(conditions)
    return at_least(len(conditions), conditions)


def some(conditions: Iterable[Condition]) -> Condition:
    return at_least(1, conditions)


class Ruling(NamedTuple):
    verdict: Verdict
    # Of an open claim: the seeds in all that would probably end it, if any would, and where.
    seeds_needed: int | None = None
    turns_on: str = ""


def first_met(conditions: Mapping[Verdict, Condition]) -> Verdict | None:
    return next((verdict for verdict, own in conditions.items() if own.met), None)


def rule(conditions: Mapping[Verdict, Condition]) -> Ruling:
    verdict = first_met(conditions)
    return Ruling(verdict) if verdict else still_open(conditions.values())


def still_open(conditions: Iterable[Condition]) -> Ruling:
    """With the seeds for the condition that is nearest to being met."""
    if not (nearest := some(conditions)).expected:
        return Ruling(OPEN)
    return Ruling(OPEN, nearest.seeds_needed, nearest.difference.label)
