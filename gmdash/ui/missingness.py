"""Missingness: see what each mechanism hides."""

import streamlit as st

from gmdash.analysis.columns import telling_columns
from gmdash.analysis.drawing import drawing_of
from gmdash.analysis.gaps import GapView
from gmdash.charts import style
from gmdash.charts.data import achieved_rates, decision_tree, distributions, mask_matrix
from gmdash.charts.graph import with_gaps
from gmdash.datasets import Graph, Split
from gmdash.experiments.presets import Strong
from gmdash.missingness import MECHANISMS, Mechanism
from gmdash.missingness.mar import Mar
from gmdash.missingness.mnar import CdMnar
from gmdash.parts import Settings, setting
from gmdash.ui import data, frame
from gmdash.ui.chart import chart

MOST_MECHANISMS = 3
MATRIX_ROWS, MATRIX_COLUMNS = 240, 40
VALUE_COLUMNS = 6
MOST_LEAVES = 16


class View(Settings):
    seed: int = setting(0, "Seed", "Picks the mask and split, as in a run.", ge=0, le=10**9)
    column: int = setting(
        -1,
        "Values from column",
        f"Compare {VALUE_COLUMNS} columns from this one on; −1 takes the most informative.",
        ge=-1,
        le=10**6,
    )


def show() -> None:
    with frame.page("Missingness") as controls:
        with st.sidebar:
            main = st.container(gap="xsmall")
            more, rules = st.expander("Dataset and split"), st.expander("Mechanism settings")
            with main:
                source = controls.source(more)
                lines = "  \n".join(f"**{part.name}**: {part.summary}" for part in MECHANISMS)
                chosen = controls.parts(MECHANISMS, ["u-mcar", "cd-mnar"], lines, MOST_MECHANISMS)
                rate = controls.rate(0.3)
                presets = st.container()
                seed, column = controls.field(View, "seed"), controls.field(View, "column")
            with more:
                splitter = controls.splitter()
            with rules:
                mechanisms = [controls.settings(part) for part in chosen]
            controls.preset(Strong, "Strong MNAR", presets)
        frame.heading(controls, "The same rate can hide very different things.")
        if not mechanisms:
            st.info("Pick at least one mechanism.")
            return
        graph = data.load(source)
        views = {part: GapView(graph, part.draw(graph, rate, seed)) for part in mechanisms}
        split = splitter.draw(graph, seed)
        for place, (mechanism, view) in zip(st.columns(len(views)), views.items(), strict=True):
            with place:
                _mechanism(mechanism, view, rate, _value_columns(graph, column))
        _rates(graph, split, views, rate)
        for mechanism in mechanisms:
            if isinstance(mechanism, CdMnar):
                _tree(graph, mechanism)
        frame.credit(source.dataset)


def _value_columns(graph: Graph, first: int) -> list[int]:
    if first < 0:
        return list(telling_columns(graph, VALUE_COLUMNS).tolist())
    return list(range(min(first, graph.features - 1), graph.features)[:VALUE_COLUMNS])


def _mechanism(mechanism: Mechanism, view: GapView, rate: float, value_columns: list[int]) -> None:
    graph, name = view.graph, mechanism.name
    achieved = f"Asked for {rate:.1%}, achieved **{view.mask.rate():.1%}**"
    if isinstance(mechanism, Mar):
        achieved += f" outside {frame.literal(graph.feature_name(mechanism.column(graph)))}"
    key = "Orange is hidden, blue observed"
    if own := 1 - graph.present.mean():
        achieved += f", on top of the data's own {own:.1%}"
        key += ", grey a gap in the data"
    columns = telling_columns(graph, MATRIX_COLUMNS)
    states, labels = view.matrix(columns, MATRIX_ROWS)

    with st.card(name, help=mechanism.summary, key=f"mechanism-{name}", height="stretch"):
        st.markdown(f"{achieved}.")
        chart(f"matrix-{name}", mask_matrix(graph, columns, states, labels), f"Mask of {name}", 280)
        st.caption(
            f"{key}. Shows {len(labels):,} of {graph.nodes:,} nodes and "
            f"{len(columns)} of {graph.features:,} columns."
        )
        with st.spinner("Laying out the graph"):
            drawing = drawing_of(graph)
        figure = with_gaps(drawing, view.by_node(drawing.nodes))
        chart(f"graph-{name}", figure, f"Gaps of {name} on the graph", 260)
        st.caption(f"The share of each node's values that is hidden. {drawing.note}")
        colours = {"observed": style.OBSERVED, "hidden": style.HIDDEN}
        figure = distributions([view.values(column) for column in value_columns], colours, 3)
        chart(f"values-{name}", figure, f"Observed against hidden values under {name}", 250)
        st.caption("Where the two differ, the observed values give a biased picture of the column.")


def _rates(graph: Graph, split: Split, views: dict[Mechanism, GapView], rate: float) -> None:
    columns = telling_columns(graph, MATRIX_COLUMNS)
    groups = {
        "Feature": {m.name: view.by_feature(columns) for m, view in views.items()},
        "Class": {m.name: view.by_class() for m, view in views.items()},
        "Split": {m.name: view.by_split(split) for m, view in views.items()},
    }
    with st.card("Achieved rate", caption="The dashed line is the rate that was asked for."):
        for place, (title, rates) in zip(st.columns([2, 1, 1]), groups.items(), strict=True):
            with place:
                ticks = list(map(str, columns)) if title == "Feature" else None
                figure = achieved_rates(title, rates, rate, ticks)
                chart(f"rate-{title.lower()}", figure, f"Achieved rate by {title.lower()}", 300)


def _tree(graph: Graph, mechanism: CdMnar) -> None:
    tree, target = mechanism.tree(graph), frame.literal(graph.class_names[mechanism.target])
    with st.card(
        "The tree behind cd-mnar",
        caption=f"For nodes of class {target}, the features on their path have weight "
        f"{mechanism.ratio:g}. Each box counts class {target} among the nodes that reach it.",
    ):
        if tree.get_n_leaves() > MOST_LEAVES:
            st.markdown(
                f"With {tree.get_n_leaves()} leaves it is too large to draw. Lower its depth."
            )
        else:
            figure = decision_tree(tree, graph, mechanism.target)
            chart("tree", figure, "The decision tree", 80 + 85 * tree.get_depth())
