"""What some rows of History say: the sentence, and the chart under the table."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st

from gmdash.charts.curves import sweep_chart
from gmdash.charts.leader_map import READING as MAP_READING
from gmdash.charts.leader_map import map_height, sweep_map
from gmdash.charts.past_runs import as_imported, comparison_chart
from gmdash.papers.protocol import Protocol
from gmdash.papers.sweep_tables import history_floats
from gmdash.runs.axis import RATE, Axis
from gmdash.runs.rows import to_csv
from gmdash.runs.scoring import Score
from gmdash.store.history import Series
from gmdash.studies.past_runs import (
    MOST_COMPARED,
    SideBySide,
    Words,
    imported_note,
    latest_experiment,
)
from gmdash.studies.past_sweep import PastSweep, past_sweep, side_by_side
from gmdash.studies.standings import SweepScores
from gmdash.studies.sweep_table import axis_heading, axis_rows
from gmdash.studies.sweep_ties import at_point
from gmdash.ui.pages.explore.ties import POINT, offers
from gmdash.ui.pages.history_link import way_back
from gmdash.ui.server import service
from gmdash.ui.widgets import frame, tables
from gmdash.ui.widgets.chart import chart
from gmdash.ui.widgets.paper import for_a_paper
from gmdash.ui.widgets.score_table import download_runs, sweep_for_a_paper, text_table

MOST_IN_A_SWEEP = 600  # rows

Listing = Callable[[int], list[Series]]  # the latest so many


def experiment(
    ticked: list[Series], found: list[Series], older: Listing | None, score: Score
) -> tuple[str, Callable[[], None]]:
    """What the ticked rows say, or else the latest; and what draws them."""
    client = service.client()
    if not (past := _what_if(ticked, found, older, score)):
        rows = ticked[:MOST_COMPARED] or latest_experiment(found)
        comparison = SideBySide(rows, client.store, score)
        return comparison.sentence(), partial(_curves, comparison, len(ticked))
    if past.rows[0].file:
        scores = SweepScores(past.sweep, past.imported_results(client.store))
    else:
        scores = SweepScores(past.sweep, client.results(past.sweep.tasks))
    return imported_note(past.rows) + _about(past, scores), partial(_along, past, scores)


def _what_if(
    ticked: list[Series], found: list[Series], older: Listing | None, score: Score
) -> PastSweep | None:
    """The sweep that all ticked rows belong to, or else the latest. It can have older rows."""
    if ticked:
        past = past_sweep([own for own in found if own in ticked], score)
        return past if past and len(past.rows) == len(ticked) else None
    past = past_sweep(found, score)
    return past_sweep(older(MOST_IN_A_SWEEP), score) if past and older else past


def _about(past: PastSweep, scores: SweepScores) -> str:
    words, sweep = Words.of(past.rows[0]), past.sweep
    rate = f" at μ = {sweep.gaps.rate:g}" * (not any(axis.is_rate for axis in sweep.axes))
    return f"{words.dataset} under {words.gaps}{rate}. {scores.overview() or scores.sentence()}"


def _unclear(scores: SweepScores, everywhere: bool = False) -> list[str]:
    """The name of Explore's offer for these scores, if it has one."""
    if any(own.tuning for own in scores.sweep.contenders):
        return []  # Explore shows those both ways, and so may first have to compute more
    (_, ties), (_, unclear) = offers(scores), at_point(scores)
    return [ties.name] if everywhere and ties.unclear else [POINT] * bool(unclear)


def _along(past: PastSweep, scores: SweepScores) -> None:
    sweep, imported = past.sweep, bool(past.rows[0].file)
    title = axis_heading(sweep) + " (imported)" * imported
    caption = frame.literal(" · ".join([*sweep.network_label, *sweep.settings]))
    with st.card(frame.literal(title), caption=caption, key="compared"):
        figure = sweep_chart(scores, "No score")
        # A command computes no reference lines.
        figure["data"] = [trace for trace in figure["data"] if trace["x"] != [None]]
        chart("history", as_imported(figure) if imported else figure, f"{title}, of past runs", 280)
        text_table(axis_rows(scores), "Scores of past runs")
        if sweep.second:
            figure = as_imported(sweep_map(scores)) if imported else sweep_map(scores)
            chart("map", figure, "Who leads where", map_height(figure))
            st.caption(MAP_READING)
        with st.container(horizontal=True, vertical_alignment="center"):
            download_runs(sweep.runs, scores.results, "gmdash-history-chart")
            sweep_for_a_paper(scores, "gmdash-history")
            way_back(past, _unclear(scores, everywhere=True))


def _curves(comparison: SideBySide, ticked: int) -> None:
    title = f"{comparison.score.heading} against μ"
    caption = "Means over seeds, with 95% bands."
    if any(map(comparison.atlas_rates, comparison.series)):
        caption += " Hollow points come from the atlas, wholly or in part."
    if ticked > MOST_COMPARED:
        caption += f" Only the first {MOST_COMPARED} of the {ticked} ticked rows are shown."
    with st.card(title, caption=caption, key="compared"):
        chart("history", comparison_chart(comparison), f"{title}, of past runs", 280)
        if rows := comparison.table():
            text_table(rows, "Scores of past runs")
        runs = [row for rows in comparison.rows.values() for row in rows]
        with st.container(horizontal=True, vertical_alignment="center"):
            help = "One row per run behind these curves, with the atlas's."
            name = "gmdash-history-chart.csv"
            tables.download("Chart's runs as CSV", name, lambda: to_csv(runs), help)
            protocol = partial(Protocol, runs, comparison.score)
            for_a_paper("gmdash-history", partial(history_floats, comparison), protocol)
            if past := side_by_side(comparison):
                point = replace(past.sweep, axis=Axis(RATE.setting, (past.sweep.value,)))
                way_back(past, _unclear(SweepScores(point, service.client().results(point.chosen))))
