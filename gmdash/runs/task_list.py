"""Tasks that are asked for together."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TypeVar, overload

from gmdash.runs.task import Task

T = TypeVar("T", bound=Task, covariant=True)


class TaskList(Sequence[T]):
    """Distinct tasks, in order. It never changes, so what is looked up for it can be kept."""

    def __init__(self, by_key: dict[str, T]) -> None:
        self.by_key = by_key

    @staticmethod
    def of(tasks: Iterable[T]) -> "TaskList[T]":
        return tasks if isinstance(tasks, TaskList) else TaskList({t.key: t for t in tasks})

    @cached_property
    def _tasks(self) -> list[T]:
        return list(self.by_key.values())

    @overload
    def __getitem__(self, place: int) -> T: ...
    @overload
    def __getitem__(self, place: slice) -> list[T]: ...
    def __getitem__(self, place: int | slice) -> T | list[T]:
        return self._tasks[place]

    def __iter__(self) -> Iterator[T]:
        return iter(self.by_key.values())

    def __len__(self) -> int:
        return len(self.by_key)
