"""Who leads in each cell of two axes."""

from collections.abc import Mapping, Sequence
from typing import Any

from gmdash.charts import style
from gmdash.charts.contenders import Look, looks_of
from gmdash.charts.curves import legend_label
from gmdash.charts.style import Figure, Trace
from gmdash.charts.tables import MARK
from gmdash.runs.axis import Axis
from gmdash.runs.scoring import Score
from gmdash.studies.leads import CLEAR_LEAD, Lead
from gmdash.studies.standings import SweepScores
from gmdash.studies.sweep import Place
from gmdash.studies.unlearned import SHORT_LEGEND, SIGN

CELL_WIDTH, ROW_HEIGHT = 40, 36  # pixels, at the least
MOST_MARKS = 4  # of those that tie in a cell. Its tooltip names all.
READING = (
    "A cell has the colour of its clear leader, and its lead over the next. A grey one is a tie "
    f"between those marked in it. {CLEAR_LEAD} {SHORT_LEGEND}."
)


def _ticks(axis: Axis) -> dict[str, Any]:
    labels = [f"{value:.3g}" if value < 1000 else f"{value:,.0f}" for value in axis.values]
    ticks = {"tickvals": list(range(len(labels))), "ticktext": labels, "ticks": "", "tickangle": 0}
    span = [-0.55, len(labels) - 0.45]
    return style.axis(style.plain(axis.title), range=span, showgrid=False, fixedrange=True, **ticks)


def _tip(axes: Sequence[Axis], at: Place, lead: Lead | None, score: Score) -> str:
    where = ", ".join(f"{axis.name} = {value:g}" for axis, value in zip(axes, at, strict=True))
    if lead is None:
        return style.plain(where) + "<br>no result"
    scores = [
        f"{name}: {score.title} {own.text()}" + SIGN * (name in lead.unlearned)
        for name, own in lead.scores.items()
    ]
    return "<br>".join(map(style.plain, [where, lead.text, *scores]))


def _label(lead: Lead | None) -> str:
    """A leader's margin, a tie, or the score of one that is alone."""
    if lead is None:
        return "–"
    if lead.gap is None:
        return f"{lead.best.mean:z.3f}".removeprefix("0")
    return "+" + f"{lead.gap.mean:.3f}".removeprefix("0") if lead.leader else "tie"


def _sign(lead: Lead | None) -> str:
    return SIGN * bool(lead and lead.unlearned)


def _marks(name: str, look: Look, fronts: Mapping[tuple[int, int], list[str]]) -> Trace:
    own = {at: names for at, names in fronts.items() if name in names}
    step = {at: 0.84 / max(3, len(names)) for at, names in own.items()}
    return {
        "type": "scatter",
        "mode": "markers",
        "name": legend_label(name),
        # A trace with no point at all would drop out of the legend.
        "x": [at[0] + step[at] * (n.index(name) - (len(n) - 1) / 2) for at, n in own.items()]
        or [None],
        "y": [row + 0.22 for _, row in own] or [None],
        "marker": {"color": look.colour, "symbol": look.symbol, "size": 8},
        "hoverinfo": "skip",
    }


def leader_map(
    leads: Mapping[Place, Lead],
    x: Axis,
    y: Axis,
    looks: Mapping[str, Look],
    score: Score,
    chosen: Place | None = None,
) -> Figure:
    """A cell has its clear leader's colour, or is grey with the marks of those that tie.

    A click reports the cell's two values.
    """
    rows = [[(across, up) for across in x.values] for up in y.values]
    colours = [style.translucent(style.NEUTRAL, opacity) for opacity in (0.05, 0.2)]
    colours += [style.translucent(look.colour, 0.4) for look in looks.values()]
    numbers = {name: number for number, name in enumerate(looks, 2)}

    def shade(lead: Lead | None) -> int:
        return numbers.get(lead.leader or "", 1) if lead else 0

    cells = {
        "type": "heatmap",
        "z": [[shade(leads.get(at)) for at in row] for row in rows],
        "text": [
            ["<br>" + _label(leads.get(at)) + _sign(leads.get(at)) for at in row] for row in rows
        ],
        "hovertext": [[_tip((x, y), at, leads.get(at), score) for at in row] for row in rows],
        "customdata": [[list(at) for at in row] for row in rows],
        "texttemplate": "%{text}",
        "textfont": {"size": 11},
        "hovertemplate": "%{hovertext}<extra></extra>",
        "colorscale": [[index / (len(colours) - 1), own] for index, own in enumerate(colours)],
        "zmin": 0,
        "zmax": len(colours) - 1,
        "xgap": 2,
        "ygap": 2,
        "showscale": False,
    }
    fronts = {
        (column, line): [name for name in looks if name in leads[at].front[:MOST_MARKS]]
        for line, row in enumerate(rows)
        for column, at in enumerate(row)
        if at in leads
    }
    shapes = []
    if chosen:
        left, low = x.values.index(chosen[0]) - 0.5, y.values.index(chosen[1]) - 0.5
        box = {"x0": left, "x1": left + 1, "y0": low, "y1": low + 1}
        line = {"color": MARK, "width": 2}
        shapes.append({"type": "rect", "name": style.CHOSEN, **box, "line": line})
    traces = [cells, *(_marks(name, look, fronts) for name, look in looks.items())]
    key = SHORT_LEGEND * any(map(_sign, leads.values()))
    meta = {"minWidth": 70 + CELL_WIDTH * len(x.values), "key": key}
    return style.figure(traces, _ticks(x), _ticks(y), shapes=shapes, meta=meta)


def sweep_map(scores: SweepScores) -> Figure:
    """Of a sweep with two axes, with its chosen point outlined."""
    sweep = scores.sweep
    x, y = (Axis(axis.setting, tuple(sweep.values_on(axis))) for axis in sweep.axes)
    chosen = sweep.value_on(x), sweep.value_on(y)
    return leader_map(scores.cell_leads, x, y, looks_of(sweep), scores.score, chosen)


def map_height(figure: Figure) -> int:
    return 80 + ROW_HEIGHT * len(figure["data"][0]["z"])
