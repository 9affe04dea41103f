"""What the pages that show tables share: the answer, the heatmap, its gaps, and downloads."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import streamlit as st

from gmdash.caching import collector_paused
from gmdash.charts import tables as charts
from gmdash.charts.style import Figure
from gmdash.datasets import DATASETS
from gmdash.papers import answers, export, ties
from gmdash.papers.labels import mechanisms
from gmdash.papers.score_table import LABELS_LEGEND
from gmdash.papers.table import BenchmarkTable, run_list, runs_of
from gmdash.parts import Part, Registry
from gmdash.runs.rows import run_rows, to_csv
from gmdash.runs.run import Run
from gmdash.runs.scoring import Score, accuracy, f1
from gmdash.runs.task import Results
from gmdash.store.found import Found
from gmdash.studies.unlearned import LEGEND
from gmdash.ui.server import service
from gmdash.ui.widgets.chart import chart
from gmdash.ui.widgets.controls import Controls
from gmdash.ui.widgets.decide import Offer, answer_beside
from gmdash.ui.widgets.frame import literal
from gmdash.ui.widgets.link import Link
from gmdash.ui.widgets.live import live, start
from gmdash.ui.widgets.paper import download as download
from gmdash.ui.widgets.paper import for_a_paper
from gmdash.ui.widgets.verify import time_for
from gmdash.wording import counted

READING = (
    "Each column is coloured from its worst score to its best, lighter being better. "
    f"{charts.LOCAL_SIGN} marks a number from this machine; the others are the atlas's. – is not "
    f"computed. {literal(LABELS_LEGEND)}. {LEGEND} An AUC has it if a fifth of its runs are such."
)


class View(NamedTuple):
    tables: Sequence[BenchmarkTable]
    draw: Callable[[str, Results], None]  # takes the label for work that it starts
    about: Sequence[str] = ()  # the choices behind its results
    by_score: bool = False  # whether all its tables are by one score, which the user picks
    title: str = ""  # in place of the one that the page gives it

    @property
    def _rare_score(self) -> Score | None:
        """The tables' score, if a stored run can lack it."""
        score = self.tables[0].score
        return score if self.by_score and score not in (f1, accuracy) else None

    @collector_paused()
    def show(self, link: Link, title: str) -> Sequence[Run]:
        """Under the Run bar. Returns its runs."""
        runs, label = run_list(*self.tables), " · ".join([self.title or title, *self.about])
        if runs:
            live(
                link,
                runs,
                label,
                partial(self._draw, label),
                score=self._rare_score,
            )
        else:
            st.info("Pick at least one of each.")
        return runs

    def _draw(self, label: str, results: Found, running: bool) -> None:
        """A run that was stored without the tables' score counts as not computed."""
        score = self._rare_score
        self.draw(label, results.with_score(score.name) if score else results)


def leader(table: BenchmarkTable, entries: charts.Entries, results: Results, measure: str) -> None:
    """The page's answer: who is best, or else why no cell has the table's score."""
    offer = Offer("leader", ties.of_leaders(table, entries))
    said = answers.leader(table, entries, measure, offer.outcomes)
    if said and _lacks(table, results):
        said += f" Most of the atlas lacks {table.score.title}. Run computes it."
    answer_beside(offer, said or unscored(table, results))


def _lacks(table: BenchmarkTable, results: Results) -> bool:
    return table.score not in (f1, accuracy) and not all(
        map(results.__contains__, run_list(table).by_key)
    )


def unscored(table: BenchmarkTable, results: Results) -> str:
    """`results` are those that have the score. Empty for one that all stored runs have."""
    score = table.score
    if score in (f1, accuracy):
        return ""
    if _lacks(table, results):
        return f"No cell has {score.title} yet: most of the atlas lacks it. Run computes it."
    return f"There is no {score.title} for these methods and datasets."


def subset(controls: Controls, registry: Registry[Any], default: Sequence[str]) -> list[str]:
    """Choose part of a grid."""
    help = "Any can be added. What the atlas lacks can then be computed here."
    return [part.name for part in controls.parts(registry, default, help, always=False)]


def dataset_card(name: str) -> Any:
    return st.card(literal(DATASETS[name].title), caption=literal(DATASETS[name].summary))


def summaries(parts: Iterable[Part]) -> None:
    found = {part.title: part.summary for part in parts}
    st.caption("  \n".join(f"**{literal(name)}**: {literal(line)}" for name, line in found.items()))


def meanings(*tables: BenchmarkTable) -> None:
    """A line for each part that the tables name."""
    cells = [cell for table in tables for cell in table.cells.values()]
    kinds = [cell.method for cell in cells], mechanisms(*tables), [c.source.dataset for c in cells]
    with st.expander("What the names mean"), st.grid(3, min_column_width=260):
        for parts in kinds:
            summaries(parts)


def heatmap(name: str, figure: Figure, alt: str, clickable: bool = False) -> list[str] | None:
    """Sized to its cells; on a narrow screen it scrolls. Returns a clicked cell's place."""
    height = charts.ROW_HEIGHT * len(figure["data"][1]["z"]) + figure["layout"]["margin"]["t"] + 30
    return chart(name, figure, alt, height, clickable=clickable)


def offer_missing(
    link: Link, label: str, name: str, runs: Sequence[Run], results: Results, what: str = "the rest"
) -> None:
    """A button that computes those of `runs` that have no score, if there are any."""
    missing = [run for run in runs if run.key not in results or results[run.key].error]
    if missing:
        client = service.client()
        under_way = len(client.waiting(missing)) == len(missing)
        size = ", ".join(filter(None, [counted(len(missing), "run"), time_for(client, missing)]))
        st.button(
            f"Computing: {size} to go" if under_way else f"Compute {what} ({size})",
            key=f"compute-{name}",
            icon=":material/play_arrow:",
            disabled=under_way,
            on_click=start,
            args=(link, missing, label, missing),
        )


def why_missing(runs: Sequence[Run]) -> None:
    """For runs beyond a page's own, of whose refusal or failure its Run bar says nothing."""
    keys = {run.key for run in runs}
    jobs = (job for job in service.client().jobs[::-1] if not keys.isdisjoint(job.tasks))
    if (job := next(jobs, None)) and (cause := job.error or next(iter(job.failures.values()), "")):
        st.error(literal(cause), icon=":material/error:")


def downloads(name: str, tables: Collection[BenchmarkTable], results: Results) -> None:
    with st.container(horizontal=True):
        download(
            "CSV",
            f"gmdash-{name}.csv",
            lambda: to_csv(export.cell_rows(tables, results)),
            "One row per cell, with its interval, origin and settings.",
        )
        if results:
            download(
                "Runs as CSV",
                f"gmdash-{name}-runs.csv",
                lambda: to_csv(run_rows(runs_of(*tables), results)),
                "One row per finished run, with its settings.",
            )
        floats, protocol = (
            partial(export.table_floats, tables, results),
            partial(export.protocol_of, tables),
        )
        for_a_paper(f"gmdash-{name}", floats, protocol)
