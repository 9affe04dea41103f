"""What a user does and sees."""

import re

from playwright.sync_api import expect

from gmdash.datasets import DATASETS, SPLITS
from gmdash.methods import BACKBONES, METHODS
from gmdash.missingness import MECHANISMS
from gmdash.ui.navigation import MENUS
from gmdash.ui.widgets.inputs import option_titles


def pick(page, label, typed, title=None):
    """Typing opens the list again if the scroll that brought the box into view has closed it."""
    box = page.get_by_role("combobox", name=re.compile(f"{label}$"))
    box.click()
    box.fill(typed)
    page.get_by_role("option", name=title or typed, exact=True).click()


def at_rest(page):
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def choose(page, label, option):
    """Type a part's name in a box, and pick its title."""
    registries = (DATASETS, MECHANISMS, METHODS, BACKBONES, SPLITS)
    title = next((option_titles(own)(option) for own in registries if option in own.names), option)
    pick(page, label, option, title)
    expect(page).to_have_url(re.compile(f"={option}(&|$)"))


def go_to(page, title):
    """Through the menus."""
    (menu,) = (name for name, pages in MENUS.items() if title in pages)
    page.locator(".st-key-menus").get_by_role("button", name=menu).click()
    page.get_by_test_id("stPopoverBody").get_by_text(title, exact=True).click()
    expect(page.get_by_role("heading", name=title, exact=True).first).to_be_visible()


def press(page, key):
    page.locator(f".st-key-{key} button:visible").click()


def progress(page):
    return page.locator(".st-key-progress")


def run_to_the_end(page):
    press(page, "run")
    expect(progress(page)).to_contain_text(re.compile("All|Done"))


_POINTS = """(document.querySelector(`[data-chart="${name}"]`)?.data ?? [])
    .filter((trace) => trace.name)
    .reduce((sum, trace) => sum + trace.y.filter((y) => y !== null).length, 0)"""


def points(page, chart, more_than=0):
    """Wait until a chart's named traces have more points than that, and return how many."""
    test = f"([name, floor]) => {{ const n = {_POINTS}; return n > floor && n; }}"
    return page.wait_for_function(test, arg=[chart, more_than], polling=100).json_value()


def drawn(page, chart):
    expect(page.locator(f'[data-chart="{chart}"] .main-svg').first).to_be_visible()


def click_cell(page, chart, row, column):
    """Of a heatmap, by its place in the data."""
    page.wait_for_function(f"""document.querySelector('[data-chart="{chart}"]')?.content""")
    page.looks.after_an_action()  # first, as it can change the chart's width
    node = page.locator(f'[data-chart="{chart}"]')
    place = "({ _fullLayout: own }, [y, x]) => ({ x: own.xaxis.c2p(x), y: own.yaxis.c2p(y) })"
    node.locator(".nsewdrag").click(position=node.evaluate(place, [row, column]))


def table(page, within="scores"):
    rows = page.locator(f".st-key-{within} tbody tr").all()
    cells = ([text.strip() for text in row.locator("th, td").all_inner_texts()] for row in rows)
    return {first: rest for first, *rest in cells}


def upload(page, place, name, content):
    file = {"name": name, "mimeType": "text/csv", "buffer": content}
    page.locator("input[type=file]").nth(place).set_input_files(file)
    expect(page.get_by_text(name).first).to_be_visible()


def saved(page, key):
    with page.expect_download() as download:
        press(page, key)
    return download.value


def answer(page):
    return page.locator(".st-key-answer")


def points_in_view(page, chart, at_least):
    """Wait until that many points of a chart's named traces lie within its axes, and count them."""
    count = """([name, least]) => {
        const node = document.querySelector(`[data-chart="${name}"]`);
        const inside = (axis, at) => axis.d2p(at) >= -1 && axis.d2p(at) <= axis._length + 1;
        const { xaxis, yaxis } = node?._fullLayout ?? {};
        const seen = (node?.data ?? []).filter((trace) => trace.name).flatMap((trace) =>
            trace.y.filter((y, at) =>
                y !== null && inside(xaxis, trace.x[at]) && inside(yaxis, y)));
        return seen.length >= least && seen.length;
    }"""
    return page.wait_for_function(count, arg=[chart, at_least], polling=100).json_value()
