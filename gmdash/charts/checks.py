"""The figures of the four checks, for the page and the report alike."""

from functools import partial

from gmdash.charts import tables
from gmdash.charts.contenders import Look, looks
from gmdash.charts.curves import contender_lines, curve_chart
from gmdash.charts.style import Figure
from gmdash.papers.four_checks import DENSE, GNNMIM, MNAR, SHIFT, Checks
from gmdash.papers.labels import titled
from gmdash.runs.task import Results

ABOUT = {
    DENSE: "Sparse features can hide what gaps cost, so a method has to prove itself on dense "
    "features, with values hidden uniformly.",
    MNAR: "Real gaps depend on the hidden value or on the class.",
    SHIFT: "Fitted under feature-dependent gaps, frozen, and tested under uniform ones, both "
    "at 0.5. The other score "
    "is the same model's under its training gaps.",
    GNNMIM: "GNNmim only appends the mask to the features. A new method should do better.",
}


def method_looks(checks: Checks) -> dict[str, Look]:
    return looks({checks.names[row]: own.name for row, own in checks.methods.items()})


def figures(checks: Checks, results: Results) -> dict[str, dict[str, Figure]]:
    """By check and caption."""

    def curves(mechanism: str) -> Figure:
        cells = {n: checks.curves.cells[row, ("", mechanism)] for row, n in checks.names.items()}
        lines_of = partial(contender_lines, looks=method_looks(checks))
        return curve_chart(tables.cell_lines(cells, results, lines_of), score=checks.score)

    shifts = checks.shifts.read(results)
    return {
        DENSE: {titled("u-mcar"): curves("u-mcar")},
        MNAR: {titled(name): curves(name) for name in ("fd-mnar", "cd-mnar")},
        SHIFT: {
            f"Trained under {titled(group)}": tables.shift_dots(checks.shifts, shifts, group)
            for group in dict.fromkeys(group for group, _ in checks.shifts.columns)
        },
        GNNMIM: {},
    }
