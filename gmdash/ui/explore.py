"""Explore: pick, train live, see F1 against μ."""

from functools import partial

import streamlit as st

from gmdash.charts.scores import confusion_matrix, f1_against_rate
from gmdash.charts.training import loss_curves, validation_curves
from gmdash.experiments.scores import SweepScores, standings
from gmdash.experiments.sweep import Sweep
from gmdash.methods import METHODS
from gmdash.training import BACKBONES
from gmdash.ui import frame, service
from gmdash.ui.chart import chart
from gmdash.ui.controls import Controls
from gmdash.ui.live import Results, live
from gmdash.ui.score_table import download_runs, score_table


def show() -> None:
    with frame.page("Explore") as controls:
        with st.sidebar:
            sweep = _choose(controls)
        frame.heading(controls, "Hide feature values, train, and see which method copes.")
        if not sweep.methods:
            st.info("Pick at least one method.")
            return
        live(controls.link, sweep.tasks, sweep.label, partial(_view, sweep))
        frame.credit(sweep.source.dataset)


def _choose(controls: Controls) -> Sweep:
    main = st.container(gap="xsmall")
    data = st.expander("Dataset and split")
    parts = st.expander("Mechanism and methods")
    network = st.expander("Training")
    with main:
        source = controls.source(data)
        gaps = controls.gaps(parts, "cd-mnar")
        lines = (f"**{method.name}**: {method.summary}" for method in METHODS)
        methods = controls.parts(METHODS, ["gnnmim", "fp"], "  \n".join(lines))
        backbone = controls.part(BACKBONES, "gcn", "The classifier that all methods share.")
        seeds = controls.seeds(data)
    with data:
        splitter = controls.splitter()
    with parts:
        chosen = tuple(controls.settings(method) for method in methods)
    with network:
        training = controls.training()
        return Sweep(source, gaps, chosen, seeds, splitter, controls.settings(backbone), training)


def _view(sweep: Sweep, results: Results, running: bool) -> None:
    scores = SweepScores(sweep, results)
    empty = "Waiting for the first result" if running else "Press Run to train"
    with st.card(
        "F1 against μ",
        help="Means over seeds with 95% bands; the grey bar is the chosen rate. Dashed: the same "
        "backbone with nothing hidden. Dotted: label propagation, which uses no features.",
    ):
        figure = f1_against_rate(scores.curves(), scores.references(), sweep.gaps.rate, empty)
        chart("f1", figure, "Test macro-F1 against the share of values hidden", 320)
    _training(sweep, running, empty)
    _scores(sweep, scores)


def _training(sweep: Sweep, running: bool, empty: str) -> None:
    curves = service.engine().curves(sweep.chosen)
    if not any(method.uses_backbone for method in sweep.methods):
        empty = "No network is trained"
    at = f"at μ = {sweep.gaps.rate:g}"
    left, right = st.columns(2)
    with left.card(
        f"Loss {at}",
        help="Validation loss, one line per seed with the first in bold. Dotted: the first seed's "
        "training loss.",
    ):
        chart("loss", loss_curves(sweep.chosen, curves, empty), "Loss by epoch", 190, running)
    with right.card(f"Validation F1 {at}", help="One line per seed, with the first in bold."):
        figure = validation_curves(sweep.chosen, curves, empty)
        chart("validation", figure, "Validation macro-F1 by epoch", 190, running)


def _scores(sweep: Sweep, scores: SweepScores) -> None:
    with st.card(f"Test scores at μ = {sweep.gaps.rate:g}", key="scores"):
        st.markdown(scores.sentence() or "No run has finished at this rate yet.")
        areas = {name: scores.auc(name) for name in scores.chosen}
        score_table(standings(scores.chosen, scores.results), "Method", areas)
        st.caption(
            "Means ± 95% intervals over seeds. Differences in macro-F1 are paired by seed. AUC is "
            "the mean height of the F1 curve. Imputation error is the root mean squared error on "
            "hidden entries, with continuous columns in standard deviations."
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            download_runs(sweep.runs, scores.results, f"gmdash-{sweep.source.dataset.name}")
            st.code(sweep.command, "bash", wrap_lines=True)

    with st.card("Confusion matrices", caption="Test nodes at the chosen rate, summed over seeds."):
        found = {name: matrix for name in scores.chosen if (matrix := scores.confusion(name))}
        large = any(len(names) > 4 for _, names in found.values())
        with st.grid(2 if large else 3, min_column_width=380 if large else 240):
            for name, matrix in found.items():
                figure = confusion_matrix(name, *matrix)
                chart(f"confusion-{name}", figure, f"Confusion of {name}", 400 if large else 250)
