"""A Dask cluster as the engine's workers.

Batches and graphs go out through the scheduler, and results come back to this machine's store, so
the workers need neither a shared disk nor a network beyond the cluster. Dask itself repeats a batch
whose worker died. Only a batch's return value is stored; streamed points are for watching.
"""

import logging
import math
import pickle
import threading
import time
import uuid
import warnings
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from gmdash.datasets import Source
from gmdash.errors import InputError, RunError, cause
from gmdash.experiments import cluster_side
from gmdash.experiments.pool import KILLED, Finished
from gmdash.experiments.task import Curves
from gmdash.experiments.working import Batch, extend, failed

CONNECT_SECONDS = 5
POLL_SECONDS = 0.1
CENSUS_SECONDS = 2


class Cluster:
    shares_memory = False

    def __init__(self, address: str, device: str = "auto") -> None:
        try:
            from distributed import Client
            from distributed.comm import resolve_address
        except ImportError:
            raise InputError(
                "--scheduler needs Dask. In gmdash's folder, run: pip install '.[cluster]'"
            ) from None
        self.address, self.device = address, device
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # we say what happened
        try:
            resolve_address(address)  # a client that fails on this cannot shut down cleanly
            self.client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError):
            raise InputError(
                f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, and "
                "give the address that it prints."
            ) from None
        self.topic = f"gmdash-{uuid.uuid4().hex}"
        self.listeners: dict[str, Callable[[Any], None]] = {}
        self.client.subscribe_topic(self.topic, self._hear)
        self._workers: list[dict[str, Any]] = []
        self._counted = -math.inf

    async def _hear(self, event: tuple[float, Any]) -> None:
        name, *news = event[1]
        if listener := self.listeners.get(name):
            listener(news)

    def _census(self) -> list[dict[str, Any]]:
        """Workers come and go, as a batch system grants and ends their jobs."""
        if time.monotonic() - self._counted > CENSUS_SECONDS and self.client.status == "running":
            self._counted = time.monotonic()
            with suppress(OSError):  # the next batch will tell of a lost scheduler
                self._workers = list(self.client.scheduler_info(n_workers=-1)["workers"].values())
        return self._workers

    @property
    def size(self) -> int:
        return max(1, len(self._census()))

    @property
    def memory(self) -> float:
        return max((w["memory_limit"] or math.inf for w in self._census()), default=math.inf)

    @property
    def label(self) -> str:
        count = len(self._census())
        return f"{count} cluster worker{'s' * (count != 1)}"

    def worker(self) -> "Slot":
        return Slot(self)

    def close(self) -> None:
        self.client.close()


@lru_cache(maxsize=4)
def _packed(source: Source) -> bytes:
    return zlib.compress(pickle.dumps(source.load()), 1)


class Slot:
    """Keeps one batch at a time on the cluster, on whichever worker the scheduler picks."""

    def __init__(self, cluster: Cluster) -> None:
        self.cluster, self.client, self.alive = cluster, cluster.client, True

    def interrupt(self) -> None:
        self.alive = False

    close = interrupt

    def _wait(self, future: Any, wanted: Callable[[], bool]) -> bool:
        """Whether it ended while it was wanted."""
        ended = threading.Event()
        future.add_done_callback(lambda _: ended.set())
        while not ended.wait(POLL_SECONDS):
            if not (self.alive and wanted()):
                return False
        if future.status == "cancelled":
            raise InputError(
                f"The connection to the scheduler at {self.cluster.address} was lost. "
                "Finished runs are stored."
            )
        return True

    def wait_until_ready(self) -> dict[str, str]:
        future = self.client.submit(cluster_side.ready, self.cluster.device, pure=False)
        if not self._wait(future, lambda: True):
            raise RunError("Stopped while waiting for the cluster's workers.")
        try:
            self.provenance: dict[str, str] = future.result()
        except Exception as error:
            raise InputError(f"The cluster's workers cannot run gmdash. {cause(error)}") from None
        return self.provenance

    def compute(
        self, batch: Batch, curves: Sequence[Curves], wanted: Callable[[], bool]
    ) -> Iterator[Finished]:
        from distributed import KilledWorker

        graph, worker = None, None
        try:
            while isinstance(reply := self._send(batch, graph, worker, curves, wanted), str):
                graph, worker = _packed(batch[0][0].source), reply
        except KilledWorker:
            for index, unit in enumerate(batch):
                yield Finished(index, failed(unit, KILLED), self.provenance)
            return
        for finished, whole in reply or ():
            curves[finished.unit].clear()
            curves[finished.unit].update(whole)
            yield finished

    def _send(
        self,
        batch: Batch,
        graph: bytes | None,
        worker: str | None,
        curves: Sequence[Curves],
        wanted: Callable[[], bool],
    ) -> Any:
        """The finished units, or the address of a worker that lacks the graph; None if stopped."""
        cluster, name = self.cluster, f"gmdash-{uuid.uuid4().hex}"

        def listen(news: list[Any]) -> None:
            restarted, increments = news
            for known in curves if restarted else ():
                known.clear()
            for index, more in increments:
                extend(
                    curves[index], {n: {m: list(v) for m, v in c.items()} for n, c in more.items()}
                )

        cluster.listeners[name] = listen
        keys = [task.key for unit in batch for task in unit]
        # As bytes, which Dask passes on without looking inside.
        order = pickle.dumps((batch, keys, graph, cluster.device, cluster.topic, name))
        preferred = {"workers": [worker], "allow_other_workers": True} if worker else {}
        try:
            with warnings.catch_warnings(action="ignore"):  # that a graph is a large message
                future = self.client.submit(cluster_side.compute, order, key=name, **preferred)
            if self._wait(future, wanted):
                return future.result()
            future.cancel()
            self.client.run(cluster_side.stop, name, on_error="ignore")
            return None
        finally:
            del cluster.listeners[name]
