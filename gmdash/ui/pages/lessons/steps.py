"""The steps on gaps, on sparse graphs, on GNNmim, on a shift and on EGS."""

import numpy as np
import streamlit as st

from gmdash.charts import lessons as charts
from gmdash.charts.curves import curve_chart, numbered_lines
from gmdash.charts.tables import cell_lines
from gmdash.missingness import MECHANISMS, Gaps
from gmdash.missingness.mar import Mar
from gmdash.papers import ferrini, lessons, ties
from gmdash.papers.claims import difference
from gmdash.papers.egs import STUDY_RATE
from gmdash.papers.labels import titled
from gmdash.runs.overrides import assignments
from gmdash.studies.toy_graph import NAMES, PAIRS, dozen_of
from gmdash.ui.pages.lessons.ending import Ending
from gmdash.ui.server import service
from gmdash.ui.widgets import tables
from gmdash.ui.widgets.chart import chart
from gmdash.ui.widgets.controls import Controls


def by_eye(controls: Controls) -> Ending:
    st.markdown(
        "Each dot is a node with two of its features. Orange marks those that have lost B: "
        r"*completely at random* (MCAR), with a chance $P(\text{gap})$; *at random* given the "
        r"visible A (MAR), with $P(\text{gap}\mid A)$; or *not at random*, because of B itself "
        r"(MNAR), with $P(\text{gap}\mid B)$."
    )
    rate, graph = controls.rate(0.3), ferrini.source("synthetic").load()
    a, b = graph.x.T[:2]
    mechanisms = {"MCAR": MECHANISMS["u-mcar"](), "MAR": Mar(driver=0)}
    mechanisms["MNAR"] = ferrini.strong(MECHANISMS["fd-mnar"]())
    means = []
    with st.grid(3, min_column_width=240):
        for name, mechanism in mechanisms.items():
            hidden = Gaps(mechanism, rate).draw(graph, 0).hidden[:, 1]
            chart(name, charts.scatter(name, a, b, hidden), f"Which nodes lose B under {name}", 330)
            means.append(f"{b[~hidden].mean():+.2f} under {name}" if not hidden.all() else "")
    seen = f"What is left of it averages {', '.join(means)}." if all(means) else "Nothing is left."
    answer = f"The true mean of B is {b.mean():+.2f}. {seen}".replace("-", "−")
    names = [mechanism.name for mechanism in mechanisms.values()]
    query = {"dataset": "synthetic", "mechanism": names, "rate": rate, "mar.driver": 0}
    strong = dict(pair.split("=") for pair in assignments([mechanisms["MNAR"]]))
    return Ending(answer, "Missingness", query | strong, "See these three masks in full")


def sparse(controls: Controls) -> Ending:
    st.markdown(
        f"{titled(lessons.SPARSE)} has 1,433 word indicators, nearly all 0, and neighbours that "
        f"share their topic. {titled(lessons.DENSE)} has a few measurements that all matter. In "
        "both, a share μ of the nodes lose all their features, and the gaps get the mean. The two "
        "differ in more than sparsity; the next step finds which difference matters."
    )
    rates = [f"{rate:g}" for rate in ferrini.SPARSE_RATES]
    rate = float(controls.stops("rate", "Rate μ", rates, "0.7", "The share of nodes left bare."))
    table = lessons.robustness()
    results = service.client().store.results(table.runs)
    cells = {titled(at[0]): table.cells["mean", at] for at in table.columns}
    lines = cell_lines(cells, results, numbered_lines)
    figure, curves = curve_chart(lines, chosen=rate), {own.name: own.points for own in lines}
    chart("sparse", figure, "Macro-F1 against μ on a sparse and a dense graph", 330)
    kept = (f"{name} keeps {own[rate].mean / own[0].mean:.0%}" for name, own in curves.items())
    answer = f"Of its macro-F1 with nothing hidden, at μ = {rate:g} {' and '.join(kept)}."
    return Ending(answer, "Benchmarks", {"view": "sparse"}, "See six methods on seven graphs")


def gnnmim(controls: Controls) -> Ending:
    st.markdown(
        "GNNmim reads $[X_0, M]$: the values $X_0$ with 0 in each gap, and a mask $M$ that is 1 "
        "there. This one was trained on the synthetic graph with class-dependent gaps, which tell "
        "of the class. Here it reads a dozen of those nodes. Click a value to hide it. Each node "
        "of the graph shows its chance of class 1, and by how many points the gaps have moved it."
    )
    small = dozen_of(lessons.WEIGHTS.source.load())
    cells = [f"{node}{column + 1}" for node in NAMES for column in range(small.x.shape[1])]
    chosen = controls.several("hide", "Hidden cells", cells, ["C1"], "A node and a feature.")
    weights = service.client().store.results([lessons.WEIGHTS])[lessons.WEIGHTS.key].values
    hidden = np.isin(cells, chosen).reshape(small.x.shape)
    now, before = small.predict(weights, hidden), small.predict(weights, np.zeros_like(hidden))
    left, right = st.columns(2)
    with left:
        figure = charts.matrix(small.read(weights, hidden), hidden, "Click to hide or show")
        if clicked := tables.heatmap("inputs", figure, "The network's input", clickable=True):
            toggled = {*chosen} ^ {clicked[0] + clicked[2]}
            controls.link.change({"hide": sorted(toggled) or [""]})
            st.rerun()
    with right:
        chart("dozen", charts.predictions(small.topology, now, before), "The predictions", 400)
    moved, most = np.abs(now - before) >= 0.005, int(np.abs(now - before).argmax())
    verb = "moves" if moved.sum() == 1 else "move"
    sentence = f"{moved.sum()} of the 12 predictions {verb} by half a point or more."
    if moved.any():
        sentence += f" {NAMES[most]}'s moves most, from {before[most]:.0%} to {now[most]:.0%}."
    query = {"dataset": "synthetic", "mechanism": lessons.TRAINED_UNDER, "rate": lessons.RATE}
    return Ending(
        sentence, "Explore", query | {"method": "gnnmim"}, "See GNNmim train on the whole graph"
    )


def shift(controls: Controls) -> Ending:
    trained, table = lessons.TRAINED_UNDER, lessons.shift()
    st.markdown(
        f"Both models learned on {titled(lessons.SHIFTED)} under strong class-dependent gaps, "
        "where one class loses the features that identify it. They are then frozen, and the test "
        "nodes get other gaps."
    )
    others = [name for name in ferrini.FIVE if name != trained]
    test = controls.segments(
        "test_mechanism", "Test mechanism", {name: titled(name) for name in others}, "u-mcar"
    )
    st.caption(MECHANISMS[test].summary)
    entries = table.read(service.client().store.results(table.runs))
    pairs = {row: (entries[row, ("", trained)], entries[row, ("", test)]) for row in table.rows}
    labels = "Tested as trained", "Tested under the shift"
    bars = {
        row: {n: e.estimate for n, e in zip(labels, own, strict=True)} for row, own in pairs.items()
    }
    chart("shift", charts.before_and_after(bars), "Macro-F1 without and with the shift", 330)
    changes = (
        f"{titled(row)} by {difference([(b, a)]).text('+')}" for row, (a, b) in pairs.items()
    )
    answer = f"The shift changes the macro-F1 of {' and of '.join(changes)}."
    query = {"mechanism": trained, "test_mechanism": test, "test_rate": lessons.RATE}
    query |= {"dataset": lessons.SHIFTED, "method": table.rows}
    sides = (
        {f"{titled(row)} under the shift": (row, ("", test)), "itself before": (row, ("", trained))}
        for row in table.rows
    )
    unclear = [own for pair in sides for own in ties.unclear_cells(table, entries, pair)]
    return Ending(answer, "Shift", query, "See this shift beside a milder one", unclear)


def egs(controls: Controls) -> Ending:
    task = lessons.FRAMES
    st.markdown(
        "EGS takes two steps in turn. It *smooths the features* over the current graph, "
        r"${X\leftarrow(I+\Delta/2\lambda_1)^{-1}X_0}$, which fills the outlined gaps. It then "
        r"*strengthens the links* between nodes that are now alike, ${\Delta\leftarrow\Delta_0-"
        r"c\,XX^\top}$, where $\Delta_0$ is the graph's Laplacian and $c$ a small factor. The "
        f"{charts.LINKS_SHOWN} links that gain most are drawn in purple."
    )
    frames = service.client().store.results([task])[task.key].values
    features, links, hidden = (np.array(frames[name]) for name in ("features", "links", "hidden"))
    steps = [
        "start",
        *(f"{what} {n}" for n in range(1, len(links)) for what in ("features", "links")),
    ]
    step = steps.index(controls.stops("step", "Step", steps, "links 1", "An iteration is both."))
    x, weights, topology = (
        features[(step + 1) // 2],
        links[step // 2],
        dozen_of(task.source.load()).topology,
    )
    left, right = st.columns(2)
    with left:
        tables.heatmap("features", charts.matrix(x, hidden), "The features at this step")
    with right:
        chart("links", charts.links(topology, weights, links.max()), "The links at this step", 380)
    if step % 2:
        before = features[step // 2]
        change = np.linalg.norm(x - before) / np.linalg.norm(before)
        sentence = (
            f"Now the links are held, and the features move by {100 * change:.2g}% of their size."
        )
    elif step:
        change = weights - links[step // 2 - 1]
        most = int(np.abs(change).argmax())
        pair = "–".join(NAMES[node] for node in PAIRS[most])
        sentence = (
            f"Now the features are held, and the link {pair} moves most, by {change[most]:+.2g}."
        )
    else:
        sentence = f"{hidden.sum()} of the {hidden.size} values are hidden, and start at 0."
    answer = sentence.replace("-", "−")
    query = {"dataset": task.source.label, "mechanism": task.gaps.mechanism.name}
    return Ending(
        answer, "EGS", query | {"rate": STUDY_RATE}, "See EGS converge on the whole graph"
    )
