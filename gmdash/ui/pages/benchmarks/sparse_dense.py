"""F1 against μ when whole nodes lose their features: sparse graphs above dense ones."""

from functools import partial

import streamlit as st

from gmdash.charts import style
from gmdash.charts.curves import curve_chart
from gmdash.charts.tables import cell_lines
from gmdash.datasets import DATASETS
from gmdash.methods import METHODS
from gmdash.papers import answers, egs, ferrini
from gmdash.papers.labels import conditions, seeds_by_row, titled
from gmdash.papers.table import BenchmarkTable
from gmdash.runs.task import Results
from gmdash.ui.widgets import tables
from gmdash.ui.widgets.answer import answer
from gmdash.ui.widgets.chart import chart
from gmdash.ui.widgets.controls import Controls
from gmdash.ui.widgets.frame import literal
from gmdash.ui.widgets.link import Link
from gmdash.ui.widgets.tables import View, subset


def choose(controls: Controls) -> View:
    datasets = subset(controls, DATASETS, ferrini.SPARSE + ferrini.DENSE)
    table = ferrini.row_loss(datasets, subset(controls, METHODS, ferrini.ON_SPARSE))
    table = table.scored_by(controls.score())
    return View([table], partial(_view, controls.link, table), conditions(table), by_score=True)


def _view(link: Link, table: BenchmarkTable, label: str, results: Results) -> None:
    score = table.score
    answer(answers.damage(table, results) or tables.unscored(table, results))
    cells = {
        at: {row: cell for (row, column), cell in table.cells.items() if column == at}
        for at in table.columns
    }
    lines = {at: cell_lines(own, results) for at, own in cells.items()}
    means = [p.mean for own in lines.values() for line in own for p in line.points.values()]
    top = 1.02 if score.span[1] and score.higher_is_better else max(means, default=1) + 0.04
    span = [min(means, default=0) - 0.04, top]
    chart("legend", style.legend(table.rows), "The methods' colours", 34)
    kinds = {
        "Sparse word counts": [at for at in table.columns if at[0] in egs.GRAPHS],
        "Dense measurements": [at for at in table.columns if at[0] not in egs.GRAPHS],
    }
    for title, columns in kinds.items():
        if not columns:
            continue
        shown = table._replace(cells={p: c for p, c in table.cells.items() if p[1] in columns})
        help = (
            "A share μ of the nodes lose all their features. Means with 95% bands, over "
            f"{literal(seeds_by_row(shown))}. All panels share one scale."
        )
        card = st.card(title, help=help)
        with card, st.grid(min(4, max(3, len(columns))), min_column_width=210):
            for at in columns:
                with st.container(gap="xxsmall"):
                    heading = {"text": style.plain(titled(at[0])), "font": {"size": 14}}
                    figure = curve_chart(
                        lines[at],
                        score=score,
                        span=span,
                        showlegend=False,
                        title=heading,
                    )
                    chart(
                        f"curves-{at[0]}",
                        figure,
                        f"{score.heading} against μ on {titled(at[0])}",
                        235,
                    )
                    runs = [run for cell in cells[at].values() for run in cell.runs]
                    tables.offer_missing(link, label, at[0], runs, results)
    tables.meanings(table)
    tables.downloads("s-mcar", [ferrini.by_rate(table)], results)
