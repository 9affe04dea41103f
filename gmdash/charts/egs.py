"""Charts of EGS's iteration and of its settings."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from gmdash.charts import style
from gmdash.charts.curves import Line, curve_chart, ringed, value_axis
from gmdash.charts.style import Figure, Trace
from gmdash.charts.training import first_step, seed_lines, step_line
from gmdash.papers.labels import titled
from gmdash.runs.grouping import curve_of, means
from gmdash.runs.run import Run
from gmdash.runs.scoring import Score
from gmdash.runs.task import Curves, Results
from gmdash.studies.egs_study import ABLATIONS, PRINTED, SCALED
from gmdash.studies.sweep import Sweep
from gmdash.studies.unlearned import unlearned_places

Curve = Mapping[str, Sequence[float]]

PANELS = {
    "objective": "Objective ℓ",
    "change": "Relative change of X",
    "dirichlet": "Dirichlet energy ½ tr(XᵀΔX)",
    "feature_fidelity": "Feature fidelity λ₁‖X − X₀‖²",
    "structure_fidelity": "Structure fidelity λ₂‖Δ − Δ₀‖²",
    "hidden_error": "Error on hidden entries",
}
FLAT = 1e-3  # of a curve's level
# Form → colour, dash and marker. The ablations are not the method, and do not take its colour.
_LOOKS = {
    SCALED: (style.colour("egs"), "solid", style.symbol("egs")),
    PRINTED: (style.colour("egs"), "dot", "x"),
    **{
        name: (style.category(index), "solid", f"{style.mark(index)}-open")
        for index, name in enumerate(ABLATIONS.values())
    },
}


def _iterations(length: int) -> dict[str, Any]:
    return ({"dtick": 1} if length <= 8 else {}) | first_step(length)


def _line(form: str, values: Sequence[float], name: str) -> Trace:
    colour, dash, symbol = _LOOKS[form]
    trace = step_line(name, values, colour, dash=dash, width=1.5)
    return trace | {"mode": "lines+markers", "marker": {"size": 6, "symbol": symbol}}


def _logarithmic(traces: Sequence[Trace]) -> dict[str, Any]:
    """An axis of powers of ten. A curve that comes to rest is at 0, on a tick below them."""
    values = [value for trace in traces for value in trace["y"]]
    if not values:
        return {}
    powers = [math.log10(value) for value in values if value] or [0]
    low, high = math.floor(min(powers)), math.floor(max(powers)) + 1
    step = math.ceil((high - low) / 3)
    ticks = {p: _power(p) for p in range(high, low - step, -step)}
    zero = min(ticks) - step
    if 0 in values:
        ticks[zero] = "0"
    for trace in traces:
        trace["text"] = [f"{value:.3g}" for value in trace["y"]]
        trace["y"] = [value or 10.0**zero for value in trace["y"]]
        trace["hovertemplate"] = "%{text}"
    span = [min(ticks) - 0.2 * step, high + 0.2 * step]
    shown = {"tickvals": [10.0**power for power in ticks], "ticktext": list(ticks.values())}
    return {"type": "log", "range": span} | shown


def _power(exponent: int) -> str:
    return f"10<sup>{exponent}</sup>".replace("-", "−") if exponent else "1"


def _squeeze(trace: Trace) -> dict[str, Any]:
    """Put a curve that spans many powers of ten, of either sign, on a signed log axis."""
    values = trace["y"]
    sizes = sorted(abs(value) for value in values if value)
    if not sizes or sizes[-1] < 100 * sizes[len(sizes) // 4]:
        return {}
    low, high = math.floor(math.log10(sizes[0])), math.ceil(math.log10(sizes[-1]))
    trace |= {"y": [math.asinh(v / 10**low) for v in values], "text": [f"{v:.6g}" for v in values]}
    trace["hovertemplate"] = "%{text}<extra></extra>"
    round_ones = {0.0: "0"} | {
        sign * math.asinh(10 ** (power - low)): "−" * (sign < 0) + _power(power)
        for power in range(high, low - 1, -1)
        for sign in (-1, 1)
    }
    bottom, top, ticks = min(trace["y"]), max(trace["y"]), dict[float, str]()
    for place, text in round_ones.items():
        if bottom <= place <= top and all(abs(place - at) > (top - bottom) / 5 for at in ticks):
            ticks[place] = text
    return {"tickvals": list(ticks), "ticktext": list(ticks.values())}


def _less_the_last(trace: Trace) -> dict[str, Any]:
    """Ticks along a curve that moves only in its late digits would need them all."""
    values = trace["y"]
    if not values or not 0 < max(values) - min(values) < FLAT * abs(values[-1]):
        return {}
    trace |= {"y": [v - values[-1] for v in values], "text": [f"{v:.10g}" for v in values]}
    trace["hovertemplate"] = "%{text}<extra></extra>"
    return {"title": {"text": "less its last value", "font": {"size": 11}, "standoff": 4}}


def iteration_panels(form: str, curve: Curve, start_error: float | None, empty: str = "") -> Figure:
    """Each measure has its own axis: on a shared one, the small terms would look flat."""
    traces, axes = [], []
    length = len(curve.get("change", ()))
    for index, measure in enumerate(PANELS):
        trace = _line(form, curve.get(measure, ()), measure)
        trace["xaxis"], trace["yaxis"] = style.panel(index)
        trace["hovertemplate"] = "%{y:.7g}<extra></extra>"
        if measure == "hidden_error" and start_error is not None and trace["y"]:
            trace |= {"x": [0, *trace["x"]], "y": [start_error, *trace["y"]]}
        if measure == "change":
            scale = _logarithmic([trace])
        else:
            scale = _less_the_last(trace) or _squeeze(trace)
        traces.append(trace)
        shown = {"showticklabels": bool(trace["y"]), "zeroline": False, "tickfont": {"size": 11}}
        y = shown | {"nticks": 4, "exponentformat": "power", "automargin": True} | scale
        axes.append((shown | _iterations(len(trace["x"]) if length == 1 else length), y))
    below = {"text": "Iteration", "xref": "paper", "yref": "paper", "x": 0.5, "y": 0}
    notes = [below | {"yanchor": "top", "yshift": -20, "showarrow": False}]
    in_first = {"xref": "x domain", "yref": "y domain"}  # wherever the panels wrap to
    return style.panels(
        traces,
        axes,
        [{"text": title} for title in PANELS.values()],
        columns=2,
        least_width=225,
        gaps=(0.3, 0.38),
        annotations=notes + [style.note(empty, y=0.5) | in_first] * (not length),
        margin={"l": 56, "r": 10, "t": 24, "b": 42},
        showlegend=False,
    )


def compared(curves: Mapping[str, Curve], measure: str, empty: str = "") -> Figure:
    """One measure for several forms. One that is done in a step keeps its level to the end."""
    traces = [_line(form, own.get(measure, ()), titled(form)) for form, own in curves.items()]
    last = max(x for trace in traces for x in [1, *trace["x"]])
    for trace in traces:
        if len(trace["y"]) == 1:
            trace["marker"] |= {"size": 12, "line": {"width": 2}}
            # A change other than 0 does not go on.
            if measure != "change" or trace["y"] == [0]:
                trace |= {"x": [1, last], "y": trace["y"] * 2}
                trace["line"] |= {"dash": "dash", "width": 2}
    y = style.axis(PANELS[measure], **(_logarithmic(traces) if measure == "change" else {}))
    return style.figure(traces, style.axis("Iteration", **_iterations(last)), y, empty)


def run_convergence(sweep: Sweep, curves: Mapping[str, Curves], empty: str = "") -> Figure:
    """The relative change of X in the runs behind an F1 chart."""
    traces = [
        trace | {"mode": "lines+markers", "marker": {"size": 4}}
        for trace in seed_lines(sweep, curves, "change", curve="egs")
    ]
    length = max((len(trace["x"]) for trace in traces), default=0)
    return style.figure(
        traces,
        style.axis("Iteration", **_iterations(length)),
        style.axis("Change of X", **_logarithmic(traces)),
        empty,
        showlegend=False,
        margin=style.NO_LEGEND,
    )


def sensitivity(
    name: str,
    values: Sequence[float],
    forms: Mapping[str, Mapping[float, Sequence[Run]]],
    results: Results,
    score: Score,
    empty: str = "",
) -> Figure:
    lines = [
        Line(titled(form), means(curve_of(runs, results, score.name)), colour, symbol, dash)
        for form, runs in forms.items()
        for colour, dash, symbol in [_LOOKS[form]]
    ]
    lines = ringed(lines, (unlearned_places(runs, results) for runs in forms.values()))
    return curve_chart(lines, value_axis(name, values), score, empty=empty)
