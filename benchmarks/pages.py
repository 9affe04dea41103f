"""From a key press on a slider to the redrawn chart, in headless Chromium on the same cores."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from statistics import median

from playwright.sync_api import Page, sync_playwright

from benchmarks.common import DENSE_GRAPHS, timed
from gmdash.cli.output import print_table

MOVES = 7
THREE = "mechanism=cd-mnar&mechanism=fd-mnar&mechanism=rt-mcar"
# Name → address, and the chart that is drawn last.
CASES = {
    **{
        f"Missingness, {name}": (f"Missingness?dataset={name}", "rate-split")
        for name in DENSE_GRAPHS
    },
    "Missingness, tadpole, three mechanisms": (
        f"Missingness?dataset=tadpole&{THREE}",
        "rate-split",
    ),
    "Bound, exact model": ("Bound", "exact"),
}


def move(page: Page, chart: str) -> None:
    content = f"document.querySelector('[data-chart={chart}]').content"
    before = page.evaluate(content)
    page.get_by_role("slider").first.press("ArrowRight")
    page.wait_for_function(f"(before) => {content} && {content} !== before", arg=before)


def main() -> None:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "gmdash", "--no-browser", f"--port={port}"]
    rows = []
    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
        environment = os.environ | {"GMDASH_HOME": home}
        server = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)
        try:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.wait_for_timeout(8000)  # the server starts, and its workers warm up
            for name, (address, chart) in CASES.items():
                page.goto(f"http://127.0.0.1:{port}/{address}")
                page.locator(f"[data-chart={chart}] .main-svg").first.wait_for()
                page.wait_for_timeout(1500)
                seconds = [timed(move, page, chart)[1] for _ in range(MOVES)]
                rows.append({"page": name, "median s": median(seconds), "worst s": max(seconds)})
        finally:
            server.terminate()
            server.wait()
    print_table(rows)


if __name__ == "__main__":
    main()
