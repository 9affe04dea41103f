from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score, f1_score, recall_score

from gmdash.datasets import DATASETS, Graph, Source
from gmdash.datasets.node_table import NodeTable
from gmdash.datasets.splits import FixedTest
from gmdash.runs.predictions import pack
from gmdash.runs.task import Result
from gmdash.store.store import Store
from gmdash.studies.advice import Advice
from tests.studies.made_up_seeds import fetching, noise

RNG = np.random.default_rng(0)
RING = np.column_stack([np.arange(400), (np.arange(400) + 1) % 400])
X = np.where(RNG.random((400, 3)) < 0.1, np.nan, RNG.normal(size=(400, 3)))
EVEN, RARE = (np.append(np.arange(390) < ones, [-1] * 10) for ones in (195, 19))
SIZES = iter(range(7001, 8000))


def advice_on(y=EVEN, x=X, pairs=RING, methods=("fp",), **options):
    source = Source(DATASETS["synthetic"](nodes=next(SIZES)))
    source.supply(Graph.build(x, y, pairs))
    return Advice.of(source, methods, **options)


def stored(advice, tmp_path, scores, probabilities=None):
    """Each contender validates at its score, give or take, and all others at 0.5."""
    store, graph = Store(tmp_path / "results.sqlite"), advice.source.load()
    for name, runs in advice.runs.items():
        own = np.broadcast_to(scores.get(name, 0.5), len(runs))
        for run, score in zip(runs, own, strict=True):
            values = {f"val_{advice.score.name}": score + run.seed / 1000, "val_log_loss": 1}
            guess = np.eye(2)[graph.y] if probabilities is None else probabilities(name, run.seed)
            store.put([run], [Result(values, predictions=pack(guess))], {}, {})
    return store.results(advice.tasks), store


def test_it_tries_models_without_the_edges_and_with_a_term_for_the_node_itself():
    assert list(advice_on().named) == [
        *("GNNmim (MLP)", "Mean fill (MLP)"),
        *("Feature Propagation (GCN)", "Feature Propagation (GraphSAGE)"),
    ]
    alone = advice_on(pairs=[], methods=())
    assert list(alone.named) == ["GNNmim (MLP)", "Mean fill (MLP)", "Ensemble"]
    whole = advice_on(x=np.nan_to_num(X), methods=())
    assert not {own.method.name for own in whole.contenders} & {"mean", "fp", "egs"}


def test_a_large_graph_gets_fewer_runs(monkeypatch):
    assert len(advice_on(methods=()).tasks) == 65
    monkeypatch.setattr("gmdash.studies.advice.LARGE", 399)
    lean = advice_on(methods=())
    assert len(lean.tasks) == 15
    assert {own.backbone.name for own in lean.contenders} == {"mlp", "gcn", "sage"}


@pytest.mark.parametrize(
    ("y", "asked", "weights", "score"),
    [
        (EVEN, "auto", "none", "f1"),
        (RARE, "auto", "balanced", "balanced_accuracy"),
        (RARE, "none", "none", "f1"),
        (EVEN, "balanced", "balanced", "balanced_accuracy"),
    ],
)
def test_a_rare_class_counts_as_much_as_the_others(y, asked, weights, score):
    advice = advice_on(y, methods=("fp", "gnnmim-plus"), class_weights=asked)
    *others, plus = advice.contenders
    assert (
        {own.training.class_weights for own in others} == {plus.method.class_weights} == {weights}
    )
    assert advice.score.name == score


def test_validation_chooses_and_the_test_scores_are_those_of_the_predictions(tmp_path):
    advice, chosen = advice_on(RARE), "Feature Propagation (GCN)"
    noisy = RNG.dirichlet([1, 1], (5, 400))

    def probabilities(name, seed):
        return noisy[seed] if name == chosen else np.eye(2)[RARE]

    results, store = stored(advice, tmp_path, {chosen: 0.6}, probabilities)
    found = advice.recommendation(results, store)
    test = FixedTest().draw(found.graph, 3).test
    truth, guess = RARE[test], noisy.mean(axis=0).argmax(axis=1)[test]
    assert found.name == chosen
    assert found.test_scores["f1"] == pytest.approx(f1_score(truth, guess, average="macro"))
    assert found.summary()["balanced_accuracy"] == balanced_accuracy_score(truth, guess)
    assert [own.recall for own in found.classes] == list(recall_score(truth, guess, average=None))
    assert found.classes[1].false_alarms == np.sum((guess == 1) & (truth == 0))
    assert "not clearly better than guessing" in found.summary()["text"]
    results.popitem()
    assert advice.recommendation(results, store) is None


def test_four_found_of_four_is_no_certainty(tmp_path):
    advice = advice_on(RARE)
    found = advice.recommendation(*stored(advice, tmp_path, {}))
    rare = found.classes[1]
    assert "a gain from the graph could go unseen" in found.summary()["text"]
    assert (rare.found, rare.test_nodes, rare.high) == (4, 4, 1)
    assert rare.low == pytest.approx(0.555, abs=0.04)  # Jeffreys' interval


@pytest.mark.parametrize(
    ("with_edges", "helps", "words"),
    [
        (0.6, True, "The graph helps"),
        ([0.7, 0.4, 0.6, 0.4, 0.6], False, "not clear whether the graph helps"),
        (0.4, False, "The graph does not help"),
    ],
)
def test_it_says_whether_the_graph_helps(tmp_path, with_edges, helps, words):
    advice = advice_on()
    scores = {name: with_edges for name in advice.named if name.startswith("Feature")}
    found = advice.recommendation(*stored(advice, tmp_path, scores))
    assert found.graph_helps is helps
    assert words in found.summary()["text"]


def test_an_ensembles_lead_is_no_sign_that_the_graph_helps(tmp_path):
    advice = advice_on(methods=("fp", "ensemble"))
    found = advice.recommendation(*stored(advice, tmp_path, {"Ensemble": 0.7}))
    assert (found.name, found.graph_helps) == ("Ensemble", False)


def test_a_lead_of_trees_that_see_no_edges_is_not_the_graphs(tmp_path):
    advice = advice_on(methods=("trees", "fp"))
    found = advice.recommendation(*stored(advice, tmp_path, {"Boosted trees": 0.7}))
    assert (found.name, found.graph_helps) == ("Boosted trees", False)
    assert "above Boosted trees, which ignores the edges" in found.summary()["text"]


def test_models_that_read_no_values_say_nothing_of_the_graph(tmp_path):
    advice = advice_on(methods=("trees", "mask-only"))
    found = advice.recommendation(*stored(advice, tmp_path, {"Boosted trees": 0.7}))
    assert found.graph_helps is None
    assert "The graph" not in found.summary()["text"]
    advice = advice_on(methods=("label-prop",))
    assert advice.recommendation(*stored(advice, tmp_path, {"Label Propagation": 0.7})).graph_helps


def test_runs_stored_without_predictions_are_computed_anew(tmp_path):
    advice = advice_on()
    results, store = stored(advice, tmp_path, {})
    run = advice.tasks[2]
    store.put([run], [replace(results[run.key], predictions=None)], {}, {})
    assert advice.lacking(results, store) == [run]
    assert advice.recommendation(results, store) is None


def test_the_flattered_label_propagation_of_the_released_version_is_computed_anew(tmp_path):
    advice = advice_on(methods=("fp", "label-prop"))
    results, store = stored(advice, tmp_path, {})
    old = {key: Result({"val_f1": own.values["val_f1"]}) for key, own in results.items()}
    assert advice.lacking(old, store) == advice.runs["Label Propagation"]
    assert advice.lacking(results, store) == []


def test_predictions_are_for_the_unlabelled_nodes_unless_all_are_asked_for(tmp_path):
    advice = advice_on()
    found = advice.recommendation(*stored(advice, tmp_path, {}))
    table = NodeTable.of(found.graph)
    header, *rows = found.prediction_lines(table)
    assert header == ("row", "predicted label", "p(0)", "p(1)")
    assert rows == [(str(node), "1", 0, 1) for node in range(390, 400)]
    header, *rows = found.prediction_lines(table, all_nodes=True)
    assert header[4:] == ("label", "part")
    assert [n for n, row in enumerate(rows) if row[5] == "test"] == found.split.test.tolist()


def test_further_seeds_decide_on_validation_nodes_and_can_change_the_advice(tmp_path):
    advice, first, rival = advice_on(), "Feature Propagation (GCN)", "Mean fill (MLP)"
    results, store = stored(advice, tmp_path, {first: 0.8, rival: [0.7, 0.9, 0.8, 0.75, 0.8]})
    (only,) = advice.unclear(advice.recommendation(results, store))
    assert (only.names, only.measure, only.rule.among) == ((first, rival), "val_f1", 6)

    def later(run):
        ahead = run.method.name == "mean"
        return Result({"val_f1": 0.8 + (0.1 + noise(run)) * ahead, "f1": 0.9 - 0.5 * ahead})

    decided = replace(advice, outcomes=[only.outcome(fetching(later))])
    chosen = decided.recommendation(results, store)
    assert (chosen.name, chosen.close, chosen.graph_helps) == (rival, [], False)
    assert f"The graph does not help: {first} is worse than" in chosen.summary()["text"]


@pytest.mark.parametrize("at_first", [0.79, 0.81])
def test_the_graph_helps_by_what_further_seeds_show_whoever_led_at_first(tmp_path, at_first):
    advice, linked, alone = advice_on(), "Feature Propagation (GCN)", "Mean fill (MLP)"
    scores = {alone: 0.8, linked: at_first + np.array([-0.1, 0.1, 0, -0.05, 0.05])}
    results, store = stored(advice, tmp_path, scores)
    (only,) = advice.unclear(advice.recommendation(results, store))

    def later(run):
        return Result({"val_f1": 0.8 + (0.1 + noise(run)) * (run.method.name == "fp"), "f1": 0.5})

    decided = replace(advice, outcomes=[only.outcome(fetching(later))])
    chosen = decided.recommendation(results, store)
    assert (chosen.name, chosen.graph_helps) == (linked, True)
    said = f"The graph helps: {linked} is above {alone}, which ignores the edges, by 0.100 in"
    assert said in chosen.summary()["text"]
