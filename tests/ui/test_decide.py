import re

import pytest

from gmdash.engine.client import Client
from gmdash.errors import InputError
from gmdash.runs.run import Run
from gmdash.ui.server import deciders, visitor
from tests.support import ENDLESS, small_run, until
from tests.ui.steps import answer, control, figures, notices, run_to_the_end

TIE = {"method": ["mean", "median"], "synthetic.nodes": "120", "epochs": "5"}
TIE |= {"seeds": "2", "rate.values": "0.5", "mechanism": "u-mcar"}


def at_rest(app, engine):
    until(lambda: not deciders.active(Client(engine)))
    return app.run()


def test_decide_adds_seeds_and_the_link_keeps_the_decision(open_page, engine):
    app = run_to_the_end(open_page(**TIE, **{"decide.max_seeds": "7"}), engine)
    assert "no clear difference" in answer(app)
    app = at_rest(app.button(key="decide-point").click().run(), engine)
    assert re.search("At μ = 0.5, on (up to )?[57] seeds: ", answer(app))
    assert "no clear difference" not in answer(app)
    assert "--max-seeds 7" in app.code[0].value
    assert max(figures(app)["decision-point"].data[1].x) in (5, 7)

    control(app.text_input, "Explore:point:decide.claim").set_value("3").run()
    assert "write 0.03" in notices(app)
    control(app.text_input, "Explore:point:decide.claim").set_value("0.9").run()
    control(app.text_input, "Explore:point:decide.margin").set_value("0.8").run()
    again = open_page(**app.query_params)
    assert (answer(again), notices(again)) == (answer(app), "")
    assert "is equivalent to" in answer(again)
    (whose,) = re.findall("read as a gain of “(.*?)”", " ".join(own.value for own in again.caption))
    assert f"{whose} is equivalent to" in answer(again)
    means = figures(again)["decision-point"].data[1].y
    swapped = open_page(**again.button(key="swap-point").click().run().query_params)
    assert answer(swapped) == answer(app)
    assert f"a gain of “{whose}”" not in " ".join(own.value for own in swapped.caption)
    assert list(figures(swapped)["decision-point"].data[1].y) == [-own for own in means]
    assert swapped.code[0].value != app.code[0].value
    assert "no clear difference" in answer(again.button(key="close-point").click().run())


@pytest.fixture
def deciding(open_page, engine, monkeypatch):
    """A page, and its decision, whose look never ends."""
    endless = [small_run(training=ENDLESS)]
    monkeypatch.setattr(Client, "submit", lambda *_: engine.submit(endless))
    app = open_page(rate="0.3", method=["gnnmim", "fp"], **{"decide.margin": "0"})
    app.button(key="decide-point").click().run()
    (decider,) = deciders.active(Client(engine))
    until(lambda: decider.job)
    yield app, decider
    for own in deciders.active(Client(engine)):
        own.stop()


@pytest.mark.parametrize("button", ["halt-point", "stop"])
def test_stop_ends_the_look_and_no_other_follows(deciding, button):
    app, decider = deciding
    app.run().button(key=button).click().run()
    assert (decider.active, decider.job.state) == (False, "stopped")
    assert app.button(key="seeds-point").label.startswith("Add seeds")


def test_a_new_rule_restarts_the_work_and_another_tabs_rule_does_not(deciding, open_page, engine):
    app, decider = deciding
    other = open_page(**dict(app.query_params) | {"decide.claim": "0.03"})
    assert deciders.active(Client(engine)) == [decider]
    control(app.text_input, "Explore:point:decide.max_seeds").set_value("40").run()
    other.run()
    (restarted,) = deciders.active(Client(engine))
    assert restarted.comparisons[0].rule.max_seeds == 40


def test_a_margin_must_suit_every_score_of_a_report(open_page):
    app = open_page("Report", score=["log_loss", "f1"], decide="checks", **{"decide.margin": "2"})
    assert "write 0.02" in notices(app)
    assert not app.error


def test_a_shared_server_keeps_to_its_seeds(open_page, monkeypatch):
    monkeypatch.setattr(visitor, "limited", lambda: True)
    app = open_page(rate="0.3", decide="point", **{"decide.max_seeds": "80"})
    assert "seeds can be at most 10" in notices(app)
    assert "--max-seeds 10" in app.code[0].value


@pytest.mark.parametrize(
    ("title", "query"),
    [
        ("Explore", {}),
        ("EGS", {}),
        ("EGS", {"view": "structure", "compare": "links"}),
        ("Report", {}),
    ],
)
def test_each_unclear_lead_opens_a_card_from_the_atlas(open_page, engine, title, query):
    buttons = [own.key for own in open_page(title, **query).button if own.key]
    names = [key.removeprefix("decide-") for key in buttons if key.startswith("decide-")]
    assert names
    app = open_page(title, **query, decide=names)
    scopes = [own for own in app.caption if own.value.startswith("The interval")]
    assert len(scopes) == len(names)
    assert all("not about new data" in own.value for own in scopes)
    assert not app.error
    assert not deciders.active(Client(engine))  # a link starts no work


def test_an_open_claim_offers_its_next_look_and_says_why_that_was_refused(
    open_page, engine, monkeypatch
):
    app = open_page("Benchmarks", view="claims")
    name = next(button.key for button in app.button if button.label == "Decide")
    button = app.button(key=name).click().run().button(key=f"compute-{name}")
    assert re.match(r"Compute up to \d+ seeds \([\d,]+ runs", button.label)

    def refuse(*_):
        raise InputError("Too much at once.")

    monkeypatch.setattr(Run, "check", refuse)
    button.click().run()
    until(lambda: not engine.jobs[-1].active)
    assert "Too much at once" in app.run().error[0].value
    assert not [b for b in app.button(key=name).click().run().button if "Compute" in b.label]
