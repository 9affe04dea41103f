"""The EGS paper's tables."""

from functools import partial

import streamlit as st

from gmdash.charts import tables as charts
from gmdash.datasets import DATASETS
from gmdash.methods import METHODS
from gmdash.papers import answers, egs, ties
from gmdash.papers.labels import conditions, seed_counts, seeds_by_row
from gmdash.papers.table import BenchmarkTable
from gmdash.runs.scoring import accuracy
from gmdash.runs.task import Results
from gmdash.studies.egs_study import SENSITIVITIES
from gmdash.ui.widgets import tables
from gmdash.ui.widgets.controls import Controls
from gmdash.ui.widgets.decide import Offer, line_beside
from gmdash.ui.widgets.frame import literal
from gmdash.ui.widgets.link import Link
from gmdash.ui.widgets.tables import View, subset


def choose(controls: Controls) -> View:
    datasets = subset(controls, DATASETS, egs.GRAPHS)
    methods = subset(controls, METHODS, egs.COMPARED)
    found = {name: egs.table([name], methods) for name in datasets}
    if "citeseer" in datasets:
        found["extremes"] = egs.extremes(methods)
    if "egs" in methods:
        found["ablations"] = egs.ablations([name for name in datasets if name in egs.ABLATED])
        if "cora" in datasets:
            found |= {"printed": egs.as_printed(), "variants": egs.variants()}
            found |= {setting: egs.sensitivity(setting) for setting in SENSITIVITIES}
    score = controls.score(accuracy)
    found = {name: table.scored_by(score) for name, table in found.items() if table.cells}
    whole = egs.table(datasets, methods).scored_by(score)
    draw = partial(_view, controls.link, whole, found)
    return View(list(found.values()), draw, conditions(whole), by_score=True)


def _view(
    link: Link,
    whole: BenchmarkTable,
    found: dict[str, BenchmarkTable],
    label: str,
    results: Results,
) -> None:
    score = whole.score
    tables.leader(whole, whole.read(results), results, f"mean {score.title}")
    form = " in percent ± its standard deviation" if score == accuracy else ", the mean"
    cells = (cell for table in found.values() for cell in table.cells.values())
    st.caption(
        f"Test {score.title}{form} over {seed_counts(len(c.seeds) for c in cells)}, with this "
        f"share of the values hidden uniformly, and 20 training nodes per class. "
        f"{tables.READING}"
    )
    with st.grid(2, min_column_width=480):
        for name, table in found.items():
            entries, note, offer = table.read(results), None, Offer(name, [])
            if name in SENSITIVITIES:
                note = "These are test scores. They describe EGS; do not pick settings by them."
            elif set(table.rows) == set(whole.rows) and name != "variants":
                offer = Offer(name, ties.of_leaders(table, entries))
                measure = f"mean {score.title}"
                note = literal(answers.leader(table, entries, measure, offer.outcomes))
            note = f"{note or ''} {literal(seeds_by_row(table))}.".lstrip()
            with st.card(literal(table.title), caption=note, key=f"table-{name}"):
                tables.heatmap(f"egs-{name}", charts.scores(table, entries), table.title)
                line_beside(offer, "No method leads clearly here.")
                tables.offer_missing(link, label, name, table.runs, results)
    tables.meanings(*found.values())
    tables.downloads("egs-tables", found.values(), results)
