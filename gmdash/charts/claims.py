"""Claims as a forest plot: each measured interval against the paper's figure or the rule's."""

from collections.abc import Sequence
from typing import Any

from gmdash.analysis.deciding import MARGIN
from gmdash.charts import style
from gmdash.charts.style import Figure, Trace
from gmdash.papers.claims import Judged, Measurement
from gmdash.papers.rule import FAILS, HOLDS, NO_DIFFERENCE, OPEN, Verdict
from gmdash.wording import counted

Span = tuple[float, float, float, str]  # a row, a middle, a reach to either side, and a tooltip

ROW_HEIGHT, FRAME_HEIGHT = 25, 60
PUBLISHED = "#3f90da"
# Each verdict has a shape as well as a colour.
LOOKS = {
    HOLDS: ("#009e73", "circle"),
    FAILS: ("#d5452b", "x"),
    NO_DIFFERENCE: ("#9467bd", "triangle-up"),
    OPEN: ("#d99000", "square"),
}


def _rows(claims: Sequence[Judged]) -> list[tuple[Verdict, Measurement]]:
    findings = (own.finding for own in claims)
    return [(row.verdict or own.verdict, row) for own in findings for row in own.comparisons]


def height(claims: Sequence[Judged]) -> int:
    return FRAME_HEIGHT + ROW_HEIGHT * len(_rows(claims))


def intervals(name: str, spans: Sequence[Span], colour: str, symbol: str) -> Trace:
    y, x, reach, text = map(list, zip(*spans, strict=True))
    return {
        "type": "scatter",
        "mode": "markers",
        "name": name,
        "x": x,
        "y": y,
        "error_x": {"array": reach, "color": colour, "thickness": 2, "width": 0},
        "marker": {"color": colour, "symbol": symbol, "size": 10},
        "text": text,
        "hovertemplate": "%{text}<extra></extra>",
    }


def _measured(index: int, row: Measurement) -> Span:
    own = row.measured
    text = f"{row.label}: measured {row.text}, over {counted(own.count, 'seed')}"
    return index, own.mean, own.margin or 0, style.plain(text)


def _published(index: int, low: float, high: float) -> Span:
    """A range stands a little above the interval, which may cross it."""
    text = f"Published: {low:g}" + f" to {high:g}" * (high > low)
    return index - 0.25 * (high > low), (low + high) / 2, (high - low) / 2, text


def forest(claims: Sequence[Judged]) -> Figure:
    """Of claims that share an axis. An interval's verdict, or else its claim's, colours it."""
    rows, claim = _rows(claims), claims[0].claim
    traces = [
        intervals(verdict, spans, *look)
        for verdict, look in LOOKS.items()
        if (spans := [_measured(i, row) for i, (own, row) in enumerate(rows) if own == verdict])
    ]
    figures = {index: row.published for index, (_, row) in enumerate(rows) if row.published}
    if figures:
        spans = [_published(index, *figure) for index, figure in figures.items()]
        traces.append(intervals("published", spans, PUBLISHED, "diamond"))

    threshold = claims[0].finding.threshold
    ends = [0, threshold or 0, *(end for figure in figures.values() for end in figure)]
    ends += [end for _, row in rows for end in (row.measured.low, row.measured.high)]
    room = 0.06 * (max(ends) - min(ends)) or 1
    low, high = min(ends) - room, max(ends) + room
    shapes = [upright("line", 0, 0, line={"color": style.NEUTRAL, "width": 1})]
    if any(own.margin for own in (row.measured for _, row in rows)) and not threshold:
        band = style.translucent(style.NEUTRAL, 0.15)
        shapes.append(
            upright("rect", -100 * MARGIN, 100 * MARGIN, fillcolor=band, line={"width": 0})
        )
    if threshold is not None:
        green, edge = LOOKS[HOLDS][0], low if claim.holds_below else high
        shapes += [
            upright(
                "rect", threshold, edge, fillcolor=style.translucent(green, 0.1), line={"width": 0}
            ),
            upright("line", threshold, threshold, line={"color": green, "width": 2, "dash": "dot"}),
        ]
    labels = [style.plain(row.label) for _, row in rows]
    y = {"tickvals": list(range(len(rows))), "ticktext": labels, "range": [len(rows) - 0.4, -0.6]}
    return style.figure(
        traces,
        style.axis(claim.axis, range=[low, high], fixedrange=True, showgrid=False),
        style.axis("", fixedrange=True, **y),
        shapes=shapes,
        showlegend=False,
        margin={"l": 150, "r": 10, "t": 4, "b": 46},
    )


def upright(kind: str, left: float, right: float, **look: Any) -> dict[str, Any]:
    place = {"x0": left, "x1": right, "yref": "paper", "y0": 0, "y1": 1}
    return {"type": kind, "layer": "below", **place, **look}
