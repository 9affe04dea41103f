"""The curves of History's rows."""

from gmdash.charts.contenders import looks
from gmdash.charts.curves import contender_lines, curve_chart, ringed
from gmdash.charts.style import Figure
from gmdash.runs.grouping import means
from gmdash.runs.learning import did_not_learn
from gmdash.studies.past_runs import SideBySide


def as_imported(figure: Figure) -> Figure:
    """Marked on its x axis, so that a saved picture says it too."""
    x = figure["layout"]["xaxis"]
    title = x["title"] | {"text": f"{x['title']['text']} (imported results)"}
    return figure | {"layout": figure["layout"] | {"xaxis": x | {"title": title}}}


def comparison_chart(comparison: SideBySide) -> Figure:
    """A point that the atlas has a part in is hollow."""
    curves = {name: means(curve) for name, curve in comparison.curves.items()}
    methods = {name: own.described["method"] for name, own in comparison.series.items()}
    lines = contender_lines(curves, looks(methods))
    idle = (comparison.rows[line.name] for line in lines)
    lines = ringed(lines, ({r["rate"] for r in rows if did_not_learn(r)} for rows in idle))
    figure = curve_chart(lines, score=comparison.score, chosen=comparison.rate, empty="No score")
    for line, trace in zip(lines, figure["data"][1 : 2 * len(lines) : 2], strict=True):
        hollow = [rate in comparison.atlas_rates(line.name) for rate in line.points]
        if any(hollow):
            trace["marker"] |= {
                "symbol": [line.symbol + "-open" * own for own in hollow],
                "size": 9,
            }
            texts = zip(trace["text"], hollow, strict=True)
            trace["text"] = [text + ", from the atlas" * own for text, own in texts]
    return figure
