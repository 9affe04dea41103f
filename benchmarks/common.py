"""What the benchmarks share."""

import os
import platform
import sys
import time
from collections.abc import Callable
from importlib.metadata import version
from typing import TypeVar

from gmdash.experiments.engine import cores
from gmdash.experiments.worker import ENVIRONMENT

T = TypeVar("T")


def as_worker() -> None:
    """Restart with a worker's one thread and allocator settings, which the baseline gets too."""
    if any(os.environ.get(name) != value for name, value in ENVIRONMENT.items()):
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | ENVIRONMENT)
    print(f"{platform.machine()}, {cores()} cores, torch {version('torch')}\n")


def timed(work: Callable[..., T], *arguments: object) -> tuple[T, float]:
    started = time.perf_counter()
    return work(*arguments), time.perf_counter() - started
