"""The results that ship with gmdash: rows of the store's form, in files by dataset and method.

A row is found by its task's key. So once a part's version is raised, its old rows are not served.
"""

import json
import lzma
from collections import defaultdict
from collections.abc import Container, Iterable
from functools import cache
from pathlib import Path
from weakref import WeakKeyDictionary

from gmdash.runs.task import Curves, Result, Task
from gmdash.runs.task_list import TaskList
from gmdash.store.atlas_file import AtlasFile, Row, as_shipped, members_of, packed
from gmdash.store.found import Shipped
from gmdash.store.timings import Timing, of_rows

__all__ = ["FOLDER", "Atlas", "Row", "shipped"]

FOLDER = Path(__file__).parent.parent / "_atlas"
SUFFIX = ".zip"
NO_METHOD = "other"
TIMINGS = "timings.xz"  # a summary, so that an estimate need not read every row

Name = tuple[str, str]  # of a file: its dataset and method


def _save(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    partial.write_bytes(content)
    partial.replace(path)


class Atlas:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._files: dict[Name, AtlasFile | None] = {}
        self._results: dict[str, Result] = {}
        self._shipped: WeakKeyDictionary[TaskList[Task], Shipped] = WeakKeyDictionary()

    def _names(self) -> list[Name]:
        return sorted((path.parent.name, path.stem) for path in self.folder.glob(f"*/*{SUFFIX}"))

    @property
    def datasets(self) -> list[str]:
        return list(dict.fromkeys(dataset for dataset, _ in self._names()))

    def _path(self, name: Name) -> Path:
        return self.folder / name[0] / f"{name[1]}{SUFFIX}"

    def _file(self, name: Name) -> AtlasFile | None:
        if name not in self._files:
            path = self._path(name)
            self._files[name] = AtlasFile(path) if path.is_file() else None
        return self._files[name]

    def _find(self, task: Task) -> tuple[AtlasFile, int] | None:
        method = getattr(task, "method", None)
        file = self._file((task.source.dataset.name, method.name if method else NO_METHOD))
        if file and (place := file.places.get(task.key)) is not None:
            return file, place
        return None

    def rows(self, dataset: str) -> list[Row]:
        files = (self._file(name) for name in self._names() if name[0] == dataset)
        return [file.row(place) for file in files if file for place in range(len(file.keys))]

    def row(self, task: Task) -> Row | None:
        found = self._find(task)
        return found[0].row(found[1]) if found else None

    def results(self, tasks: Iterable[Task]) -> dict[str, Result]:
        known, results = self._results, {}
        for task in tasks:
            if result := known.get(key := task.key):
                results[key] = result
            elif found := self._find(task):
                results[key] = known[key] = Result(found[0].outcome(found[1]), None, True)
        return results

    def among(self, tasks: TaskList[Task]) -> Shipped:
        """Kept for as long as the list is."""
        if tasks not in self._shipped:
            self._shipped[tasks] = Shipped(tasks.by_key, self.results(tasks))
        return self._shipped[tasks]

    def curves(self, tasks: Iterable[Task]) -> dict[str, Curves]:
        """Few rows have any."""
        found = filter(None, map(self._find, tasks))
        return {file.keys[at]: own for file, at in found if (own := file.columns["curves"][at])}

    def timings(self) -> list[Timing]:
        path = self.folder / TIMINGS
        rows = json.loads(lzma.decompress(path.read_bytes())) if path.is_file() else []
        return [Timing(*row) for row in rows]

    def write(self, rows: Iterable[Row], timed: Container[str] | None = None) -> None:
        """Replace all rows. With `timed`, also replace the timings, by those of these keys.

        A file that would not change is left alone.
        """
        files: dict[Name, list[Row]] = defaultdict(list)
        for row in rows:
            spec = row["spec"]
            name = spec["dataset"]["name"], spec.get("method", {}).get("name", NO_METHOD)
            files[name].append(row | {"outcome": as_shipped(row["outcome"])})
        for name in set(self._names()) - files.keys():
            self._path(name).unlink()
        for name, own in files.items():
            members, old = members_of(own), self._file(name)
            if not old or members != old.members():
                _save(self._path(name), packed(members))
        self._files, self._results, self._shipped = {}, {}, WeakKeyDictionary()
        if timed is not None:
            timings = of_rows(row for own in files.values() for row in own if row["key"] in timed)
            if timings != self.timings():
                _save(self.folder / TIMINGS, lzma.compress(json.dumps(timings).encode()))


@cache
def shipped() -> Atlas:
    return Atlas(FOLDER)
