from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gmdash.analysis.bound import ExactModel, binary_entropy, bound_of
from gmdash.analysis.information import held_out_information
from gmdash.datasets import DATASETS, Source


@pytest.mark.parametrize(
    ("model", "information", "changes", "bound"),
    [
        ((1, 0.1, 0.9), 0.531004, (-0.053100, -0.265502, -0.477904), -0.5),
        ((5, 0.2, 0.8), 0.763820, (-0.039021, -0.259070, -0.633897), -2.5),
        ((20, 0.01, 0.09), 0.429182, (-0.032645, -0.184407, -0.374980), -2.863970),
    ],
)
def test_exact_model_against_known_values(model, information, changes, bound):
    model = ExactModel(*model)
    assert model.information(np.zeros(1)) == pytest.approx([information], abs=1e-6)
    assert model.change(np.array([0.1, 0.5, 0.9])) == pytest.approx(changes, abs=1e-6)
    assert model.bound.at(0.5) == pytest.approx(bound, abs=1e-6)


def test_exact_model_against_listing_every_outcome():
    chances = [[0.7 * (1 - p), 0.7 * p, 0.3] for p in (0.25, 0.6)]  # of 0, 1 and a gap
    joint = np.array([[np.prod(row) / 2 for row in product(one, repeat=4)] for one in chances])
    expected = np.sum(joint * np.log2(2 * joint / joint.sum(axis=0)))
    assert ExactModel(4, 0.25, 0.6).information(np.array([0.3])) == pytest.approx([expected])


@given(st.integers(1, 200), st.floats(0, 1), st.floats(0, 1))
def test_the_exact_loss_lies_within_both_bounds(features, p0, p1):
    model, rates = ExactModel(features, p0, p1), np.linspace(0, 1, 11)
    floor = np.maximum([model.bound.at(rate) for rate in rates], -1)
    assert (floor - 1e-9 <= model.change(rates)).all()
    assert (model.change(rates) <= 1e-9).all()


def test_where_the_bound_applies_and_where_it_is_vacuous(mirror):
    cora, pubmed, nba = (bound_of(Source(DATASETS[n]()).load()) for n in ("cora", "pubmed", "nba"))
    assert (cora.slope, cora.label_entropy) == pytest.approx((140.57, 2.642), abs=0.005)
    assert "vacuous from μ = 0.019" in cora.standing
    assert "only which words are present" in pubmed.standing
    assert (nba.at(0.5), nba.vacuous_from) == (None, None)
    assert "tighter" in ExactModel(1, 0.01, 0.1).bound.standing


@pytest.mark.parametrize(("reliability", "confidence"), [(0.9, 0.9), (0.9, 0.9999), (0.5, 0.99)])
def test_the_estimate_finds_a_channels_information_however_sure_the_classifier(
    reliability, confidence
):
    rng = np.random.default_rng(0)
    labels = rng.integers(0, 2, 40_000)
    signal = np.where(rng.random(40_000) < reliability, labels, 1 - labels)
    probabilities = np.where(np.eye(2)[signal], confidence, 1 - confidence)
    found = held_out_information(probabilities, labels, *np.arange(40_000).reshape(2, -1))
    assert found == pytest.approx(1 - binary_entropy(reliability), abs=0.015)
