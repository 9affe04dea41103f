"""The AUC grid, and the curves behind one of its cells."""

from functools import partial

import streamlit as st

from gmdash.charts import boards as charts
from gmdash.datasets import DATASETS
from gmdash.grids import ferrini
from gmdash.grids.board import Board
from gmdash.methods import METHODS
from gmdash.missingness import MECHANISMS
from gmdash.ui import boards, frame
from gmdash.ui.benchmarks.subset import View, subset
from gmdash.ui.chart import chart
from gmdash.ui.controls import Controls
from gmdash.ui.link import Link
from gmdash.ui.live import Results, start

CELL = ("cell_method", "cell_dataset", "cell_mechanism")


def choose_grid(controls: Controls) -> Board:
    return ferrini.auc_grid(
        subset(controls, DATASETS, ferrini.DENSE),
        subset(controls, MECHANISMS, ferrini.FIVE),
        subset(controls, METHODS, ferrini.COMPARED),
    )


def choose(controls: Controls, label: str) -> View:
    board = choose_grid(controls)
    if not board.cells:
        return [], lambda results: None
    datasets, mechanisms = (list(dict.fromkeys(own)) for own in zip(*board.columns, strict=True))
    with st.expander("The marked cell"):
        method = controls.one_of(CELL[0], METHODS, board.rows)
        dataset = controls.one_of(CELL[1], DATASETS, datasets)
        mechanism = controls.one_of(CELL[2], MECHANISMS, mechanisms)
    return board.runs, partial(_view, controls.link, label, board, (method, (dataset, mechanism)))


def _view(link: Link, label: str, board: Board, marked: charts.Place, results: Results) -> None:
    entries = board.read(results)
    lead = "The mean height of each F1 curve over μ = 0 to 0.99, five seeds. Click a cell."
    with st.card(board.title, caption=lead, help=boards.READING):
        figure = charts.scores(board, entries, [marked])
        if clicked := boards.heatmap("grid", figure, board.title, clickable=True):
            link.change({name: [value] for name, value in zip(CELL, clicked, strict=True)})
            st.rerun()
    _cell(link, label, board, marked, entries, results)
    boards.downloads("auc", [board], results)


def _cell(
    link: Link,
    label: str,
    board: Board,
    marked: charts.Place,
    entries: charts.Entries,
    results: Results,
) -> None:
    (method, column), cell, entry = marked, board.cells[marked], entries.get(marked)
    rivals = {row: e.estimate.mean for (row, at), e in entries.items() if at == column}
    rivals.pop(method, None)
    compared = [method, *sorted(rivals, key=rivals.__getitem__, reverse=True)[:1]]
    with st.card(f"{method} on {column[0]} under {column[1]}", key="cell"):
        left, right = st.columns([3, 2])
        with left:
            points = {row: board.cells[row, column].curve(results) for row in compared}
            chart("cell", charts.curves(points), "Macro-F1 against the rate", 270)
        with right:
            if entry:
                st.markdown(f"**AUC {entry.estimate.text()}**. Origin: {entry.origin}.")
            else:
                st.markdown("**Not computed yet.**")
            if len(compared) > 1:
                st.caption(f"Drawn beside {compared[1]}, the best other method in this column.")
            boards.offer_missing(link, label, "cell", cell.runs, results, "this cell")
            shipped = [run for run in cell.runs if (r := results.get(run.key)) and r.shipped]
            if shipped:
                st.button(
                    "Verify this cell",
                    key="verify-cell",
                    icon=":material/fact_check:",
                    help="Recompute its runs on this machine, and compare them with the atlas.",
                    on_click=start,
                    args=(link, shipped, label, shipped),
                )
            st.page_link(
                frame.PAGES["Explore"][0],
                label="Open in Explore",
                icon=":material/show_chart:",
                query_params={"dataset": column[0], "mechanism": column[1], "method": compared},
            )
