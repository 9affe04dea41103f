import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from gmdash.errors import InputError
from gmdash.experiments.store import Store
from gmdash.experiments.task import Result
from tests.support import small_run


def test_results_outlive_the_process_that_wrote_them(home):
    run, curves = small_run(), {"training": {"loss": [0.5, 0.25]}}
    with closing(Store()) as store:
        store.put([run], [Result({"f1": 1 / 3})], curves, {"device": "cpu"})
    assert Store().results([run, small_run(seed=1)]) == {run.key: Result({"f1": 1 / 3})}
    assert Store().curves([run]) == {run.key: curves}


def test_a_success_replaces_a_failure_but_not_the_reverse(home):
    store, run = Store(), small_run()
    for result in (Result(error="first"), Result({"f1": 1}), Result(error="second")):
        store.put([run], [result], {}, {})
    assert store.results([run]) == {run.key: Result({"f1": 1})}


def test_a_new_store_can_be_opened_from_several_places_at_once(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        for trial in range(20):
            for store in pool.map(Store, [tmp_path / f"{trial}.sqlite"] * 4):
                assert store.results([small_run()]) == {}
                store.close()


def test_a_newer_or_damaged_store_is_refused_untouched(tmp_path):
    newer, damaged = tmp_path / "newer", tmp_path / "damaged"
    with closing(sqlite3.connect(newer)) as db:
        db.execute("PRAGMA user_version = 99")
    damaged.write_bytes(b"not a database" * 100)
    for path, message in ((newer, "newer gmdash"), (damaged, "Cannot use the result store")):
        before = path.read_bytes()
        with pytest.raises(InputError, match=message):
            Store(path)
        assert path.read_bytes() == before
