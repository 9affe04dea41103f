import csv
import json
import re
import shlex
import subprocess

from playwright.sync_api import expect

from tests.browser.steps import (
    answer,
    choose,
    drawn,
    points,
    points_in_view,
    press,
    progress,
    table,
)
from tests.support import GMDASH, served

ENDLESS = "synthetic.nodes=20000&epochs=1000000&patience=1000000&seeds=1"


def finished(page):
    expect(progress(page)).to_contain_text("done")
    return int(re.search(r"(\d+) (of|done)", progress(page).inner_text())[1])


def assert_the_first_screen_is_whole(page):
    """Without scrolling, the answer is above four panels that each have their content."""
    for chart, count in {"f1": 5 * 11, "information": 11 + 2 * 101, "egs": 5 * 4}.items():
        assert points_in_view(page, chart, count) == count
    expect(page.locator('[data-chart="slice"] .heatmap-label').nth(5 * 7 - 1)).to_be_visible()
    expect(answer(page)).to_contain_text(
        re.compile(
            r"^For μ from 0 to 0\.99, GNNmim clearly leads .*\s*At μ = 0\.5, GNNmim .* be told from"
        )
    )
    expect(page.get_by_text("of the non-zero values are left")).to_be_in_viewport()
    for card in ("curve", "information", "egs", "slice"):
        box = page.locator(f".st-key-{card}").bounding_box()
        assert answer(page).bounding_box()["y"] < box["y"] < box["y"] + box["height"] <= 900
        assert box["x"] + box["width"] <= 1440


def test_the_first_screen_and_the_first_run_need_no_data(page, home, monkeypatch):
    monkeypatch.delenv("GMDASH_DATA", raising=False)
    page.errors_expected = True  # once the server is gone
    with served([*GMDASH, "--no-browser", "--workers=1"]) as (_, url):
        page.goto(url)
        assert_the_first_screen_is_whole(page)
        information = page.locator(".st-key-information")
        expect(information).to_contain_text("Reference: bound if as sparse as Cora")
        expect(information).to_contain_text("needs features that are all 0 or 1")
        assert not re.search(
            "cd-mnar|gnnmim|label-prop", page.locator(".st-key-glance").inner_text()
        )

        press(page, "run")
        expect(page.locator(".st-key-stop button:visible")).to_be_enabled()
        assert points_in_view(page, "f1", 5 * 11) == 5 * 11  # the scores stay meanwhile
        expect(progress(page)).to_contain_text(re.compile(r"All 175 done in"))
        expect(page.get_by_text("15 from this machine")).to_be_visible()
        assert_the_first_screen_is_whole(page)
        for chart in ("loss", "validation"):
            points_in_view(page, chart, 15 * 50)


def test_pick_train_reload_and_agree_with_the_command_line(page, url, mirror, home):
    page.goto(f"{url}/?mechanism=u-mcar&method=gnnmim&rate=0.49&seeds=10&first_seed=100")
    choose(page, "Dataset", "tadpole")
    choose(page, "Mechanism", "cd-mnar")
    page.get_by_role("slider").press("ArrowRight")
    expect(page).to_have_url(re.compile(r"rate=0\.5&"))
    choose(page, "Methods", "fp")
    page.keyboard.press("Escape")
    expect(page.get_by_text("(MNAR) · μ = 0.5 · GNNmim, Feature Propagation")).to_be_visible()
    expect(page.get_by_text("ADNI releases")).to_be_visible()

    press(page, "run")
    points(page, "loss")
    points(page, "validation")
    points(page, "f1", more_than=points(page, "f1"))
    before = finished(page)
    assert before < 240
    page.reload()
    assert finished(page) >= before
    expect(progress(page)).to_contain_text("All 240 done")
    assert points(page, "f1", more_than=25) == 4 * 11
    drawn(page, "confusion-1")
    expect(answer(page)).to_contain_text(re.compile(r"At μ = 0\.5, .*GNNmim.*Feature Propagation"))

    # The command has an empty store of its own, so it really trains.
    command = [*GMDASH, *shlex.split(page.locator(".st-key-scores code").inner_text())[1:]]
    printed = subprocess.check_output(command, text=True).split("Means over seeds")[1]
    for method, (f1, accuracy, *_) in zip(("gnnmim", "fp"), table(page).values(), strict=True):
        assert re.search(f"tadpole +cd-mnar +0.5 +{method} +gcn +10 +{f1} +{accuracy}", printed)
    assert list(table(page)) == ["GNNmim", "Feature Propagation"]

    with page.expect_download() as download:
        press(page, "download")
    rows = list(csv.DictReader(download.value.path().read_text().splitlines()))
    expected = json.loads(subprocess.check_output([*command, "--format", "json"]))
    assert len(rows) == 220
    assert {(r["method"], int(r["seed"]), float(r["f1"])) for r in rows if r["rate"] == "0.5"} == {
        (r["method"], r["seed"], r["f1"]) for r in expected
    }


def test_curves_grow_in_place_whatever_the_controls_do_until_stop(page, url):
    page.goto(f"{url}/?{ENDLESS}&method=label-prop&method=gnnmim")
    drawn(page, "loss")
    expect(page.get_by_text(re.compile("trains on the (CPU|GPU)"))).to_be_visible()
    chart = page.locator('[data-chart="loss"]')
    node, place = chart.element_handle(), chart.bounding_box()

    press(page, "run")
    seen = points(page, "loss", more_than=points(page, "loss"))
    assert node.evaluate("node => node.isConnected")
    assert chart.bounding_box() == place

    choose(page, "Backbone", "mlp")
    expect(progress(page)).to_contain_text("With other settings")
    page.wait_for_timeout(1600)
    page.go_back()
    points(page, "loss", more_than=seen)

    press(page, "stop")
    expect(progress(page)).to_contain_text("Stopped with")
    scores = table(page)
    assert scores["Label Propagation"][0].startswith("0.")
    assert scores["GNNmim"][0] == "–"


def test_charts_follow_the_dark_theme(page, url):
    page.emulate_media(color_scheme="dark")
    page.goto(url)
    expect(page.locator('[data-chart="f1"] .xtitle')).to_have_css("fill", "rgb(232, 236, 242)")
