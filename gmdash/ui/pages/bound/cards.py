"""What both views of the page show."""

from collections.abc import Callable, Sequence

import streamlit as st

from gmdash.papers.bound_table import bound_floats
from gmdash.runs.rows import to_csv
from gmdash.runs.run import Run
from gmdash.studies.information_loss import Row
from gmdash.ui.widgets.paper import floats_button

ESTIMATE = (
    "The estimate is $H(Y)$ minus the test cross-entropy of GNNmim, calibrated on validation "
    "nodes, against its value at μ = 0. It is a difference of two lower estimates, so it is no "
    "bound itself."
)


def formula() -> None:
    st.latex(r"-\,d\,\mu\,h_2(s)\;\le\;\Delta\;\le\;0")
    st.caption(
        r"$\Delta = I(Y;\tilde X)-I(Y;X)$ is the change in information per node when a share "
        r"$\mu$ of the values is hidden uniformly. There are $d$ features, all 0 or 1, with a "
        "share $s$ of zeros; $h_2$ is the binary entropy. No more than the label's entropy "
        "$H(Y)$ can be lost, so below that the bound is vacuous: true, but it says nothing."
    )


def download(rows: Callable[[], list[Row]], runs: Sequence[Run]) -> None:
    with st.container(horizontal=True):
        st.download_button(
            "Download CSV",
            lambda: to_csv(rows()),
            "gmdash-bound.csv",
            key="download",
            help="Both bounds, the estimate and F1 at each point.",
            icon=":material/download:",
            on_click="ignore",
        )
        floats_button("bound", lambda: bound_floats(rows(), runs), "Points")
