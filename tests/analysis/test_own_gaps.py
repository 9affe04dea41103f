from dataclasses import replace

import numpy as np
import pytest

from gmdash.analysis.own_gaps import own_gaps
from gmdash.datasets import Graph
from gmdash.missingness import MECHANISMS

RNG = np.random.default_rng(0)
RING = np.column_stack([np.arange(900), (np.arange(900) + 1) % 900])
GRAPH = Graph.build(RNG.normal(size=(900, 5)), RNG.integers(0, 2, 900), RING)


def with_gaps(hidden):
    return own_gaps(replace(GRAPH, x=np.where(hidden, np.float32("nan"), GRAPH.x)))


def names(gaps):
    return [name for name, _ in gaps.resemblance()]


@pytest.mark.parametrize("name", ["u-mcar", "s-mcar", "ld-mcar", "mar", "rt-mcar"])
def test_a_mechanisms_gaps_resemble_it(name):
    found = names(with_gaps(MECHANISMS[name]().draw(GRAPH, 0.3, 1).hidden))
    assert found[0] == name


def test_gaps_that_follow_the_class_give_it_away():
    gaps = with_gaps(RNG.random((900, 5)) < np.outer(0.1 + 0.6 * GRAPH.y, [1, 1, 0, 0, 0]))
    assert names(gaps) == ["cd-mnar"]
    assert gaps.from_mask.value > 0.75
    assert gaps.features == ["column 0", "column 1"]
    np.testing.assert_allclose(gaps.by_class, [[0.1, 0.1], [0.7, 0.7]], atol=0.06)
    assert gaps.together[0, 1] == pytest.approx(0.375, abs=0.1)


def test_gaps_that_follow_their_own_value_cannot_be_told_from_chance():
    assert names(with_gaps(GRAPH.x > 0.5)) == ["u-mcar"]


def test_no_gaps():
    assert own_gaps(GRAPH) is None
