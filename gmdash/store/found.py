"""What is known of some tasks.

A grid has tens of thousands, nearly all in the atlas. What the atlas says of them is worked out
once, and a redraw goes through only this machine's.
"""

from collections.abc import Collection, Mapping
from functools import cached_property

from gmdash.runs.grouping import with_score
from gmdash.runs.task import Result, Task
from gmdash.runs.task_list import TaskList


class Shipped:
    """The atlas's results for these keys."""

    def __init__(self, keys: Collection[str], results: Mapping[str, Result]) -> None:
        self.keys, self.results = keys, results
        self._scored: dict[str, Shipped] = {}

    @cached_property
    def absent(self) -> list[str]:
        return [key for key in self.keys if key not in self.results]

    @cached_property
    def unlearned(self) -> list[str]:
        return [key for key, result in self.results.items() if result.learned is False]

    def with_score(self, score: str) -> "Shipped":
        if score not in self._scored:
            self._scored[score] = Shipped(self.keys, with_score(self.results, score))
        return self._scored[score]


class Found(dict[str, Result]):
    """By key. `own` are this machine's, and take the atlas's place; `dropped` have no result.

    Its properties do not follow later changes to the dictionary.
    """

    def __init__(
        self,
        tasks: TaskList[Task],
        shipped: Shipped,
        own: Mapping[str, Result],
        dropped: Collection[str] = (),
    ) -> None:
        super().__init__(shipped.results)
        self.tasks, self.own, self._shipped, self._dropped = tasks, own, shipped, dropped
        self.update(own)
        for key in dropped:
            self.pop(key, None)

    def with_score(self, score: str) -> "Found":
        """Without those that were stored before the score existed."""
        own = with_score(self.own, score)
        dropped = [*self._dropped, *(key for key in self.own if key not in own)]
        return Found(self.tasks, self._shipped.with_score(score), own, dropped)

    def _tasks(self, keys: Collection[str]) -> list[Task]:
        return list(map(self.tasks.by_key.__getitem__, dict.fromkeys(keys)))

    @property
    def failures(self) -> dict[str, str]:
        return {key: result.error for key, result in self.own.items() if result.error}

    @property
    def missing(self) -> list[Task]:
        """The tasks that have failed, or have no result."""
        absent = [key for key in self._shipped.absent if key not in self.own]
        return self._tasks([*absent, *self._dropped, *self.failures])

    @property
    def unlearned(self) -> list[Task]:
        keys = [*self._shipped.unlearned, *self.own]
        return self._tasks([key for key in keys if key in self and self[key].learned is False])

    @property
    def shipped_count(self) -> int:
        return len(self) - len(self.own)

    def shipped_tasks(self) -> list[Task]:
        return self._tasks([key for key in self if key not in self.own])
