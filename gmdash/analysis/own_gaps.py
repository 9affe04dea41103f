"""The gaps that a dataset has of its own: where they fall, and which mechanism they resemble.

Each dependence is tested by shuffling the mask's rows among the nodes. A test takes the largest
statistic over the features, so it needs no correction for their number.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from gmdash.arrays import Floats, Ints
from gmdash.datasets import UNLABELLED, Graph
from gmdash.seeding import stream

MOST_NODES, MOST_FEATURES, MOST_EDGES = 5000, 40, 50_000
SHUFFLES, LEVEL = 499, 0.005

CANNOT_TELL = (
    "Observed data cannot tell whether a value is missing because of what it would have been "
    "(fd-mnar): that may be so on top of anything found here. Nor can it tell a direct dependence "
    "on the class from one through other features."
)


@dataclass(frozen=True)
class Evidence:
    value: float
    p: float

    @property
    def clear(self) -> bool:
        return self.p <= LEVEL


@dataclass(frozen=True, eq=False)
class OwnGaps:
    rate: float
    features: list[str]  # those with the most gaps
    by_feature: Floats
    by_class: Floats  # classes × features; NaN for a class that the sample lacks
    together: Floats  # correlations between the features' gaps
    in_bare_rows: float  # the share of the gaps that lie in nodes with no feature at all
    uneven: bool  # whether some features have clearly more gaps than others
    on_class: Evidence  # the strongest correlation between a feature's gaps and a class
    on_values: Evidence  # and between a feature's gaps and the rank of another's values
    on_graph: Evidence  # the correlation between neighbours' shares of gaps
    from_mask: Evidence  # balanced accuracy of the label, read from the mask alone
    left_out: int  # how many features only the first of these looks at
    chance: float
    sampled: int | None  # the nodes looked at, if not all

    def resemblance(self) -> list[tuple[str, str]]:
        """Mechanisms, each with its reason."""
        found = []
        if self.on_class.clear or self.from_mask.clear:
            found.append(("cd-mnar", "the classes differ in their gaps"))
        if self.on_values.clear:
            found.append(("mar", "gaps go with the observed values of other features"))
        if self.on_graph.clear and self.on_graph.value > 0:
            found.append(("rt-mcar", "neighbours have gaps together"))
        if self.in_bare_rows > 0.8 and len(self.features) > 1:
            found.append(("s-mcar", "most gaps lie in nodes that lack every feature"))
        if not found and self.uneven:
            found.append(("ld-mcar", "some features lose more than others, whatever the node"))
        return found or [("u-mcar", "no pattern stands out")]


def _standard(x: Floats) -> Floats:
    """Columns of mean 0 and length 1, so that their products are correlations."""
    centred = x - x.mean(axis=0)
    lengths = np.linalg.norm(centred, axis=0)
    return (centred / np.where(lengths > 1e-9, lengths, np.inf)).astype(np.float32)


def _ranks(x: Floats) -> Floats:
    """Centred on 0, which a gap gets too."""
    found = np.zeros(x.shape)
    for own, column in zip(found.T, x.T, strict=True):
        known = ~np.isnan(column)
        _, value, ties = np.unique(column[known], return_inverse=True, return_counts=True)
        own[known] = (ties.cumsum() - ties / 2)[value] / max(known.sum(), 1) - 0.5
    return found


def _shuffled(statistic: Callable[[Floats], float], rows: Floats) -> Evidence:
    rng, found = stream(0, "own gaps"), statistic(rows)
    higher = sum(statistic(rng.permutation(rows)) >= found - 1e-7 for _ in range(SHUFFLES))
    return Evidence(found, (1 + higher) / (1 + SHUFFLES))


def _label_from_mask(y: Ints) -> Callable[[Floats], float]:
    """Nearest class mean, fitted on one half of each class and scored on the other."""
    order = np.argsort(y, kind="stable")
    fit, held = order[::2], order[1::2]
    members = (y[fit] == np.unique(y[fit])[:, None]).astype(np.float32)
    members /= members.sum(axis=1, keepdims=True)
    classes, sizes = np.unique(y[fit]), np.bincount(y[held])

    def balanced_accuracy(mask: Floats) -> float:
        means = members @ mask[fit]
        guesses = classes[(mask[held] @ means.T - np.square(means).sum(axis=1) / 2).argmax(axis=1)]
        return float(
            np.bincount(y[held], guesses == y[held])[sizes > 0] @ (1 / sizes[sizes > 0])
        ) / np.count_nonzero(sizes)

    return balanced_accuracy


def _clustering(graph: Graph) -> Evidence:
    pairs = stream(0, "own gaps").permutation(graph.topology.pairs)[:MOST_EDGES]
    if not len(pairs):
        return Evidence(0, 1)
    nodes, ends = np.unique(pairs, return_inverse=True)
    shares = (
        _standard(1 - graph.present[nodes].mean(axis=1, keepdims=True))[:, 0] * len(nodes) ** 0.5
    )
    return _shuffled(lambda own: float(own[ends.reshape(-1, 2)].prod(axis=1).mean()), shares)


@lru_cache(maxsize=4)
def own_gaps(graph: Graph) -> OwnGaps | None:
    """None if it has none."""
    graph = graph.collapsed
    rates = 1 - graph.present.mean(axis=0)
    if not rates.any():
        return None
    gappy = np.sort(
        np.argsort(-rates, kind="stable")[: min(MOST_FEATURES, np.count_nonzero(rates))]
    )
    fullest = np.argsort(rates, kind="stable")[:MOST_FEATURES]
    # Labelled nodes first, so that a sample of a thinly labelled graph has them.
    nodes = stream(0, "own gaps").permutation(graph.nodes)
    labelled = nodes[graph.y[nodes] != UNLABELLED][:MOST_NODES]
    nodes, y = nodes[:MOST_NODES], graph.y[labelled]
    mask, known = (_standard(1.0 * ~graph.present[np.ix_(at, gappy)]) for at in (nodes, labelled))
    every = _standard(1.0 * ~graph.present[labelled][:, rates > 0])
    classes = _standard(1.0 * (y[:, None] == np.arange(graph.classes)))
    values, others = _standard(_ranks(graph.x[np.ix_(nodes, fullest)])), gappy[:, None] != fullest

    by_class = [
        1 - graph.present[graph.y == c][:, gappy].mean(axis=0) for c in range(graph.classes)
    ]
    rate, bare = float(rates.mean()), ~graph.present.any(axis=1)
    noise = np.sqrt(rate * (1 - rate) / graph.nodes)
    return OwnGaps(
        rate=rate,
        features=[graph.feature_name(column) for column in gappy.tolist()],
        by_feature=rates[gappy],
        by_class=np.array(by_class),
        together=mask.T @ mask,
        in_bare_rows=float(bare.mean()) / rate,
        uneven=bool(np.abs(rates - rate).max() > 4.5 * noise),
        on_class=_shuffled(lambda own: float(np.abs(own.T @ every).max()), classes),
        on_values=_shuffled(lambda own: float(np.abs(own.T @ values * others).max()), mask),
        on_graph=_clustering(graph),
        from_mask=_shuffled(_label_from_mask(y), known),
        left_out=max(0, graph.features - MOST_FEATURES),
        chance=1 / len(np.unique(y)),
        sampled=MOST_NODES if graph.nodes > MOST_NODES else None,
    )
