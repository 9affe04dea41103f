"""The tuned grid beside the defaults, and what tuning gains."""

import streamlit as st

from gmdash.charts.tables import Place
from gmdash.papers import ties
from gmdash.papers.claims import THE_MARGIN, difference
from gmdash.papers.labels import seeds_by_row
from gmdash.papers.table import BenchmarkTable
from gmdash.papers.tuned import TunedGrid, scope
from gmdash.runs.task import Results
from gmdash.studies.tuning import TuningStudy
from gmdash.studies.unlearned import LEGEND
from gmdash.ui.pages.benchmarks import cell as marked_cell
from gmdash.ui.widgets import tables
from gmdash.ui.widgets.decide import Offer, answer_beside
from gmdash.ui.widgets.frame import literal
from gmdash.ui.widgets.link import Link
from gmdash.ui.widgets.paper import table_for_a_paper
from gmdash.ui.widgets.score_table import text_table
from gmdash.wording import counted

GAINS = (
    "Means over a method's columns. A gain is paired by seed, with a 99% interval, and is above 0 "
    f"if tuning helps. One within {THE_MARGIN}, a hundredth of a score, does not matter."
)


def view(link: Link, table: BenchmarkTable, marked: Place, label: str, results: Results) -> None:
    found = TunedGrid(table, results)
    offer = Offer("tuning", list(ties.of_tuning(found)))
    answer_beside(offer, found.answer(still_open=not offer.said) + offer.said)
    how = scope(table)
    st.caption(literal(f"{how} Cells are over {seeds_by_row(table)}. Click one for its choices."))
    sides = {"tuned": (table, found.tuned), "default": (found.default_table, found.default)}
    with st.grid(2, min_column_width=560):
        for name, (own, entries) in sides.items():
            with st.card(own.title, help=tables.READING):
                marked_cell.clickable_grid(link, f"grid-{name}", own, entries, marked)
        _cell(link, label, found, marked, results)
        if rows := found.rows():
            with st.card("What tuning gains", caption=GAINS, key="gains"):
                text_table(rows, "Default beside tuned")
                key = f" {LEGEND}" * any(any(own.unlearned) for own in found.gains().values())
                table_for_a_paper(
                    "tuning-gains", f"What tuning gains. {GAINS} {how}{key}", found.rows
                )
    tables.meanings(table)
    tables.downloads("tuned", [table, found.default_table], results)


def _cell(link: Link, label: str, found: TunedGrid, marked: Place, results: Results) -> None:
    cell, entry = found.table.cells[marked], found.tuned.get(marked)
    with st.card(marked_cell.title_of(cell), key="cell"):
        if not entry:
            st.markdown("**Not computed yet.**")
        else:
            seeds, origin = counted(len(cell.seeds), "seed"), marked_cell.ORIGINS[entry.origin]
            st.markdown(f"**{entry.estimate.text()}** over {seeds}, from {origin}.")
            if not cell.runs[0].tuning:
                st.markdown("This method has nothing to tune.")
            elif default := found.default.get(marked):
                change = difference([(entry, default)]).text("+")
                st.markdown(f"That is {change} against its defaults, with a 95% interval.")
            if choices := TuningStudy.of({cell.method.title: cell.runs}, "").choices(results):
                rows = [{h: row[h] for h in row if h not in ("Method", "Among")} for row in choices]
                text_table(rows, "The settings chosen")
                table_for_a_paper(
                    "chosen", "The settings that tuning chose.", lambda: rows, cell.runs
                )
        runs = [*found.default_table.cells[marked].runs, *cell.runs]
        marked_cell.compute_or_verify(link, label, list(dict.fromkeys(runs)), results)
        marked_cell.open_in_explore(cell)
