"""Methods: what each one does and assumes, and where it departs from its paper."""

import inspect
import re
import sys

import streamlit as st

from gmdash.methods import METHODS, Method
from gmdash.runs.overrides import described, searched, shown
from gmdash.ui.navigation import PAGES
from gmdash.ui.widgets import frame
from gmdash.ui.widgets.link import Link
from gmdash.ui.widgets.markdown import literal, with_maths

# By the pattern that finds the symbol in a formula.
SYMBOLS = {
    r"X_0": "$X_0$ is the scaled feature matrix with 0 in its gaps.",
    r"\\hat [xX]": r"$\hat x_{ic}$ fills the gap of node $i$ in column $c$.",
    r"\bc?M\b|\bO(\b|_)": "$M$ is 1 at the gaps, and $O = 1 - M$.",
    r"/d\b|\bdq?\b": "$d$ is the number of columns.",
    r"\bA\b": r"$A$ is the adjacency, with any weights, $\tilde A = A + I$, and $\hat A$ is "
    r"$\tilde A$ normalised by degree on both sides.",
    r"\\odot|\\oslash": r"$\odot$ and $\oslash$ multiply and divide entry by entry.",
}


def show() -> None:
    with frame.page("Methods", inherit_dataset=False) as controls:
        with st.sidebar:
            method = controls.part(METHODS, "gnnmim", "The method to read about.")
        frame.heading(controls, "What each one does, what it assumes, and where we depart from it.")
        _details(method)
        with st.card("All methods", key="all"):
            for own in sorted(METHODS, key=lambda own: own.title.lower()):
                _entry(own)


def _entry(method: type[Method]) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        link, query = PAGES["Methods"][0], {"method": method.name}
        st.page_link(link, label=f"**{literal(method.title)}**", query_params=query, width=170)
        marks = [
            " :orange-badge[labels as input]" * method.takes_labels,
            " :gray-badge[no backbone]" * (not method.uses_backbone),
            " :gray-badge[no edge weights]" * (method.uses_weights is False),
        ]
        st.markdown(f"{literal(method.summary)} `{method.name}`{''.join(marks)}")


def _details(method: type[Method]) -> None:
    docstring = inspect.getdoc(sys.modules[method.__module__]) or ""
    source, *paragraphs = docstring.split("\n\n")
    caption = f"`{method.name}` · {literal(source.removeprefix(f'{method.title}. '))}"
    with st.card(literal(method.title), caption=caption.removesuffix(" · "), key="method"):
        left, right = st.columns([3, 2], gap="medium")
        with left:
            st.markdown(f"**{literal(method.summary)}**")
            _explanation(paragraphs)
            if st.button("Try it in Explore", key="try", icon=":material/show_chart:"):
                Link.of("Explore").change({"method": list(dict.fromkeys(["gnnmim", method.name]))})
                st.switch_page(PAGES["Explore"][0])
        with right:
            st.markdown(f"**Assumes:** {literal(method.assumes)}")
            labels = "Yes, those of training nodes." if method.takes_labels else "No."
            if method.labels_setting:
                labels = f"Only with `{method.qualify(method.labels_setting)}`."
            st.markdown(f"**Takes labels as input:** {labels}")
            backbone = "Yes." if method.uses_backbone else "No, nor the shared training settings."
            st.markdown(f"**Uses the backbone:** {backbone}")
            weights = {
                True: "Yes." if method.reads_edges else "No, nor the edges.",
                False: "No: to it, every edge counts alike.",
                None: "If its module reads them. A run's row says when it does not.",
            }[method.uses_weights]
            st.markdown(f"**Uses edge weights:** {weights}")
            points = [f"- {literal(point)}" for point in (*method.departures, *method.shared)]
            st.markdown("\n".join(["**Departures and extensions:**", *(points or ["None."])]))
        if settings := [
            {
                "Setting": f"{literal(field.title or name)} `{method.qualify(name)}`",
                "Default": literal(shown(field, field.get_default(call_default_factory=True))),
                "Meaning": literal(described(field) + searched(method, name, "Tuning")),
            }
            for name, field in method.model_fields.items()
        ]:
            st.table(settings, border="horizontal", hide_index=True, alt="Settings")


def _explanation(paragraphs: list[str]) -> None:
    """LaTeX counts only in a docstring that has a paragraph of it. Elsewhere a $ is a $."""
    typeset = [paragraph for paragraph in paragraphs if paragraph.startswith("$$")]
    for paragraph in paragraphs:
        if paragraph in typeset:
            with st.container(border=True, gap="xsmall"):
                for formula in filter(str.strip, paragraph.split("$$")):
                    # As inline maths, since only that breaks into lines on a narrow screen.
                    st.markdown(with_maths(rf"$\displaystyle {formula}$"))
        elif paragraph.startswith(" "):
            st.code(inspect.cleandoc(f"\n{paragraph}"), None, wrap_lines=True)
        else:
            st.markdown(with_maths(paragraph) if typeset else literal(paragraph))
    # A symbol that the text opens by defining has that meaning, not the usual one.
    formulas, opening = " ".join(typeset), paragraphs[0] if typeset else ""
    if used := [
        meaning
        for symbol, meaning in SYMBOLS.items()
        if re.search(symbol, formulas) and f"${symbol}$" not in opening
    ]:
        st.caption(" ".join(used))
