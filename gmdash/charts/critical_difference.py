"""The critical-difference diagram."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

from gmdash.charts import style
from gmdash.charts.names import shortened
from gmdash.charts.style import Figure, Trace
from gmdash.papers.critical_difference import CriticalDifference

ROW_HEIGHT, BAR_STEP, LETTER, TOP = 19, 8, 7.4, 52  # pixels
LONGEST_NAME, NOTE_WIDTH = 40, 66  # letters


def _levels(bars: Sequence[tuple[float, float]], gap: float) -> list[int]:
    """Bars that keep clear of each other share one."""
    ends: dict[int, float] = {}
    found = []
    for low, high in bars:
        level = next((own for own, end in ends.items() if end + gap < low), len(ends))
        ends[level] = high
        found.append(level)
    return found


def _line(x: list[float], y: list[float], colour: str, width: float, tip: str) -> Trace:
    trace = {"type": "scatter", "mode": "lines", "x": x, "y": y, "showlegend": False}
    return trace | {"line": {"color": colour, "width": width}, "hoverinfo": "text", "text": tip}


def diagram(found: CriticalDifference) -> Figure:
    """The better half is named on the left. Its y axis counts pixels, and `meta` has its height."""
    count, ranks = len(found.names), found.mean_ranks
    room, half = 0.03 * count, math.ceil(count / 2)
    left, right = 1 - room, count + room
    names = [shortened(n, LONGEST_NAME) + found.signs(n) for n in found.names]
    spans = [(ranks[first] - room / 3, ranks[last] + room / 3) for first, last in found.bars]
    levels = _levels(spans, room)
    first_row = BAR_STEP * (max(levels, default=0) + 3)
    traces: list[Trace] = []
    labels: list[dict[str, Any]] = []
    for index, (name, rank) in enumerate(zip(names, ranks, strict=True)):
        better = index < half
        y = first_row + ROW_HEIGHT * (index if better else count - 1 - index)
        text = style.plain(f"{name} {rank:.2f}" if better else f"{rank:.2f} {name}")
        traces.append(
            _line([rank, rank, left if better else right], [0, y, y], style.NEUTRAL, 1, text)
        )
        place = {"xref": "paper", "x": int(not better), "y": y, "showarrow": False}
        labels.append(place | {"text": text, "xanchor": "right" if better else "left"})
    for (first, last), span, level in zip(found.bars, spans, levels, strict=True):
        tip = style.plain(f"No clear difference from {names[first]} to {names[last]}")
        traces.append(_line([*span], [BAR_STEP * (level + 1)] * 2, style.category(0), 4, tip))
    notes = [line for note in found.notes for line in textwrap.wrap(note, NOTE_WIDTH)]
    for line, note in enumerate(notes):
        place = {"xref": "paper", "yref": "paper", "x": 0.5, "y": 0, "yanchor": "top"}
        labels.append(style.note(note) | place | {"yshift": -ROW_HEIGHT * line})
    depth, below = first_row + ROW_HEIGHT * (half - 0.3), 4 + ROW_HEIGHT * len(notes)
    sides = [round(LETTER * (6 + max(map(len, own)))) for own in (names[:half], names[half:])]
    ticks = sorted({1, *range(0, count + 1, 1 if count <= 8 else 2 if count <= 12 else 5)} - {0})
    title = f"Mean rank (Friedman's {found.p_text})"
    x = style.axis(
        style.plain(title), side="top", range=[left, right], tickvals=ticks, ticks="outside"
    )
    return style.figure(
        traces,
        x | {"showgrid": False, "showline": True, "fixedrange": True},
        {"visible": False, "range": [depth, 0], "fixedrange": True},
        annotations=labels,
        showlegend=False,
        margin={"l": sides[0], "r": sides[1], "t": TOP, "b": below},
        meta={"minWidth": sum(sides) + max(140, 18 * count), "height": round(TOP + depth + below)},
    )
