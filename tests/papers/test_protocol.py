import re
import sys

from gmdash.datasets import DATASETS
from gmdash.methods import BACKBONES, METHODS
from gmdash.missingness import MECHANISMS
from gmdash.papers.critical_difference import CriticalDifference
from gmdash.papers.protocol import Protocol
from gmdash.papers.references import built_in, references
from gmdash.runs.grid import Grid
from gmdash.runs.scoring import f1
from tests.papers import made_up
from tests.printing import compiled

REGISTRIES = DATASETS, MECHANISMS, METHODS, BACKBONES
BASELINES = {"method/mean", "method/median", "method/zero", "method/mask-only", "backbone/mlp"}


def test_every_part_but_the_plain_baselines_has_references_of_its_docstrings_years():
    parts = {f"{own.kind}/{name}" for own in REGISTRIES for name in own.built_in}
    assert parts - built_in().keys() == BASELINES
    for name, method in METHODS.built_in.items():
        citation = sys.modules[method.__module__].__doc__.split("\n\n")[0]
        entries = " ".join(references("method", name).values())
        for year in re.findall(r"(?<= )20\d\d(?![.\d]\d)", citation):
            assert f"year = {{{year}}}" in entries, name


def test_the_paragraph_and_all_references_compile(tmp_path):
    (row,) = made_up.rows(lambda run: 0.5, methods=["fp"], seeds=1)
    rows = [row | {own.kind: name} for own in REGISTRIES for name in own.built_in]
    protocol = Protocol([*rows, row | {"dataset": r"my_data 5% \x 患者", "seed": 1}], ranked=True)
    keys = {key for own in built_in().values() for key in own}
    assert set(re.findall(r"@\w+{(\w+),", protocol.bibtex)) == keys
    assert protocol.bibtex.count("\n@") == len(keys) - 1
    text = compiled(tmp_path, protocol.latex, bibtex=protocol.bibtex)
    assert f"[{len(keys)}]" in text
    assert "Francesco Ferrini" in text


def test_it_states_what_was_run_and_cites_only_that():
    settings = ["hidden=16", "stratified.train_share=0.1", "fd-mnar.ratio=4", "stop_on=f1"]
    grid = {"test_mechanisms": ["u-mcar"], "test_rates": [0.25], "settings": settings}
    runs = Grid(
        ["cora"], ["fd-mnar"], ["fp", "label-prop"], [0.5], ["sage"], tune=[8], **grid
    ).runs()
    protocol = Protocol.of(runs)
    for words in (
        "Cora [sen2008collective, yang2016revisiting]",
        "is stratified 10/10/20",
        "μ = 0.25 hidden by Uniform (MCAR)",
        "Label Propagation also takes the training labels",
        "Except in the method Label Propagation, the classifier is",
        "GraphSAGE [hamilton2017inductive], trained",
        "depth 2, width 16, dropout 0.5",
        "best validation macro-F1",
        "fd-mnar.ratio=4",
        "in 8 trials",
        "over 5 seeds",
    ):
        assert words in protocol.text
    assert "kipf" not in protocol.bibtex
    assert "Friedman" not in protocol.text


def test_the_seeds_are_those_of_each_mean():
    few, many = (
        made_up.rows(lambda run: 0.7, methods=["fp"], rates=[r], seeds=n)
        for r, n in ((0.1, 5), (0.5, 40))
    )
    assert "; 5 or 40 seeds" in Protocol(few + many).line
    assert "; 4 seeds" in Protocol([few[0] | {"error": "It diverged."}, *few[1:]]).line


def test_a_methods_caveat_goes_into_every_caption():
    rows = made_up.rows(lambda run: 0.7, methods=["fp", "ensemble"], datasets=["air", "tadpole"])
    for said in (
        Protocol(rows).line,
        Protocol(rows).latex,
        *CriticalDifference.of_rows(rows, f1).notes,
    ):
        assert "also trains on validation nodes" in " ".join(said.split())
    assert "validation nodes" not in Protocol([row for row in rows if row["method"] == "fp"]).line


def test_a_diagram_marks_a_method_that_did_not_learn():
    rows = made_up.rows(lambda run: 0.7, methods=["fp", "mean"], datasets=["air", "tadpole"])
    found = CriticalDifference.of_rows(
        [row | {"learned": row["method"] == "fp"} for row in rows], f1
    )
    assert [found.signs(name) for name in ("Feature Propagation", "Mean fill")] == ["", "†"]
    assert found.notes == ["† includes runs that did not learn"]


def test_it_names_the_methods_that_are_tuned_if_not_all_are():
    protocol = Protocol.of(Grid(["air"], ["u-mcar"], ["fp", "ensemble"], [0.5], tune=[8]).runs())
    assert "we tune Feature Propagation in each run" in " ".join(protocol.text.split())
    beside = Protocol.of(Grid(["air"], ["u-mcar"], ["fp"], [0.5], tune=[0, 8]).runs())
    assert "a variant of Feature Propagation tuned in 8 trials" in beside.line
