"""What each column is for, and what gmdash proposes where the user has not said."""

import re
from dataclasses import dataclass

import numpy as np

from gmdash.errors import InputError
from gmdash.importing import ids
from gmdash.importing.files import Tables
from gmdash.importing.ids import UNKNOWN, Ids
from gmdash.importing.numbers import GAPS, Cells
from gmdash.importing.rows import NUMBER
from gmdash.importing.table import Column, Table, listed

ROW_NUMBER = "#"  # as the id column: ids are row numbers from 0, whatever other columns suggest

_ID = re.compile(r"(?i:(.*[\W_])?(id|index|node|key)|(unnamed: |column )\d+)|.*[a-z]I[Dd]")
_WEIGHT = re.compile(r"weights?|w|count|distance|length|time(stamp)?|type|value", re.IGNORECASE)
_LABEL = re.compile(r"(.*[\W_])?(label|class|target|outcome|diagnosis)|y", re.IGNORECASE)
_SENSITIVE = re.compile(r"gender|sex|race|ethnicity|country|nationality|sensitive", re.IGNORECASE)
_ENDS = (("source", "target"), ("src", "dst"), ("from", "to"))


@dataclass(frozen=True)
class Roles:
    label: str
    id: str | None = None  # None is the row number
    features: tuple[str, ...] | None = None  # None is every other column that can be one
    sensitive: str | None = None
    source: str | None = None
    target: str | None = None
    unlabelled: tuple[str, ...] = ()  # labels that mean "no label", such as −1
    gaps: tuple[str, ...] = ()  # cells that mean "no value", beyond the usual ones
    decimal: str | None = None
    drop_unknown_edges: bool = False
    neighbours_from: tuple[str, ...] = ()  # the columns to build edges from, where there are none
    neighbours: int = 10


def node_table(table: Table) -> Table:
    """With its header settled: a first row like the rest is data, unless it counts columns."""
    names = [name for name in table.names if name]
    counting = names == list(map(str, range(len(names))))
    alike = (
        NUMBER.fullmatch(c.name) or c.name.lower() in GAPS or c.texts.index(c.name).as_py() >= 0
        for c in table.columns
    )
    if table.maybe_headless and not counting and any(map(NUMBER.fullmatch, names)) and all(alike):
        table = table.headless()
    if not len(table):
        raise InputError(f"{table.name} has no rows below its header.")
    return table.named()


def edge_table(table: Table, known: Ids) -> Table:
    """With its header settled: a first row that names a node, or holds a number, is an edge."""
    names = [name for name in table.names if name]
    usual = table.names == ["", "0", "1"] or tuple(map(str.lower, names)) in _ENDS
    if (
        table.maybe_headless
        and not usual
        and any(known.find(n) != UNKNOWN or NUMBER.fullmatch(n) for n in names)
    ):
        table = table.headless()
    if len(table.columns) < 2:
        raise InputError(f"{table.name} needs two columns: the ids at the two ends of each edge.")
    if not len(table):
        raise InputError(f"{table.name} has no edges: no row below {listed(names)}.")
    return table.named()


def is_nearly_distinct(column: Column) -> bool:
    """Ids with a few repeats or blanks are still ids, and get a message about those."""
    return bool(np.count_nonzero(column.counts()) >= 0.7 * len(column.codes))


def _could_be_ids(column: Column) -> bool:
    some = column.texts[:100].to_pylist()
    fractions = any(NUMBER.fullmatch(c) and not ids.loose(c).lstrip("-").isdigit() for c in some)
    return is_nearly_distinct(column) and not fractions


def _counts_rows(column: Column) -> bool:
    count = len(column.codes)
    return column.cells() in (list(map(str, range(start, start + count))) for start in (0, 1))


def looks_like_id(column: Column) -> bool:
    if not _ID.fullmatch(column.name):
        return False
    return _counts_rows(column) if column.name.startswith("column ") else _could_be_ids(column)


def id_candidates(nodes: Table) -> list[Column]:
    """The likeliest first."""
    found = filter(_could_be_ids, nodes.columns[:50])
    return sorted(found, key=lambda column: not looks_like_id(column))[:5]


def ends(table: Table, known: Ids) -> tuple[str, str]:
    """The two columns that hold an edge's ends."""
    names, columns = [name.casefold() for name in table.names], table.columns
    for pair in _ENDS:
        if set(pair) <= set(names):
            return table[pair[0]].name, table[pair[1]].name
    if len(columns) > 2 and names[1] != "column 2":
        columns = [c for c in columns if not (table.is_unnamed(c) or _WEIGHT.fullmatch(c.name))]
        if len(columns) > 2:
            columns = [column for column in columns if known.share_known(column) > 0.5]
    elif len(columns) <= min(4, len(table) - 1) and not _counts_rows(columns[0]):
        columns = columns[:2]  # with no header, a weight and a time may follow the ends
    if len(columns) != 2:
        raise InputError(
            f"It is unclear which two columns of {table.name} hold the ends of an edge. It needs "
            "one row for each edge, and cannot be a matrix. Name them (--source and --target), "
            f"from {listed(table.names, 20)}."
        )
    return columns[0].name, columns[1].name


def propose_ends(table: Table, known: Ids) -> tuple[list[str], tuple[str | None, str | None]]:
    """The edge table's columns, and its ends if they are clear."""
    table = edge_table(table, known)
    try:
        return table.names, ends(table, known)
    except InputError:
        return table.names, (None, None)


def coverage(edges: Table, known: Ids) -> float:
    """How well these ids explain the two edge columns that they explain best, from 0 to 1."""
    return float(np.mean(sorted(map(known.share_known, edges.columns[:50]))[-2:]))


def rival_ids(nodes: Table, edges: Table, share: float = 0.99) -> list[Column]:
    """The columns that explain the edges about as well as anything does, the likeliest first."""
    found = {column: coverage(edges, Ids(column.cells())) for column in id_candidates(nodes)}
    best = max([coverage(edges, ids.row_numbers(nodes)), *found.values()])
    return [
        c
        for c, own in found.items()
        if own > 0 and own >= best * (0.7 if looks_like_id(c) else share)
    ]


def propose_id(tables: Tables) -> str:
    nodes = node_table(tables.nodes)
    found = (
        rival_ids(nodes, tables.edges)
        if tables.edges is not None
        else filter(looks_like_id, nodes.columns)
    )
    return next((column.name for column in found), ROW_NUMBER)


def _kinds(column: Column) -> int:
    return int(np.count_nonzero(~Cells(column).gaps))


def propose_label(nodes: Table) -> str | None:
    """A column named like a label, or else the last one with a few distinct values."""
    named = (column for column in nodes.columns if _LABEL.fullmatch(column.name))
    few = (column for column in reversed(nodes.columns) if 2 <= _kinds(column) <= 20)
    found = next((c for c in named if _kinds(c) <= max(20, len(nodes) // 10)), None) or next(
        few, None
    )
    return found.name if found else None


def propose_sensitive(nodes: Table) -> str | None:
    named = (column for column in nodes.columns if _SENSITIVE.fullmatch(column.name))
    return next((column.name for column in named if _kinds(column) == 2), None)
