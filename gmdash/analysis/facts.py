"""Counts that describe a graph."""

from typing import Any

import numpy as np

from gmdash.arrays import Ints
from gmdash.datasets import UNLABELLED, Graph


def sparsity(graph: Graph) -> float:
    """The share of zeros among the values that the data holds."""
    return float(np.count_nonzero(graph.x == 0) / np.count_nonzero(graph.present))


def homophily(graph: Graph) -> float | None:
    return same_class_share(graph, graph.topology.pairs)


def same_class_share(graph: Graph, pairs: Ints) -> float | None:
    """The share of pairs within a class, among those with both ends labelled."""
    ends = graph.y[pairs]
    ends = ends[(ends != UNLABELLED).all(axis=1)]
    return float(np.mean(ends[:, 0] == ends[:, 1])) if len(ends) else None


def facts(graph: Graph) -> dict[str, Any]:
    return {
        "nodes": graph.nodes,
        "edges": graph.topology.edges,
        "features": graph.features,
        "classes": graph.classes,
        "labelled": len(graph.labelled),
        "sparsity": sparsity(graph),
        "missing": 1 - float(graph.collapsed.present.mean()),
        "homophily": homophily(graph),
        "isolated": int(np.count_nonzero(graph.topology.degrees == 0)),
        "class_counts": graph.class_counts.tolist(),
    }
