"""The leading methods after tuning, beside their defaults. A search is slow, so at one rate."""

from typing import NamedTuple

from gmdash.analysis.intervals import Estimate, estimate
from gmdash.methods import METHODS
from gmdash.missingness import MECHANISMS
from gmdash.papers import ferrini, seeds
from gmdash.papers.claims import NO_MORE, Entries, differences, lead
from gmdash.papers.labels import listed, titled
from gmdash.papers.rankings import Rankings, without_labels
from gmdash.papers.rule import Difference
from gmdash.papers.table import BenchmarkTable, Cell, runs_of
from gmdash.runs.run import Run
from gmdash.runs.task import Results
from gmdash.studies.caveats import with_caveats
from gmdash.studies.unlearned import SIGN
from gmdash.tuning import UNTUNED, Tuning
from gmdash.tuning.space import USUAL_TRIALS
from gmdash.wording import counted, joined

THREE = ("u-mcar", "fd-mnar", "cd-mnar")
RATE, TRIALS, USUAL_SEEDS = 0.5, USUAL_TRIALS, 3
_READINGS = {"up": "gains", "down": "loses", "negligible": NO_MORE, "undecided": "open"}


def planned() -> list[str]:
    return [name for name, count in seeds.TUNED.items() if count]


def leading() -> list[str]:
    """The rows to show. While the atlas has none, they are those that it is meant to have."""
    return planned() or list(seeds.TUNED)


def grid(
    methods: ferrini.Names,
    datasets: ferrini.Names = ferrini.DENSE,
    mechanisms: ferrini.Names = THREE,
) -> BenchmarkTable:
    cells = {
        (method, (dataset, name)): Cell(
            *(ferrini.source(dataset), MECHANISMS[name](), (RATE,), METHODS[method]()),
            range(seeds.TUNED.get(method) or USUAL_SEEDS),
            tuning=Tuning(TRIALS),
        )
        for method in methods
        for dataset in datasets
        for name in mechanisms
    }
    return BenchmarkTable(f"Macro-F1 at μ = {RATE:g}, tuned", cells)


def defaults(table: BenchmarkTable) -> BenchmarkTable:
    """On the same seeds."""
    return table.tuned(UNTUNED)._replace(title=table.title.replace("tuned", "with the defaults"))


def runs() -> list[Run]:
    """Those that the atlas holds."""
    table = grid(planned())
    return runs_of(defaults(table), table)


def _untunable(table: BenchmarkTable) -> list[str]:
    return list(dict.fromkeys(row for (row, _), c in table.cells.items() if not c.runs[0].tuning))


def scope(table: BenchmarkTable) -> str:
    fixed = _untunable(table)
    return (
        f"Each run searches {TRIALS} settings on its own training and validation nodes. That takes "
        f"up to {5 * TRIALS} fits, so this grid is at μ = {RATE:g} only, not over all rates."
    ) + f" {listed(fixed)} {'have' if fixed[1:] else 'has'} nothing to tune." * bool(fixed)


class Gain(NamedTuple):
    default: Estimate
    tuned: Estimate
    change: Difference  # times the score's sign: above 0 is better
    columns: int
    unlearned: tuple[bool, bool]  # whether the default's mean, and the tuned one, include such runs

    @property
    def reading(self) -> str:
        return _READINGS[self.change.effect.direction]


class TunedGrid:
    def __init__(self, table: BenchmarkTable, results: Results) -> None:
        self.table, self.default_table = table, defaults(table)
        self.tuned, self.default = table.read(results), self.default_table.read(results)
        self._both = {at: entry for at, entry in self.tuned.items() if at in self.default}

    def gains(self) -> dict[str, Gain]:
        """Each method over the columns that it has both ways, and over all of its own seeds."""
        found, fixed = {}, _untunable(self.table)
        for row in (row for row in self.table.rows if row not in fixed):
            if pairs := [(e, self.default[at]) for at, e in self._both.items() if at[0] == row]:
                tuned, default = (
                    estimate(sum(e.by_seed[s] for e in side) / len(side) for s in side[0].by_seed)
                    for side in zip(*pairs, strict=True)
                )
                change = tuple(self.table.score.sign * own for own in differences(pairs))
                idle = any(e.marked for _, e in pairs), any(e.marked for e, _ in pairs)
                found[row] = Gain(default, tuned, Difference(titled(row), change), len(pairs), idle)
        return found

    def rows(self) -> list[dict[str, str]]:
        return [
            {
                "Method": titled(row),
                "Default": f"{gain.default.mean:.3f}" + SIGN * gain.unlearned[0],
                "Tuned": f"{gain.tuned.mean:.3f}" + SIGN * gain.unlearned[1],
                "Gain": gain.change.size.text("+"),
                "Verdict": gain.reading,
                "Over": f"{counted(gain.columns, 'column')}, {counted(gain.tuned.count, 'seed')}",
            }
            for row, gain in self.gains().items()
        ]

    def _order(self) -> str:
        """Of the methods without label inputs, on the columns and seeds that they share."""
        table = without_labels(self.table)
        if not (block := Rankings.of(table, self._both)):
            return ""
        sides: list[Entries] = [self.default, self.tuned]
        first = block.methods[0]

        def ahead(entries: Entries, row: str, other: str) -> Difference:
            found = lead(entries, row, other, block.columns)[: block.seeds]
            return Difference("", tuple(table.score.sign * own for own in found))

        before, after = (
            sorted(block.methods, key=lambda row: -ahead(own, row, first).size.mean)
            for own in sides
        )
        among = " of the methods without label inputs" * (table.rows != self.table.rows)
        over = f"over {counted(len(block.columns), 'column')} and {counted(block.seeds, 'seed')}"
        caveats = with_caveats(after)
        if before == after:
            return f"Tuning keeps the order{among}, {over}: {listed(after)}.{caveats}"
        swaps = [
            f"{titled(row)} passes {titled(other)}"
            for row in after
            for other in after
            if ahead(self.tuned, row, other).positive.met
            and ahead(self.default, other, row).positive.met
        ]
        if not swaps:
            return (
                f"Tuning makes no clear change to the order{among}, {over}. The tuned order is "
                f"{listed(after)}.{caveats}"
            )
        return (
            f"Tuning changes the order{among}, {over}: from {listed(before)} to {listed(after)}. "
            f"Clearly, {joined(swaps)}.{caveats}"
        )

    def answer(self, still_open: bool = True) -> str:
        """Without `still_open`, it leaves out the gains that these seeds do not decide."""
        if _untunable(self.table) == self.table.rows:
            return "These methods have nothing to tune."
        if not (gains := self.gains()):
            return "No cell is computed both tuned and with the defaults yet. Run computes them."
        said = {
            "up": "Tuning clearly helps",
            "down": "Tuning clearly harms",
            "negligible": f"Tuning makes {NO_MORE} to",
            "undecided": "The gain is still open for",
        }
        sentences = [self._order()]
        for direction, words in said.items():
            own = [g.change for g in gains.values() if g.change.effect.direction == direction]
            names = joined(f"{change.label} ({change.size.text('+')})" for change in own)
            sentences += [f"{words} {names}."] * bool(
                own and (still_open or direction != "undecided")
            )
        return " ".join(filter(None, sentences))
