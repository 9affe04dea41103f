import json

from gmdash import api

PLUGIN = '''
from gmdash.api import FeatureMethod, fill, setting

class Scaled(FeatureMethod):
    """A plugin with a search space, of which one value cannot train."""

    name = "scaled"
    summary = "Zeros in the gaps, and a factor."
    assumes = "Nothing."
    imputes = False
    factor: float = setting(0.0, "Factor", "Of all features.", search=(1, 1e300))

    def prepare(self, problem, scaler, trainer):
        return lambda x: fill(x, 0) * self.factor
'''
HELD = {"layers": 2, "hidden": 128, "dropout": 0.5, "lr": 0.01, "weight_decay": 0, "epochs": 20}


def test_a_plugins_space_is_searched_and_default_stands_beside_tuned(gmdash, tmp_path):
    (path := tmp_path / "scaled.py").write_text(PLUGIN)
    held = " ".join(f"--set {name}={value}" for name, value in HELD.items())
    line = (
        f"run --plugin {path} --method scaled --dataset breast-cancer --rate 0.2 --seeds 1 {held}"
    )
    code, out, err = gmdash(f"{line} --tune 0 --tune 5 --workers 1 --format json")
    default, tuned = json.loads(out)
    assert code == 0
    assert (default["tuned"], default["learned"]) == (None, False)
    assert "1 run did not learn" in err
    assert (tuned["tuned"], tuned["learned"]) == ("scaled.factor=1.0", True)
    assert (tuned["trials"], tuned["failed_trials"]) == (3, 1)
    assert tuned["settings"].endswith("tune=5")
    assert "scaled.factor=1.0" in gmdash(f"{line} --tune 5")[1]


def test_the_api_takes_it_too(home):
    asked = {"methods": "mean", "rates": 0.5, "seeds": 1, "workers": 1}
    small = {"nodes": 120, "epochs": 3}
    (tuned,) = api.run(tune=2, settings=small, **asked).to_dict("records")
    chosen = dict(own.split("=") for own in tuned["tuned"].split())
    assert api.run(settings=small | chosen, **asked)["log_loss"][0] == tuned["log_loss"]


def test_a_method_with_nothing_to_tune_is_named(gmdash):
    line = "--dataset synthetic --rate 0.5 --method label-prop"
    said = "Label Propagation has nothing left to tune."
    assert said in gmdash(f"run {line} --seeds 1 --tune 4")[2]
    assert said not in gmdash(f"run {line} --seeds 1")[2]
    assert said in gmdash(f"compare {line} --against-tune 4 --max-seeds 5")[2]
