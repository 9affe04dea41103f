from dataclasses import replace

import numpy as np
import pytest

from gmdash.datasets import SPLITS
from gmdash.datasets.splits import PerClass, Stratified
from gmdash.errors import InputError
from tests.support import toy_graph


@pytest.mark.parametrize("splitter", SPLITS)
def test_labelled_nodes_are_used_once_and_others_never(splitter):
    graph = toy_graph(300)
    graph = replace(graph, y=np.where(np.arange(300) < 10, -1, graph.y))
    split = splitter().draw(graph, 3)
    assert sorted(np.concatenate(split)) == list(range(10, 300))
    np.testing.assert_array_equal(split.test, splitter().draw(graph, 3).test)
    other = splitter().draw(graph, 4)
    assert not np.array_equal(split.val, other.val)
    assert np.array_equal(split.test, other.test) == (splitter.name == "fixed-test")


def test_stratified_shares():
    graph = toy_graph(300)
    counts = [np.bincount(graph.y[nodes]).tolist() for nodes in Stratified().draw(graph, 0)]
    assert counts == [[70] * 3, [10] * 3, [20] * 3]


@pytest.mark.parametrize(("nodes", "val", "test"), [(3000, 1500, 1440), (300, 120, 120)])
def test_per_class_sizes(nodes, val, test):
    graph = toy_graph(nodes)
    split = PerClass().draw(graph, 0)
    assert np.bincount(graph.y[split.train]).tolist() == [20] * 3
    assert (len(split.val), len(split.test)) == (val, test)


def test_the_fp_paper_counts_training_nodes_among_its_1500():
    split = PerClass(val_includes_train=True).draw(toy_graph(3000), 0)
    assert list(map(len, split)) == [60, 1440, 1500]


def test_a_class_too_small_is_named():
    with pytest.raises(InputError, match="Class 0 has 20 nodes"):
        PerClass().draw(toy_graph(60), 0)
