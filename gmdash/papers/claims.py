"""A paper's claim beside what gmdash measures. Every verdict is computed from the results."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from gmdash.analysis.deciding import MARGIN, SEED_LIMIT
from gmdash.analysis.intervals import Estimate, estimate
from gmdash.papers.labels import seed_counts, titled
from gmdash.papers.rule import (
    FAILS,
    HOLDS,
    LOOKS,
    NO_DIFFERENCE,
    OPEN,
    Condition,
    Difference,
    Ruling,
    Verdict,
    first_met,
    last_look,
)
from gmdash.papers.table import BenchmarkTable, Column, Entry
from gmdash.runs.task import Results
from gmdash.wording import counted, joined

Entries = Mapping[tuple[str, Column], Entry]
Pairs = Iterable[tuple[Entry, Entry]]

THE_MARGIN = f"{100 * MARGIN:g} point"
NO_MORE = f"no difference beyond {THE_MARGIN}"
THE_RULE = (
    f"The margin is {THE_MARGIN}, a hundredth of a score, which on Air is less than one test "
    "node. Seeds are added while a claim is open, so it is "
    f"judged only at {joined(map(str, LOOKS), 'or')} of them, by 99% intervals over the seeds that "
    "both sides share. Clearly means that an interval excludes 0 and reaches beyond the margin."
)
_TALLIED: dict[Verdict, tuple[str, str]] = {
    HOLDS: ("holds", "hold"),
    FAILS: ("fails", "fail"),
    NO_DIFFERENCE: (f"shows {NO_MORE}", f"show {NO_MORE}"),
    OPEN: ("is open", "are open"),
    "not computed": ("is not computed", "are not computed"),
}


class Measurement(NamedTuple):
    """An interval that a verdict turns on. It is in points, which are hundredths of a score."""

    label: str
    measured: Estimate
    published: tuple[float, float] | None = None  # the paper's figure, or the range of them
    verdict: Verdict | None = None  # on its part of the claim, if that is judged part by part

    @classmethod
    def of(cls, found: Difference, published: tuple[float, float] | None = None) -> "Measurement":
        return cls(found.label, in_points(found.size), published)

    def judged(self, conditions: Mapping[Verdict, Condition]) -> "Measurement":
        return self._replace(verdict=first_met(conditions) or OPEN)

    @property
    def text(self) -> str:
        margin = "" if self.measured.margin is None else f" ± {self.measured.margin:.2f}"
        return f"{self.measured.mean:+z.2f}{margin}".replace("-", "−")


def in_points(score: Estimate) -> Estimate:
    return Estimate(100 * score.mean, score.margin and 100 * score.margin, score.count)


class Finding(NamedTuple):
    ruling: Ruling
    measured: str
    datasets: frozenset[str]  # that it rests on
    comparisons: Sequence[Measurement] = ()
    threshold: float | None = None  # in points: what the rule holds them against
    unlearned: Mapping[tuple[str, Column], int] = {}  # such runs, in each cell that it read

    @property
    def verdict(self) -> Verdict:
        return self.ruling.verdict


NOT_COMPUTED = Finding(Ruling("not computed"), "", frozenset())
_last: dict[tuple[str, int], tuple[Entries, Finding]] = {}  # by the claim's words and seeds


class _Watched(dict[tuple[str, Column], Entry]):
    """Entries that note the runs that did not learn, of those that a judge reads."""

    def __init__(self, entries: Entries) -> None:
        super().__init__(entries)
        self.unlearned: dict[tuple[str, Column], int] = {}

    def __getitem__(self, place: tuple[str, Column]) -> Entry:
        entry = super().__getitem__(place)
        self.unlearned[place] = entry.unlearned
        return entry


@dataclass(frozen=True, eq=False)
class Claim:
    published: str  # in our words, with the paper's figures
    rule: str
    whole: BenchmarkTable
    datasets: Sequence[str]  # that the paper's claim covers
    judge: Callable[[Entries], Finding]
    axis: str  # what its comparisons measure
    topic: str = ""  # claims with the same one are drawn together
    holds_below: bool = False  # whether it needs intervals below the threshold, not above
    caveat: str = ""  # follows "fails"

    @cached_property
    def table(self) -> BenchmarkTable:
        """With the seeds of each cell's last look."""
        cells = {
            at: cell if count == len(cell.seeds) else replace(cell, seeds=cell.seeds[:count])
            for at, cell in self.whole.cells.items()
            for count in [last_look(len(cell.seeds))]
        }
        return self.whole._replace(cells=cells)

    def judged(self, results: Results) -> "Judged":
        """Some claims take a thousand comparisons, so a redraw reuses the last finding."""
        key = self.published, sum(len(cell.seeds) for cell in self.table.cells.values())
        entries, last = self.table.read(results), _last.get(key)
        if not last or last[0] != entries:
            finding = self.judge(watched := _Watched(entries))
            last = _last[key] = entries, finding._replace(unlearned=watched.unlearned)
        return Judged(self, last[1])


class Judged(NamedTuple):
    claim: Claim
    finding: Finding

    @property
    def coverage(self) -> str:
        """Empty unless the verdict rests on fewer datasets than the claim."""
        covered, claimed = len(self.finding.datasets), len(self.claim.datasets)
        return f"{covered} of {claimed} datasets" if 0 < covered < claimed else ""

    @property
    def seeds(self) -> str:
        """Those of its comparisons, as "5 or 20 seeds"."""
        return seed_counts(row.measured.count for row in self.finding.comparisons)

    @property
    def verdict(self) -> str:
        if (verdict := self.finding.verdict) == FAILS:
            return f"{verdict} {self.claim.caveat}".strip()
        return NO_MORE if verdict == NO_DIFFERENCE else verdict

    @property
    def outlook(self) -> str:
        """Empty unless it is open."""
        verdict, needed, _ = self.finding.ruling
        if verdict != OPEN:
            return ""
        if needed:
            late = ", which is past the last look" * (needed > LOOKS[-1])
            return f"about {needed:,} seeds would decide it{late}"
        if min(row.measured.count for row in self.finding.comparisons) < 2:
            return "one seed cannot say how many it would take"
        return f"it would take over {SEED_LIMIT:,} seeds"

    def row(self) -> dict[str, str]:
        verdict = ": ".join(filter(None, [self.verdict, self.outlook]))
        over = f"Over {self.seeds}." * bool(self.seeds)
        return {
            "The paper says": self.claim.published,
            "We measure": " ".join(
                filter(None, [self.finding.measured, over, unlearned_remark([self])])
            ),
            "Verdict": verdict + f" (partial: {self.coverage})" * bool(self.coverage),
            "Rule": self.claim.rule,
        }


def unlearned_remark(claims: Iterable[Judged]) -> str:
    cells = {at: count for own in claims for at, count in own.finding.unlearned.items()}
    rows = Counter(row for (row, _), count in cells.items() for _ in range(count))
    if not rows:
        return ""
    ((row, most),) = rows.most_common(1)
    whose = f"{most:,} of them {titled(row)}'s" if len(rows) > 1 else f"all {titled(row)}'s"
    return f"Of the runs behind it, {rows.total():,} did not learn, {whose}."


def tally(claims: Sequence[Judged]) -> str:
    """Such as "of 6 claims, 1 holds and 5 are open"."""
    counts = Counter(own.finding.verdict for own in claims)
    caveat = next((f" {own.claim.caveat}" for own in claims if own.claim.caveat), "")
    parts = (
        counted(counts[verdict], *verbs) + caveat * (verdict == FAILS)
        for verdict, verbs in _TALLIED.items()
        if counts[verdict]
    )
    return f"of {counted(len(claims), 'claim')}, {joined(parts)}"


def whole_datasets(table: BenchmarkTable, entries: Entries, rows: Iterable[str]) -> list[Column]:
    """The columns of those datasets on which these rows have no absent cell."""
    rows, columns = list(rows), table.columns
    lacking = {at[0] for at in columns for row in rows if (row, at) not in entries}
    return [at for at in columns if at[0] not in lacking]


def groups(columns: Iterable[Column]) -> frozenset[str]:
    return frozenset(group for group, _ in columns)


def differences(pairs: Pairs) -> tuple[float, ...]:
    """For each seed that all share, the mean of first minus second over the pairs."""
    scores = [(a.by_seed, b.by_seed) for a, b in pairs]
    seeds = set.intersection(*(set(own) for pair in scores for own in pair))
    return tuple(fmean([a[seed] - b[seed] for a, b in scores]) for seed in sorted(seeds))


def difference(pairs: Pairs) -> Estimate:
    return estimate(differences(pairs))


def lead(entries: Entries, row: str, other: str, columns: Iterable[Column]) -> tuple[float, ...]:
    return differences((entries[row, at], entries[other, at]) for at in columns)
