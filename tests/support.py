"""Small graphs, runs and processes for the tests."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import numpy as np
import psutil
import pytest
import torch

from gmdash.datasets import Graph, Source
from gmdash.datasets.offline import Synthetic
from gmdash.datasets.splits import Stratified
from gmdash.experiments.run import Gaps, Run, pose
from gmdash.methods.gnnmim import GnnMim
from gmdash.missingness.mcar import UMcar
from gmdash.training import Training

ROOT = Path(__file__).parent.parent
GMDASH = [sys.executable, "-m", "gmdash"]
QUICK = Training(epochs=6, hidden=8)
ENDLESS = Training(epochs=1_000_000, patience=1_000_000)
NEEDS_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA GPU")
DEVICES = ["cpu", pytest.param("cuda", marks=NEEDS_GPU)]


def missing(reason):
    """Skip for want of something that a user may lack and CI must have."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def toy_graph(nodes=60, edges=150, classes=3, seed=0):
    """Three continuous columns, a binary one and a constant one. Node 0 is isolated."""
    rng = np.random.default_rng(seed)
    y = np.arange(nodes) % classes
    x = rng.normal(size=(nodes, 5)) * [1, 2, 30, 1, 0] + np.outer(y, [2, 1, 0, 0, 0]) + 4
    x[:, 3] = x[:, 3] > 4
    return Graph.build(x, y, rng.integers(1, nodes, (edges, 2)))


def quick(method, **settings):
    """The method with every cap on epochs lowered."""
    caps = {name: 4 for name in method.model_fields if name.endswith("epochs")}
    return method(**caps | settings)


def toy_problem(graph=None, rate=0.4, seed=0):
    graph = graph or toy_graph()
    return pose(graph, Stratified().draw(graph, seed), UMcar().draw(graph, rate, seed), seed)


def small_run(**changes):
    run = Run(Source(Synthetic(nodes=120)), Gaps(UMcar(), 0.3), GnnMim(), training=QUICK)
    return replace(run, **changes)


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return value


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def get(url):
    try:
        with build_opener(ProxyHandler({})).open(url, timeout=5) as response:
            return response.read()
    except OSError:
        return None


def running(processes):
    def alive(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return [process for process in processes if alive(process)]


@contextmanager
def started(command, **options):
    """A process in a group of its own, as a terminal would start it."""
    process = psutil.Popen(
        command,
        start_new_session=True,
        stdin=subprocess.DEVNULL,
        # A test run in the background inherits an ignored Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **options,
    )
    try:
        yield process
    finally:
        if process.poll() is None:
            process.kill()
        process.wait()


@contextmanager
def served(command, port_option="--port", **options):
    port = free_port()
    with started([*command, f"{port_option}={port}"], **options) as process:
        url = f"http://127.0.0.1:{port}"
        until(lambda: get(f"{url}/_stcore/health"))
        yield process, url
