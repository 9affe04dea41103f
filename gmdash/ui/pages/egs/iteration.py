"""EGS on one graph: watch it converge, see the links it adds, and take it apart."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Literal

import streamlit as st

from gmdash.analysis.drawing import Drawing
from gmdash.charts import egs as charts
from gmdash.charts.graph import with_links
from gmdash.charts.names import number
from gmdash.methods import BACKBONES
from gmdash.methods.egs import Egs
from gmdash.papers.labels import titled
from gmdash.papers.protocol import Protocol
from gmdash.papers.sweep_tables import egs_floats
from gmdash.parts import Settings, setting
from gmdash.runs.presets import EgsPaper
from gmdash.runs.scoring import SCORES
from gmdash.runs.task import Result, Results
from gmdash.studies.close_leads import close_to
from gmdash.studies.egs_audit import Audit, percent
from gmdash.studies.egs_study import ABLATIONS, PRINTED, SCALED, SENSITIVITIES, EgsStudy
from gmdash.studies.egs_trace import convergence
from gmdash.studies.standings import sentence, standings
from gmdash.studies.sweep import Sweep
from gmdash.ui.server import service
from gmdash.ui.widgets import frame
from gmdash.ui.widgets.chart import chart
from gmdash.ui.widgets.controls import Controls
from gmdash.ui.widgets.decide import Offer, answer_beside, beside
from gmdash.ui.widgets.gap_notes import gap_notes_of
from gmdash.ui.widgets.live import live, placeholder, start
from gmdash.ui.widgets.paper import for_a_paper
from gmdash.ui.widgets.score_table import download_runs, score_table

FORMULA = (
    r"\ell(X,\Delta)=\tfrac12\operatorname{tr}(X^{\top}\Delta X)"
    r"+\lambda_1\lVert X-X_0\rVert^2+\lambda_2\lVert\Delta-\Delta_0\rVert^2"
)
SYMBOLS = (
    r"$X$ is the features and $\Delta$ the graph's Laplacian; $X_0$ and $\Delta_0$ are where they "
    "start. The first term asks neighbours to be alike, and the others hold both near their start."
)
SAME_CLASS = "The share of them that join two nodes of one class."
MEANINGS = {
    "no-lambda1": "nothing holds the features, so only the gaps move",
    "no-lambda2": "the graph stays as it is, which leaves one smoothing step",
    "neither": "only the first term is left, which is Feature Propagation",
    "si": "features and graph take small steps together, and not in turns",
}
FORMS = {
    SCALED: (
        "Scaled",
        r"$X_0$ is scaled to have a fixed point. $\kappa$, not $\lambda_2$, then moves the graph.",
    ),
    PRINTED: ("As printed", r"$X_0$ is left unscaled, and $\ell$ has no lower bound."),
}


class View(Settings):
    measure: Literal["f1", "accuracy"] = setting(
        "f1", "Compare by", "The score that ranks the methods. The paper uses accuracy."
    )


def choose(controls: Controls) -> Callable[[], None]:
    with st.sidebar:
        base, measure = _sidebar(controls)
    top = st.empty()
    with st.container(horizontal=True, gap="medium"):
        titles = {name: titled(form) for name, form in ABLATIONS.items()}
        help = f"Click to run one and add it to the scores.\n\n{_meanings(ABLATIONS)}"
        ablations = controls.pills("ablation", "Ablations", titles, help)
        names = {name: title for name, (title, _) in SENSITIVITIES.items()}
        varied = controls.pills(
            "sensitivity", "Sensitivity to", names, "Click to run a range of values."
        )
    study = EgsStudy(base, tuple(ablations), tuple(varied))

    def draw() -> None:
        if controls.added:
            start(controls.link, study.tasks, base.label)
        view, watched = partial(_view, study, measure, top), list(study.traces.values())
        live(controls.link, study.tasks, base.label, view, watched)
        frame.credit(base.source.dataset)

    return draw


def _meanings(ablations: Iterable[str]) -> str:
    return "  \n".join(f"**{titled(ABLATIONS[name])}**: {MEANINGS[name]}." for name in ablations)


def _sidebar(controls: Controls) -> tuple[Sweep, str]:
    main = st.container(gap="xsmall")
    titles = "Edges", "Dataset and split", "More of EGS", "Classifier"
    graph, data, more, network = map(st.expander, titles)
    with main:
        source, gaps = controls.source(data), controls.gaps(data, "u-mcar", 0.35)
        names = ("lambda1", "lambda2", "kappa", "iterations", "start")
        shown = {name: controls.field(Egs, name) for name in names}
    with graph:
        edges = controls.edges()
    with more:
        method = controls.settings(Egs, **shown, as_printed=False, variant="full")
    with network:
        presets = st.container()
        backbone = controls.part(BACKBONES, "gcn", "The classifier that all methods share.")
        measure, seeds = controls.field(View, "measure"), controls.seeds(network)
        classifier = controls.settings(backbone), controls.training()
    with data:
        splitter = controls.splitter()
    controls.preset(EgsPaper, "The paper's classifier", presets)
    return Sweep.of(source, gaps, (method,), seeds, splitter, *classifier, edges), measure


def _view(study: EgsStudy, measure: str, top: Any, results: Results, running: bool) -> None:
    unknown = "Does EGS converge here, and does it help?" + " Press Run." * (not running)
    offer = Offer("helps", study.unclear(results, SCORES[measure]))
    with top.container():
        answer_beside(offer, study.answer(results, SCORES[measure], offer.outcomes) or unknown)
    empty, stored = placeholder(running), service.client().curves(list(study.traces.values()))
    curves = {form: stored.get(t.key, {}).get("egs", {}) for form, t in study.traces.items()}
    ended = {form: results.get(trace.key) for form, trace in study.traces.items()}

    if study.damaged:
        with st.card("Does it find the true edges?", key="audit"):
            if found := (ended[SCALED] or Result()).values.get("audit"):
                _audit(Audit(**found), study.base.seeds[0])
            else:
                st.caption(f"{empty}.")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"It lowers ${FORMULA}$", width="content")
        st.caption(SYMBOLS)
    pair = st.grid(2, min_column_width=440)
    for form, (title, caption) in FORMS.items():
        name, result = title.split()[-1].lower(), ended[form]
        with pair.card(title, caption=caption, key=name, height="stretch"):
            growing = service.client().waiting([study.traces[form]])
            st.markdown(f"**{_outcome(None if growing else result, curves[form])}**")
            start_error = result.values.get("start_error") if result else None
            figure = charts.iteration_panels(form, curves[form], start_error, empty)
            chart(name, figure, f"{title} EGS by iteration", 500, running)

    _scores(study, measure, results)
    if study.ablations:
        ablated = {form: curve for form, curve in curves.items() if form != PRINTED}
        with st.card("Ablations by iteration", key="ablations"):
            with st.grid(2, min_column_width=340):
                for name in ("change", "hidden_error"):
                    chart(name, charts.compared(ablated, name, empty), charts.PANELS[name], 280)
            st.caption(_meanings(study.ablations))
    if study.sensitivities:
        _sensitivities(study, measure, results, empty)
    with st.card("The strongest links that the evolved structure adds", key="links"):
        if links := (ended[SCALED] or Result()).values.get("links"):
            _links(links)
        else:
            st.caption(f"{empty}.")
    st.code(study.command, "bash", wrap_lines=True)


def _audit(audit: Audit, seed: int) -> None:
    said = f"{audit.of_links} {audit.of_weights}".strip()
    st.markdown(said or "There is no new link and no false edge to judge.")
    notes = [f"On seed {seed}", "EGS is never told which edges are true"]
    if audit.false_losing is not None and audit.true_losing is not None:
        notes.append(
            f"{percent(audit.false_losing)} of the false edges lose any weight, and "
            f"{percent(audit.true_losing)} of the true ones"
        )
    st.caption(f"{'. '.join(notes)}.")


def _outcome(result: Result | None, curve: charts.Curve) -> str:
    if result is None:
        return "Iterating…" if curve else "Not run yet."
    if result.error:
        return frame.literal(f"Failed: {result.error}")
    return convergence(curve["change"], result.values["converged"]) if curve else "Iterating…"


def _scores(study: EgsStudy, measure: str, results: Results) -> None:
    rate = study.base.gaps.rate
    with st.card(f"Downstream test scores at μ = {rate:g}", key="scores"):
        groups, score = study.titled, SCORES[measure]
        best = [row.name for row in standings(groups, results, measure) if row.leads]
        offer = Offer("scores", close_to(best[0], groups, results, score) if best else [])
        with beside(offer):
            st.markdown(sentence(groups, results, f"μ = {rate:g}", score, offer.outcomes))
        score_table(standings(groups, results, measure, offer.outcomes), score.title)
        gap_notes_of(study.groups[SCALED])
        with st.container(horizontal=True):
            download_runs(study.runs, results, "gmdash-egs")
            floats = partial(egs_floats, study, results, SCORES[measure])
            protocol = partial(Protocol.of, study.runs, SCORES[measure])
            for_a_paper("gmdash-egs", floats, protocol, disabled=not results)


def _sensitivities(study: EgsStudy, measure: str, results: Results, empty: str) -> None:
    caption = "Test scores with 95% bands. They describe EGS; do not pick settings by them."
    with st.card("Sensitivity", caption=caption), st.grid(2, min_column_width=340):
        for name, forms in study.varied.items():
            figure = charts.sensitivity(
                *SENSITIVITIES[name], forms, results, SCORES[measure], empty
            )
            chart(f"sensitivity-{name}", figure, f"Score against {SENSITIVITIES[name][0]}", 260)


def _links(links: dict[str, Any]) -> None:
    if not links["pairs"]:
        st.markdown("There are none: no two unlinked nodes have features that point the same way.")
        return
    drawing, count = Drawing(**links["drawing"]), len(links["pairs"])
    left, right = st.columns([3, 1])
    with left:
        figure = with_links(drawing, links["pairs"], links.get("restored", ()))
        chart("links", figure, "New links drawn on the graph", 460)
    with right:
        for label, share in (
            ("New links within a class", links["same_class"]),
            ("The graph's own edges", links["homophily"]),
            ("Random pairs", links["chance"]),
        ):
            st.metric(label, "–" if share is None else f"{share:.0%}", help=SAME_CLASS)
        if "restored" in links:
            help = "Those that are edges of the data, which EGS was not given."
            st.metric("True edges restored", f"{sum(links['restored'])} of {count}", help=help)
        notes = [f"The heaviest of the {count} weighs {number(max(links['weights']))}"]
        if links["edge_weight"]:
            notes[0] += f", against {number(links['edge_weight'])} for the median edge"
        notes.append("They are ranked by the cosine between rows of $X$")
        if links["searched"]:
            notes[-1] += f", among {links['searched']:,} sampled nodes"
        st.caption(f"{'. '.join(notes)}. {drawing.note}")
