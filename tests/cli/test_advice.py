import json

import pandas as pd
import pytest

from gmdash import api
from gmdash.importing import sample

OWN = "--nodes stations.csv --edges links.csv --id station_id --label label --workers 1"


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for file in sample.files():
        (tmp_path / file.name).write_bytes(file.content)


def stations():
    return api.read("stations.csv", "links.csv", id="station_id", label="label")


def as_text(name):
    return pd.read_csv(name, dtype=str, keep_default_na=False)


def test_the_command_and_the_api_give_the_same_advice_and_predictions(gmdash):
    line = f"advise {OWN} --method gnnmim --seeds 2"
    code, out, _ = gmdash(f"{line} --predictions p.csv --format json")
    said, written, given = json.loads(out), pd.read_csv("p.csv"), as_text("stations.csv")
    assert (code, said["gaps"]["mechanism"]) == (0, "cd-mnar")
    assert said["low"] > 0.6
    assert list(written["station_id"]) == list(given["station_id"][given["label"] == ""])
    assert gmdash(line)[1].startswith(f"Use {said['contender']}. On {said['test_nodes']} test")

    advised = api.advise(stations(), "gnnmim", seeds=2)
    assert repr(advised) == said["text"]
    assert not any(station in out for station in given["station_id"])
    pd.testing.assert_frame_equal(advised.predictions, written)
    alone = api.predictions(stations(), said["method"], said["backbone"], seeds=2)
    pd.testing.assert_frame_equal(alone, written)


def test_the_command_and_the_api_complete_the_table_alike(gmdash):
    code, out, err = gmdash(f"complete {OWN} --method neighbor-mean --output full.csv")
    assert (code, out.split()[:4]) == (0, ["column", "filled", "imputer", "expected_error"])
    assert "Filled 232 gaps in 4 columns" in err
    done, given = api.complete(stations(), methods="neighbor-mean"), as_text("stations.csv")
    pd.testing.assert_frame_equal(done.table, as_text("full.csv"))
    pd.testing.assert_frame_equal(done.table.mask(done.filled, ""), given)
    assert (as_text("full-filled.csv") == "1").equals(done.filled)
    assert done.values["wind"].tolist() == done.table["wind"].astype(float).tolist()
    assert done.values["terrain"].tolist() == done.table["terrain"].tolist()
    with pytest.raises(api.InputError, match="exists"):
        api.complete(stations(), "full.csv")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (f"complete {OWN} --output stations.csv --overwrite", "one of the input files"),
        (f"advise {OWN} --predictions ./links.csv --overwrite", "one of the input files"),
        (f"complete {OWN} --output taken.csv", "taken-filled.csv exists"),
        ("advise --dataset synthetic --predictions links.csv", "--overwrite"),
        ("complete --output a.csv", "Name your table with --nodes"),
    ],
)
def test_a_refusal_leaves_every_file_alone(gmdash, tmp_path, line, words):
    (tmp_path / "taken-filled.csv").write_text("mine")
    before = {path: path.read_bytes() for path in tmp_path.glob("*.csv")}
    code, _, err = gmdash(line)
    assert (code, words in err) == (2, True)
    assert {path: path.read_bytes() for path in tmp_path.glob("*.csv")} == before


def test_commands_say_when_runs_did_not_learn(gmdash, monkeypatch):
    monkeypatch.setattr("gmdash.runs.task.learned", lambda values: False)
    line = f"advise {OWN} --method gnnmim --seeds 2"
    said = json.loads(gmdash(f"{line} --format json")[1])
    assert "In 2 of 2 seeds it did not learn" in said["text"]
    assert {row["not_learned"] for row in said["validation"]} == {2}
    assert "2 runs did not learn" in gmdash(f"{line} --errors groups")[2]
    bound = "bound --dataset synthetic --set nodes=120 --set epochs=3 --seeds 1 --workers 1"
    assert "runs did not learn" in gmdash(bound)[2]
