"""What an atlas shows, as the Markdown of its page in the docs."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

from gmdash.papers import answers, atlas_plan, egs, ferrini, tuned, verdicts
from gmdash.papers.claims import tally
from gmdash.papers.labels import seed_counts, titled
from gmdash.papers.rankings import Rankings
from gmdash.papers.table import runs_of
from gmdash.store.atlas import Atlas
from gmdash.studies.egs_study import PRINTED, SCALED
from gmdash.studies.unlearned import SIGN


def _table(rows: Sequence[Mapping[str, object]]) -> str:
    if not rows:
        return ""
    lines = [
        "| " + " | ".join(map(str, row)) + " |"
        for row in [rows[0], *map(dict.values, map(dict, rows))]
    ]
    return "\n".join([lines[0], "|" + "---|" * len(rows[0]), *lines[1:]])


def _contents(atlas: Atlas) -> Iterator[str]:
    parts = atlas_plan.parts()
    count = len(atlas.results(run for part in parts.values() for run in part.runs))
    size = sum(path.stat().st_size for path in atlas.folder.rglob("*") if path.is_file())
    yield f"The atlas has {count:,} results, in {size / 1e6:.1f} MB."
    yield _table(
        [
            {"Part": number, "Content": title, "Runs": f"{len(atlas.results(runs)):,}"}
            for number, (title, runs, _) in parts.items()
        ]
    )


def _grid(atlas: Atlas) -> Iterator[str]:
    table = ferrini.auc_grid()
    entries = table.read(atlas.results(table.runs))
    groups = Rankings.apart(table, entries)
    yield "### The AUC grid"
    yield answers.ranked_apart(groups, entries)
    for title, found in groups.items():
        ranks, gaps = found.mean_ranks, found.worst_gaps
        yield f"{title}, over {found.scope}:"
        yield _table(
            [
                {
                    "Method": f"`{name}`" + f" {SIGN}" * (name in found.unlearned),
                    "Mean AUC": score.text(),
                    f"Mean rank of {len(ranks)}": f"{ranks[name].mean:.1f}",
                    "Largest gap to a column's best": f"{gaps[name][0]:.3f}",
                    "Seeds in the grid": len(table.cells[name, found.columns[0]].seeds),
                }
                for name, score in found.mean_scores.items()
            ]
        )
        if rhos := [rho for rho in found.transfer.values() if rho is not None]:
            yield (
                "The order under `u-mcar` predicts another mechanism's with ρ from "
                f"{min(rhos):.2f} to {max(rhos):.2f}."
            )
    found_tuned = tuned.TunedGrid(tuned.grid(tuned.planned()), atlas.results(tuned.runs()))
    if rows := found_tuned.rows():
        yield from ["### Tuned", found_tuned.answer(), _table(rows)]


def _claims(atlas: Atlas) -> Iterator[str]:
    papers = verdicts.papers()
    results = atlas.results(runs_of(*verdicts.tables(papers)))
    for paper, claims in verdicts.judged(papers, results).items():
        said, rows = tally(claims), (own.row() for own in claims)
        yield from [f"### {paper}", f"{said[0].upper()}{said[1:]}."]
        yield _table([{head: row[head] for head in row if head != "Rule"} for row in rows])


def _egs(atlas: Atlas) -> Iterator[str]:
    def accuracy(method: str, graph: str) -> str:
        table = egs.table([graph], [method])
        found = [own.estimate for own in table.read(atlas.results(table.runs)).values()]
        if len(found) < len(table.cells):
            return ""
        return f"{100 * fmean(own.mean for own in found):.1f} ({found[0].count})"

    yield "Test accuracy in %, averaged over the table's five rates, with the seeds in brackets:"
    yield _table(
        [
            {"Method": f"`{method}`"} | {titled(g): accuracy(method, g) for g in egs.GRAPHS}
            for method in egs.COMPARED
        ]
    )
    table = egs.as_printed()
    found = {row: own.estimate for (row, _), own in table.read(atlas.results(table.runs)).items()}
    if len(found) == len(table.cells):
        yield (
            f"On Cora its accuracy is {found[PRINTED].mean:.1%} as printed and "
            f"{found[SCALED].mean:.1%} scaled, over {seed_counts([found[SCALED].count])}."
        )


def markdown(atlas: Atlas) -> str:
    sections = (section(atlas) for section in (_contents, _grid, _claims, _egs))
    return "\n\n".join(block for section in sections for block in section if block)
