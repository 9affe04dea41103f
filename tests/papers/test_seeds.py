"""An atlas whose methods have different numbers of seeds, and its tuned grid."""

import pytest

from gmdash.charts import tables as charts
from gmdash.papers import answers, atlas_plan, atlas_seeds, egs, export, ferrini, seeds, tuned
from gmdash.papers.atlas_figures import markdown
from gmdash.papers.labels import seeds_by_row
from gmdash.papers.rankings import WITH_LABELS, WITHOUT_LABELS, Rankings
from gmdash.runs.scoring import SCORES
from gmdash.runs.task import Result
from gmdash.store.atlas import Atlas
from gmdash.store.store import Store
from tests.papers import made_up

pytestmark = pytest.mark.usefixtures("usual_seeds")


def test_tables_ranks_and_exports_state_their_own_seeds():
    seeds.GRID.update({"fp": 20, "mean": 20, "zero": 10, "goodie": 3})
    table = ferrini.auc_grid(["air"], ["u-mcar"], ["fp", "mean", "zero", "goodie"])
    levels = {"fp": 0.7, "mean": 0.6, "zero": 0.5, "goodie": 0.8}
    results = made_up.results([table], lambda r: levels[r.method.name] - 0.5 * (r.seed >= 10))
    entries = table.read(results)
    assert seeds_by_row(table) == "20 seeds (10 for Zero fill; 3 for GOODIE)"
    assert [row["seeds"] for row in export.cell_rows([table], results)] == [20, 20, 10, 3]
    assert "10 seeds" in charts.scores(table, entries)["data"][1]["hovertext"][2][0]
    apart = Rankings.apart(table, entries)
    plain, labelled = apart[WITHOUT_LABELS], apart[WITH_LABELS]
    # By its own cell's mean, zero fill would come first.
    assert (plain.methods, plain.seeds, labelled.methods) == (
        ["fp", "mean", "zero"],
        10,
        ["goodie"],
    )
    assert "10 shared seeds" in export.ranking_floats(plain, table)[0]
    assert answers.label_leads(apart, entries)["goodie"].count == 3


def test_the_plan_follows_the_table_and_other_pages_keep_five_seeds():
    seeds.GRID.update(fp=7, mean=3)
    seeds.CLAIMED_SHIFT = 3
    seeds.EGS.update(tdar=(4, 0, 0, 0, 0), d2pt=(0,) * 5)
    seeds.TUNED.update(fp=2)
    parts = atlas_plan.parts()

    def count(part, method, dataset):
        own = (r for r in parts[part].runs if r.source.dataset.name == dataset)
        return len({run.seed for run in own if run.method.name == method})

    assert [count(1, "fp", "air"), count(1, "mean", "air"), count(2, "fp", "synthetic")] == [
        7,
        3,
        5,
    ]
    assert [count(6, "tdar", "cora"), count(6, "tdar", "pubmed"), count(6, "d2pt", "cora")] == [
        4,
        0,
        0,
    ]
    assert len(parts[10].runs) == 2 * 12 * 2
    assert len(egs.table(["pubmed"], ["tdar"]).runs) == 5 * egs.USUAL_SEEDS
    assert seeds_by_row(ferrini.standard_shift(True, ["fp", "mean"])) == "5 seeds (3 for Mean fill)"


def test_the_status_says_how_many_seeds_are_whole(home, tmp_path, monkeypatch):
    table = egs.ablations(["cora"])
    monkeypatch.setattr(atlas_seeds, "_entries", lambda: [("some", 3, [table])])
    store = Store(atlas=Atlas(tmp_path / "none"))
    seeds.EGS_ABLATIONS = 8
    runs = egs.ablations(["cora"]).runs[:-1]
    store.put(runs, [Result({"f1": 0.5})] * len(runs), {}, {})
    assert atlas_seeds.seeds_ready(store) == [{"entry": "some", "planned": 3, "whole": 7}]


def tuned_grid(levels, score="f1"):
    table = tuned.grid(list(levels), ["air"], ["u-mcar", "cd-mnar"]).scored_by(SCORES[score])

    def level(run):
        own = levels[run.method.name][bool(run.tuning)]
        return own and own + int(run.key[:4], 16) / 2**16 / 10**5

    results = made_up.results([table, tuned.defaults(table)], level)
    results = {key: Result({**r.values, score: r.values["f1"]}) for key, r in results.items()}
    return tuned.TunedGrid(table, results)


def test_the_tuned_grid_says_who_gains_and_whether_the_order_changes():
    seeds.TUNED.update(fp=5, mean=10, gnnmim=10)
    levels = {"fp": (0.8, 0.802), "mean": (0.7, 0.65), "gnnmim": (0.75, 0.85), "pcfi": (0.9, None)}
    found = tuned_grid(levels)
    assert found.answer() == (
        "Tuning changes the order, over 2 columns and 5 seeds: from Feature Propagation, GNNmim "
        "and Mean fill to GNNmim, Feature Propagation and Mean fill. Clearly, GNNmim passes "
        "Feature Propagation. Tuning clearly helps GNNmim (+0.100 ± 0.000). Tuning clearly harms "
        "Mean fill (−0.050 ± 0.000). Tuning makes no difference beyond 1 point to Feature "
        "Propagation (+0.002 ± 0.000)."
    )
    assert [row["Over"] for row in found.rows()] == [f"2 columns, {n} seeds" for n in (5, 10, 10)]


def test_a_lower_loss_is_a_gain_and_label_inputs_stay_out_of_the_order():
    levels = {"fp": (0.5, 0.4), "mean": (0.7, 0.6), "gnnmim-plus": (0.1, 0.9)}
    text = tuned_grid(levels, "log_loss").answer()
    assert "keeps the order of the methods without label inputs" in text
    assert ": Feature Propagation and Mean fill. " in text
    assert "harms GNNmim+ (−0.800" in text


def test_a_method_with_nothing_to_tune_is_in_the_order_and_has_no_gain():
    found = tuned_grid({"fp": (0.7, 0.85), "ensemble": (0.8, None)})
    assert list(found.gains()) == ["fp"]
    text = found.answer()
    assert "Clearly, Feature Propagation passes Ensemble. Ensemble also trains on valid" in text
    assert tuned.scope(found.table).endswith("Ensemble has nothing to tune.")
    absent = tuned_grid({"fp": (0.7, None), "ensemble": (0.8, None)})
    assert absent.answer().endswith("Run computes them.")


def test_the_figures_of_an_empty_atlas_claim_nothing(tmp_path):
    text = markdown(Atlas(tmp_path))
    assert text.startswith("The atlas has 0 results")
    assert "Of 6 claims, 6 are not computed." in text
