"""The AUC grid and the curves behind one of its cells, with the switch to the tuned grid."""

from functools import partial

import streamlit as st

from gmdash.charts import tables as charts
from gmdash.charts.curves import curve_chart
from gmdash.datasets import DATASETS
from gmdash.methods import METHODS
from gmdash.missingness import MECHANISMS
from gmdash.papers import ferrini, ties, tuned
from gmdash.papers.claims import difference
from gmdash.papers.labels import conditions, seeds_by_row, titled
from gmdash.papers.table import BenchmarkTable
from gmdash.runs.scoring import f1
from gmdash.runs.task import Results
from gmdash.ui.pages.benchmarks import cell as marked_cell
from gmdash.ui.pages.benchmarks import tuned_grid
from gmdash.ui.widgets import tables
from gmdash.ui.widgets.chart import chart
from gmdash.ui.widgets.controls import Controls
from gmdash.ui.widgets.decide import Offer, line_beside
from gmdash.ui.widgets.frame import literal
from gmdash.ui.widgets.link import Link
from gmdash.ui.widgets.tables import View, subset
from gmdash.wording import counted

SETTINGS = {"default": "Default", "tuned": "Tuned"}
LEAD = (
    r"$\text{AUC}=\frac{1}{0.99}\int_0^{0.99}F_1(\mu)\,d\mu$ is the mean height of the F1 curve, "
    "as ever more values are hidden. Lighter is better. Click a cell for its curve."
)
OF_ANOTHER = (
    "AUC is the mean height of the curve of {}, as ever more values are hidden. Lighter is "
    "better. Click a cell for its curve."
)


def choose_grid(controls: Controls) -> BenchmarkTable:
    switched = (
        controls.segments("settings", "Settings", SETTINGS, "default", always=False) == "tuned"
    )
    datasets = subset(controls, DATASETS, ferrini.DENSE)
    mechanisms = subset(controls, MECHANISMS, tuned.THREE if switched else ferrini.FIVE)
    methods = subset(controls, METHODS, tuned.leading() if switched else ferrini.COMPARED)
    if switched:
        return tuned.grid(methods, datasets, mechanisms).scored_by(controls.score())
    return ferrini.auc_grid(datasets, mechanisms, methods).scored_by(controls.score())


def is_tuned(table: BenchmarkTable) -> bool:
    return any(cell.tuning for cell in table.cells.values())


def choose(controls: Controls) -> View:
    table = choose_grid(controls)
    if not table.cells:
        return View([], lambda *_: None)
    given = controls.link, table, marked_cell.choose_cell(controls, table)
    if is_tuned(table):
        both = [tuned.defaults(table), table]
        return View(
            both, partial(tuned_grid.view, *given), conditions(table), True, "The tuned grid"
        )
    return View([table], partial(_view, *given), conditions(table), by_score=True)


def _view(
    link: Link, table: BenchmarkTable, marked: charts.Place, label: str, results: Results
) -> None:
    entries = table.read(results)
    score = table.score
    tables.leader(table, entries, results, "mean AUC" + f" of {score.title}" * (score != f1))
    with st.card(table.title, help=tables.READING):
        lead = LEAD if score == f1 else OF_ANOTHER.format(score.title)
        st.caption(f"{lead} Cells are over {literal(seeds_by_row(table))}.")
        marked_cell.clickable_grid(link, "grid", table, entries, marked)
    _cell(link, label, table, marked, entries, results)
    tables.meanings(table)
    tables.downloads("auc", [table], results)


def _cell(
    link: Link,
    label: str,
    table: BenchmarkTable,
    marked: charts.Place,
    entries: charts.Entries,
    results: Results,
) -> None:
    (method, column), cell, entry = marked, table.cells[marked], entries.get(marked)
    score = table.score
    rivals = {row: score.sign * e.estimate.mean for (row, at), e in entries.items() if at == column}
    rivals.pop(method, None)
    compared = [method, *sorted(rivals, key=rivals.__getitem__, reverse=True)[:1]]
    with st.card(marked_cell.title_of(cell), key="cell"):
        left, right = st.columns([3, 2])
        with left:
            cells = {row: table.cells[row, column] for row in compared}
            figure = curve_chart(charts.cell_lines(cells, results), score=score)
            chart("cell", figure, f"{score.heading} against the rate", 270)
        with right:
            if entry:
                seeds, origin = counted(len(cell.seeds), "seed"), marked_cell.ORIGINS[entry.origin]
                st.markdown(f"**AUC {entry.estimate.text()}** over {seeds}, from {origin}.")
            else:
                st.markdown("**Not computed yet.**")
            if len(compared) > 1:
                lead = difference([(entry, entries[compared[1], column])]) if entry else None
                rival = f"{literal(titled(compared[1]))}, the best other method in this column"
                if lead:
                    over = counted(lead.count, "shared seed")
                    st.markdown(f"That is {lead.text('+')} against {rival}, over {over}.")
                else:
                    st.markdown(f"Drawn: {rival}.")
            tables.summaries([cell.method, cell.mechanism])
            marked_cell.compute_or_verify(link, label, cell.runs, results)
            marked_cell.open_in_explore(cell, [table.cells[row, column] for row in compared[1:]])
        if compared[1:]:
            sides = {titled(row): (row, column) for row in compared}
            offer = Offer("cell", ties.unclear_cells(table, entries, sides, len(rivals)))
            line_beside(offer, "These seeds do not tell the two apart.")
