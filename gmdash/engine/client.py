"""The engine as one visitor sees it: their own jobs, and the results that they ask for by name."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from gmdash.engine.engine import Engine
from gmdash.engine.job import Job
from gmdash.runs.task import Curves, Task
from gmdash.store.found import Found
from gmdash.store.store import Store


@dataclass(frozen=True)
class Client:
    engine: Engine
    visitor: str = ""  # on a server that is not shared, there is only this one

    @property
    def store(self) -> Store:
        return self.engine.store

    @property
    def jobs(self) -> list[Job]:
        return [job for job in self.engine.jobs if job.visitor == self.visitor]

    def submit(
        self, tasks: Sequence[Task], label: str, origin: Any, fresh: Iterable[Task] = ()
    ) -> Job:
        return self.engine.submit(tasks, label, origin, fresh, self.visitor)

    def waiting(self, tasks: Sequence[Task]) -> set[str]:
        return self.engine.waiting(tasks, self.visitor)

    def results(self, tasks: Sequence[Task]) -> Found:
        return self.engine.results(tasks, self.visitor)

    def curves(self, tasks: Sequence[Task]) -> dict[str, Curves]:
        return self.engine.curves(tasks, self.visitor)
