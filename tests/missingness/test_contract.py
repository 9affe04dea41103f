"""What holds for every mechanism."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gmdash.datasets import Graph
from gmdash.missingness import MECHANISMS
from gmdash.missingness.base import WeightedMechanism
from tests.support import toy_graph

RATES = [0, 0.01, 0.1, 0.25, 0.5, 0.75, 0.9, 0.99, 1]


def awkward(kind):
    graph = toy_graph(3000, 9000)
    rng = np.random.default_rng(1)
    x = {
        "mixed": graph.x,
        "binary": rng.random((3000, 5)) < [0.01, 0.1, 0.5, 0.95, 1],
        "constant": np.full((3000, 5), 2.0),
        "tied": np.round(graph.x / 3),
        "gaps": np.where(rng.random((3000, 5)) < [0, 0.2, 0.5, 0.9, 1], np.nan, graph.x),
    }[kind]
    return Graph.build(x, graph.y, graph.topology.pairs)


GRAPHS = {kind: awkward(kind) for kind in ("mixed", "binary", "constant", "tied", "gaps")}


@pytest.mark.parametrize("kind", GRAPHS)
@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_the_rate_is_met_and_masks_are_nested(mechanism, kind):
    graph, before = GRAPHS[kind], False
    for rate in RATES:
        mask = mechanism().draw(graph, rate, seed=0)
        # Four binomial deviations: exact at 0 and 1.
        tolerance = 4 * np.sqrt(rate * (1 - rate) / mask.eligible.sum())
        assert mask.rate() == pytest.approx(rate, abs=tolerance)
        assert not (before & ~mask.hidden).any()
        assert not (mask.hidden & np.isnan(graph.x)).any()
        before = mask.hidden


@pytest.mark.parametrize("mechanism", [m for m in MECHANISMS if issubclass(m, WeightedMechanism)])
@given(rate=st.floats(0, 1), kind=st.sampled_from(list(GRAPHS)), ratio=st.floats(0.01, 100))
def test_probabilities_average_to_the_rate_exactly(mechanism, rate, kind, ratio):
    graph = GRAPHS[kind]
    chosen = mechanism(ratio=ratio) if "ratio" in mechanism.model_fields else mechanism()
    chances = np.broadcast_to(chosen.probabilities(graph, rate), graph.x.shape)
    assert chances[chosen.eligible(graph)].mean() == pytest.approx(rate, abs=1e-9)
    assert 0 <= chances.min() <= chances.max() <= 1


@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_the_seed_decides(mechanism):
    first, again, other = (mechanism().draw(toy_graph(), 0.5, seed).hidden for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


READS = {
    "u-mcar": set(),
    "s-mcar": set(),
    "ld-mcar": {"values", "labels"},
    "fd-mnar": {"values"},
    "cd-mnar": {"values", "labels"},
    "mar": {"values", "labels"},  # the labels only pick the driver
    "rt-mcar": {"edges"},
}


@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_depends_on_what_it_should_and_nothing_else(mechanism):
    graph, other = toy_graph(300, 600), toy_graph(300, 600, seed=9)
    changed = {
        "values": replace(graph, x=other.x[:, ::-1].copy()),
        "labels": replace(graph, y=np.random.default_rng(0).permutation(graph.y)),
        "edges": replace(graph, topology=other.topology),
    }
    mask = mechanism().draw(graph, 0.4, 0).hidden
    moved = {k for k, g in changed.items() if (mechanism().draw(g, 0.4, 0).hidden != mask).any()}
    assert moved == READS[mechanism.name]
