import numpy as np
import pytest
from scipy.special import logsumexp, softmax

from gmdash.datasets import Source
from gmdash.datasets.offline import Synthetic
from gmdash.methods.goodie import Goodie
from gmdash.methods.goodie import network as goodie
from gmdash.runs.run import Run
from gmdash.training.trainer import ignore
from tests.methods.equations import (
    PROBLEM,
    X,
    array,
    close,
)
from tests.support import small_run


def goodie_network(**settings):
    return Goodie(temperature=0.2, contrast=1, **settings).network(PROBLEM, "cpu")


@pytest.mark.parametrize("cells", [60 * 60, 7 * 60])
def test_goodie_node_loss(cells, monkeypatch):
    monkeypatch.setattr(goodie, "BLOCK_CELLS", cells)
    network, z = goodie_network(), np.random.default_rng(0).normal(size=(60, 4))
    unit, p, group = (
        z / np.linalg.norm(z, axis=1)[:, None],
        array(network.confidence),
        network.members.argmax(1),
    )
    similarity, total = unit @ unit.T / 0.2, 0
    for i in range(60):
        peers = [j for j in range(60) if j != i and group[j] == group[i]]
        log_sum = logsumexp(np.delete(similarity[i], i))
        total += sum(p[i] * p[j] * (similarity[i, j] - log_sum) for j in peers) / len(peers)
    close(network.node_loss(network.tensor(z).requires_grad_()), -total / 60)


def test_goodie_class_loss():
    network, z = goodie_network(), np.random.default_rng(0).normal(size=(60, 4))
    weighted, group = array(network.confidence)[:, None] * z, network.members.argmax(1).numpy()
    centres = np.array([weighted[group == label].mean(axis=0) for label in range(3)])
    unit = centres / np.linalg.norm(centres, axis=1)[:, None]
    terms = [row - logsumexp(np.delete(row, c)) for c, row in enumerate(unit @ unit.T / 0.2)]
    close(network.class_loss(network.tensor(z)), -np.sum(terms) / 3)


def test_goodie_attention():
    network = goodie_network()
    inputs = network.read(X)
    branches = np.maximum(
        [array(network.from_features(inputs)), array(network.from_labels(network.label_input))], 0
    )
    scores = branches @ array(network.attention)
    close(
        network.embed(inputs),
        (softmax(np.maximum(scores, 0.3 * scores), axis=0) * branches).sum(axis=0),
    )
    network.attention.data.zero_()
    close(network.embed(inputs), branches.mean(axis=0))
    assert network.confidence[0] == pytest.approx(1 if 0 in PROBLEM.train else 1 / 3)


def test_by_default_the_contrastive_loss_does_not_drown_the_labels():
    def rows(**settings):
        given = {"source": Source(Synthetic(nodes=1200)), "method": Goodie(epochs=300, **settings)}
        return [Run.compute([small_run(seed=n, **given)], "cpu", ignore)[0] for n in range(3)]

    picked, published = rows(), rows(contrast=1, lr=0.005)
    assert all("contrast=" in row["tuned"] for row in picked)
    assert all(a["f1"] > b["f1"] + 0.02 for a, b in zip(picked, published, strict=True))
