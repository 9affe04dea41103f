"""Advice: which method suits a graph, its predictions and completed table, and its own gaps."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from gmdash.analysis.diagnosis import diagnosis
from gmdash.analysis.own_gaps import own_gaps
from gmdash.arrays import Floats
from gmdash.charts import own_gaps as charts
from gmdash.datasets import DATASETS, Graph, Source, user_graphs
from gmdash.methods import METHODS
from gmdash.papers.protocol import Protocol
from gmdash.papers.sweep_tables import advice_floats
from gmdash.runs import table_files
from gmdash.runs.task import Result, Results
from gmdash.studies.advice import Advice, defaults
from gmdash.studies.completion import DAYS, SHARE_WRONG, ColumnError, Completion, imputation
from gmdash.studies.hurt.predicted import candidates
from gmdash.studies.imputation import Imputation
from gmdash.studies.recommendation import ClassScore, Recommendation
from gmdash.ui.navigation import PAGES
from gmdash.ui.server import service
from gmdash.ui.widgets import data, frame
from gmdash.ui.widgets.chart import chart
from gmdash.ui.widgets.controls import Common
from gmdash.ui.widgets.decide import Offer, line_beside
from gmdash.ui.widgets.hurt import Question, hurt_card
from gmdash.ui.widgets.link import Link
from gmdash.ui.widgets.live import live, placeholder, start
from gmdash.ui.widgets.long_table import long_table
from gmdash.ui.widgets.paper import for_a_paper, table_for_a_paper
from gmdash.wording import counted

WEIGHTS = {"auto": "If one is rare", "balanced": "Yes", "none": "No"}
FORMATS = {"csv": "CSV", "xlsx": "Excel"}


def _first_dataset() -> str:
    """One with gaps of its own, but the first visit must not start a download."""
    if own := next(user_graphs.datasets(), None):
        return own.name
    return "us-counties" if data.at_hand(Source(DATASETS["us-counties"]())) else "synthetic"


def show() -> None:
    with frame.page("Advice", inherit_dataset=False) as controls:
        with st.sidebar:
            kind = controls.part(DATASETS, _first_dataset(), "Add your own on the Upload page.")
            source = Source(kind())
            usual, repeats = defaults(source.extent().nodes if data.at_hand(source) else 0)
            help = "The candidates. Models that ignore the edges are always tried beside them."
            methods = controls.parts(METHODS, usual, help, always=False)
            weights = controls.segments("class_weights", "Count classes equally", WEIGHTS, "auto")
            seeds = controls.field(Common, "seeds", repeats)
            suffix = "." + controls.segments("format", "Downloads as", FORMATS, "csv")
        frame.heading(controls, "Which method suits your graph, and what its gaps should hold.")
        graph = data.load(source)
        if methods:
            advice = Advice.of(source, [method.name for method in methods], seeds, weights)
            filling = imputation(source)
            label = f"{source.title} · {counted(len(advice.named), 'model')}"
            label += f" · {counted(seeds, 'seed')}"
            view = partial(_view, controls.link, label, advice, filling, suffix)
            live(controls.link, [*advice.tasks, *filter(None, [filling])], label, view)
            hurt_card(controls.link, partial(_who_is_hurt, label, advice, filling))
        else:
            st.info("Pick at least one method.")
        _diagnosis(source, graph)
        frame.credit(source.dataset)


def _bullets(sentences: Iterable[str]) -> None:
    if text := "\n".join(f"- {frame.literal(sentence)}" for sentence in sentences):
        st.markdown(text)


def _decided(advice: Advice, results: Results) -> tuple[Advice, Offer]:
    """With what Decide has found since."""
    first = advice.recommendation(results, service.client().store)
    offer = Offer("choice", advice.unclear(first) if first else [])
    return replace(advice, outcomes=offer.outcomes) if offer.open else advice, offer


def _who_is_hurt(label: str, advice: Advice, filling: Imputation | None) -> Question | None:
    client = service.client()
    results = client.results([*advice.tasks, *filter(None, [filling])])
    if not (chosen := _decided(advice, results)[0].recommendation(results, client.store)):
        return None

    def completed() -> Floats | None:
        if not (filling and (result := results.get(filling.key))) or result.error:
            return None
        return _kept(Completion(filling.source, filling, result)).values

    return Question(
        candidates(advice.runs, chosen.validation), advice.score, label, True, completed
    )


def _download(label: str, key: str, name: str, content: Callable[[], bytes], **more: Any) -> None:
    st.download_button(
        label, content, name, key=key, icon=":material/download:", on_click="ignore", **more
    )


def _view(
    link: Link,
    label: str,
    advice: Advice,
    filling: Imputation | None,
    suffix: str,
    results: Results,
    running: bool,
) -> None:
    store, (advice, offer) = service.client().store, _decided(advice, results)
    lacking = [] if running else advice.lacking(results, store)
    if lacking and st.session_state.get("advice:renewed") != lacking:
        st.session_state["advice:renewed"] = lacking
        start(link, lacking, label, lacking)
        st.rerun()
    with st.grid(2, min_column_width=380):
        with st.card("Which method?", key="recommendation"):
            if chosen := advice.recommendation(results, store):
                _recommendation(advice.source, chosen, suffix)
            else:
                tried = counted(len(advice.named), "model")
                st.markdown(f"{'Trying' if running else 'Press **Run** to try'} {tried}.")
                st.caption("The best on validation nodes is then tested, and gives predictions.")
        with st.card("On validation nodes", caption="Means over seeds, with 95% intervals."):
            methods = {name: own.method.name for name, own in advice.named.items()}
            measure, scores = advice.score.title, advice.validation(results)
            empty, idle = placeholder(running), advice.unlearned(results)
            figure = charts.validation(scores, methods, measure, empty, idle)
            height = 90 + 26 * len(methods) if scores else 120
            chart("validation", figure, f"Validation {measure} of each model", height)
            if chosen:
                with st.container(horizontal=True):
                    floats = partial(advice_floats, advice, chosen, results)
                    protocol = partial(Protocol.of, advice.tasks, advice.score)
                    for_a_paper(f"{advice.source.dataset.name}-advice", floats, protocol)
    line_beside(offer, "Validation nodes do not tell the best models apart on these seeds.")
    if filling:
        with st.card("The completed table", key="completion"):
            if (result := results.get(filling.key)) and not result.error:
                _completion(filling, result, suffix)
            else:
                st.markdown("Filling the gaps." if running else "Press **Run** to fill the gaps.")


def _class_row(own: ClassScore) -> dict[str, str]:
    return {
        "Class": own.name,
        "Found": f"{own.found:,} of {own.test_nodes:,}",
        "Recall (95% interval)": f"{own.recall:.0%} ({own.low:.0%} to {own.high:.0%})",
        "False alarms": f"{own.false_alarms:,}",
    }


def _recommendation(source: Source, chosen: Recommendation, suffix: str) -> None:
    graph = chosen.graph
    st.markdown(f"Use **{frame.literal(chosen.name)}**. {frame.literal(chosen.headline())}")
    _bullets(chosen.remarks())
    long_table(list(map(_class_row, chosen.classes)), "The test nodes, by class")

    def content() -> bytes:
        lines = chosen.prediction_lines(source.dataset.node_table(graph))
        return table_files.encoded(lines, suffix)

    unlabelled = graph.nodes - len(graph.labelled)
    nodes = counted(unlabelled, "unlabelled node") if unlabelled else "all nodes"
    name = f"{source.dataset.name}-predictions{suffix}"
    _download(f"Predictions for {nodes}", "predictions", name, content, type="primary")


def _error_row(own: ColumnError, titles: Mapping[str, str]) -> dict[str, str]:
    def said(error: float | None) -> str:
        if error is None:
            return "not measured"
        if own.measure == SHARE_WRONG:
            return f"{error:.0%} wrong"
        size = f"{error:,.0f}" if error >= 100 else f"{error:.3g}"
        return f"± {size}" + " days" * (own.measure == DAYS)

    return {
        "Column": own.column,
        "Filled": f"{own.filled:,}",
        "By": titles[own.imputer],
        "Expected error": said(own.expected_error),
        "The median's error": said(own.error_of_median),
    }


def _kept(done: Completion) -> Completion:
    """While other runs go on, the table is not read anew for every look."""
    last: Completion | None = st.session_state.get("advice:completion")
    if not last or (last.source, last.result) != (done.source, done.result):
        last = st.session_state["advice:completion"] = done
    return last


def _completion(task: Imputation, result: Result, suffix: str) -> None:
    done = _kept(Completion(task.source, task, result))
    st.markdown(frame.literal(done.summary))
    _bullets(done.notes(suffix))
    with st.container(horizontal=True):
        name = f"{done.source.dataset.name}-completed"
        table, marks = partial(done.table_file, suffix), partial(done.marks_file, suffix)
        _download("Completed table", "completed", name + suffix, table, type="primary")
        _download("Which cells were filled", "filled", f"{name}-filled{suffix}", marks)
    titles = {method.name: method.title for method in task.candidates}
    rows = [_error_row(own, titles) for own in done.errors]
    long_table(rows, "Each column's expected error")
    reading = (
        "Errors are mean distances from observed values that were hidden for the test, in the "
        "column's units. The expected one allows for luck in picking the imputer. For categories, "
        "the median is the commonest one."
    )
    st.caption(reading)
    table_for_a_paper("fills", f"The fills in {done.source.title}. {reading}", lambda: rows)


def _diagnosis(source: Source, graph: Graph) -> None:
    if not (gaps := own_gaps(graph)):
        st.info(f"{frame.literal(source.title)} has no gaps of its own, so none are filled.")
        st.page_link(PAGES["Upload"][0], label="Upload a graph", icon=":material/upload:")
        return
    said = diagnosis(graph)
    with st.card("What the gaps are like", key="diagnosis"):
        st.markdown(frame.literal(said.verdict))
        _bullets(said.findings)
        st.caption(frame.literal(said.limits))
    height = 130 + 24 * len(gaps.features)
    with st.grid(2, min_column_width=380):
        with st.card("By feature and class", caption="The share of values that is missing."):
            figure = charts.by_feature_and_class(gaps, graph.class_names)
            chart("by-feature", figure, "Share of gaps by feature and class", height)
        with st.card("Which go missing together", caption="1 is always together, 0 unrelated."):
            chart("together", charts.together(gaps), "Correlation between the gaps", height)
