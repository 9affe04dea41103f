"""Benchmark tables as heatmaps and as dots."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import groupby, pairwise
from statistics import fmean
from typing import Any

from gmdash.analysis.intervals import Estimate
from gmdash.charts import style
from gmdash.charts.curves import Line, Points, method_lines, ringed, unlearned_key, unlearned_marks
from gmdash.charts.names import column_head
from gmdash.charts.style import Figure, Trace
from gmdash.papers.export import printed
from gmdash.papers.ferrini import NO_SHIFT
from gmdash.papers.labels import titled
from gmdash.papers.score_table import LABELS_LEGEND, LABELS_SIGN
from gmdash.papers.table import ATLAS, BenchmarkTable, Cell, Column, Entry
from gmdash.runs.scoring import Score
from gmdash.runs.task import Results
from gmdash.studies.unlearned import SHORT_LEGEND, SIGN
from gmdash.wording import counted

Place = tuple[str, Column]
Entries = Mapping[Place, Entry]

ROW_HEIGHT = 27
UPRIGHT_HEAD = 12  # letters; longer heads of columns are turned
LIGHTER_IS_BETTER = [[0, "#233a63"], [0.45, "#2f7f95"], [0.75, "#8cc7a8"], [1, "#fbf6c8"]]
AROUND_ZERO = [[0, "#c2571a"], [0.5, "#f1f1ee"], [1, "#1f6fbf"]]
MARK = "#e4003a"
LOCAL_SIGN = "•"
_KEY = {
    LABELS_SIGN: LABELS_LEGEND,
    SIGN: SHORT_LEGEND,
    LOCAL_SIGN: f"{LOCAL_SIGN} includes runs that are not the atlas's",
}


def heatmap(
    rows: Sequence[str],
    columns: Sequence[Column],
    cells: Mapping[Place, tuple[float, str, str]],
    scale: Any = LIGHTER_IS_BETTER,
    marked: Collection[Place] = (),
    absent: Collection[Place] = (),
    with_labels: Collection[str] = (),
) -> Figure:
    """A cell has a shade from 0 to 1, a text and a tooltip. A click reports its place."""

    def layer(own: Mapping[Place, tuple[float, str, str]], **options: Any) -> Trace:
        found = [[own.get((row, at), (None, "", "")) for at in columns] for row in rows]
        z, text, tips = ([[cell[part] for cell in line] for line in found] for part in range(3))
        return {
            "type": "heatmap",
            "z": z,
            "text": text,
            "hovertext": tips,
            "customdata": [[[row, *at] for at in columns] for row in rows],
            "texttemplate": "%{text}",
            "hovertemplate": "%{hovertext}<extra></extra>",
            "zmin": 0,
            "zmax": 1,
            "xgap": 2,
            "ygap": 2,
            "showscale": False,
            "hoverongaps": False,
            "visible": bool(own),  # an empty layer would still be painted
            **options,
        }

    faint = style.translucent(style.NEUTRAL, 0.08)
    lacking = {at: (0.0, "–", f"{_name(at)}<br>not computed") for at in absent}
    traces = [
        layer(lacking, colorscale=[[0, faint], [1, faint]], textfont={"color": style.NEUTRAL}),
        layer(cells, colorscale=scale, textfont={"size": 12}, meta="opaque"),
    ]
    spans = [(g, [i for i, _ in own]) for g, own in groupby(enumerate(columns), lambda c: c[1][0])]
    heads = [column_head(label) for _, label in columns]
    x = _labelled(["<br>".join(map(style.plain, lines)) for lines in heads])
    x |= {"side": "top", "tickfont": {"size": 10}, "tickangle": 0}
    letters = [max(map(len, lines)) for lines in heads]
    # A long head can reach into the column of a shorter neighbour.
    widest = max(map(fmean, pairwise([letters[0], *letters, letters[-1]])))
    more, width = 13 * (max(map(len, heads)) - 1), math.ceil(4.8 * widest)
    if (longest := max(letters)) > UPRIGHT_HEAD:
        more, width, x["tickangle"] = 5 * longest - 10, 0, -90
    width = max(width, 6 + 6 * max([3, *(len(text) for _, text, _ in cells.values())]))
    titles = [
        {
            "text": f"<b>{style.plain(titled(group))}</b>",
            "x": (at[0] + at[-1]) / 2,
            "yref": "paper",
            "y": 1,
        }
        | {"yanchor": "bottom", "yshift": 20 + more, "showarrow": False}
        for group, at in spans * (len(spans) > 1)
    ]
    shapes: list[dict[str, Any]] = [
        {"type": "line", "x0": at[0] - 0.5, "x1": at[0] - 0.5, "yref": "paper", "y0": 0, "y1": 1}
        | {"line": {"color": style.NEUTRAL, "width": 2}}
        for _, at in spans[1:]
    ]
    for row, at in marked:
        left, top = columns.index(at) - 0.5, rows.index(row) - 0.5
        box = {"x0": left, "x1": left + 1, "y0": top, "y1": top + 1}
        shapes.append({"type": "rect", **box, "line": {"color": MARK, "width": 2}})
    names = [style.plain(titled(row)) + LABELS_SIGN * (row in with_labels) for row in rows]
    y = _labelled(names) | {"range": [len(rows) - 0.45, -0.55], "tickfont": {"size": 12}}
    signs = {sign for _, text, _ in cells.values() for sign in text}
    signs |= {LABELS_SIGN for _ in with_labels}
    meta = {
        "minWidth": 10 + 6 * max(map(len, names)) + width * len(columns),
        "key": "; ".join(words for sign, words in _KEY.items() if sign in signs),
    }
    margin = {"l": 4, "r": 4, "t": more + (44 if titles else 22), "b": 4}
    return style.figure(
        traces, x, y, annotations=titles, shapes=shapes, margin=margin, showlegend=False, meta=meta
    )


def _labelled(labels: Sequence[str]) -> dict[str, Any]:
    ticks = {
        "tickvals": list(range(len(labels))),
        "ticktext": list(labels),
        "ticks": "",
    }
    return style.axis(
        "", showgrid=False, fixedrange=True, range=[-0.55, len(labels) - 0.45], **ticks
    )


def _rows(names: Sequence[str]) -> dict[str, Any]:
    return _labelled([style.plain(titled(name)) for name in names])


def _name(place: Place) -> str:
    return style.plain(" · ".join(titled(part) for part in [place[0], *place[1]] if part))


def _text(entry: Entry, measure: str) -> str:
    return printed(entry, measure) + SIGN * entry.marked + LOCAL_SIGN * (entry.origin != ATLAS)


def _tip(place: Place, entry: Entry) -> str:
    mean = entry.estimate
    seeds = counted(mean.count, "seed")
    idle = f"<br>{counted(entry.unlearned, 'run')} did not learn" * bool(entry.unlearned)
    return f"{_name(place)}<br>{mean.text()} (95%, {seeds}){idle}<br>from: {entry.origin}"


def _shades(found: Mapping[Place, Estimate], score: Score) -> dict[Place, float]:
    """Each column is coloured from its worst score to its best."""
    means = {at: score.sign * own.mean for at, own in found.items()}
    columns = defaultdict(list)
    for (_, column), mean in means.items():
        columns[column].append(mean)
    ranges = {column: (min(own), max(own) - min(own)) for column, own in columns.items()}
    return {
        at: (mean - low) / span if span else 1
        for at, mean in means.items()
        for low, span in [ranges[at[1]]]
    }


def scores(table: BenchmarkTable, entries: Entries, marked: Collection[Place] = ()) -> Figure:
    shades = _shades({at: entry.estimate for at, entry in entries.items()}, table.score)
    cells = {
        at: (shades[at], _text(entry, table.cells[at].measure), _tip(at, entry))
        for at, entry in entries.items()
    }
    absent = table.cells.keys() - entries.keys()
    labelled = {row for (row, _), cell in table.cells.items() if cell.method.takes_labels}
    figure = heatmap(
        table.rows, table.columns, cells, marked=marked, absent=absent, with_labels=labelled
    )
    for shape in figure["layout"]["shapes"]:
        shape |= {"name": style.CHOSEN} if shape["type"] == "rect" else {}
    return figure


def estimates(found: Mapping[Place, Estimate], score: Score) -> Figure:
    """The same heatmap for scores that belong to no table."""
    shades = _shades(found, score)
    cells = {at: (shades[at], f"{own.mean:.3f}", own.text()) for at, own in found.items()}
    return heatmap(
        [*dict.fromkeys(r for r, _ in found)], [*dict.fromkeys(c for _, c in found)], cells
    )


def crossed(table: BenchmarkTable, entries: Entries, reach: float) -> Figure:
    """Coloured by the difference from the model that trained under the test mechanism."""
    cells = {}
    for at, entry in entries.items():
        shade, tip = 0.5, _tip(at, entry)
        if matched := entries.get((at[1][1], at[1])):
            change = entry.estimate.mean - matched.estimate.mean
            shade, tip = 0.5 + change / (2 * reach), f"{tip}<br>{change:+.3f} against the diagonal"
        cells[at] = shade, _text(entry, "f1"), tip
    absent = table.cells.keys() - entries.keys()
    figure = heatmap(table.rows, table.columns, cells, AROUND_ZERO, absent=absent)
    figure["layout"]["xaxis"] |= style.axis("Tested under")
    figure["layout"]["yaxis"] |= style.axis("Trained under")
    figure["layout"]["meta"]["minWidth"] += 30
    return figure


def cell_lines(
    cells: Mapping[str, Cell],
    results: Results,
    lines_of: Callable[[Mapping[str, Points]], list[Line]] = method_lines,
) -> list[Line]:
    """Their curves, by the names that `lines_of` takes."""
    lines = lines_of({name: cell.curve(results) for name, cell in cells.items()})
    return ringed(lines, (cell.unlearned_rates(results) for cell in cells.values()))


def shift_dots(table: BenchmarkTable, entries: Entries, dataset: str) -> Figure:
    """A row for each method: a dot for each test setting, and a bar for no shift."""
    rows, traces, idle = table.rows, [], []
    labels = [label for group, label in table.columns if group == dataset]
    for index, label in enumerate(labels):
        own = {row: entries[at] for row in rows if (at := (row, (dataset, label))) in entries}
        marker = {"color": style.category(index - 1), "size": 8, "symbol": style.mark(index - 1)}
        offset = (index - len(labels) / 2) * 0.6 / len(labels)
        if label == NO_SHIFT:
            line = {"color": style.NEUTRAL, "width": 2.5}
            marker, offset = {"symbol": "line-ns", "size": 16, "line": line}, 0
        idle += [(e.estimate.mean, rows.index(row) + offset) for row, e in own.items() if e.marked]
        margins = [entry.estimate.margin for entry in own.values()]
        whiskers = {"array": margins, "width": 0, "thickness": 1, "color": marker.get("color")}
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": titled(label),
                "x": [entry.estimate.mean for entry in own.values()],
                "y": [rows.index(row) + offset for row in own],
                "error_x": whiskers | {"visible": label != NO_SHIFT},
                "text": [_tip((row, (dataset, label)), entry) for row, entry in own.items()],
                "hovertemplate": "%{text}<extra></extra>",
                "marker": marker,
            }
        )
    x = style.score_axis(f"Test {table.score.title}", table.score.span)
    y = _rows(rows) | {"range": [len(rows) - 0.5, -0.5], "showgrid": True}
    rings = unlearned_marks(idle)
    return style.figure([*traces, *rings, *unlearned_key(rings)], x, y, "Not computed")
