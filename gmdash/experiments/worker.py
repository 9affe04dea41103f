"""A warm worker process, and the handle by which the engine drives it.

To the worker go a unit of tasks or STOP. Back come `Ready` once, then per unit any number of
curve increments and one `Done`.
"""

import importlib
import os
import platform
import queue
import signal
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from multiprocessing.connection import Pipe
from typing import Any

import gmdash
from gmdash.errors import InputError, RunError, cause
from gmdash.experiments.task import Curves, Result, Task

STOP = "stop"
FLUSH_SECONDS = 0.05
GRACE_SECONDS = 1.0

ENVIRONMENT = {
    # One thread each: results then do not depend on the number of cores or workers.
    **dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1"),
    # Have glibc reuse freed tensors. Mapping them anew each epoch can cost more than the epoch.
    "MALLOC_MMAP_THRESHOLD_": str(256 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(512 << 20),
}


@dataclass(frozen=True)
class Ready:
    provenance: dict[str, str]
    problem: str | None = None


@dataclass(frozen=True)
class Done:
    results: list[Result] | None  # None if it was stopped


class Worker:
    def __init__(self, device: str) -> None:
        from loky.backend.process import LokyProcess

        self._pipe, theirs = Pipe()
        # Unlike multiprocessing's, loky's processes do not run the Streamlit script again.
        self.process = LokyProcess(
            target=_serve, args=(theirs, device), env=ENVIRONMENT, daemon=True
        )
        self.process.start()
        theirs.close()

    def wait_until_ready(self) -> dict[str, str]:
        """The versions and hardware that it computes with."""
        try:
            ready: Ready = self._pipe.recv()
        except (EOFError, OSError):
            raise RunError("A worker process ended while starting.") from None
        if ready.problem:
            raise InputError(ready.problem)
        return ready.provenance

    def compute(
        self, unit: Sequence[Task], curves: Curves, wanted: Callable[[], bool]
    ) -> list[Result] | None:
        """Compute a unit, growing `curves` on the way. None if it stopped being wanted."""
        deadline = None
        try:
            self._pipe.send(unit)
            while deadline is None or time.monotonic() < deadline:
                if self._pipe.poll(FLUSH_SECONDS):
                    message = self._pipe.recv()
                    if isinstance(message, Done):
                        return message.results
                    _extend(curves, message)
                if deadline is None and not wanted():
                    self._pipe.send(STOP)
                    deadline = time.monotonic() + GRACE_SECONDS
        except (EOFError, OSError):
            self.kill()
            if wanted():
                error = "The worker process was killed, perhaps for lack of memory."
                return [Result(error=error)] * len(unit)
        self.kill()
        return None

    @property
    def alive(self) -> bool:
        return bool(self.process.is_alive())

    def kill(self) -> None:
        self.process.terminate()
        self.process.join()


def _extend(curves: Curves, more: Curves) -> None:
    for name, measures in more.items():
        # Replaced whole, so that a page never reads a curve whose measures differ in length.
        known = curves.get(name, {})
        curves[name] = {key: known.get(key, []) + values for key, values in measures.items()}


class _Stopped(Exception):
    pass


class _Reporter:
    """Collects curve points, sends them on at intervals, and raises once told to stop."""

    def __init__(self, pipe: Any, stop: threading.Event) -> None:
        self.pipe, self.stop = pipe, stop
        self.unsent: Curves = {}
        self.due = 0.0

    def __call__(self, curve: str, point: dict[str, float]) -> None:
        if self.stop.is_set():
            raise _Stopped
        measures = self.unsent.setdefault(curve, {})
        for name, value in point.items():
            measures.setdefault(name, []).append(value)
        if time.monotonic() >= self.due:
            self.flush()

    def flush(self) -> None:
        self.pipe.send(self.unsent)
        self.unsent, self.due = {}, time.monotonic() + FLUSH_SECONDS


def _listen(pipe: Any, units: "queue.SimpleQueue[Any]") -> None:
    """Hand on units, each with its stop flag. However the parent ends, end with it."""
    stop = threading.Event()
    try:
        while True:
            message = pipe.recv()
            if message == STOP:
                stop.set()
            else:
                stop = threading.Event()
                units.put((message, stop))
    finally:
        os._exit(0)


def _serve(pipe: Any, wanted_device: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    if hasattr(os, "nice"):
        os.nice(5)  # pages stay responsive while all cores train
    units: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(pipe, units), daemon=True).start()
    try:
        provenance = _warm_up(wanted_device)
    except Exception as error:
        pipe.send(Ready({}, cause(error)))
        return
    pipe.send(Ready(provenance))
    if units.empty():
        importlib.import_module("sklearn.tree")  # for cd-mnar; a second that nobody waits for now

    while True:
        unit, stop = units.get()
        report = _Reporter(pipe, stop)
        results: list[Result] | None
        try:
            results = [Result(v) for v in type(unit[0]).compute(unit, provenance["device"], report)]
        except _Stopped:
            results = None
        except Exception as error:
            results = [Result(error=cause(error))] * len(unit)
        report.flush()
        pipe.send(Done(results))


def _warm_up(wanted_device: str) -> dict[str, str]:
    import scipy.optimize  # noqa: F401  (scoring needs it, and its import is not a run's time)
    import torch

    from gmdash.kernels.simd import processor
    from gmdash.training.tensors import choose_device

    torch.set_num_threads(1)
    device = choose_device(wanted_device)
    return {
        "device": device,
        "hardware": torch.cuda.get_device_name() if device == "cuda" else processor(),
        "gmdash": gmdash.__version__,
        "python": platform.python_version(),
        **{name: version(name) for name in ("torch", "numba", "numpy", "scipy", "scikit-learn")},
    }
