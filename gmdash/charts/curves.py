"""The one chart of a score along an axis."""

import math
import textwrap
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

from gmdash.analysis.intervals import Estimate
from gmdash.charts import style
from gmdash.charts.ceiling import ceiling_traces
from gmdash.charts.contenders import Look, looks_of
from gmdash.charts.names import number
from gmdash.charts.style import Figure, Trace
from gmdash.methods import METHODS
from gmdash.runs.axis import Axis
from gmdash.runs.scoring import Score, f1
from gmdash.studies.standings import SweepScores
from gmdash.studies.sweep import COMPLETE
from gmdash.studies.unlearned import SIGN, unlearned_places

LEGEND_WIDTH = 36  # characters
LETTER = 1 / 38  # the share of an axis that a letter of a tick takes on a phone

Points = Mapping[float, Estimate]

_RING_MEANS = "A run did not learn"
_RING: Trace = {
    "type": "scatter",
    "mode": "markers",
    "marker": {"symbol": "circle-open", "size": 15, "color": style.NEUTRAL},
    "hovertemplate": f"{SIGN} a run did not learn<extra></extra>",
}


def legend_label(name: str) -> str:
    """Broken to fit a legend on a phone."""
    return "<br>".join(map(style.plain, textwrap.wrap(name, LEGEND_WIDTH, break_on_hyphens=False)))


class Line(NamedTuple):
    name: str
    points: Points
    colour: str
    symbol: str = "circle"
    dash: str = "solid"
    wraps: bool = True
    unlearned: Collection[float] = ()  # where a mean includes a run that did not learn

    @property
    def label(self) -> str:
        return legend_label(self.name) if self.wraps else style.plain(self.name)


def method_lines(curves: Mapping[str, Points]) -> list[Line]:
    """By the method's name. Each has the look that its method has everywhere."""
    return [
        Line(METHODS.title(name), points, style.colour(name), style.symbol(name))
        for name, points in curves.items()
    ]


def numbered_lines(curves: Mapping[str, Points]) -> list[Line]:
    """Of anything else, told apart by their order."""
    return [
        Line(name, points, style.category(index), style.mark(index))
        for index, (name, points) in enumerate(curves.items())
    ]


def contender_lines(curves: Mapping[str, Points], looks: Mapping[str, Look]) -> list[Line]:
    return [Line(name, points, *looks[name]) for name, points in curves.items()]


def ringed(lines: Sequence[Line], unlearned: Iterable[Collection[float]]) -> list[Line]:
    return [line._replace(unlearned=own) for line, own in zip(lines, unlearned, strict=True)]


def _crowding(places: Sequence[float]) -> float:
    """How many of the smallest gap fit into the whole span."""
    return (places[-1] - places[0]) / min(high - low for low, high in pairwise(places))


def value_axis(title: str, values: Sequence[float]) -> dict[str, Any]:
    """With ticks at the values. It is logarithmic where that spreads them much more evenly.

    There a 0 stands one step before the rest, and `curve_chart` moves its points to that tick.
    """
    values = sorted(set(values))
    positive = [value for value in values if value > 0]
    ticks, places, log = list(values), list(values), False
    if len(positive) > 2 and values[0] >= 0:
        step = (positive[-1] / positive[0]) ** (1 / (len(positive) - 1))
        shifted = [value or positive[0] / step for value in values]
        powers = list(map(math.log10, shifted))
        if log := _crowding(values) > (2 if values[0] else 4) * _crowding(powers):
            ticks, places = shifted, powers
    span, shown = places[-1] - places[0], dict[float, tuple[float, str]]()
    for place, tick, value in zip(places, ticks, values, strict=True):
        label = f"{value:,.0f}" if value >= 1000 else number(value)
        room = (len(label) + len(shown[max(shown)][1]) + 2) * LETTER if shown else 0
        if not shown or place - max(shown) >= room * span / 2:
            shown[place] = tick, label
    margin = 0.05 * span or 1
    return style.axis(
        style.plain(title),
        type="log" if log else "linear",
        range=[places[0] - margin, places[-1] + margin],
        tickvals=[tick for tick, _ in shown.values()],
        ticktext=[label for _, label in shown.values()],
        tickangle=0,
    )


def setting_axis(axis: Axis, values: Sequence[float]) -> dict[str, Any]:
    """The rate has its whole range, unless the values cover little of that."""
    whole = axis.is_rate and max(values) - min(values) > 0.5
    return style.rate_axis() if whole else value_axis(axis.title, values)


def curve_chart(
    lines: Sequence[Line],
    x: dict[str, Any] | None = None,
    score: Score = f1,
    *,
    references: Sequence[Trace] = (),
    chosen: float | None = None,
    span: list[float] | None = None,
    empty: str = "Not computed",
    **layout: Any,
) -> Figure:
    """Means with their 95% bands. `x` is the rate by default; `chosen` is marked on it."""
    traces = []
    for line in lines:
        band, mean = style.banded_line(line.label, line.points, line.colour, line.symbol)
        mean["line"]["dash"] = line.dash
        traces += [band, mean]
    y = style.score_axis(f"Test {score.title}", score.span, **({"range": span} if span else {}))
    layout |= {"hovermode": "x unified"}
    traces += references
    for line in lines:
        places = [(at, line.points[at].mean) for at in line.unlearned if at in line.points]
        traces += [own | {"legendgroup": line.label} for own in unlearned_marks(places)]
    traces += unlearned_key(traces)
    if x and x.get("type") == "log":
        zero = x["tickvals"][0]
        traces = [own | {"x": [zero if at == 0 else at for at in own["x"]]} for own in traces]
        chosen = zero if chosen == 0 else chosen
    if chosen is not None:
        layout["shapes"] = [style.rate_marker(chosen)]
    return style.figure(traces, x or style.rate_axis(), y, empty, **layout)


def _reference(name: str, points: Points, colour: str) -> Trace:
    return {
        "type": "scatter",
        "name": "Nothing hidden" if name == COMPLETE else "No features (label propagation)",
        # A trace with no point at all would drop out of the legend.
        "x": list(points) or [None],
        "y": [point.mean for point in points.values()] or [None],
        "text": [point.text() for point in points.values()],
        "mode": "lines",
        "line": {"color": colour, "dash": "dash" if name == COMPLETE else "dot", "width": 1.8},
        "hovertemplate": "%{text}",
    }


def unlearned_marks(places: Sequence[tuple[float, float | str]]) -> list[Trace]:
    """Rings around the means that include a run that did not learn. No trace if there is none."""
    marks = _RING | {"x": [x for x, _ in places], "y": [y for _, y in places], "showlegend": False}
    return [style.in_print(marks, _RING_MEANS)] * bool(places)


def unlearned_key(traces: Sequence[Trace]) -> list[Trace]:
    """The legend's one entry for all rings among them."""
    key = _RING | {"name": _RING_MEANS, "x": [None], "y": [None]}
    return [key] * any(own.get("marker") == _RING["marker"] for own in traces)


def _unlearned(scores: SweepScores, name: str) -> list[float]:
    return unlearned_places(scores.sweep.points[name], scores.results)


def sweep_chart(scores: SweepScores, empty: str = "") -> Figure:
    """With its two reference lines, and its chosen point marked."""
    sweep = scores.sweep
    references = [
        _reference(name, points, style.NEUTRAL if name == COMPLETE else style.colour(name))
        for name, points in scores.references().items()
    ]
    references[:0] = ceiling_traces(scores)
    lines = contender_lines(scores.curves(), looks_of(sweep))
    lines = ringed(lines, (_unlearned(scores, line.name) for line in lines))
    x = setting_axis(sweep.axis, sweep.values_on(sweep.axis))
    return curve_chart(
        lines, x, scores.score, references=references, chosen=sweep.value, empty=empty
    )


def difference_chart(scores: SweepScores, empty: str = "") -> Figure:
    """Each later contender minus the first, which is the level line at 0."""
    sweep, looks = scores.sweep, looks_of(scores.sweep)
    values, first = sweep.values_on(sweep.axis), next(iter(sweep.names))
    lines = contender_lines(scores.differences(), looks)
    idle = _unlearned(scores, first)
    lines = ringed(lines, ({*idle, *_unlearned(scores, line.name)} for line in lines))
    level: Trace = {
        "type": "scatter",
        "name": legend_label(first),
        "mode": "lines",
        "hoverinfo": "skip",
    }
    level |= {"x": values, "y": [0 if any(own.points for own in lines) else None] * len(values)}
    level |= {"line": {"color": looks[first].colour, "width": 2}}
    gap = replace(scores.score, span=(None, None))
    x = setting_axis(sweep.axis, values)
    figure = curve_chart(lines, x, gap, references=[level], chosen=sweep.value, empty=empty)
    figure["layout"]["yaxis"]["title"]["text"] = f"Difference in {gap.title}"
    return figure


def datasets_chart(sweeps: Mapping[str, SweepScores], empty: str = "") -> Figure:
    """One method's curve on each dataset, with that dataset's reference lines."""
    lines = numbered_lines(
        {name: next(iter(own.curves().values())) for name, own in sweeps.items()}
    )
    lines = ringed(lines, (_unlearned(own, next(iter(own.curves()))) for own in sweeps.values()))
    references = [
        _reference(name, points, line.colour)
        | {"showlegend": False, "legendgroup": line.label, "opacity": 0.6}
        for line, scores in zip(lines, sweeps.values(), strict=True)
        for name, points in scores.references().items()
    ]
    for line, scores in zip(lines, sweeps.values(), strict=True):
        references += ceiling_traces(scores, line.colour)
    return curve_chart(lines, references=references, empty=empty)
