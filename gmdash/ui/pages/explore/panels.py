"""Explore's charts. Each function draws its cards, and returns their figures by title."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import streamlit as st

from gmdash.analysis.bound import bound_for
from gmdash.charts import ceiling, style
from gmdash.charts import tables as table_charts
from gmdash.charts.bound import loss_beside_bound
from gmdash.charts.contenders import looks_of, tuned_looks
from gmdash.charts.curves import difference_chart, sweep_chart
from gmdash.charts.egs import run_convergence
from gmdash.charts.leader_map import READING, map_height, sweep_map
from gmdash.charts.style import Figure
from gmdash.charts.training import imputer_curves, loss_curves, validation_curves
from gmdash.methods.egs import Egs
from gmdash.methods.label_prop import LabelPropagation
from gmdash.papers.overlay import place
from gmdash.papers.table import BenchmarkTable, run_list
from gmdash.runs.overrides import typed
from gmdash.runs.task import Curves, Results
from gmdash.studies.information_loss import CORA, bound_to_show, caveat, estimated_change
from gmdash.studies.standings import SweepScores
from gmdash.studies.sweep import Sweep
from gmdash.studies.sweep_table import axis_heading
from gmdash.ui.server import service
from gmdash.ui.widgets import data, tables
from gmdash.ui.widgets.chart import chart
from gmdash.ui.widgets.frame import literal
from gmdash.ui.widgets.link import Link
from gmdash.ui.widgets.live import placeholder
from gmdash.ui.widgets.tuning import tuning_card
from gmdash.wording import joined

Shown = dict[str, Figure]
UPPER_HEIGHT, LOWER_HEIGHT = 268, 200


def score_curves(scores: SweepScores, running: bool) -> Shown:
    sweep = scores.sweep
    title = axis_heading(sweep)
    help = (
        "Means over seeds with 95% bands; the grey bar is the chosen point. Dashed: "
        f"{sweep.base.backbone.title} with nothing hidden. Dotted: label propagation, which uses "
        f"no features. {ceiling.HELP}"
    ) + " Lower is better." * (not sweep.score.higher_is_better)
    with st.card(literal(title), help=help, key="curve"):
        figure = sweep_chart(scores, placeholder(running))
        chart("f1", figure, f"{title}, on test nodes", UPPER_HEIGHT)
    return {title: figure}


def differences(scores: SweepScores, running: bool) -> Shown:
    first = next(iter(scores.sweep.names))
    title = f"Difference from {first}"
    better = "Above" if scores.score.higher_is_better else "Below"
    help = (
        f"Paired by seed, with 95% bands. {better} the level line, a contender is better than "
        f"{literal(first)}; clearly so where its whole band is."
    )
    with st.card(literal(title), help=help, key="differences"):
        figure = difference_chart(scores, placeholder(running))
        chart("differences", figure, title, UPPER_HEIGHT)
    return {title: figure}


def who_leads(link: Link, scores: SweepScores) -> Shown:
    title, axes = f"Who leads by {scores.score.title}", scores.sweep.axes
    with st.card(title, key="map"):
        figure = sweep_map(scores)
        height = max(UPPER_HEIGHT - 44, map_height(figure))
        if clicked := chart("map", figure, title, height, clickable=True):
            link.change({a.setting: [typed(v)] for a, v in zip(axes, clicked, strict=True)})
            st.rerun()
        st.caption(f"{READING} Click a cell to open that point.")
    return {f"{title}. {READING}": figure}


def information(sweep: Sweep, results: Results, running: bool) -> Shown:
    title, estimator = "Information lost, and the bound", sweep.estimator
    name = next((n for n, own in sweep.names.items() if own == estimator), estimator.method.title)
    help = (
        rf"$\Delta = I(Y; \tilde X) - I(Y; X)$, estimated from the calibrated test cross-entropy "
        f"of {literal(name)}, against its value at μ = 0.\n\n"
        r"With $d$ features that are 0 or 1, of which a share $s$ is 0, uniform gaps cost at most "
        r"$d\,\mu\,h_2(s)$, and no gaps cost more than $H(Y)$. A reference for other features "
        f"keeps their $d$ and takes Cora's $s = {CORA.sparsity:.3f}$. Cora itself has "
        f"{CORA.features:,} features, so its bound is vacuous from μ = {CORA.vacuous_from:.2g}. "
        "The Bound page says more."
    )
    with st.card(rf"{title} $-d\,\mu\,h_2(s)$", help=help, key="information"):
        beside = None
        if data.at_hand(sweep.source):
            beside = bound_to_show(bound_for(sweep.source), sweep.gaps.mechanism)
        changes = estimated_change(sweep.estimator_runs, results)
        look = looks_of(sweep).get(name)
        colour = look.colour if look else style.colour(estimator.method.name)
        figure = loss_beside_bound(
            f"Estimate ({name})", changes, colour, beside, sweep.gaps.rate, placeholder(running)
        )
        chart("information", figure, "Bounds and estimated information loss", UPPER_HEIGHT - 26)
        why = beside.why if beside else "The bound appears once the dataset is downloaded."
        if beside and not beside.reference:
            why = f"{why} {caveat(beside.bound, changes)}".strip()
        st.caption(why)
    return {f"{title}. {why}": figure}


def tuning(sweep: Sweep, results: Results, running: bool) -> None:
    tuning_card(sweep.searches, results, running, tuned_looks(sweep))


class TrainingChart(NamedTuple):
    name: str
    title: str
    draw: Callable[[Sweep, Mapping[str, Curves], str], Figure]
    help: str


def training_charts(sweep: Sweep) -> list[TrainingChart]:
    """Those that the chosen methods have curves for."""
    found = [
        TrainingChart("loss", "Loss", loss_curves, "On validation nodes. Dotted: training loss."),
        TrainingChart("validation", "Validation F1", validation_curves, "After each epoch."),
    ]
    if any(isinstance(method, Egs) for method in sweep.methods):
        help = "The relative change of the features $X$ in each iteration."
        found.insert(0, TrainingChart("egs", "EGS convergence", run_convergence, help))
    if any("imputer_epochs" in type(method).model_fields for method in sweep.methods):
        found.append(
            TrainingChart("imputer", "Imputer loss", imputer_curves, "On held-out values.")
        )
    return found


def training(sweep: Sweep, places: Mapping[TrainingChart, Any], running: bool) -> Shown:
    shown, curves, empty = {}, service.client().curves(sweep.chosen), placeholder(running)
    if all(isinstance(method, LabelPropagation) for method in sweep.methods):
        empty = "Nothing is trained"
    for (name, title, draw, help), column in places.items():
        title = f"{title} at {sweep.where}"
        help += " One line per seed, with the first in bold."
        with column.card(literal(title), help=help, key=name):
            figure = draw(sweep, curves, empty)
            chart(name, figure, f"{title}, step by step", LOWER_HEIGHT, running)
        if figure["data"]:
            shown[title] = figure
    return shown


def benchmark_grid(sweep: Sweep) -> Shown:
    """Without the rows that have nothing to show."""
    whole, own, differences = place(sweep)
    entries = whole.read(service.client().results(run_list(whole)))
    rows = {row for row, _ in (*entries, *own)}
    table = BenchmarkTable(
        whole.title, {at: cell for at, cell in whole.cells.items() if at[0] in rows}
    )
    title = f"Benchmark grid: {table.title}"
    help = (
        "This dataset's slice of the Benchmarks page, with your runs outlined. Where your settings "
        f"are not the grid's, they get a row of their own. {tables.READING}"
    )
    with st.card(title, help=help, key="slice"):
        if not table.cells:
            st.caption("Nothing is computed for this dataset yet.")
            return {}
        figure = table_charts.scores(table, entries, own)
        chart("slice", figure, title, max(LOWER_HEIGHT, 44 + 18 * len(rows)))
        if differences and own:
            note = f"Unlike the grid's runs, yours are {joined(differences)}."
            st.caption(literal(note))
            return {f"{title}. {note}": figure}
    return {title: figure}
