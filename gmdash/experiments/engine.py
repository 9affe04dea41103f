"""Runs jobs on warm workers and puts their results in the store.

Work belongs to the engine, not to whoever asked for it: a page may come and go. Each worker has a
thread here that feeds it.
"""

import atexit
import threading
import time
from collections.abc import Sequence
from typing import Any, Self

from gmdash.datasets.download import fetch
from gmdash.errors import RunError, cause
from gmdash.experiments.job import Job, duration
from gmdash.experiments.store import Store
from gmdash.experiments.task import Curves, Result, Task
from gmdash.experiments.worker import Worker

ENDED_JOBS_KEPT = 20


def cores() -> int:
    import loky

    return int(loky.cpu_count())


class Engine:
    def __init__(self, store: Store, workers: int, device: str = "auto") -> None:
        self.store, self.size, self.device = store, workers, device
        self.provenance: dict[str, str] = {}  # known once a worker is ready
        self._changed = threading.Condition()
        self._jobs: list[Job] = []
        self._live: dict[str, Curves] = {}  # the tasks being computed, by key
        self._workers: dict[threading.Thread, Worker | None] = {}
        self._closed = False
        atexit.register(self.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def warm(self, workers: int | None = None) -> None:
        """Start workers ahead of need. This does not wait for them."""
        with self._changed:
            while len(self._workers) < min(self.size, workers or self.size) and not self._closed:
                thread = threading.Thread(target=self._feed, daemon=True)
                self._workers[thread] = None
                thread.start()

    def submit(
        self, tasks: Sequence[Task], label: str = "", origin: Any = None, fresh: bool = False
    ) -> Job:
        """Compute, in order, the tasks that have no stored result; or all of them if `fresh`."""
        job = Job(tasks, label, origin)
        with self._changed:
            if not fresh:
                for key, result in self.store.results(tasks).items():
                    if result.error is None:
                        del job.pending[key]
            ended = [other for other in self._jobs if not other.active]
            dropped = ended[:-ENDED_JOBS_KEPT]
            self._jobs = [other for other in self._jobs if other not in dropped] + [job]
        threading.Thread(target=self._prepare, args=(job,), daemon=True).start()
        return job

    def stop(self, job: Job) -> None:
        """Finished results stay, and tasks that another job waits for go on."""
        with self._changed:
            job.end("stopped")

    @property
    def starting(self) -> bool:
        """Whether workers were asked for and none is ready yet."""
        return bool(self._workers) and not self.provenance

    @property
    def jobs(self) -> list[Job]:
        """Oldest first."""
        return list(self._jobs)

    def waiting(self, tasks: Sequence[Task]) -> set[str]:
        """The keys of those tasks that are queued or running."""
        jobs = [job for job in self._jobs if job.active]
        return {task.key for task in tasks for job in jobs if task.key in job.pending}

    def results(self, tasks: Sequence[Task]) -> dict[str, Result]:
        """What is known of these tasks, leaving out those that are being computed again."""
        waiting = self.waiting(tasks)
        return self.store.results(task for task in tasks if task.key not in waiting)

    def curves(self, tasks: Sequence[Task]) -> dict[str, Curves]:
        """The curves of finished tasks, and of running ones so far."""
        with self._changed:
            waiting = self.waiting(tasks)
            live = {key: dict(self._live[key]) for key in waiting if key in self._live}
        return self.store.curves(task for task in tasks if task.key not in waiting) | live

    def progress(self, job: Job) -> tuple[float, str]:
        """The share done, and a line that says what is happening."""
        if download := job.download:
            received, total = download
            return min(
                received / total, 1
            ), f"Downloading: {received / 1e6:.1f} of {total / 1e6:.1f} MB"
        share, text = job.finished / len(job.tasks), f"{job.finished} of {len(job.tasks)} done"
        if job.state == "preparing" or not self.provenance:
            return share, f"{text} · getting ready"
        with self._changed:
            work = job.work_left()
            workers = self.size / max(1, sum(other.active for other in self._jobs))
        if work is not None:
            text += f" · about {duration(work / min(workers, len(job.units) or 1))} left"
        return share, text

    def close(self) -> None:
        atexit.unregister(self.close)
        with self._changed:
            self._closed = True
            for job in self._jobs:
                job.end("stopped")
            self._changed.notify_all()
            workers = dict(self._workers)
        for worker in filter(None, workers.values()):
            worker.process.terminate()
        for thread in workers:
            thread.join()

    def _prepare(self, job: Job) -> None:
        """Get the data and check the request against it, so that a mistake is reported once."""

        def progress(received: int, total: int) -> None:
            if not job.active:
                raise RunError("Stopped.")
            job.download = (received, total)

        try:
            tasks = list(job.pending.values())
            if tasks:
                self.warm(len(tasks))
            for source in dict.fromkeys(task.source for task in tasks):
                fetch(source.dataset.files, progress)
                job.download = None
                graph = source.load()
                for task in tasks:
                    if task.source == source:
                        task.check(graph)
        except Exception as error:
            with self._changed:
                job.end("failed", cause(error))
        with self._changed:
            if job.active:
                job.begin()
                self._changed.notify_all()

    def _next_unit(self, curves: Curves) -> list[Task] | None:
        """Wait for work, and claim it. The job that has been served least goes first."""
        with self._changed:
            while not self._closed:
                running = (job for job in self._jobs if job.state == "running")
                for job in sorted(running, key=lambda job: job.served):
                    for unit in job.units.values():
                        if not any(task.key in self._live for task in unit):
                            self._live.update((task.key, curves) for task in unit)
                            return list(unit)
                self._changed.wait()
        return None

    def _feed(self) -> None:
        me = threading.current_thread()
        try:
            while not self._closed:
                with self._changed:
                    worker = self._workers[me] = Worker(self.device)
                try:
                    if not self._closed:
                        self.provenance = worker.wait_until_ready()
                    while worker.alive and self._compute_next(worker):
                        pass
                finally:
                    worker.kill()
        except Exception as error:
            # A worker that dies while starting leaves the work to the others, and the next job
            # tries it again. Trouble with the store or the device ends the jobs.
            with self._changed:
                del self._workers[me]
                if not (isinstance(error, RunError) and self._workers):
                    for job in self._jobs:
                        job.end("failed", cause(error))

    def _compute_next(self, worker: Worker) -> bool:
        curves: Curves = {}
        unit = self._next_unit(curves)
        if unit is None:
            return False
        try:
            if not worker.alive:  # it died while idle, through no fault of this unit
                return False
            started = time.monotonic()
            results = worker.compute(unit, curves, lambda: bool(self.waiting(unit)))
            seconds = (time.monotonic() - started) / len(unit)
            if results is not None:
                with self._changed:
                    self.store.put(unit, results, curves, self.provenance)
                    for job in (job for job in self._jobs if job.active):
                        for task, result in zip(unit, results, strict=True):
                            job.record(task, result, seconds)
        finally:
            with self._changed:
                for task in unit:
                    del self._live[task.key]
                self._changed.notify_all()
        return True
