"""Rankings over the AUC grid or the tuned one."""

from collections.abc import Mapping
from functools import partial

import streamlit as st

from gmdash.analysis.intervals import Estimate
from gmdash.charts import rankings as charts
from gmdash.papers import answers, export, ties, tuned
from gmdash.papers.labels import conditions, seeds_by_row, titled
from gmdash.papers.rankings import WITH_LABELS, Rankings
from gmdash.papers.table import BenchmarkTable
from gmdash.runs.rows import to_csv
from gmdash.runs.task import Results
from gmdash.studies.unlearned import SHORT_LEGEND
from gmdash.ui.pages.benchmarks.auc import choose_grid, is_tuned
from gmdash.ui.widgets import tables
from gmdash.ui.widgets.chart import chart
from gmdash.ui.widgets.controls import Controls
from gmdash.ui.widgets.critical_difference import critical_difference_card
from gmdash.ui.widgets.decide import Offer, answer_beside
from gmdash.ui.widgets.frame import literal
from gmdash.ui.widgets.paper import for_a_paper
from gmdash.ui.widgets.score_table import text_table
from gmdash.ui.widgets.tables import View
from gmdash.wording import counted


def choose(controls: Controls) -> View:
    table = choose_grid(controls)
    return View([table], partial(_view, table), conditions(table), by_score=True)


def _view(table: BenchmarkTable, label: str, results: Results) -> None:
    entries = table.read(results)
    apart = Rankings.apart(table, entries)
    ranked = [own for own in apart.values() if own.methods[1:]]
    if not ranked and len(apart) < 2:
        st.info("A ranking needs two methods with a computed cell in the same column.")
        return
    first, *others = apart.values()
    offer = Offer("ranks", ties.of_ranking(table, first))
    added = offer.said.replace(":", f", by mean {first.measure}:", 1)
    answer_beside(offer, answers.ranked_apart(apart, entries) + added)
    if note := first.left_out(table, others):
        st.info(literal(note), icon=":material/info:")
    if len({len(cell.seeds) for cell in table.cells.values()}) > 1:
        has = literal(seeds_by_row(table))
        st.caption(f"The grid has {has}. A ranking uses the seeds that all of its methods share.")
    if is_tuned(table):
        st.caption(literal(tuned.scope(table)))
    if first.methods[1:]:
        _charts(first)
    for found in others:
        _with_labels(found, first, answers.label_leads(apart, entries))
    tables.meanings(table)
    if ranked:
        _downloads(ranked, table)


def _with_labels(found: Rankings, plain: Rankings, leads: Mapping[str, Estimate]) -> None:
    best, places, scores = titled(plain.methods[0]), found.mean_ranks, found.mean_scores
    caption = (
        "These read the labels of a node's training neighbours, which the others do not, so they "
        f"are ranked among themselves: over {found.scope}. Intervals are 95%."
    )
    with st.card(WITH_LABELS, caption=caption, key="with-labels"):
        rows = [
            {
                "Method": found.label(name),
                f"Mean rank of {len(places)}": f"{places[name].mean:.1f}",
                f"Mean {found.measure}": scores[name].text(),
                f"Lead over {best}": f"{own.text('+')} ({counted(own.count, 'seed')})"
                if (own := leads.get(name))
                else "–",
            }
            for name in found.methods
        ]
        text_table(rows, WITH_LABELS)


def _charts(found: Rankings) -> None:
    height = 70 + 22 * len(found.methods)
    if found.unlearned:
        st.caption(f"{SHORT_LEGEND}, in a cell that the grid marks.")
    with st.grid(2, min_column_width=400):
        with st.card("Mean rank", caption=f"Over {found.scope}, with 95% intervals over seeds."):
            chart("ranks", charts.mean_ranks(found), "Mean rank of each method", height)
        with st.card("Worst case", caption="Each method's largest gap to a column's best."):
            chart("gaps", charts.worst_gaps(found), "Worst gap to the best method", height)
        with st.card(
            "Win rates", caption="How often the row beats the column, in %, seed by seed."
        ):
            tables.heatmap("wins", charts.wins(found), "Pairwise win rates")
        with st.card(
            "Score against training time",
            caption="On one core. The atlas's runs come from several processors, so a factor "
            "under two means little.",
        ):
            figure = charts.score_against_time(found)
            chart("time", figure, f"Mean {found.measure} against time", height + 40)
    critical_difference_card(found)
    with st.card(
        "Does the order under uniform gaps predict the others?",
        caption=r"Spearman's $\rho$ between two orders of the methods: 1 is the same, 0 unrelated.",
    ):
        if any(rho is not None for rho in found.transfer.values()):
            tables.heatmap("transfer", charts.transfer(found), "Rank correlation with uniform gaps")
        else:
            st.caption("This needs three methods, the uniform mechanism and one more.")


def _downloads(ranked: list[Rankings], table: BenchmarkTable) -> None:
    def rows() -> str:
        return to_csv([row for found in ranked for row in export.ranking_rows(found, table)])

    def floats() -> list[str]:
        return [own for found in ranked for own in export.ranking_floats(found, table)]

    with st.container(horizontal=True):
        tables.download("CSV", "gmdash-rankings.csv", rows, "One row per method.")
        for_a_paper("gmdash-rankings", floats, partial(export.ranking_protocol, ranked, table))
