import numpy as np
import pytest
from sklearn.metrics import mutual_info_score

from gmdash.datasets import Graph
from gmdash.errors import InputError
from gmdash.missingness.information import column_information
from gmdash.missingness.mar import Mar
from gmdash.missingness.mcar import LdMcar, SMcar, UMcar
from gmdash.missingness.mnar import CdMnar, FdMnar
from gmdash.missingness.regional import RtMcar, outage_order
from tests.support import toy_graph

LARGE = toy_graph(30_000)


def table(*columns, y=None):
    x = np.column_stack(columns)
    return Graph.build(x, np.arange(len(x)) % 2 if y is None else y, [])


def test_u_mcar_treats_columns_alike_and_apart():
    hidden = UMcar().draw(LARGE, 0.3, 0).hidden
    np.testing.assert_allclose(hidden.mean(axis=0), 0.3, atol=0.01)
    np.testing.assert_allclose(np.corrcoef(hidden.T), np.eye(5), atol=0.02)


def test_s_mcar_hides_whole_rows():
    hidden = SMcar().draw(toy_graph(60), 0.26, 0).hidden
    assert sorted(hidden.sum(axis=1)) == [0] * 44 + [5] * 16


def test_ld_mcar_follows_information_but_not_a_nodes_value_or_class():
    hidden = LdMcar().draw(LARGE, 0.15, 0).hidden
    rates = hidden.mean(axis=0)
    assert rates[0] > rates[1] > 5 * rates[2] > 0
    for other in (LARGE.x[:, 0], LARGE.y):
        assert abs(np.corrcoef(hidden[:, 0], other)[0, 1]) < 0.02


def test_information_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 1000)
    rare, common = rng.random(1000) < 0.04 * y, rng.random(1000) > 0.04 * y
    smooth = rng.normal(y)
    deciles = np.argsort(np.argsort(smooth)) // 100
    expected = [mutual_info_score(y, column) / np.log(2) for column in (rare, common, deciles)]
    found = column_information(table(rare, common, smooth, np.ones(1000), y=y))
    np.testing.assert_allclose(found, [*expected, 0], atol=1e-12)


@pytest.mark.parametrize(
    ("tail", "extreme"), [("high", [18, 19]), ("low", [0, 1]), ("both", [0, 1, 18, 19])]
)
def test_fd_mnar_tails(tail, extreme):
    weights = FdMnar(tail=tail, ratio=3).weights(table(np.arange(20.0)))
    assert np.flatnonzero(weights == 3).tolist() == extreme


def test_fd_mnar_takes_the_ones_of_a_binary_column_whether_rare_or_common():
    graph = table(np.arange(100) < 3, np.arange(100) < 60)
    np.testing.assert_array_equal(FdMnar().weights(graph) > 1, graph.x == 1)


def test_fd_mnar_default_strength():
    chances = FdMnar().probabilities(table(np.arange(1000.0)), 0.5)
    assert np.unique(chances) == pytest.approx([0.478, 0.699], abs=0.001)


def test_cd_mnar_weights_the_path_of_each_member_of_the_target_class():
    first, second, noise = np.random.default_rng(0).integers(0, 11, (3, 400)) / 10
    y = ((first > 0.4) | (second > 0.9)).astype(int)
    weights = CdMnar(ratio=5).weights(table(first, second, noise, y=y))
    expected = np.ones((400, 3))
    expected[y == 1, 0] = 5
    expected[(y == 1) & (first <= 0.4), 1] = 5  # only these pass the second question
    np.testing.assert_array_equal(weights, expected)
    assert (CdMnar(depth=1).weights(table(first, second, noise, y=y))[:, 1:] == 1).all()


def test_cd_mnar_target():
    weighted = (CdMnar(target=2).weights(toy_graph()) > 1).any(axis=1)
    np.testing.assert_array_equal(weighted, toy_graph().y == 2)
    with pytest.raises(InputError, match="are 0, 1, 2"):
        CdMnar(target=3).draw(toy_graph(), 0.5, 0)


def test_mar_spares_its_driver_and_depends_on_nothing_else():
    mask = Mar().draw(LARGE, 0.3, 0)
    high = LARGE.x[:, 0] > np.median(LARGE.x[:, 0])
    assert not mask.hidden[:, 0].any()
    assert (mask.rate(high), mask.rate(~high)) == pytest.approx((0.48, 0.12), abs=0.01)
    others_changed = Graph.build(LARGE.x * [1, -1, 0, 1, 2], LARGE.y[::-1], [])
    np.testing.assert_array_equal(Mar(driver=0).draw(others_changed, 0.3, 0).hidden, mask.hidden)


def test_mar_needs_a_driver_and_something_to_drive():
    with pytest.raises(InputError, match="0 to 4"):
        Mar(driver=5).draw(LARGE, 0.5, 0)
    with pytest.raises(InputError, match="two features"):
        Mar().draw(table(np.arange(9.0)), 0.5, 0)


@pytest.mark.parametrize("edges", [0, 40, 200])
def test_an_outage_always_takes_a_node_with_the_most_lost_neighbours(edges):
    topology = toy_graph(60, edges).topology
    adjacency = topology.adjacency.toarray()
    order = outage_order(topology, 4, np.random.default_rng(0))
    for column in order.T:
        assert sorted(column) == list(range(60))
        for step, node in enumerate(column):
            pressure = adjacency[:, column[:step]].sum(axis=1)
            assert pressure[node] == pressure[column[step:]].max()
            if not pressure[node]:  # the start, or a new component: all columns agree
                assert (order[step] == node).all()
    assert (order[:, 0] != order[:, 1]).any() == (edges > 0)


def test_rt_mcar_shares_the_loss_equally_among_columns():
    lost = RtMcar().draw(toy_graph(60), 0.29, 0).hidden.sum(axis=0)
    assert sorted(lost) == [17, 17, 17, 18, 18]
