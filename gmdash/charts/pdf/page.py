"""A figure's panels and legend, laid out on a page of a given width."""

import io
import math
import threading
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from matplotlib.artist import Artist
from matplotlib.backends.backend_pdf import FigureCanvasPdf
from matplotlib.figure import Figure as Page
from matplotlib.font_manager import fontManager
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.style import context

import gmdash
from gmdash.charts import style
from gmdash.charts.pdf import ink, notes, text
from gmdash.charts.pdf.axis import Scale, untangle
from gmdash.charts.pdf.text import POINTS
from gmdash.charts.pdf.traces import DRAW, Panel
from gmdash.charts.style import Figure, Trace
from gmdash.errors import InputError

Layout = Mapping[str, Any]

COLUMN, TWO_COLUMNS = 3.25, 6.75  # inches
TIGHTER = 0.85  # than the screen's is the type on paper
LINE = 9.5  # points
_FONTS = ("STIXGeneral", "DejaVu Sans")  # these come with Matplotlib
_CJK_FONTS = ("Droid Sans Fallback", "Noto Sans CJK JP", "Microsoft YaHei", "Arial Unicode MS")
_drawing = threading.Lock()  # Matplotlib's settings and fonts are shared by all threads


def pdf(figure: Figure, width: float | None = None) -> bytes:
    """Without a `width` in inches, it is a column's, or two columns' if the figure needs them."""
    installed = {font.name for font in fontManager.ttflist} if max(str(figure)) > "\u2e7f" else ()
    fonts = {"font.family": [*_FONTS, *(name for name in _CJK_FONTS if name in installed)]}
    file = io.BytesIO()
    with _drawing, context([f"{__package__}.paper", fonts], after_reset=True):
        about = {"Creator": f"gmdash {gmdash.__version__}", "CreationDate": None}
        drawn(figure, width).savefig(file, format="pdf", metadata=about)
    return file.getvalue()


def _windows(layout: Layout, share: float) -> Sequence[Sequence[float] | None]:
    """The parts of x that stand below each other, where only that share of the columns fits."""
    if share >= 1 or "range" not in layout["xaxis"] or "ticktext" not in layout["xaxis"]:
        return [None]
    low, high = layout["xaxis"]["range"]
    most = max(1, math.floor((high - low) * share))
    lines = [own["x0"] for own in layout.get("shapes", ()) if own["type"] == "line"]
    cuts = [low]
    while high - cuts[-1] > most + 0.5:
        even = math.ceil((high - cuts[-1] - 0.5) / math.ceil((high - cuts[-1] - 0.5) / most))
        cut = round(cuts[-1] + 0.5) - 0.5 + even
        between_groups = [x for x in lines if cuts[-1] < x <= cuts[-1] + most + 0.1]
        cuts.append(min(between_groups, key=lambda x: abs(x - cut), default=cut))
    return list(pairwise([*cuts, high]))


def _height(panel: Panel, layout: Layout, width: float) -> float:
    """Of the axes, in points."""
    if given := (layout.get("meta") or {}).get("height"):
        return POINTS * (given - layout["margin"]["t"] - layout["margin"]["b"])
    if "grid" in layout:
        return 52
    if not panel.y.shown:
        return 0.7 * min(width, 300)
    names = panel.y.named.values()
    rows = LINE * len(names) * max((1 + 0.8 * name.count("\n") for name in names), default=1)
    cells = [own for own in panel.traces if own["type"] == "heatmap"]
    if cells and any(own.get("texttemplate") for own in cells):
        roomy = len(cells) < len(panel.traces) or len(names) < 5
        return rows * (2.2 if roomy else 1.4 if len(names) < 9 else 1)
    in_rows = panel.y.categories or (names and panel.y.options.get("fixedrange") and not cells)
    if in_rows:
        return 10 + min(500, rows * max(1.15, 0.4 * len(panel.traces)))
    return 0.5 * min(width, 340)


def _legend(page: Page, entries: Mapping[str, Artist]) -> None:
    """In as many columns as fit."""
    handles, labels = list(entries.values()), list(entries)
    for columns in range(min(len(entries), 6), 0, -1):
        legend = page.legend(handles, labels, loc="outside upper center", ncols=columns)
        if columns == 1 or legend.get_window_extent().width < page.bbox.width - 4:
            page.set_figheight(page.get_figheight() + legend.get_window_extent().height / 72)
            return
        legend.remove()


def _legend_name(trace: Trace) -> str:
    """Empty for one that has no entry, as for the faint lines of further seeds."""
    if isinstance(meta := trace.get("meta"), dict) and "printed" in meta:
        return text.plain(meta["printed"])
    listed = trace.get("showlegend", True) and ink.rgba(ink.colour_of(trace))[3] > 0.4
    return text.plain(trace.get("name", "")) if listed else ""


def _panels(page: Page, figure: Figure, width: float, least: float) -> list[Panel]:
    layout, traces = (
        figure["layout"],
        ink.told_apart(
            [
                {"type": "scatter"} | own
                for own in figure["data"]
                if own.get("visible", True) is True
            ]
        ),
    )
    if unknown := {trace["type"] for trace in traces} - DRAW.keys():
        raise InputError(f"A PDF cannot have a trace of type {min(unknown)}.")
    count = sum(name.startswith("xaxis") for name in layout) if "grid" in layout else 1
    names = TIGHTER * POINTS * 6 * max(map(len, layout["yaxis"].get("ticktext") or [""]))
    windows = _windows(layout, (width - names) / max(least - names, 1))
    across = min(
        count, max(1, int(width / (TIGHTER * POINTS * layout["meta"].get("panelWidth", 1))))
    )
    across = min(across, layout.get("grid", {}).get("columns", 1))
    found = []
    for index in range(count * len(windows)):
        x, y = style.panel(index % count)
        own = [trace for trace in traces if trace.get("xaxis", "x") == x]
        scales = (Scale.of(name[0], layout[f"{name[0]}axis{name[1:]}"], own) for name in (x, y))
        axes = page.add_subplot(math.ceil(count / across) * len(windows), across, index + 1)
        stacked = layout.get("barmode") in ("stack", "relative")
        found.append(Panel(axes, next(scales), next(scales), own, stacked, windows[index // count]))
    return found


def _annotate(page: Page, panels: Sequence[Panel], layout: Layout) -> None:
    for kind, draw in (("shapes", notes.shape), ("annotations", notes.annotation)):
        for item in (own for own in layout.get(kind, ()) if own.get("name") != style.CHOSEN):
            name = item.get("xref", "x").split()[0]
            if "grid" not in layout:
                for panel in panels:
                    draw(panel, item)
            elif name != "paper":
                draw(panels[int(name[1:] or 1) - 1], item)
            elif kind == "annotations":
                page.supxlabel(text.plain(item["text"]), size=8)
    if key := layout["meta"].get("key"):
        page.supxlabel(key, size=7, wrap=True)
    if title := text.title(layout):
        panels[0].axes.set_title(title, wrap=True)


def drawn(figure: Figure, inches: float | None) -> Page:
    layout = {"xaxis": {}, "yaxis": {}, "meta": {}} | figure["layout"]
    least = TIGHTER * POINTS * layout["meta"].get("minWidth", 0)
    width = 72 * (inches or (COLUMN if least <= 72 * COLUMN else TWO_COLUMNS))
    engine = ConstrainedLayoutEngine(w_pad=0.035, h_pad=0.03)
    page = Page((width / 72, 1), layout=engine)
    FigureCanvasPdf(page)
    panels = _panels(page, figure | {"layout": layout}, width, least)
    entries: dict[str, Artist] = {}
    for panel in panels:
        for trace in panel.traces:
            if (handle := DRAW[trace["type"]](panel, trace)) and (name := _legend_name(trace)):
                entries.setdefault(name, handle)
        panel.axes.autoscale_view()
        panel.x.apply(panel.axes, panel.window)
        panel.y.apply(panel.axes)
    _annotate(page, panels, layout)
    height, rows = _height(panels[0], layout, width), len({own.axes.bbox.y0 for own in panels})
    page.set_figheight(rows * (height + 90) / 72)
    # On a page, a tooltip or a legend that several charts share can name the lines.
    if entries and (layout.get("showlegend", True) or (len(entries) > 1 and "grid" not in layout)):
        _legend(page, entries)
    for _ in range(2):
        engine.execute(page)
        for panel in panels:
            untangle(panel.axes)
        page.set_figheight(page.get_figheight() + rows * (height - panels[0].axes.bbox.height) / 72)
    return page
