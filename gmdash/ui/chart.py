"""Show a figure. `st.plotly_chart` remounts on every change, which flickers when polling."""

from importlib.resources import files
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.components import v1, v2

from gmdash.charts.style import Figure


@st.cache_resource(show_spinner=False)
def _component() -> tuple[Any, str]:
    # Declaring this folder makes our own server serve the script that Plotly's package ships.
    served = v1.declare_component("plotly", path=str(files("plotly") / "package_data"))
    component = v2.component(
        "gmdash_chart",
        html='<div class="gmdash-chart" role="figure"></div>',
        js=Path(__file__).with_suffix(".js").read_text("utf-8"),
        isolate_styles=False,  # Plotly puts its styles in the document's head
    )
    return component, f"component/{served.name}/plotly.min.js"


def chart(name: str, figure: Figure, alt: str, height: int = 320, grow: bool = False) -> None:
    """`name` is unique on the page. With `grow`, new points of a curve appear step by step."""
    component, script = _component()
    data = {"figure": figure, "script": script, "name": name, "alt": alt}
    component(key=f"chart-{name}", data=data | {"height": height, "grow": grow}, height=height)
