"""A graph's edges: from an edge table, or from the nodes' nearest neighbours."""

import numpy as np

from gmdash.arrays import Floats, Ints
from gmdash.errors import InputError
from gmdash.importing import limits, roles
from gmdash.importing.ids import UNKNOWN, Ids
from gmdash.importing.roles import Roles
from gmdash.importing.table import Table, listed

MOST_PAIRWISE_NODES, FEW_COLUMNS = 100_000, 8  # with more columns, every pair is compared


class UnknownEdges(InputError):
    """Edges name nodes that are not in the node table, and may be dropped only with consent."""


def from_table(table: Table, known: Ids, chosen: Roles, notes: list[str]) -> Ints:
    table = roles.edge_table(table, known)
    if (chosen.source is None) != (chosen.target is None):
        raise InputError("Name both ends of an edge (--source and --target), or neither.")
    names = (chosen.source, chosen.target) if chosen.source and chosen.target else None
    source, target = (table[name] for name in names or roles.ends(table, known))
    if source is target:
        raise InputError(f"'{source.name}' cannot hold both ends of an edge.")
    limits.check("edges", len(table), table.name)
    notes += [*table.notes, f"Edges join '{source.name}' and '{target.name}' of {table.name}."]
    if unused := [name for name in table.names if name not in (source.name, target.name)]:
        notes.append(f"Edges have no weights or attributes here, so {listed(unused)} play no part.")

    pairs = np.column_stack([known.rows(source), known.rows(target)])
    lost = (pairs == UNKNOWN).any(axis=1)
    if lost.any():
        strangers = [
            text or "(blank)"
            for column, rows in zip((source, target), pairs.T, strict=True)
            for text in column.texts.take(np.unique(column.codes[rows == UNKNOWN])).to_pylist()
        ]
        strangers = list(dict.fromkeys(strangers))
        found = (
            f"{np.count_nonzero(lost):,} of {len(lost):,} edges, the first in "
            f"{table.where(int(lost.argmax()))}, name {len(strangers):,} "
            f"id{'s' * (len(strangers) > 1)} that no node has: {listed(strangers)}."
        )
        if lost.all():
            raise InputError(f"{found} Check which column holds the nodes' ids (--id).")
        if not chosen.drop_unknown_edges:
            raise UnknownEdges(f"{found} Mend them, or agree to drop them (--drop-unknown-edges).")
        notes.append(f"Dropped: {found}")
    return pairs[~lost]


def nearest(values: Floats, count: int, notes: list[str]) -> Ints:
    """By distance in standardised columns. A gap counts as its column's mean."""
    from sklearn.neighbors import kneighbors_graph

    placed = np.flatnonzero(~np.isnan(values).all(axis=1))
    if not 1 <= count < len(placed):
        raise InputError(f"The number of neighbours must be from 1 to {len(placed) - 1:,}.")
    limits.check("edges", count * len(placed), "The nearest-neighbour graph")
    if values.shape[1] > FEW_COLUMNS and len(placed) > MOST_PAIRWISE_NODES:
        raise InputError(
            f"Above {MOST_PAIRWISE_NODES:,} nodes, neighbours can be found from at most "
            f"{FEW_COLUMNS} columns."
        )
    if len(placed) < len(values):
        notes.append(f"{len(values) - len(placed):,} nodes have none of those values, and no edge.")
    values = values[placed][:, ~np.isnan(values).all(axis=0)]
    spread = np.nanstd(values, axis=0)
    scaled = np.nan_to_num((values - np.nanmean(values, axis=0)) / np.where(spread > 0, spread, 1))
    return placed[np.column_stack(kneighbors_graph(scaled, count).nonzero())]
