import json

import plotly.graph_objects as go
import pytest

from gmdash.datasets.source import _load
from gmdash.missingness import MECHANISMS
from tests.ui.steps import control, notices, run_to_the_end

TINY = {"synthetic.nodes": "60", "epochs": "3"}


def figures(app):
    """Every chart on the page, each checked by Plotly's own validators."""
    mounted = (json.loads(element.proto.json) for element in app.get("bidi_component"))
    return {data["name"]: go.Figure(data["figure"]) for data in mounted}


def test_explore_shows_the_bound_at_once_and_convergence_with_egs(open_page, engine):
    app = open_page(**TINY, seeds="1")
    assert "egs" not in figures(app)
    assert figures(app)["information"].data[0].y[0] == -1  # the trivial bound, before any run
    control(app.multiselect, "Explore:method").set_value(["egs"]).run()
    found = figures(run_to_the_end(app, engine))
    assert found["egs"].data[0].y[-1] < 1e-6
    assert len(found["information"].data[-1].y) == 11


def test_a_preset_sets_its_values_and_switches_off_when_they_move(open_page):
    app = open_page(mechanism="fd-mnar")
    control(app.toggle, "Explore:preset:strong").set_value(True).run()
    assert "fd-mnar.ratio=4.0 --set fd-mnar.quantile=0.5" in app.code[0].value
    assert control(open_page(**app.query_params).toggle, "Explore:preset:strong").value
    control(app.number_input, "Explore:fd-mnar.ratio").set_value(3).run()
    assert not control(app.toggle, "Explore:preset:strong").value

    control(app.toggle, "Explore:preset:egs-paper").set_value(True).run()
    assert "hidden=1024" in app.code[0].value
    control(app.toggle, "Explore:preset:egs-paper").set_value(False).run()
    assert "hidden" not in app.code[0].value


@pytest.mark.parametrize(("name", "value"), [("lambda1", 0), ("lambda2", -1), ("kappa", 0)])
def test_invalid_egs_settings_get_a_plain_message(open_page, name, value):
    app = open_page("EGS")
    control(app.number_input, f"EGS:egs.{name}").set_value(value).run()
    assert f"egs.{name} cannot be" in notices(app)
    assert "less than or equal to 1" in notices(open_page("EGS", **{"egs.kappa": "2"}))


def test_egs_with_every_ablation_and_sensitivity(open_page, engine):
    extras = {
        "ablation": ["no-lambda1", "no-lambda2", "neither", "si"],
        "sensitivity": ["lambda1", "lambda2", "kappa", "hidden"],
    }
    app = run_to_the_end(open_page("EGS", **TINY, **extras, seeds="1"), engine)
    scores = app.table[0].value.set_index("Method")["Macro-F1"]
    assert len(scores) == 8
    assert scores["egs without both"] == scores["fp"]
    found = figures(app)
    assert [len(found[f"sensitivity-{name}"].data[1].y) for name in extras["sensitivity"]] == [
        6,
        5,
        6,
        5,
    ]
    assert len(found["printed"].data[1].y) == 35


@pytest.mark.parametrize("rate", ["0", "0.4", "1"])
@pytest.mark.parametrize("mechanism", MECHANISMS.names)
def test_missingness_draws_every_mechanism(open_page, mechanism, rate):
    found = figures(
        open_page("Missingness", **{"synthetic.nodes": "60"}, mechanism=mechanism, rate=rate)
    )
    hidden = [sum(row) for row in found[f"matrix-{mechanism}"].data[0].z]
    columns = 4 if mechanism == "mar" else 5
    assert sum(hidden) / 60 / columns == pytest.approx(float(rate), abs=0.1)
    assert ("tree" in found) == (mechanism == "cd-mnar")


def test_a_setting_that_does_not_fit_the_graph_is_a_message(open_page):
    app = open_page("Missingness", **{"cd-mnar.target": "7"})
    assert "the classes of this graph are 0" in app.error[0].value


@pytest.mark.parametrize("dataset", ["us-counties", "citeseer", "nba"])
@pytest.mark.parametrize("title", ["Datasets", "Missingness"])
def test_gaps_unlabelled_nodes_and_wide_tables(open_page, mirror, title, dataset):
    app = open_page(title, dataset=dataset)
    assert not app.error
    assert len(figures(app)) >= 4


def test_the_bound_page_survives_a_dataset_that_cannot_be_had(open_page, tmp_path, monkeypatch):
    (tmp_path / "gnnmim").mkdir()
    (tmp_path / "gnnmim" / "air.pt").write_text("not the file")
    monkeypatch.setenv("GMDASH_DATA", str(tmp_path))
    _load.cache_clear()
    app = open_page("Bound", dataset=["air", "synthetic"], d="1", p0="0.1", p1="0.9")
    assert "wrong hash" in app.error[0].value
    assert list(app.table[0].value["Dataset"]) == ["synthetic"]
    assert figures(app)["exact"].data[-1].y[50] == pytest.approx(-0.265502, abs=1e-6)
