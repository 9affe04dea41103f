"""The headline claims of Ferrini et al. They give no thresholds, so the rules are ours."""

from collections.abc import Iterable
from functools import partial
from itertools import permutations, product

from gmdash.analysis.deciding import MARGIN
from gmdash.papers import ferrini, seeds
from gmdash.papers.claims import (
    NOT_COMPUTED,
    THE_MARGIN,
    Claim,
    Entries,
    Finding,
    Measurement,
    differences,
    groups,
    lead,
    whole_datasets,
)
from gmdash.papers.labels import titled
from gmdash.papers.rule import (
    FAILS,
    HOLDS,
    NO_DIFFERENCE,
    OPEN,
    Difference,
    Ruling,
    at_least,
    every,
    rule,
    some,
    still_open,
)
from gmdash.papers.table import BenchmarkTable
from gmdash.wording import counted

RIVALS = ("fp", "pcfi", "gcnmf", "goodie", "fairac", "gspn")
PUBLISHED = ("gnnmim", "zero", "mean", *RIVALS)
HIGH_RATE = 0.7


def falls(curves: BenchmarkTable) -> BenchmarkTable:
    """The two rates that the first claim compares."""
    table = ferrini.by_rate(curves)
    ends = {at: cell for at, cell in table.cells.items() if cell.rates[0] in (0, HIGH_RATE)}
    return BenchmarkTable(table.title, ends)


def fall(entries: Entries, rows: ferrini.Names, datasets: ferrini.Names) -> tuple[float, ...]:
    return differences(
        (entries[row, (name, "0")], entries[row, (name, f"{HIGH_RATE:g}")])
        for row in rows
        for name in datasets
    )


def _sparse_hides_the_damage(table: BenchmarkTable, entries: Entries) -> Finding:
    """The two kinds of graph share no split or mask, so each keeps all its seeds."""
    covered = groups(whole_datasets(table, entries, table.rows))
    kinds = {"Sparse graphs": ferrini.SPARSE, "Dense graphs": ferrini.DENSE}
    if not all(covered.intersection(kind) for kind in kinds.values()):
        return NOT_COMPUTED
    sparse, dense = both = [
        Difference(label, fall(entries, table.rows, [name for name in kind if name in covered]))
        for label, kind in kinds.items()
    ]
    measured = (
        f"With {HIGH_RATE:.0%} of the nodes bare, macro-F1 falls by {sparse.size.text()} on the "
        f"sparse graphs and by {dense.size.text()} on the dense ones."
    )
    low, high = sparse.size.low, sparse.size.high
    ruling = rule(
        {
            NO_DIFFERENCE: every([dense.above(high - MARGIN), dense.below(low + MARGIN)]),
            HOLDS: dense.above(high),
            FAILS: dense.below(low),
        }
    )
    if ruling == Ruling(OPEN):  # no number of seeds on the dense graphs would do
        ruling = still_open([sparse.below(dense.size.low), sparse.above(dense.size.high)])
    if ruling.verdict == OPEN and not ruling.seeds_needed:
        shared = zip(dense.by_seed, sparse.by_seed, strict=False)
        gap = Difference("Both kinds of graph", tuple(a - b for a, b in shared))
        ruling = still_open([gap.negligible, gap.positive, gap.negative])
    return Finding(ruling, measured, covered, list(map(Measurement.of, both)), 100 * high)


def _clearest(label: str, found: Iterable[Difference]) -> Measurement:
    return Measurement.of(max(found, key=lambda own: own.clarity))._replace(label=titled(label))


def _no_method_wins_everywhere(table: BenchmarkTable, entries: Entries) -> Finding:
    if not (columns := whole_datasets(table, entries, PUBLISHED)):
        return NOT_COMPUTED
    tests, titles = (len(PUBLISHED) - 1) * len(columns), {row: titled(row) for row in PUBLISHED}
    defeats: dict[str, list[Difference]] = {row: [] for row in PUBLISHED}
    lost: dict[str, set[object]] = {row: set() for row in PUBLISHED}
    for (row, other), at in product(permutations(PUBLISHED, 2), columns):
        label = f"{titles[other]} against {titles[row]}"
        defeats[row].append(own := Difference(label, lead(entries, other, row, [at]), tests))
        if own.positive.met:
            lost[row].add(at)
    unbeaten = [every(d.below(MARGIN) for d in own) for own in defeats.values()]
    beaten = [some(d.positive for d in own) for own in defeats.values()]
    ruling = rule({NO_DIFFERENCE: every(unbeaten), HOLDS: every(beaten), FAILS: some(unbeaten)})
    least = min(lost, key=lambda row: len(lost[row]))
    measured = (
        f"{sum(map(bool, lost.values()))} of {len(PUBLISHED)} methods are clearly beaten "
        f"somewhere. {titles[least]} is least often: in {len(lost[least])} of "
        f"{counted(len(columns), 'column')}."
    )
    clearest = [
        _clearest(row, defeats[row]).judged({HOLDS: holds, FAILS: fails})
        for row, holds, fails in zip(defeats, beaten, unbeaten, strict=True)
    ]
    return Finding(ruling, measured, groups(columns), clearest, 0)


def _gnnmim_competes(table: BenchmarkTable, what: str, entries: Entries) -> Finding:
    columns = whole_datasets(table, entries, ["gnnmim", *RIVALS])
    if not (columns := [at for at in columns if at[1] != ferrini.NO_SHIFT]):
        return NOT_COMPUTED
    leads = [Difference(titled(name), lead(entries, "gnnmim", name, columns)) for name in RIVALS]
    parts = [{HOLDS: own.above(-MARGIN), FAILS: own.below(-MARGIN)} for own in leads]
    ruling = rule({HOLDS: every(p[HOLDS] for p in parts), FAILS: some(p[FAILS] for p in parts)})
    listed = ", ".join(f"{own.label} {own.size.text('+')}" for own in leads)
    measured = f"GNNmim's lead in mean {what} over {listed}."
    compared = [Measurement.of(own).judged(part) for own, part in zip(leads, parts, strict=True)]
    return Finding(ruling, measured, groups(columns), compared, -100 * MARGIN)


def _order_changes(table: BenchmarkTable, entries: Entries) -> Finding:
    if not (covered := groups(whole_datasets(table, entries, PUBLISHED))):
        return NOT_COMPUTED
    cases = list(product(permutations(PUBLISHED, 2), ("fd-mnar", "cd-mnar")))
    titles = {row: titled(row) for row in PUBLISHED}

    def leads(name: str, first: str, second: str, mechanism: str) -> list[Difference]:
        """Two methods swap places if each leads once."""
        label = f"{titles[first]} against {titles[second]}"
        before = lead(entries, first, second, [(name, "u-mcar")])
        after = lead(entries, second, first, [(name, mechanism)])
        return [Difference(label, own, len(cases)) for own in (before, after)]

    names = [name for name in ferrini.DENSE if name in covered]
    swaps = {name: [leads(name, *pair, m) for pair, m in cases] for name in names}
    clear = {name: [every(d.positive for d in swap) for swap in swaps[name]] for name in names}
    kept = {n: every(some(d.below(MARGIN) for d in swap) for swap in swaps[n]) for n in names}
    ruling = rule(
        {
            HOLDS: at_least((len(names) + 1) // 2, map(some, clear.values())),
            NO_DIFFERENCE: at_least(len(names) // 2 + 1, kept.values()),
        }
    )
    listed = ", ".join(f"{sum(c.met for c in clear[name])} on {titled(name)}" for name in names)
    weaker = {n: [min(swap, key=lambda own: own.clarity) for swap in swaps[n]] for n in names}
    clearest = [
        _clearest(name, weaker[name]).judged({HOLDS: some(clear[name]), NO_DIFFERENCE: kept[name]})
        for name in names
    ]
    return Finding(ruling, f"Clear swaps of two methods: {listed}.", covered, clearest, 0)


def _shift_hurts(table: BenchmarkTable, entries: Entries) -> Finding:
    if not (covered := groups(whole_datasets(table, entries, PUBLISHED))):
        return NOT_COMPUTED
    pairs = (
        (entries[row, (name, ferrini.NO_SHIFT)], entries[row, (name, "u-mcar at 0.5")])
        for row in PUBLISHED
        for name in covered
    )
    loss = Difference("MNAR to uniform", differences(pairs))
    measured = (
        f"Tested under uniform gaps at the training rate, macro-F1 falls by {loss.size.text()}."
    )
    ruling = rule({NO_DIFFERENCE: loss.negligible, HOLDS: loss.positive, FAILS: loss.negative})
    return Finding(ruling, measured, covered, [Measurement.of(loss)], 0)


def claimed_shift() -> BenchmarkTable:
    return ferrini.standard_shift(methods=PUBLISHED).with_seeds(range(seeds.CLAIMED_SHIFT))


def claims() -> list[Claim]:
    grid, ends = ferrini.auc_grid(methods=PUBLISHED), falls(ferrini.row_loss())
    shift = claimed_shift()
    competes = (
        f"Holds if GNNmim's interval is above −{THE_MARGIN} against every rival. Fails if it is "
        "wholly below that against one. Of the paper's rivals, GOODIE takes the labels as input."
    )
    return [
        Claim(
            "On sparse benchmarks every method looks robust; dense graphs show the damage.",
            f"Over six methods. No difference if the two intervals are within {THE_MARGIN} of each "
            "other. Else it holds if the dense graphs' is wholly the higher, and fails if wholly "
            "the lower. That sparsity is the cause is not judged here: the Lessons page tests it "
            "on Cora.",
            *(ends, ferrini.SPARSE + ferrini.DENSE, partial(_sparse_hides_the_damage, ends)),
            axis=f"Macro-F1 points lost at μ = {HIGH_RATE:g}",
        ),
        Claim(
            "No method wins on every dataset and under every mechanism.",
            "Holds if each method is clearly beaten in some column of the AUC grid, with "
            f"Bonferroni's correction. Fails if one is nowhere more than {THE_MARGIN} behind; no "
            "difference if none is.",
            *(grid, ferrini.DENSE, partial(_no_method_wins_everywhere, grid)),
            axis="Clearest defeat, in AUC points",
        ),
        Claim(
            "GNNmim is competitive with the specialised methods.",
            *(competes, grid, ferrini.DENSE, partial(_gnnmim_competes, grid, "AUC")),
            axis="GNNmim's lead, in AUC points",
        ),
        Claim(
            "Results under MCAR do not carry over to realistic mechanisms.",
            "Holds if two methods clearly swap places between uniform gaps and an MNAR mechanism "
            "on at least half the datasets, with Bonferroni's correction. No difference if on "
            f"most of them every swap beyond {THE_MARGIN} is ruled out.",
            *(grid, ferrini.DENSE, partial(_order_changes, grid)),
            axis="Clearest swap, in AUC points",
        ),
        Claim(
            "A shift of the mechanism between training and test costs performance.",
            f"No difference if the mean change is within {THE_MARGIN}. Else it holds if macro-F1 "
            "clearly falls, and fails if it clearly rises.",
            *(shift, ferrini.DENSE, partial(_shift_hurts, shift)),
            axis="Macro-F1 points lost",
        ),
        Claim(
            "GNNmim stays competitive under that shift.",
            *(competes, shift, ferrini.DENSE, partial(_gnnmim_competes, shift, "macro-F1")),
            axis="GNNmim's lead, in F1 points",
        ),
    ]
