"""Curves drawn epoch by epoch."""

from collections.abc import Mapping, Sequence
from typing import Any

from gmdash.charts import style
from gmdash.charts.contenders import looks_of
from gmdash.charts.style import Figure, Trace
from gmdash.runs.task import Curves
from gmdash.studies.sweep import Sweep

MAX_POINTS = 600
MEASURES = {
    "loss": "training loss",
    "val_loss": "validation loss",
    "val_f1": "validation macro-F1",
    "held_out_loss": "held-out loss",
    "change": "change of X",
}


def first_step(length: int) -> dict[str, Any]:
    """Around a lone step, Plotly would put a 0 in the corner, on the other axis's lowest tick."""
    return {"range": [0.5, 1.5], "dtick": 1} if length == 1 else {}


def step_line(name: str, values: Sequence[float], colour: str, **line: object) -> Trace:
    """Values against their step, counted from 1. Very long curves are thinned."""
    stride = 1 + len(values) // MAX_POINTS
    return {
        "type": "scatter",
        "name": name,
        "uid": name.encode().hex(),
        "x": list(range(1, len(values) + 1, stride)),
        "y": list(values[::stride]),
        "mode": "lines",
        "line": {"color": colour, "width": 2} | line,
    }


def seed_lines(
    sweep: Sweep,
    curves: Mapping[str, Curves],
    measure: str,
    curve: str = "training",
    seeds: int | None = None,
    **line: object,
) -> list[Trace]:
    """Of the first `seeds` at the chosen point. The very first is bold, and the others faint."""
    traces, looks = [], looks_of(sweep)
    for index, seed in enumerate(sweep.seeds[:seeds]):
        for name, runs in sweep.groups.items():
            if values := curves.get(runs[index].key, {}).get(curve, {}).get(measure):
                shade = style.translucent(looks[name].colour, 0.35 if index else 1)
                label = f"{style.plain(name)}, seed {seed}, {MEASURES[measure]}"
                traces.append(step_line(label, values, shade, width=1 if index else 1.8, **line))
    return traces[::-1]


def _chart(traces: list[Trace], y: dict[str, Any], empty: str) -> Figure:
    return style.figure(
        traces,
        style.axis("Epoch", **first_step(max((len(own["x"]) for own in traces), default=0))),
        y | {"ticklabelstandoff": 4},  # or the lowest label can meet the first epoch's
        empty,
        showlegend=False,
        hoverlabel={"namelength": -1},
        margin=style.NO_LEGEND,
    )


def loss_curves(sweep: Sweep, curves: Mapping[str, Curves], empty: str = "") -> Figure:
    traces = seed_lines(sweep, curves, "loss", seeds=1, dash="dot")
    traces += seed_lines(sweep, curves, "val_loss")
    return _chart(traces, style.axis("Cross-entropy"), empty)


def validation_curves(sweep: Sweep, curves: Mapping[str, Curves], empty: str = "") -> Figure:
    return _chart(seed_lines(sweep, curves, "val_f1"), style.score_axis("Macro-F1"), empty)


def imputer_curves(sweep: Sweep, curves: Mapping[str, Curves], empty: str = "") -> Figure:
    return _chart(
        seed_lines(sweep, curves, "held_out_loss", "imputer"), style.axis("Held-out loss"), empty
    )
