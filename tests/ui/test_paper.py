"""The downloads for a paper, on each page that has results."""

from types import SimpleNamespace

import pytest

from gmdash.analysis.bound import bound_for
from gmdash.datasets import Source
from gmdash.datasets.offline import Synthetic
from gmdash.papers.latex import joined_floats, varying_records
from gmdash.store import history
from gmdash.ui.pages.bound.datasets import _plain_row
from tests.printing import compiled, numbers
from tests.ui.steps import run_to_the_end

TINY = {"synthetic.nodes": "61", "epochs": "3", "seeds": "2"}
FEW = {"dataset": "air", "method": ["gnnmim", "fp", "label-prop"]}
MAP = {"axis": "hidden", "hidden.values": "4", "second_axis": "layers", "layers.values": "1"}


@pytest.fixture
def printed(files, tmp_path):
    """The tables and the protocol of the page that was drawn last, compiled with its references."""

    def text():
        tables, paragraph, entries = (files.pop(name)() for name in ("LaTeX", "Protocol", "BibTeX"))
        return compiled(tmp_path, paragraph + tables, bibtex=entries)

    return text


@pytest.mark.parametrize(
    ("page", "query", "words"),
    [
        ("Explore", {}, "AUC"),
        ("Shift", FEW, "no shift"),
        ("Benchmarks", FEW | {"view": "rankings"}, "Holm"),
        ("EGS", {"view": "structure"}, "Adds nothing"),
        ("Report", {}, "The four checks"),
    ],
)
def test_the_atlas_gives_tables_at_once(open_page, printed, page, query, words):
    open_page(page, **query)
    assert words in printed()


def test_a_further_table_has_a_button_of_its_own(open_page, files, tmp_path):
    open_page("Bound", dataset="synthetic")
    text = compiled(tmp_path, files["Points as LaTeX"]())
    for words in ("Dataset is synthetic", "GCN backbone", "0.9, 0.99", "Trivial bound"):
        assert words in text


def test_an_export_cites_the_contenders_and_not_the_reference_lines(open_page, files):
    open_page(method=["gnnmim", "fp"])
    protocol = files["Export as HTML"]().partition("Protocol and references")[2]
    assert "@inproceedings{rossi2022unreasonable" in protocol
    assert "Label Propagation" not in protocol.partition("To reproduce it")[0]


def test_the_tables_have_the_numbers_of_the_page(open_page, engine, printed):
    def check(app):
        shown = " ".join(app.table[0].value.iloc[:, 1]).replace("\\", "")
        text = printed()
        assert numbers(shown)
        assert not numbers(shown) - numbers(text)
        return text

    explore = run_to_the_end(open_page(**TINY, **MAP, method=["mean", "zero"]), engine)
    assert "layers = 1" in check(explore)
    egs = run_to_the_end(open_page("EGS", **TINY, sensitivity="kappa"), engine)
    assert "egs.kappa" in check(egs)
    check(open_page("History", row=history.series(engine.store)[0].id))
    run_to_the_end(open_page("Advice", dataset="breast-cancer", method="mean", seeds="2"), engine)
    assert "by class" in printed()


def test_the_bounds_figures_by_dataset_are_printed_without_markdown(tmp_path):
    loss = SimpleNamespace(name="my_graph", bound=bound_for(Source(Synthetic())))
    text = compiled(tmp_path, joined_floats(varying_records("Bounds.", [_plain_row(loss)])))
    assert "Share of zeros" in text
    assert not {"$", "\\"} & set(text)
