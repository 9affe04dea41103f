"""Results on disk: one SQLite file in WAL mode, which pages and commands share.

What it lacks is looked up in the atlas.
"""

import json
import sqlite3
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from gmdash import paths
from gmdash.errors import InputError
from gmdash.experiments.atlas import Atlas, Row, shipped
from gmdash.experiments.task import Curves, Result, Task

SCHEMA_VERSION = 1

# The bulky column is last, so reading scores never pages through it.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS results (
    key TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    error TEXT,
    outcome TEXT NOT NULL,
    spec TEXT NOT NULL,
    provenance TEXT NOT NULL,
    created TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    curves TEXT NOT NULL
)
"""

# A failure never replaces a success.
_PUT = """
INSERT OR REPLACE INTO results (key, kind, error, outcome, spec, provenance, curves)
SELECT :key, :kind, :error, :outcome, :spec, :provenance, :curves
WHERE :error IS NULL OR NOT EXISTS (SELECT 1 FROM results WHERE key = :key AND error IS NULL)
"""


class Store:
    def __init__(self, path: Path | None = None, atlas: Atlas | None = None) -> None:
        self.atlas = atlas or shipped()
        self.path = path or paths.home() / "results.sqlite"
        self._lock = threading.Lock()
        with self._explained():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._db = sqlite3.connect(self.path, timeout=30, check_same_thread=False)
            (version,) = self._db.execute("PRAGMA user_version").fetchone()
            if version > SCHEMA_VERSION:
                raise InputError(
                    "The stored results were written by a newer gmdash and were left untouched. "
                    "Upgrade gmdash, or set GMDASH_HOME to another folder."
                )
            self._db.execute("PRAGMA synchronous = NORMAL")
            if version == 0:
                # Switching to WAL does not wait for another process that is doing the same.
                with FileLock(f"{self.path}.lock"):
                    self._db.execute("PRAGMA journal_mode = WAL")
                    self._db.execute(_SCHEMA)
                    self._db.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except (sqlite3.DatabaseError, OSError) as error:
            raise InputError(
                f"Cannot use the result store {self.path}: {error}. "
                "Mend that, or set GMDASH_HOME to another folder."
            ) from None

    def put(
        self,
        tasks: Sequence[Task],
        results: Sequence[Result],
        curves: Curves,
        provenance: Mapping[str, str],
    ) -> None:
        """Record one unit of work, whole or not at all."""
        shared = {"provenance": json.dumps(provenance), "curves": json.dumps(curves)}
        rows = [
            shared
            | {"key": task.key, "kind": task.kind, "spec": json.dumps(task.identity())}
            | {"error": result.error, "outcome": json.dumps(result.values)}
            for task, result in zip(tasks, results, strict=True)
        ]
        with self._explained(), self._db:
            self._db.executemany(_PUT, rows)

    def _select(self, columns: str, tasks: Iterable[Task]) -> list[Any]:
        query = f"SELECT key, {columns} FROM results WHERE key IN (SELECT value FROM json_each(?))"
        keys = json.dumps([task.key for task in tasks])
        with self._explained():
            return self._db.execute(query, (keys,)).fetchall()

    def results(self, tasks: Iterable[Task]) -> dict[str, Result]:
        """By key. Tasks that were never computed are left out."""
        tasks = list(tasks)
        rows = self._select("outcome, error", tasks)
        own = {key: Result(json.loads(outcome), error) for key, outcome, error in rows}
        # Here too, a failure never replaces a success.
        return own | self.atlas.results(t for t in tasks if t.key not in own or own[t.key].error)

    def curves(self, tasks: Iterable[Task]) -> dict[str, Curves]:
        tasks = list(tasks)
        own = {key: json.loads(curves) for key, curves in self._select("curves", tasks)}
        return self.atlas.curves(task for task in tasks if task.key not in own) | own

    def errors(self, tasks: Iterable[Task]) -> dict[str, str | None]:
        """Of the tasks that ended here: the cause of each failure, and None for each success."""
        return dict(self._select("error", tasks))

    def provenance(self, tasks: Sequence[Task]) -> list[tuple[str, dict[str, str], int]]:
        """Where the tasks' results come from, with what they were computed, and how many."""
        own = {
            key: text for key, text, error in self._select("provenance, error", tasks) if not error
        }
        counts = Counter(("this machine", text) for text in own.values())
        rows = (self.atlas.row(task) for task in tasks if task.key not in own)
        counts.update(("the atlas", json.dumps(row["provenance"])) for row in rows if row)
        return [(origin, json.loads(text), count) for (origin, text), count in counts.items()]

    def forget(self, digest: str) -> None:
        """Delete all results of a user's graph."""
        query = "DELETE FROM results WHERE json_extract(spec, '$.dataset.digest') = ?"
        with self._explained():
            self._db.execute("PRAGMA secure_delete = ON")
            with self._db:
                self._db.execute(query, (digest,))
            self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def row(self, task: Task) -> Row | None:
        """All that is stored of a task that succeeded here."""
        plain, coded = (
            ["key", "kind", "error", "created"],
            ["spec", "provenance", "outcome", "curves"],
        )
        for values in self._select(", ".join(plain[1:] + coded), [task]):
            row = dict(zip(plain + coded, values, strict=True))
            if row["error"] is None:
                return row | {name: json.loads(row[name]) for name in coded}
        return None

    def close(self) -> None:
        with self._lock:
            self._db.close()
