import shlex

from tests.ui.steps import control, figures, notices, run_to_the_end
from tests.ui.test_what_ifs import SMALL, shown

POINT = SMALL | {"rate.values": "0.5"}


def test_the_switch_and_what_is_held_are_in_the_link_and_the_command(open_page):
    app = open_page(**POINT)
    control(app.toggle, "Explore:tuning").set_value(True).run()
    control(app.multiselect, "Explore:hold").select("lr").run()
    assert (app.query_params["tune"], app.query_params["hold"]) == ("16", "lr")
    plain, tuned = map(shlex.split, app.code[0].value.splitlines())
    assert tuned == [*plain, "--set", "lr=0.01", "--tune", "16"]
    control(app.toggle, "Explore:tuning").set_value(False).run()
    assert not {"tune", "hold"} & app.query_params.keys()
    assert "trials" not in figures(app)


def test_a_bad_budget_in_a_link_is_named_and_ignored(open_page):
    app = open_page(**POINT, tune="many")
    assert "tune cannot be many" in notices(app)
    assert not control(app.toggle, "Explore:tuning").value


def test_report_has_the_switch_too(open_page):
    app = open_page("Report", tune="4")
    assert app.code[0].value.endswith("--tune 4")
    assert list(app.table[0].value["Method"]) == ["Feature Propagation", "GNNmim", "Mean fill"]


def test_a_run_that_did_not_learn_is_marked(open_page, engine):
    nothing = {"dataset": "breast-cancer", "backbone": "mlp", "rate": "1", "rate.values": "0 1"}
    app = run_to_the_end(open_page(method="mean", seeds="2", epochs="20", **nothing), engine)
    assert list(app.table[0].value["Method"]) == ["Mean fill (did not learn)"]
    assert [text.endswith("†") for text in app.table[1].value["Mean fill"]] == [False, True]
    assert "† 2 did not learn" in shown(app.caption)
    rings = (own for own in figures(app)["f1"].data if own.marker.symbol == "circle-open")
    assert [(own.x, own.showlegend) for own in rings] == [((1,), False), ((None,), None)]
