"""Hand-written training steps against autograd on the same network."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch

from gmdash.methods.core.scaling import Scaler, fill
from gmdash.methods.fairac import FairAc
from gmdash.methods.fairac.cpu_step import HeadLearner
from gmdash.methods.fairac.network import Completion, Head
from gmdash.methods.gcnmf import cpu_step as gcnmf
from gmdash.methods.gcnmf.network import Mixture, MixtureNetwork
from gmdash.methods.goodie import Goodie
from gmdash.methods.goodie import cpu_step as goodie
from gmdash.methods.goodie.feature_input import feature_input
from gmdash.methods.goodie.repulsion import repulsion
from gmdash.methods.gspn import Gspn
from gmdash.methods.gspn.cpu_step import GspnLearner
from gmdash.training import Training
from gmdash.training.autograd.learner import AutogradLearner
from gmdash.training.cpu.manual_learner import with_ones
from tests.support import toy_graph, toy_problem

PROBLEM = toy_problem(toy_graph(230, 500))
GAPPY = Scaler.fit(PROBLEM.x, PROBLEM.continuous).apply(PROBLEM.x)
GAPPY[[7, 30, 31]] = np.nan
RNG = np.random.default_rng(0)
MIXTURE = Mixture(np.array([0.2, 0.3, 0.5]), RNG.normal(size=(3, 5)), RNG.uniform(0.5, 2, (3, 5)))


def words(gaps):
    """Wide and sparse, in a width that fills no whole word or strip."""
    x = (np.random.default_rng(1).random((230, 150)) < 0.04).astype("f")
    return np.where(gaps, np.float32("nan"), x)


WORDS = {
    "entries": words(np.random.default_rng(2).random((230, 150)) < 0.4),
    "rows": words(np.random.default_rng(2).random((230, 1)) < 0.8),
}
WIDE = replace(PROBLEM, x=WORDS["entries"])


def agree(make, cpu_step, x, training):
    ours, theirs = cpu_step(make(), x, training), AutogradLearner(make(), x, training)
    for epoch in range(5):
        for found, expected in zip(ours.step(), theirs.step(), strict=True):
            np.testing.assert_allclose(found, expected, rtol=2e-3, atol=1e-4)
        for a, b in zip(ours.network.parameters, theirs.network.parameters, strict=True):
            torch.testing.assert_close(
                a.grad, b.grad, rtol=0, atol=1e-6 + 1e-3 * b.grad.abs().max()
            )
        if epoch == 2:
            ours.keep(), theirs.keep()
    ours.restore(), theirs.restore()
    np.testing.assert_allclose(ours.predict(2 * x), theirs.predict(2 * x), atol=1e-3)


@pytest.mark.parametrize("x", [GAPPY, fill(GAPPY, 0), GAPPY * np.nan], ids=["gaps", "none", "all"])
@pytest.mark.parametrize("dropout", [0, 0.4])
@pytest.mark.parametrize("most_narrow", [0, 5], ids=["as wide", "as narrow"])
def test_gcnmf(x, dropout, most_narrow, monkeypatch):
    monkeypatch.setattr(gcnmf, "MOST_NARROW", most_narrow)
    training = Training(hidden=20, dropout=dropout, weight_decay=0.01)
    agree(
        lambda: MixtureNetwork(PROBLEM, MIXTURE, training, "cpu"), gcnmf.GcnMfLearner, x, training
    )


@pytest.mark.parametrize("gaps", WORDS)
def test_gcnmf_on_words(gaps):
    training, rng = Training(hidden=16, weight_decay=0.01), np.random.default_rng(0)
    mixture = Mixture(MIXTURE.weights, rng.uniform(0, 0.1, (3, 150)), rng.uniform(1, 2, (3, 150)))
    make = partial(MixtureNetwork, WIDE, mixture, training, "cpu")
    agree(make, gcnmf.GcnMfLearner, WORDS[gaps], training)


@pytest.mark.parametrize("gaps", WORDS)
@pytest.mark.parametrize("active", [0.01, 1])
def test_goodies_input_on_words(gaps, active):
    x, rng = WORDS[gaps], np.random.default_rng(0)
    expected = with_ones(Goodie(contrast=1).network(WIDE, "cpu").read(x))
    w, g = rng.normal(size=(151, 64)).astype("f"), rng.normal(size=(230, 64)).astype("f")
    g *= rng.random(g.shape) < active
    matrix = feature_input(WIDE.topology, x)
    np.testing.assert_allclose(matrix.times(w, np.empty_like(g)), expected @ w, atol=1e-5)
    found = matrix.transposed_times(g, np.empty_like(w))
    np.testing.assert_allclose(found, expected.T @ g, atol=1e-4)


@pytest.mark.parametrize("x", [GAPPY, *WORDS.values()], ids=["narrow", *WORDS])
def test_fairacs_completion(x):
    ours = FairAc(imputer_epochs=3).completion(PROBLEM, x, "cpu")
    theirs, curves = Completion(ours.settings, PROBLEM, x, "cpu"), ([], [])
    for network, curve in zip((ours, theirs), curves, strict=True):
        network.fit(lambda _, point, curve=curve: curve.append(list(point.values())))
    np.testing.assert_allclose(*curves, rtol=1e-4)
    for a, b in zip(ours.parameters[:-2], theirs.parameters[:-2], strict=True):
        torch.testing.assert_close(a.grad, b.grad, rtol=0, atol=1e-6 + 1e-2 * b.grad.abs().max())


def test_goodie_without_its_contrastive_loss():
    method = Goodie(contrast=0, lr=0.001)
    agree(lambda: method.network(PROBLEM, "cpu"), goodie.GoodieLearner, GAPPY, method.schedule)


@pytest.mark.parametrize("temperature", [0.01, 0.5])
@pytest.mark.parametrize("limit", [0, 1000], ids=["by class", "by node"])
def test_goodie(limit, temperature):
    method = Goodie(node_loss_up_to=limit, temperature=temperature, contrast=0.7, lr=0.001)
    agree(lambda: method.network(PROBLEM, "cpu"), goodie.GoodieLearner, GAPPY, method.schedule)


@pytest.mark.parametrize("dropout", [0, 0.4])
def test_fairac(dropout):
    method, h = (
        FairAc(dropout=dropout, hidden=24),
        torch.tensor(RNG.normal(size=(230, 128))).float(),
    )
    agree(
        lambda: Head(method.schedule, PROBLEM, lambda _: h, "cpu"),
        HeadLearner,
        GAPPY,
        method.schedule,
    )


@pytest.mark.parametrize("layers", [1, 3])
@pytest.mark.parametrize("soft_start", [0, 3])
def test_gspn(layers, soft_start):
    method = Gspn(layers=layers, components=4, weight_decay=0.01, lr=0.005, soft_start=soft_start)
    agree(lambda: method.network(PROBLEM, GAPPY, "cpu"), GspnLearner, GAPPY, method.schedule)


@pytest.mark.parametrize("temperature", [1, 0.001], ids=["symmetric", "row by row"])
def test_repulsion(temperature):
    z = torch.nn.functional.normalize(torch.tensor(RNG.normal(size=(200, 6)))).requires_grad_()
    weights, grad = RNG.random(200, np.float32), np.zeros((200, 6), np.float32)
    expected = torch.tensor(weights, dtype=float) @ (
        (z @ z.T / temperature).fill_diagonal_(-torch.inf).logsumexp(1)
    )
    expected.backward()
    found = repulsion(z.detach().float().numpy(), weights, temperature, grad)
    assert found == pytest.approx(expected.item(), rel=1e-5)
    np.testing.assert_allclose(grad, z.grad * temperature, atol=2e-4)
