"""Runs jobs on warm workers and puts their results in the store.

Work belongs to the engine, not to whoever asked for it: a page may come and go. Its `JobQueue`
tracks the jobs, and its `Feeders` take their batches to the workers.
"""

import atexit
import math
import threading
from collections.abc import Iterable, Sequence
from typing import Any, Self

from gmdash import machine
from gmdash.engine import quotas
from gmdash.engine.admission import admit
from gmdash.engine.feeders import Feeders
from gmdash.engine.job import Job, duration
from gmdash.engine.job_queue import JobQueue
from gmdash.engine.local_pool import LocalPool
from gmdash.engine.pool import Pool
from gmdash.errors import InputError, cause
from gmdash.runs.task import Curves, Task
from gmdash.runs.task_list import TaskList
from gmdash.store.found import Found
from gmdash.store.store import Store

GPU_WORKERS = 4  # by default; each takes GPU memory just by being there


def open_pool(
    workers: int | None, device: str = "auto", scheduler: str | None = None, ahead: bool = False
) -> Pool:
    """A cluster if there is a scheduler; else local workers, by default one per core."""
    if scheduler is None:
        return LocalPool(
            workers or machine.resources().workers, device, workers or GPU_WORKERS, ahead
        )
    if workers:
        raise InputError("--workers is for this machine. With --scheduler, leave it out.")
    from gmdash.engine.dask_pool import DaskPool

    return DaskPool(scheduler, device)


class Engine:
    def __init__(self, store: Store, pool: Pool, spare: bool = True) -> None:
        """With `spare`, it keeps a further worker once it has visitors."""
        self.pool, self._queue = pool, JobQueue(store)
        self._feeders = Feeders(self._queue, pool, spare)
        atexit.register(self.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def store(self) -> Store:
        return self._queue.store

    @store.setter
    def store(self, store: Store) -> None:
        self._queue.store = store

    @property
    def provenance(self) -> dict[str, str]:
        """Empty until a worker is ready."""
        return self._feeders.provenance

    def warm(self, for_visitors: bool = False) -> None:
        """Start all workers ahead of need, for visitors the spare one too. This does not wait."""
        self._feeders.expects_visitors = for_visitors
        self.pool.expect(self.pool.size)
        self._feeders.start(self.pool.size)

    def submit(
        self,
        tasks: Sequence[Task],
        label: str = "",
        origin: Any = None,
        fresh: Iterable[Task] = (),
        visitor: str = "",
    ) -> Job:
        """Compute, in order, the tasks that have no result yet, and those in `fresh` anyway.

        A job with a `visitor` is held to a shared server's limits.
        """
        self._queue.add(job := Job(tasks, label, origin, visitor), fresh)
        self.pool.expect(len(job.pending))
        threading.Thread(target=self._prepare, args=(job,), daemon=True).start()
        return job

    def stop(self, job: Job) -> None:
        """Finished results stay, and tasks that another job waits for go on."""
        self._queue.end([job])

    def forget(self, digest: str) -> None:
        """End all work on a user's graph, and delete its results."""

        def uses_it(job: Job) -> bool:
            datasets = {task.source.dataset for task in job.tasks.values()}
            return any(dataset.identity().get("digest") == digest for dataset in datasets)

        with self._queue.changed:
            self._queue.remove(uses_it)
            self.store.forget(digest)

    @property
    def starting(self) -> bool:
        """Whether workers were asked for and none is ready yet."""
        return bool(self._feeders.workers) and not self.provenance

    @property
    def jobs(self) -> list[Job]:
        """Oldest first."""
        return list(self._queue.jobs)

    def waiting(self, tasks: Sequence[Task], visitor: str | None = None) -> set[str]:
        """The keys of those tasks that are queued or running, for this visitor or for anyone."""
        keys = TaskList.of(tasks).by_key.keys()
        return {key for job in self._queue.active(visitor) for key in job.pending.keys() & keys}

    def results(self, tasks: Sequence[Task], visitor: str | None = None) -> Found:
        """What is known of these tasks. While one is computed again, only a success stands."""
        tasks = TaskList.of(tasks)
        return self.store.results(tasks, self.waiting(tasks, visitor))

    def curves(self, tasks: Sequence[Task], visitor: str | None = None) -> dict[str, Curves]:
        """The curves of finished tasks, and of running ones so far."""
        with self._queue.changed:
            waiting, running = self.waiting(tasks, visitor), self._queue.live
            live = {key: dict(running[key]) for key in waiting if key in running}
        return self.store.curves(task for task in tasks if task.key not in waiting) | live

    def queue(self) -> list[str]:
        """The visitors who have work, in the order in which they are next served."""
        return self._queue.visitors()

    def progress(self, job: Job) -> tuple[float, str]:
        """The share done, and a line that says what is happening."""
        if download := job.download:
            received, total = download
            text = f"Downloading: {received / 1e6:.1f} of {total / 1e6:.1f} MB"
            return min(received / total, 1), text
        share, text = job.finished / len(job.tasks), f"{job.finished:,} of {len(job.tasks):,} done"
        if job.state == "preparing" or not self.provenance:
            return share, f"{text} · getting ready ({self.pool.label})"
        size = self.pool.size
        with self._queue.changed:
            work = job.work_left()
            workers, queue = size / max(1, len(self._queue.active())), self.queue()
        if job.visitor in queue and len(queue) > 1:
            text += f" · place {queue.index(job.visitor) + 1} of {len(queue)} in the queue"
        if work is not None:
            text += f" · about {duration(work / min(workers, len(job.units) or 1))} left"
        return share, text

    def close(self) -> None:
        atexit.unregister(self.close)
        self._queue.close()
        self._feeders.join()
        self.store.database.flush()
        self.pool.close()

    def _prepare(self, job: Job) -> None:
        try:
            with self._queue.changed:
                tasks = list(job.pending.values())
                if job.visitor:
                    quotas.check_queue(self._queue.active(job.visitor))
            if job.visitor:
                # The others are noted as they end. Until then, anyone may come to compute them.
                stored = self.store.errors(job.tasks.values()).keys() - {task.key for task in tasks}
                self.store.note(job.visitor, map(job.tasks.__getitem__, stored))
            self._feeders.start(len(tasks))
            admit(job, tasks, min(self.pool.memory, quotas.RUN_BYTES if job.visitor else math.inf))
        except Exception as error:
            self._queue.end([job], cause(error))
        self._queue.begin(job)
