import random

import pytest

from gmdash.papers import ferrini
from gmdash.papers.table import run_list
from gmdash.runs.grouping import with_score
from gmdash.runs.task import Result
from gmdash.store import store as store_module
from gmdash.store.atlas import FOLDER, Atlas
from gmdash.store.store import Store
from tests.support import small_run

GUESSED = {"val_accuracy": 0.5, "val_f1": 1 / 3, "val_confusion": [[5, 0], [5, 0]]}
KINDS = Result({"f1": 0.5, "ece": 0.1}), Result({"f1": 0.3, **GUESSED}), Result(error="no")


def grid():
    """The atlas has the first two rows, and not the third."""
    return ferrini.auc_grid(["air"], ["s-mcar"], ["gspn", "zero", "knn"])


def keys(tasks):
    return sorted(task.key for task in tasks)


@pytest.mark.parametrize(
    ("many", "others"), [(1000, 0), (1, 0), (1, 600)], ids=["by key", "listed", "a larger store"]
)
@pytest.mark.parametrize("score", [None, "ece"])
def test_what_is_found_agrees_with_going_through_every_task(
    tmp_path, monkeypatch, many, others, score
):
    monkeypatch.setattr(store_module, "MANY_TASKS", many)
    store, tasks = Store(tmp_path / "results.sqlite", Atlas(FOLDER)), run_list(grid())
    store.put([small_run(seed=seed) for seed in range(others)], KINDS[:1] * others, {}, {})
    expected, rng = store.atlas.results(tasks), random.Random(0)
    assert store.results(tasks) == expected
    for task in rng.sample(tasks, 150):
        store.put([task], [result := rng.choice(KINDS)], {}, {})
        if not (result.error and task.key in expected):
            expected[task.key] = result

    found = store.results(tasks)
    if score:
        found, expected = found.with_score(score), with_score(expected, score)
    ended = [(task, expected.get(task.key)) for task in tasks]
    shipped = [task for task, own in ended if own and own.shipped]
    assert found == expected
    assert keys(found.missing) == keys(task for task, own in ended if not own or own.error)
    assert keys(found.unlearned) == keys(t for t, own in ended if own and own.learned is False)
    assert (keys(found.shipped_tasks()), found.shipped_count) == (keys(shipped), len(shipped))
    assert found.failures == {key: "no" for key, own in expected.items() if own.error}


def test_a_redraw_of_a_grid_looks_nothing_up_in_the_atlas_again(tmp_path, monkeypatch):
    store = Store(tmp_path / "results.sqlite", Atlas(FOLDER))
    first = store.results(run_list(grid()))
    monkeypatch.setattr(store.atlas, "results", None)
    assert store.results(run_list(grid())) == first != {}


def test_a_failure_is_left_out_while_its_task_is_computed_again(tmp_path):
    store, runs = Store(tmp_path / "results.sqlite"), [small_run(seed=seed) for seed in range(3)]
    store.put(runs, [KINDS[0], KINDS[2], KINDS[2]], {}, {})
    found = store.results(runs, waiting={runs[0].key, runs[1].key})
    assert found == {runs[0].key: KINDS[0], runs[2].key: KINDS[2]}
