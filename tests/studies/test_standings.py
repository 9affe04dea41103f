import re
import shlex
from dataclasses import replace

import pytest

from gmdash.cli import main
from gmdash.datasets import Source
from gmdash.datasets.offline import Synthetic
from gmdash.datasets.splits import PerClass
from gmdash.methods import BACKBONES, METHODS
from gmdash.missingness import Gaps
from gmdash.missingness.mnar import FdMnar
from gmdash.reports.document import _specification
from gmdash.runs.axis import Axis
from gmdash.runs.contender import Contender, named
from gmdash.runs.rows import run_rows
from gmdash.runs.scoring import SCORES
from gmdash.runs.task import Result
from gmdash.store.store import Store
from gmdash.studies.standings import SweepScores, finalists, sentence, standing_rows, standings
from gmdash.studies.sweep import NO_FEATURES, Sweep
from tests.support import QUICK

SWEEP = Sweep.of(
    Source(Synthetic(nodes=200), largest_component=True),
    Gaps(FdMnar(tail="low"), 0.35),
    (METHODS["mean"](), METHODS["fp"](steps=3), METHODS["pagnn"](patience=2)),
    range(4, 6),
    PerClass(train_nodes=5),
    BACKBONES["sage"](),
    QUICK,
)


def scored(runs, score):
    return {run.key: Result({"f1": score(run)}) for run in runs}


def test_the_chosen_rate_comes_first_and_joins_the_sweep():
    assert {run.gaps.rate for run in SWEEP.tasks[:4]} == {0.35}
    assert len(SWEEP.tasks) == 12 * 3 * 2 + 2 * 2


def test_the_command_shown_runs_exactly_the_runs_shown(home):
    with pytest.raises(SystemExit, match="0"):
        main(shlex.split(SWEEP.command)[1:])
    assert Store().results(SWEEP.tasks).keys() == {run.key for run in SWEEP.chosen}


def test_an_off_sweep_rate_stays_out_of_the_auc():
    results = scored(SWEEP.runs, lambda run: 0 if run.gaps.rate == 0.35 else 0.8)
    assert SweepScores(SWEEP, results).auc("Feature Propagation").mean == pytest.approx(0.8)


def test_a_failed_run_is_counted_but_gives_no_number():
    results = scored(SWEEP.chosen, lambda run: 0.6) | {SWEEP.chosen[0].key: Result(error="no")}
    scores = SweepScores(SWEEP, results)
    row = standings(scores.chosen, results)[0]
    assert (row.measures["f1"].mean, row.finished, row.failed) == (0.6, 1, 1)
    assert scores.curves()[METHODS["mean"].title][0.35].count == 1


@pytest.mark.parametrize(
    ("labels_alone", "said"),
    [
        ((0.9, 0.9), "(0.900, no features) does clearly better than Mean fill."),
        ((0.5, 0.68), "(0.590, no features) cannot be told from Mean fill."),
    ],
)
def test_the_sentence_names_label_propagation_unless_it_is_clearly_behind(labels_alone, said):
    results, runs = scored(SWEEP.chosen, lambda run: 0.6), SWEEP.references[NO_FEATURES][0.35]
    assert "Label prop" not in SweepScores(SWEEP, results).sentence()
    assert "Label prop" not in SweepScores(SWEEP, results | scored(runs, lambda _: 0.4)).sentence()
    results |= scored(runs, lambda run: labels_alone[run.seed - 4])
    assert said in SweepScores(SWEEP, results).sentence()


FP = METHODS["fp"]
RIVALS = replace(
    SWEEP,
    contenders=(
        Contender(FP(), training=QUICK),
        Contender(FP(steps=2), BACKBONES["sgc"](), QUICK),
        Contender(METHODS["pagnn"](epochs=2), BACKBONES["gat"]()),
    ),
    axis=Axis("hidden", (4, 16)),
)


def test_contenders_are_named_by_what_differs_and_labelled_with_what_they_use():
    assert list(RIVALS.names) == [
        "Feature Propagation (GCN, steps=40)",
        "Feature Propagation (SGC, steps=2)",
        METHODS["pagnn"].title,
    ]
    alone = replace(SWEEP, contenders=SWEEP.contenders[2:])
    for said in (alone.label, alone.command):
        assert not re.search("sage|hidden|epochs", said, re.IGNORECASE)
    classifier = SWEEP.label.split(" · ")[4]
    assert re.fullmatch(f"{BACKBONES['sage'].title} with .*hidden=8.* for .*", classifier)
    assert SWEEP.label.count("hidden=8") == 1


def test_a_methods_setting_is_not_taken_for_the_classifiers_of_that_name():
    class Learned(METHODS["mean"]):
        name = "learned"
        hidden: int = 1

    for backbone in (BACKBONES["gcn"](), BACKBONES["sgc"]()):
        names = named(Contender(Learned(hidden=width), backbone) for width in (1, 2))
        assert list(names) == ["learned (learned.hidden=1)", "learned (learned.hidden=2)"]


def test_validation_picks_among_settings_that_share_no_seed():
    validation = {"worse": {0: 0.5, 1: 0.6}, "better": {2: 0.9}}
    assert finalists(dict.fromkeys(validation, "fp"), validation) == ["better"]


def test_a_score_that_is_better_when_lower_is_led_by_the_lowest():
    first = next(iter(SWEEP.names))
    results = {
        run.key: Result({"log_loss": 0.2 if name == first else 0.5 + run.seed / 1000})
        for name, runs in SWEEP.groups.items()
        for run in runs
    }
    scores = SweepScores(replace(SWEEP, score=SCORES["log_loss"]), results)
    assert re.search(f"{first} clearly leads with log loss 0.200, .* below", scores.sentence())
    assert standing_rows(scores.standings())[0]["Log loss"].startswith("0.200")


def test_the_information_lost_is_taken_against_rate_0_and_only_along_the_rate():
    narrow = replace(RIVALS, axis=Axis("rate", (0.8,)))
    assert {run.gaps.rate for run in narrow.estimator_runs} == {0, RIVALS.gaps.rate, 0.8}
    assert not RIVALS.estimator_runs


def test_settings_of_one_method_are_chosen_on_validation_nodes():
    def values(run):
        lucky = run.method == FP()
        return {"f1": 0.9 if lucky else 0.6 + 0.1 * run.method.uses_backbone, "val_f1": 1 - lucky}

    scores = SweepScores(RIVALS, {run.key: Result(values(run)) for run in RIVALS.chosen})
    rows = standings(scores.chosen, scores.results)
    assert [row.leads for row in rows] == [False, True, False]
    assert "validation nodes pick Feature Propagation (SGC, steps=2)" in scores.sentence()
    assert "0.700" in scores.sentence()


def test_the_commands_run_exactly_the_contenders_along_any_axis(home):
    assert RIVALS.value == QUICK.hidden
    for line in RIVALS.whole_command.splitlines():
        with pytest.raises(SystemExit, match="0"):
            main([*shlex.split(line)[1:], "--workers=1"])
    stored = Store().database.read("SELECT key FROM results")
    assert {key for (key,) in stored} == {run.key for run in RIVALS.runs}
    curves = SweepScores(RIVALS, Store().results(RIVALS.runs)).curves()
    assert [list(curve) for curve in curves.values()] == [[4, 8, 16]] * 3


def test_a_setting_that_the_backbone_ignores_is_in_no_label():
    sweep = replace(SWEEP, contenders=(Contender(FP(), BACKBONES["sgc"](), QUICK),))
    (row, _) = run_rows(sweep.chosen, scored(sweep.chosen, lambda run: 0.5))
    for said in (sweep.label, row["settings"], str(_specification(sweep.chosen))):
        assert "epochs" in said
        assert "hidden" not in said


@pytest.mark.parametrize(
    ("lead", "said"),
    [(0.1, ["clear leader", "(clear)"]), (1e-5, ["best mean", "+0.000 ±"])],
)
def test_the_table_calls_only_a_clear_lead_a_lead(lead, said):
    results = scored(SWEEP.chosen, lambda run: 0.6 + lead * (run.method.name == "mean"))
    rows = standing_rows(standings(SWEEP.groups, results))
    assert all(own in row["Against the best"] for own, row in zip(said, rows[:2], strict=True))


def test_the_sentence_says_when_the_leader_has_labels_as_input():
    sweep = replace(SWEEP, contenders=(Contender(FP()), Contender(METHODS["gnnmim-plus"]())))
    for sign in (1, -1):
        results = scored(sweep.chosen, lambda run, s=sign: 0.5 + s * 0.1 * run.method.takes_labels)
        assert ("labels as input" in SweepScores(sweep, results).sentence()) == (sign > 0)


@pytest.mark.parametrize("on", [False, True])
def test_that_follows_a_setting_which_switches_labels_on(on):
    leader = METHODS["ensemble"](label_inputs=on)
    sweep = replace(SWEEP, contenders=(Contender(FP()), Contender(leader)))
    results = scored(sweep.chosen, lambda run: 0.5 + 0.1 * (run.method == leader))
    assert ("labels as input" in SweepScores(sweep, results).sentence()) == on


def two_methods_of_two_settings(values):
    first = SWEEP.chosen[0]
    kinds = {"fp": {}, "fp 3": {"steps": 3}, "pcfi": {}, "pcfi 0": {"beta": 0}}
    groups = {
        name: [replace(first, method=METHODS[name.split()[0]](**own), seed=s) for s in range(2)]
        for name, own in kinds.items()
    }
    ended = ((run, own) for name, own in values.items() for run in groups[name])
    return groups, {run.key: Result({"f1": f1, "val_f1": val}) for run, (f1, val) in ended}


def test_a_leader_below_a_setting_that_validation_passed_over_has_not_the_best_mean():
    values = {"fp": (0.8, 0.9), "fp 3": (0.7, 0.7), "pcfi": (0.9, 0.6), "pcfi 0": (0.7, 0.7)}
    rows = standing_rows(standings(*two_methods_of_two_settings(values)))
    assert rows[0]["Against the best"] == "best that validation picks"


def test_validation_picks_nothing_until_a_second_setting_has_a_score():
    values = {"fp": (0.8, 0.9), "pcfi": (0.9, 0.6)}
    assert "pick" not in sentence(*two_methods_of_two_settings(values), "μ = 0.35")
    said = sentence(*two_methods_of_two_settings(values | {"fp 3": (0.7, 0.7)}), "μ = 0.35")
    assert said.endswith("validation nodes pick fp.")
