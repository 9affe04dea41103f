"""What holds for every registered method."""

from dataclasses import replace

import numpy as np
import pytest

from gmdash.datasets import Graph
from gmdash.datasets.splits import Stratified
from gmdash.experiments.run import pose
from gmdash.methods import BACKBONES, METHODS
from gmdash.missingness import MECHANISMS
from gmdash.missingness.mcar import SMcar, UMcar
from gmdash.training import Trainer
from tests.support import NEEDS_GPU, QUICK, quick, toy_graph, toy_problem

GRAPH = toy_graph()
SPLIT = Stratified().draw(GRAPH, 0)
MASK = UMcar().draw(GRAPH, 0.4, 0)

pytestmark = pytest.mark.parametrize("method", METHODS)


def fit(method, problem, **options):
    return quick(method).fit(problem, Trainer(training=QUICK, **options))


def output(method, problem, **options):
    return fit(method, problem, **options).predict(problem.x).probabilities


def assert_same_output(method, first, second):
    outputs = (output(method, pose(graph, SPLIT, MASK, 0)) for graph in (first, second))
    np.testing.assert_array_equal(*outputs)


@pytest.mark.parametrize("value", [1e6, np.nan])
def test_hidden_values_change_nothing(method, value):
    altered = replace(GRAPH, x=np.where(MASK.hidden, np.float32(value), GRAPH.x))
    assert_same_output(method, GRAPH, altered)


def test_test_labels_change_nothing(method):
    y = GRAPH.y.copy()
    y[SPLIT.test] = (y[SPLIT.test] + 1) % 3
    assert_same_output(method, GRAPH, replace(GRAPH, y=y))


def test_test_rows_do_not_reach_the_fit_under_a_shift(method):
    x = GRAPH.x.copy()
    x[SPLIT.test] += 100
    models = [
        fit(method, pose(g, SPLIT, MASK, 0, shift=True)) for g in (GRAPH, replace(GRAPH, x=x))
    ]
    assert models[0].history == models[1].history
    np.testing.assert_array_equal(*(m.predict(MASK.apply(GRAPH.x)).probabilities for m in models))


def test_predicting_leaves_the_model_and_its_input_alone(method):
    problem = toy_problem()
    model = fit(method, problem)
    first = model.predict(problem.x).probabilities.copy()
    other = SMcar().draw(GRAPH, 0.7, 1).apply(GRAPH.x * 50)
    before = other.copy()
    assert np.isfinite(model.predict(other).probabilities).all()
    np.testing.assert_array_equal(other, before)
    np.testing.assert_array_equal(model.predict(problem.x.copy()).probabilities, first)


def test_the_same_seed_gives_the_same_result(method):
    first = output(method, toy_problem(seed=1))
    other = output(method, toy_problem(seed=2))
    np.testing.assert_array_equal(output(method, toy_problem(seed=1)), first)
    assert not np.array_equal(first, other)


def empty_column():
    problem = toy_problem()
    return replace(problem, x=np.where([1, 0, 0, 1, 0], np.float32("nan"), problem.x))


def featureless_isolated_node():
    problem = toy_problem()
    assert problem.topology.degrees[0] == 0
    return replace(problem, x=np.vstack([np.full((1, 5), np.nan, np.float32), problem.x[1:]]))


EDGE_CASES = {
    "empty column": empty_column,
    "isolated node": featureless_isolated_node,
    "no edges": lambda: toy_problem(toy_graph(edges=0)),
    "whole rows hidden": lambda: pose(GRAPH, SPLIT, SMcar().draw(GRAPH, 0.5, 0), 0),
    "binary features": lambda: toy_problem(Graph.build(GRAPH.x > 5, GRAPH.y, GRAPH.topology.pairs)),
    "one feature": lambda: toy_problem(Graph.build(GRAPH.x[:, :1], GRAPH.y, GRAPH.topology.pairs)),
    "nothing hidden": lambda: toy_problem(rate=0),
    "everything hidden": lambda: toy_problem(rate=1),
}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("case", EDGE_CASES)
def test_output_is_a_finite_distribution(method, case):
    problem = EDGE_CASES[case]()
    prediction = fit(method, problem).predict(problem.x)
    assert prediction.probabilities.shape == (60, 3)
    np.testing.assert_allclose(prediction.probabilities.sum(axis=1), 1, rtol=1e-5)
    assert prediction.imputed is None or np.isfinite(prediction.imputed).all()


@pytest.mark.parametrize("backbone", BACKBONES)
def test_works_with_every_backbone(method, backbone):
    assert np.isfinite(output(method, toy_problem(), backbone=backbone())).all()


def test_reports_each_epoch_that_it_counts(method):
    curves = []
    model = fit(method, toy_problem(), report=lambda curve, point: curves.append(curve))
    assert curves.count("training") == model.history.epochs


def test_works_under_every_mechanism(method):
    for mechanism in MECHANISMS:
        problem = pose(GRAPH, SPLIT, mechanism().draw(GRAPH, 0.6, 0), 0)
        assert np.isfinite(output(method, problem)).all()


def test_stops_at_its_first_report_when_told_to(method):
    def stop(curve, point):
        raise KeyboardInterrupt

    if method.name == "label-prop":
        assert fit(method, toy_problem(), report=stop).history.epochs == 0
    else:
        with pytest.raises(KeyboardInterrupt):
            fit(method, toy_problem(), report=stop)


def test_validation_labels_only_pick_the_model(method):
    """So the first epoch's training loss cannot depend on them."""
    problem, losses = toy_problem(), []
    for labels in (problem.val_labels, np.roll(problem.val_labels, 1)):
        points = {}
        fit(
            method,
            replace(problem, val_labels=labels),
            report=lambda c, p, d=points: d.setdefault(c, p),
        )
        losses.append({curve: point.get("loss") for curve, point in points.items()})
    assert losses[0] == losses[1]


@NEEDS_GPU
def test_the_gpu_agrees_with_the_cpu(method):
    outputs = (output(method, toy_problem(), device=device) for device in ("cpu", "cuda"))
    np.testing.assert_allclose(*outputs, atol=0.02)
