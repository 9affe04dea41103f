r"""Boosted trees with neighbourhood feature aggregation. Bazhenov et al., "GraphLand", 2025.

$$[x_{ic},\ \mathrm{mean}_j x_{jc},\ \mathrm{max}_j x_{jc},\ \mathrm{min}_j x_{jc},\ m_{ic}]$$
$$m = \hat A^2 X \oslash \hat A^2 O$$

Gradient-boosted trees read these five for each column $c$ of node $i$, and its degree. $j$ runs
over the neighbours that observe the column. $m$ is a weighted mean of the values observed within
two hops, where $X$ has 0 in its gaps. A summary of no values is a gap, and gaps are left in.
"""

import numpy as np

from gmdash.arrays import Floats, Sparse
from gmdash.methods.core.scaling import fill
from gmdash.methods.trees.plain import Trees
from gmdash.parts import setting
from gmdash.topology import Extent, Topology


class GraphTrees(Trees):
    name = "graph-trees"
    title = "Graph trees"
    summary = "Boosted trees that also read the neighbours' mean, maximum and minimum."
    assumes = (
        "Nothing about why values are missing. It gains where the nodes within two hops tell of "
        "a node's label."
    )
    departures = (
        "Every column gets all three summaries, binary ones too, over the neighbours that observe "
        "it. Edge weights enter the mean and the degree.",
        "The two-hop mean is ours. Without it the trees see less far than a two-layer network, and "
        "trail GNNmim by up to 0.09 in macro-F1 on the dense graphs.",
    )
    reads_edges = True
    views = 5

    two_hop: bool = setting(True, "Two-hop mean", "Switched off, it sees direct neighbours only.")

    def memory(self, extent: Extent) -> float:
        return super().memory(extent) + 24 * extent.edges

    def own_seconds(self, extent: Extent) -> float:
        return super().own_seconds(extent) + 5e-9 * extent.edges * self._width(extent)

    def table(self, topology: Topology, x: Floats) -> Floats:
        blocks = [x, _observed_mean(x, topology.adjacency), *_extremes(x, topology)]
        if self.two_hop:
            blocks.append(_observed_mean(x, topology.normalised, hops=2))
        return np.column_stack([*blocks, topology.strengths.astype(np.float32)])


def _observed_mean(x: Floats, operator: Sparse, hops: int = 1) -> Floats:
    """In double precision, so that equal values have exactly that mean."""
    sums, weights = fill(x, 0).astype(np.float64), (~np.isnan(x)).astype(np.float64)
    for _ in range(hops):
        sums, weights = operator @ sums, operator @ weights
    return np.divide(sums, weights, np.full(x.shape, np.nan, np.float32), where=weights > 0)


def _extremes(x: Floats, topology: Topology) -> tuple[Floats, Floats]:
    highest, lowest = np.full((2, *x.shape), np.nan, np.float32)
    linked = topology.degrees > 0
    starts = topology.adjacency.indptr[:-1][linked]
    for column, values in enumerate(np.ascontiguousarray(x.T)):
        around = values[topology.adjacency.indices]
        highest[linked, column] = np.fmax.reduceat(around, starts)
        lowest[linked, column] = np.fmin.reduceat(around, starts)
    return highest, lowest
