"""Charts of a dataset's own gaps."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from gmdash.analysis.intervals import Estimate
from gmdash.analysis.own_gaps import OwnGaps
from gmdash.arrays import Floats
from gmdash.charts import style
from gmdash.charts.curves import unlearned_marks
from gmdash.charts.style import Figure
from gmdash.charts.tables import AROUND_ZERO

MOST_PRINTED = 120  # cells


def _names(names: Sequence[str], **more: Any) -> dict[str, Any]:
    short = [style.plain(name if len(name) <= 26 else f"{name[:25]}…") for name in names]
    ticks = {"tickvals": list(range(len(names))), "ticktext": short, "ticks": ""}
    return style.axis("", showgrid=False, fixedrange=True, **ticks, **more)


def _matrix(
    z: Floats, rows: Sequence[str], columns: Sequence[str], form: str, **more: Any
) -> Figure:
    trace = {
        "type": "heatmap",
        "z": np.round(z.astype(float), 4).tolist(),
        "hovertext": [[style.plain(f"{row}, {column}") for column in columns] for row in rows],
        "hovertemplate": f"%{{hovertext}}: %{{z:{form}}}<extra></extra>",
        "texttemplate": f"%{{z:{form}}}" * (z.size <= MOST_PRINTED),
        "xgap": 1,
        "ygap": 1,
        "showscale": False,
        "meta": "opaque",
        **more,
    }
    y = _names(rows, autorange="reversed")
    cell = 36 if z.size <= MOST_PRINTED else 16
    least = {"minWidth": 20 + 7 * max(map(len, y["ticktext"])) + cell * len(columns)}
    layout: dict[str, Any] = {"showlegend": False, "margin": style.NO_LEGEND, "meta": least}
    return style.figure([trace], _names(columns), y, **layout)


def by_feature_and_class(gaps: OwnGaps, class_names: Sequence[str]) -> Figure:
    z = np.vstack([gaps.by_feature, gaps.by_class]).T
    columns = ["all nodes", *(f"class {n}" if n.isdigit() else n for n in class_names)]
    scale = [[0, "#f1f1ee"], [1, style.HIDDEN]]
    return _matrix(z, gaps.features, columns, ".0%", colorscale=scale, zmin=0)


def together(gaps: OwnGaps) -> Figure:
    """The columns are the rows again, and go by their numbers."""
    names = [f"{number}. {name}" for number, name in enumerate(gaps.features, 1)]
    figure = _matrix(gaps.together, names, names, ".2f", colorscale=AROUND_ZERO, zmin=-1, zmax=1)
    figure["layout"]["xaxis"]["ticktext"] = [name.partition(".")[0] for name in names]
    return figure


def validation(
    scores: Mapping[str, Estimate],
    methods: Mapping[str, str],
    measure: str,
    empty: str,
    unlearned: Mapping[str, int],
) -> Figure:
    """`methods` has the name of each contender's method."""
    margins = [score.margin for score in scores.values()]
    trace = {
        "type": "scatter",
        "mode": "markers",
        "x": [score.mean for score in scores.values()],
        "y": list(map(style.plain, scores)),
        "error_x": {"array": margins, "color": style.NEUTRAL, "thickness": 1.5, "width": 3},
        "hovertext": [score.text() for score in scores.values()],
        "hovertemplate": "%{y}: %{hovertext}<extra></extra>",
        "marker": {"size": 11, "color": [style.colour(methods[name]) for name in scores]},
    }
    x, y = style.score_axis(f"Validation {measure}"), style.axis("", autorange="reversed", dtick=1)
    idle = [(own.mean, style.plain(name)) for name, own in scores.items() if unlearned[name]]
    return style.figure(
        [trace, *unlearned_marks(idle)], x, y, empty, showlegend=False, margin=style.NO_LEGEND
    )
