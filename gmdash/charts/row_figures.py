"""A figure of the rows of `gmdash run`."""

from gmdash.charts.contenders import looks
from gmdash.charts.curves import contender_lines, curve_chart, ringed, setting_axis
from gmdash.charts.leader_map import leader_map
from gmdash.charts.style import Figure, Trace, in_print
from gmdash.errors import InputError
from gmdash.papers.labels import titled
from gmdash.runs.grouping import means
from gmdash.studies.row_question import RowQuestion


def row_figure(question: RowQuestion) -> Figure:
    """Curves along one axis, or the map of two. Programs find a trace by the name in the rows."""

    def with_title(trace: Trace) -> Trace:
        if "name" not in trace:
            return trace
        return in_print(trace, ", ".join(map(titled, trace["name"].split(", "))))

    figure = _figure(question)
    return figure | {"data": list(map(with_title, figure["data"]))}


def _figure(question: RowQuestion) -> Figure:
    own, (x, *second) = looks(question.methods), question.axes
    if second:
        if not question.comparable:
            raise InputError(
                "A map needs rows that differ only in their two axes, seeds and contenders."
            )
        return leader_map(question.cell_leads, x, second[0], own, question.score)
    curves = {name: means(curve) for name, curve in question.curves.items()}
    lines = [line._replace(wraps=False) for line in contender_lines(curves, own)]
    lines = ringed(lines, (sorted(x for (x,) in question.unlearned[name]) for name in curves))
    empty = f"These rows have no {question.score.title}"
    return curve_chart(lines, setting_axis(x, x.values), question.score, empty=empty)
