"""Benchmark tables, rankings and claims, for a spreadsheet or a paper."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from gmdash.analysis.ranks import ranks
from gmdash.datasets import DATASETS
from gmdash.papers import latex
from gmdash.papers.claims import THE_RULE, Judged
from gmdash.papers.labels import seeds_by_row, titled
from gmdash.papers.protocol import Protocol
from gmdash.papers.rankings import Rankings
from gmdash.papers.score_table import ScoreColumn, ScoreTable
from gmdash.papers.table import BenchmarkTable, Cell, Entry
from gmdash.runs.grouping import Row
from gmdash.runs.scoring import SCORES
from gmdash.runs.specs import describe
from gmdash.runs.task import Results

CLAIMS_IN_A_FLOAT = 6


def printed(entry: Entry, measure: str) -> str:
    """As the papers give them: accuracy in percent with its deviation, the rest as a share."""
    if measure != "accuracy":
        return f"{entry.estimate.mean:z.3f}".removeprefix("0")
    deviation = "" if entry.deviation is None else f" ± {100 * entry.deviation:.1f}"
    return f"{100 * entry.estimate.mean:.1f}{deviation}"


def _described(cell: Cell) -> dict[str, Any]:
    """Under the names of `gmdash run`'s columns. An AUC has no one rate."""
    found = describe(cell.runs[0].identity(), cell.source.dataset.name)
    del found["seed"]
    return found | ({"rate": None} if len(cell.rates) > 1 else {})


def cell_rows(tables: Iterable[BenchmarkTable], results: Results) -> list[dict[str, Any]]:
    """One row per cell. One that is not computed has no numbers."""
    rows = []
    for table in tables:
        for (row, (group, column)), cell in table.cells.items():
            entry = cell.read(results)
            rows.append(
                {"table": table.title, "row": row, "group": group, "column": column}
                | {"measure": f"auc of {cell.measure}" if len(cell.rates) > 1 else cell.measure}
                | {"mean": entry and entry.estimate.mean, "margin": entry and entry.estimate.margin}
                | {"deviation": entry and entry.deviation, "seeds": entry and len(entry.by_seed)}
                | {"origin": entry and entry.origin}
                | _described(cell)
                | {"not_learned": entry and entry.unlearned}
            )
    return rows


def protocol_of(tables: Iterable[BenchmarkTable], ranked: bool = False) -> Protocol:
    """From each cell's seeds at one rate and rates with one seed, as a grid has very many runs."""
    cells = [cell for table in tables for cell in table.cells.values()]
    rows: list[Row] = []
    for cell in cells:
        own = _described(cell)
        rows += [own | {"rate": rate, "seed": seed} for rate in cell.rates for seed in cell.seeds]
    return Protocol(rows, SCORES[cells[0].measure], ranked)


def _with_labels(table: BenchmarkTable) -> dict[str, bool]:
    return {titled(row): cell.method.takes_labels for (row, _), cell in table.cells.items()}


def _floats(table: BenchmarkTable, results: Results) -> list[str]:
    entries, columns = table.read(results), []
    rates = {f"{cell.rates[0]:g}" for cell in table.cells.values()}
    for at in table.columns:
        own = {titled(row): entries[row, at] for row in table.rows if (row, at) in entries}
        seeds = {name: entry.by_seed for name, entry in own.items()}
        marked = [name for name, entry in own.items() if entry.marked]
        head = f"μ = {at[1]}" if at[1] in rates and at[0] in DATASETS.names else titled(at[1])
        columns.append(ScoreColumn(titled(at[0]), head, table.score, seeds, marked))
    title = table.title
    if table.score.title.lower() not in title.lower():
        title += f", in {table.score.title}"
    protocol = protocol_of([table]).line
    if len({len(cell.seeds) for cell in table.cells.values()}) > 1:
        protocol += f" Rows have {seeds_by_row(table)}; a difference uses those that both have."
    return ScoreTable(title, _with_labels(table), columns, protocol).floats()


def table_floats(tables: Iterable[BenchmarkTable], results: Results) -> list[str]:
    return [own for table in tables if table.cells for own in _floats(table, results)]


def ranking_rows(rankings: Rankings, table: BenchmarkTable) -> list[dict[str, Any]]:
    """With the backbone and settings that each method used."""
    used = {row: _described(table.cells[row, rankings.columns[0]]) for row in rankings.methods}
    return [
        row
        | {name: used[row["method"]][name] for name in ("backbone", "split", "settings")}
        | {"seeds": rankings.seeds}
        | {"label inputs": table.cells[row["method"], rankings.columns[0]].method.takes_labels}
        | {"not learned": row["method"] in rankings.unlearned}
        for row in rankings.rows()
    ]


def _ranked(rankings: Rankings, table: BenchmarkTable) -> BenchmarkTable:
    """The cells and seeds that it used."""
    places = product(rankings.methods, rankings.columns)
    return table._replace(cells={at: table.cells[at] for at in places}).limited(rankings.seeds)


def ranking_protocol(rankings: Iterable[Rankings], table: BenchmarkTable) -> Protocol:
    return protocol_of((_ranked(own, table) for own in rankings), ranked=True)


def ranking_floats(rankings: Rankings, table: BenchmarkTable) -> list[str]:
    ranked, score, rows = _ranked(rankings, table), rankings.score, rankings.rows()
    names, idle = _with_labels(ranked), list(map(titled, rankings.unlearned))

    def column(
        head: str, values: Iterable[Sequence[Any]], higher: bool, marked: Sequence[str] = ()
    ) -> ScoreColumn:
        seeds = {n: dict(enumerate(own)) for n, own in zip(names, values, strict=True)}
        own = replace(score, title=head, higher_is_better=higher)
        scored = {name: s for name, s in seeds.items() if s[0] is not None}
        return ScoreColumn("", own.heading, own, scored, marked)

    means = score.sign * rankings.scores.mean(axis=1)
    columns = [
        column("mean rank", ranks(rankings.scores).mean(axis=1).tolist(), False, idle),
        column(f"mean {rankings.measure}", means.tolist(), score.higher_is_better, idle),
        *(
            column(head, ([row[head]] for row in rows), higher)
            for head, higher in (("worst gap", False), ("win rate", True), ("seconds", False))
        ),
    ]
    takes = set(names.values())
    kind = f" of the methods {'with' if True in takes else 'without'} label inputs"
    title = f"Rankings{kind * (len(takes) == 1)} over {rankings.scope}"
    return ScoreTable(title, names, columns, protocol_of([ranked]).line).floats()


def claim_rows(papers: Mapping[str, Sequence[Judged]]) -> list[dict[str, str]]:
    return [{"Paper": paper} | claim.row() for paper, own in papers.items() for claim in own]


def claims_latex(papers: Mapping[str, Sequence[Judged]]) -> str:
    """Tables of as many claims as fit a page, then one of their rules."""
    shares, floats = {"The paper says": 0.28, "We measure": 0.37, "Verdict": 0.27, "Rule": 0.08}, []
    rules = list(dict.fromkeys(own.claim.rule for claims in papers.values() for own in claims))
    for paper, claims in papers.items():
        rows = [c.row() | {"Rule": str(rules.index(c.claim.rule) + 1)} for c in claims]
        lines = [[row[head] or "–" for head in shares] for row in rows]
        caption = f"{paper}: published claims beside gmdash's results, ± 99% intervals over seeds."
        floats += [
            latex.sentences(caption, shares, lines[first : first + CLAIMS_IN_A_FLOAT], [])
            for first in range(0, len(lines), CLAIMS_IN_A_FLOAT)
        ]
    numbered = [[str(number), rule] for number, rule in enumerate(rules, 1)]
    heads = {"Rule": 0.08, "How it judges": 0.92}
    floats.append(latex.sentences("The rules for the claims.", heads, numbered, [THE_RULE]))
    return latex.joined_floats(floats)
