"""Results on disk: one SQLite file, which pages and commands share.

What it lacks is looked up in the atlas, and never among the `imported` rows.
"""

import json
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from gmdash import paths
from gmdash.arrays import Floats
from gmdash.errors import InputError
from gmdash.runs.predictions import unpack
from gmdash.runs.run import Run
from gmdash.runs.scoring import f1
from gmdash.runs.task import Curves, Result, Task
from gmdash.runs.task_list import TaskList
from gmdash.store import schema
from gmdash.store.atlas import Atlas, Row, shipped
from gmdash.store.database import Database
from gmdash.store.found import Found
from gmdash.store.schema import CURVES, PREDICTIONS, Change, Record

MANY_TASKS = 1000
_AMONG = "key IN (SELECT value FROM json_each(?))"
_OF_SERIES = """
SELECT point, outcome, error, (SELECT provenance FROM provenances WHERE id = provenance_id)
    AS provenance
FROM outcomes WHERE series = ?1
AND (?2 = '' OR EXISTS (SELECT 1 FROM asked WHERE visitor = ?2 AND asked.key = outcomes.key))
"""

Point = tuple[float, int]  # a run's rate and seed


class Computed(NamedTuple):
    result: Result
    provenance: dict[str, str]


class Store:
    def __init__(
        self, path: Path | None = None, atlas: Atlas | None = None, patient: bool = True
    ) -> None:
        self.atlas = atlas or shipped()
        self.database = Database(path or paths.home() / "results.sqlite", patient)

    def put(
        self,
        tasks: Sequence[Task],
        results: Sequence[Result],
        curves: Curves,
        provenance: Mapping[str, str],
    ) -> None:
        """Record one unit of work, whole or not at all."""
        records = [
            Record(task.key, task.kind, task.identity(), result)
            for task, result in zip(tasks, results, strict=True)
        ]
        self.database.write(*schema.put(records, curves, provenance))

    def note(self, visitor: str, tasks: Iterable[Task]) -> None:
        """Add these stored results to the history of a shared server's visitor."""
        rows = [(visitor, task.key) for task in tasks]
        self.database.write(Change("INSERT OR IGNORE INTO asked VALUES (?, ?)", rows))

    def note_score(self, visitor: str, tasks: Sequence[Task], score: str) -> None:
        """History opens on the score by which these were last asked for. It is no loss if not."""
        runs, any_noted = [t for t in tasks if isinstance(t, Run)], "SELECT 1 FROM asked_scores"
        if score == f1.name and not self.database.read(f"{any_noted} LIMIT 1"):
            return
        firsts = (run for run in runs if run.seed == runs[0].seed)
        ids = {schema.series_id(run.kind, run.identity()) for run in firsts}
        statement = "INSERT OR REPLACE INTO asked_scores VALUES (?, ?, ?)"
        rows = [(id, visitor, score) for id in ids]
        with suppress(InputError):
            self.database.transact(lambda disk: disk.executemany(statement, rows), patient=False)

    def state(self) -> str:
        """It changes when results are added, deleted or asked for by a visitor."""
        counts = "(SELECT count(*) FROM outcomes), (SELECT count(*) FROM asked)"
        query = f"SELECT key, created, error, {counts} FROM outcomes ORDER BY number DESC LIMIT 1"
        return str(self.database.read(query))

    def in_series(self, id: int, visitor: str = "") -> dict[Point, Computed]:
        """The runs of a series that ended here; with a visitor, those in their history."""
        rows = self.database.read(_OF_SERIES, [id, visitor])
        found = {}
        for text, outcome, error, how in sorted(rows, key=lambda row: row[2] is None):
            point = json.loads(text)
            found[point["gaps"]["rate"], point["seed"]] = Computed(
                Result(outcome, error), how or {}
            )
        return found

    def _select(self, columns: str, tasks: Iterable[Task]) -> list[Any]:
        keys = json.dumps([task.key for task in tasks])
        # A join, because IN would first sort a grid's many keys.
        wanted = "(SELECT value AS wanted FROM json_each(?)) CROSS JOIN results ON key = wanted"
        return self.database.read(f"SELECT key, {columns} FROM {wanted}", [keys])

    def specified(self, keys: Sequence[str]) -> list[tuple[dict[str, Any], Result]]:
        """Results with their specs, for those who have no task to ask by."""
        query = f"SELECT spec, outcome, error FROM results WHERE {_AMONG}"
        rows = self.database.read(query, [json.dumps(keys)])
        return [(spec, Result(outcome, error)) for spec, outcome, error in rows]

    def delete(self, keys: Sequence[str], visitor: str = "") -> None:
        """A visitor deletes results of their own graphs. The others only leave their history."""
        rows = [[visitor, json.dumps(keys)]]
        private = "(SELECT graph FROM series WHERE id = series) LIKE '%' || ?1"
        self.database.write(
            Change(f"DELETE FROM asked WHERE ? IN (visitor, '') AND {_AMONG}", rows),
            Change(f"DELETE FROM outcomes WHERE (?1 = '' OR {private}) AND {_AMONG}", rows),
        )

    def _maybe_stored(self, tasks: TaskList[Task]) -> Iterable[Task]:
        """For a grid it is faster to list the keys of a smaller store than to look each one up."""
        if len(tasks) < MANY_TASKS:
            return tasks
        query = "SELECT group_concat(key, ' ') FROM (SELECT key FROM outcomes LIMIT ?)"
        rows = self.database.read(query, [len(tasks)])
        keys = [key for (text,) in rows if text for key in text.split()]
        if len(keys) >= len(tasks):
            return tasks
        return [tasks.by_key[key] for key in tasks.by_key.keys() & keys]

    def results(self, tasks: Iterable[Task], waiting: Container[str] = ()) -> Found:
        """Without the tasks that were never computed, and the failures of those now `waiting`."""
        tasks = TaskList.of(tasks)
        shipped = self.atlas.among(tasks)
        rows = self._select("outcome, error", self._maybe_stored(tasks))
        # Here too, a failure never replaces a success: neither an unsaved one, nor the atlas's.
        own = {
            key: Result(outcome, error)
            for key, outcome, error in sorted(rows, key=lambda row: row[2] is None)
            if not (error and (key in shipped.results or key in waiting))
        }
        return Found(tasks, shipped, own)

    def curves(self, tasks: Iterable[Task]) -> dict[str, Curves]:
        """Those of the results that `results` gives."""
        tasks = list(tasks)
        rows = sorted(self._select(f"{CURVES}, error", tasks), key=lambda row: row[2] is None)
        own = {key: curves or {} for key, curves, _ in rows}
        succeeded = {key for key, _, error in rows if error is None}
        others = [task for task in tasks if task.key not in succeeded]
        for key in self.atlas.results(task for task in others if task.key in own):
            del own[key]
        return own | self.atlas.curves(others)

    def predictions(self, tasks: Iterable[Task]) -> dict[str, Floats]:
        """Nodes × classes, of the runs that have them. The atlas's, and older ones, do not."""
        return {key: unpack(packed) for key, packed in self._select(PREDICTIONS, tasks) if packed}

    def with_predictions(self, tasks: Iterable[Task]) -> set[str]:
        """The keys of the runs that have them."""
        return {key for key, kept in self._select(f"{PREDICTIONS} IS NOT NULL", tasks) if kept}

    def errors(self, tasks: Iterable[Task]) -> dict[str, str | None]:
        """Of the tasks that ended here: the cause of each failure, and None for each success."""
        return dict(self._select("error", tasks))

    def provenance(self, tasks: Sequence[Task]) -> list[tuple[str, dict[str, str], int]]:
        """Where the tasks' results come from, with what they were computed, and how many."""
        own = {
            key: how for key, how, error in self._select("provenance, error", tasks) if not error
        }
        counts = Counter(("this machine", json.dumps(how)) for how in own.values())
        rows = (self.atlas.row(task) for task in tasks if task.key not in own)
        counts.update(("the atlas", json.dumps(row["provenance"])) for row in rows if row)
        return [(origin, json.loads(text), count) for (origin, text), count in counts.items()]

    def forget(self, digest: str) -> None:
        """Delete all results of a user's graph, imported ones too."""
        self.database.write(Change("DELETE FROM imported_series WHERE graph = ?", [[digest]]))
        query = "SELECT key FROM series CROSS JOIN outcomes ON series = id WHERE graph = ?"
        self.delete([key for (key,) in self.database.read(query, [digest])])
        self.database.empty_log()

    def row(self, task: Task) -> Row | None:
        """All that is stored of a task that succeeded here."""
        names = ["key", "kind", "error", "created", "spec", "provenance", "outcome"]
        for *values, curves in self._select(", ".join([*names[1:], CURVES]), [task]):
            row = dict(zip(names, values, strict=True))
            if row["error"] is None and row["spec"]:  # damage can take a spec alone
                return row | {"curves": curves or {}}
        return None

    def close(self) -> None:
        self.database.close()
