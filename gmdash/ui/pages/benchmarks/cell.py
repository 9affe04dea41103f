"""The marked cell of a grid: choosing it, and what can be done with it."""

from collections.abc import Sequence

import streamlit as st

from gmdash.charts import tables as charts
from gmdash.datasets import DATASETS
from gmdash.engine import quotas
from gmdash.methods import METHODS
from gmdash.missingness import MECHANISMS
from gmdash.papers.table import ATLAS, BOTH, LOCAL, BenchmarkTable, Cell
from gmdash.runs.run import Run
from gmdash.runs.scoring import f1
from gmdash.runs.task import Results
from gmdash.ui.navigation import PAGES
from gmdash.ui.server import visitor
from gmdash.ui.widgets import tables
from gmdash.ui.widgets.controls import Controls
from gmdash.ui.widgets.frame import literal
from gmdash.ui.widgets.link import Link
from gmdash.ui.widgets.live import start

CELL = ("cell_method", "cell_dataset", "cell_mechanism")
ORIGINS = {ATLAS: "the atlas", LOCAL: "this machine", BOTH: "the atlas and this machine"}


def choose_cell(controls: Controls, table: BenchmarkTable) -> charts.Place:
    datasets, mechanisms = (list(dict.fromkeys(own)) for own in zip(*table.columns, strict=True))
    with st.expander("The marked cell"):
        method = controls.one_of(CELL[0], METHODS, table.rows)
        dataset = controls.one_of(CELL[1], DATASETS, datasets)
        return method, (dataset, controls.one_of(CELL[2], MECHANISMS, mechanisms))


def clickable_grid(
    link: Link, name: str, table: BenchmarkTable, entries: charts.Entries, marked: charts.Place
) -> None:
    figure = charts.scores(table, entries, [marked])
    if clicked := tables.heatmap(name, figure, table.title, clickable=True):
        link.change({setting: [value] for setting, value in zip(CELL, clicked, strict=True)})
        st.rerun()
    if key := figure["layout"]["meta"]["key"]:
        st.caption(literal(f"{key}."))


def title_of(cell: Cell) -> str:
    return literal(f"{cell.method.title} on {cell.source.title} under {cell.mechanism.title}")


def compute_or_verify(link: Link, label: str, runs: Sequence[Run], results: Results) -> None:
    tables.offer_missing(link, label, "cell", runs, results, "this cell")
    if shipped := [run for run in runs if (own := results.get(run.key)) and own.shipped]:
        st.button(
            "Verify this cell",
            key="verify-cell",
            icon=":material/fact_check:",
            help="Recompute its runs on this machine, and compare them with the atlas.",
            on_click=start,
            args=(link, shipped, label, shipped),
        )


def open_in_explore(cell: Cell, rivals: Sequence[Cell] = ()) -> None:
    """On the cell's seeds, so that Explore shows its number. A rival with fewer stays behind."""
    seeds = len(cell.seeds)
    if visitor.limited():
        seeds = min(seeds, int(quotas.SETTINGS["seeds"]))
    methods = [own.method.name for own in (cell, *rivals) if len(own.seeds) >= seeds]
    query: dict[str, str | list[str]] = {
        "dataset": cell.source.dataset.name,
        "mechanism": cell.mechanism.name,
        "method": methods,
        "seeds": str(seeds),
    }
    if cell.measure != f1.name:
        query["score"] = cell.measure
    if cell.tuning:
        query |= {"rate": f"{cell.rates[0]:g}", "tune": str(cell.tuning.trials)}
    label = "Open in Explore" + f", on {seeds} of its seeds" * (seeds < len(cell.seeds))
    st.page_link(PAGES["Explore"][0], label=label, icon=":material/show_chart:", query_params=query)
