"""The EGS paper's tables."""

from functools import partial

import streamlit as st

from gmdash.charts import boards as charts
from gmdash.datasets import DATASETS
from gmdash.experiments.egs_study import SENSITIVITIES
from gmdash.grids import egs
from gmdash.grids.board import Board, runs_of
from gmdash.methods import METHODS
from gmdash.ui import boards
from gmdash.ui.benchmarks.subset import View, subset
from gmdash.ui.controls import Controls
from gmdash.ui.link import Link
from gmdash.ui.live import Results


def choose(controls: Controls, label: str) -> View:
    datasets = subset(controls, DATASETS, egs.GRAPHS)
    methods = subset(controls, METHODS, egs.ON_ALL_GRAPHS + egs.SLOW)
    tables = {name: egs.table([name], methods) for name in datasets}
    if "citeseer" in datasets:
        tables["extremes"] = egs.extremes(methods)
    if "egs" in methods:
        tables["ablations"] = egs.ablations([name for name in datasets if name in egs.ABLATED])
        if "cora" in datasets:
            tables |= {"printed": egs.as_printed(), "variants": egs.variants()}
            tables |= {setting: egs.sensitivity(setting) for setting in SENSITIVITIES}
    tables = {name: board for name, board in tables.items() if board.cells}
    return runs_of(*tables.values()), partial(_view, controls.link, label, tables)


def _view(link: Link, label: str, tables: dict[str, Board], results: Results) -> None:
    st.caption(
        "Test accuracy in percent ± its standard deviation over three seeds, with this share of "
        f"the values hidden under u-mcar, and 20 training nodes per class. {boards.READING}"
    )
    with st.grid(2, min_column_width=480):
        for name, board in tables.items():
            with st.card(board.title, key=f"table-{name}"):
                boards.heatmap(
                    f"egs-{name}", charts.scores(board, board.read(results)), board.title
                )
                boards.offer_missing(link, label, name, board.runs, results)
    boards.downloads("egs", tables.values(), results)
