import re

import pytest

from gmdash.engine import quotas
from gmdash.methods import METHODS
from gmdash.papers import ferrini, seeds, tuned
from gmdash.ui.pages.benchmarks import VIEWS
from gmdash.ui.server import visitor
from tests.support import until
from tests.ui.steps import answer, control, figures, notices
from tests.ui.test_what_ifs import shown


@pytest.mark.parametrize(
    ("page", "view"),
    [*(("Benchmarks", view) for view in VIEWS), ("Shift", "dots"), ("Shift", "crossed")],
)
def test_each_view_shows_the_atlas_with_no_dataset_at_hand(
    open_page, monkeypatch, home, page, view
):
    monkeypatch.delenv("GMDASH_DATA")
    app = open_page(page, view=view)
    assert not app.error
    assert any("from the atlas" in caption.value for caption in app.caption)
    assert all(figure.data for figure in figures(app).values())
    assert re.search(r"\d", answer(app))
    assert not (home / "data").exists()


def test_explore_has_results_before_any_click(open_page):
    found = figures(open_page())
    assert len(found["f1"].data[1].y) == 11
    assert found["loss"].data
    assert len(found["slice"].layout.shapes) == 3


def test_an_absent_cell_is_estimated_then_computed_and_joins_the_ranking(open_page, engine):
    subset = {"dataset": "breast-cancer", "mechanism": "u-mcar", "method": ["median", "fp", "zero"]}
    assert "Median fill" in open_page("Benchmarks", view="rankings", **subset).info[0].value
    app = open_page("Benchmarks", **subset)
    assert figures(app)["grid"].data[0].text[0][0] == "–"
    button = app.button(key="compute-cell")
    assert button.label.startswith("Compute this cell (55 runs, roughly")
    button.click().run()
    until(lambda: not engine.jobs[-1].active)
    texts = [row[0] for row in figures(app.run())["grid"].data[1].text]
    assert [text.endswith("•") for text in texts] == [True, False, False]
    app = control(app.segmented_control, "Benchmarks:view").set_value("rankings").run()
    assert set(figures(app)["ranks"].data[0].y) == set(map(METHODS.title, subset["method"]))


def test_a_tuned_cell_is_computed_with_its_defaults(open_page, engine, monkeypatch):
    monkeypatch.setattr(tuned, "TRIALS", 2)
    monkeypatch.setattr(seeds, "TUNED", {"mean": 2})
    subset = {"dataset": "breast-cancer", "mechanism": "u-mcar", "method": "mean"}
    app = open_page("Benchmarks", settings="tuned", **subset)
    assert "No cell is computed" in answer(app)
    assert figures(app)["grid-tuned"].data[0].text[0][0] == "–"
    assert "μ = 0.5 only" in shown(app.caption)
    app.button(key="compute-cell").click().run()
    until(lambda: not engine.jobs[-1].active)
    assert re.search(r"Mean fill \\?\(.*± ", answer(app.run()))
    assert figures(app)["grid-tuned"].data[1].text[0][0].endswith("•")


def test_rankings_keep_label_inputs_apart(open_page):
    app = open_page(
        "Benchmarks", view="rankings", dataset="air", method=["fp", "zero", "label-prop"]
    )
    assert set(figures(app)["ranks"].data[0].y) == {"Feature Propagation", "Zero fill"}
    assert "With the training labels as input, Label Propagation is" in answer(app)


def test_the_whole_grid_fits_a_shared_server(open_page, monkeypatch):
    monkeypatch.setattr(visitor, "limited", lambda: True)
    monkeypatch.setitem(quotas.CHOICES, "method", 2)
    app = open_page("Benchmarks", dataset="air", mechanism="u-mcar")
    assert len(figures(app)["grid"].data[1].z) == len(ferrini.COMPARED)


def test_verify_recomputes_and_compares(open_page, engine):
    app = open_page("Benchmarks", dataset="breast-cancer", mechanism="s-mcar", method="label-prop")
    app.session_state["verify"] = True
    app.run().button(key="verify-all").click().run()
    until(lambda: not engine.jobs[-1].active)
    assert "Verified: 55 of 55 runs give" in app.run().get("progress")[0].proto.text


def test_any_shift_can_be_chosen(open_page):
    app = open_page(
        "Shift", mechanism="s-mcar", rate="0.2", test_mechanism="mar", test_rate=["0,33", "0.1"]
    )
    assert not notices(app)
    found = figures(app)
    assert len(found) == len(ferrini.DENSE)  # no MNAR, so no strong preset beside them
    assert [t.name for t in found["dots-air-0"].data] == [
        "no shift",
        "At random (MAR) at 0.1",
        "At random (MAR) at 0.33",
    ]
    assert "cannot be 50" in notices(open_page("Shift", test_rate="50"))


@pytest.mark.parametrize("view", ["dots", "crossed"])
def test_shift_names_custom_settings_and_the_strong_panel_replaces_none(open_page, view):
    def shown(**settings):
        app = open_page("Shift", view=view, dataset="air", method="fp", **settings)
        return len(figures(app)), " ".join(c.value for c in app.caption).replace("\\", "")

    panels, text = shown(**{"fd-mnar.ratio": "9"})
    assert panels == 1
    assert "fd-mnar.ratio=9" in text
    assert "would replace your Ratio r = 9 for Feature-dependent" in text
    panels, text = shown(**{"fd-mnar.tail": "low"})
    assert panels == 2
    assert "Ratio r = 4, Quantile = 0.5 and Tail = low for Feature-dependent" in text


@pytest.mark.parametrize("page", ["Benchmarks", "Shift"])
def test_an_empty_subset_and_an_unknown_view(open_page, page):
    app = open_page(page, method="", view="best")
    assert app.info[0].value == "Pick at least one of each."
    assert "Unknown view 'best'" in notices(app)
