"""Installed outside the checkout, gmdash trains and serves the same dashboard."""

import os
import shutil
import signal
import subprocess
import sys

import psutil
import pytest
from playwright.sync_api import expect

from tests.browser.steps import drawn, points, press
from tests.support import ROOT, running, served, until

PIP = [sys.executable, "-m", "pip", "-q"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]


def install(how, folder):
    clone = folder / "clone"
    unwanted = (".git", ".venv", ".*_cache", "__pycache__", "tests")
    shutil.copytree(ROOT, clone, ignore=shutil.ignore_patterns(*unwanted))
    if how == "wheel":
        subprocess.run([*PIP, "wheel", *OFFLINE, "-w", folder, clone], check=True)
        (package,) = folder.glob("*.whl")
    else:
        git = ["git", "-C", clone, "-c", "user.name=test", "-c", "user.email=test@example.org"]
        for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "test"]):
            subprocess.run([*git, *step], check=True)
        package = f"git+{clone.as_uri()}"
    subprocess.run([*PIP, "install", *OFFLINE, "--target", folder / "site", package], check=True)
    shutil.rmtree(clone)
    return folder / "site"


@pytest.mark.parametrize("how", ["wheel", "git"])
def test_installed(how, page, tmp_path, home):
    site = install(how, tmp_path)
    gmdash = [site / "bin" / "gmdash"]
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    located = [sys.executable, "-c", "from gmdash.cli.serve import _script; print(_script())"]
    assert subprocess.check_output(located, text=True, **options).startswith(str(site))
    run = [*gmdash, "run", "--rate=0.5", "--seeds=1"]
    assert subprocess.check_output(run, **options).split()[-2:] == [b"ok", b"atlas"]
    assert subprocess.check_output([*run, "--fresh"], **options).split()[-2:] == [b"ok", b"local"]

    with served([*gmdash, "--no-browser"], **options) as (server, url):
        sockets = server.net_connections()
        assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
        page.goto(f"{url}/Missingness")  # a deep link on a fresh server
        drawn(page, "tree")
        page.goto(f"{url}/?epochs=1000000&patience=1000000")
        expect(page.get_by_role("heading", name="Explore")).to_be_visible()
        press(page, "run")
        points(page, "loss")

        page.errors_expected = True
        children = server.children(recursive=True)
        os.killpg(server.pid, signal.SIGINT)
        until(lambda: not running([server, *children]), 30)
