import os
import shutil
import sys
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import ROOT, missing, served

expect.set_options(timeout=120_000)
BROWSERS = ("chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="session")
def browser():
    path = os.environ.get("GMDASH_BROWSER") or next(filter(None, map(shutil.which, BROWSERS)), None)
    if not path:
        missing("no browser: install Chromium, or point GMDASH_BROWSER at it")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@pytest.fixture(scope="session")
def url(browser, tmp_path_factory):
    """A server started as `streamlit run app.py`."""
    command = [sys.executable, "-m", "streamlit", "run", "app.py", "--server.headless=true"]
    environment = os.environ | {"GMDASH_HOME": str(tmp_path_factory.mktemp("served"))}
    with served(command, "--server.port", cwd=ROOT, env=environment) as (_, address):
        yield address


@pytest.fixture
def page(browser):
    """Every journey also checks for script errors and for requests that leave this machine."""
    context = browser.new_context(viewport={"width": 1440, "height": 900})
    page, faults = context.new_page(), []
    page.set_default_timeout(120_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on(
        "request",
        lambda r: urlsplit(r.url).hostname in (None, "127.0.0.1") or faults.append(r.url),
    )
    yield page
    exceptions = page.get_by_test_id("stException").all_inner_texts()
    context.close()
    assert not faults + exceptions
