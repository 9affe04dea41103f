"""What each column is for, and what gmdash proposes where the user has not said."""

import re
from dataclasses import dataclass

import numpy as np

from gmdash.errors import InputError
from gmdash.importing import ids
from gmdash.importing.files import Tables
from gmdash.importing.ids import UNKNOWN, Ids
from gmdash.importing.numbers import Cells
from gmdash.importing.rows import NUMBER
from gmdash.importing.table import Column, Table, listed

ROW_NUMBER = "#"  # as the id column: ids are row numbers from 0, whatever other columns suggest

_ID = re.compile(r"(.*[\W_])?(id|index|node|key)|(unnamed: |column )\d+", re.IGNORECASE)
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
    """With its header settled: a first row of numbers is data, unless it counts the columns."""
    names = [name for name in table.names if name]
    counting = names == list(map(str, range(len(names))))
    if table.maybe_headless and not counting and all(map(NUMBER.fullmatch, names)):
        table = table.headless()
    if not len(table):
        raise InputError(f"{table.name} has no rows below its header.")
    return table.named()


def edge_table(table: Table, known: Ids) -> Table:
    """With its header settled: a first row that names a node, or holds a number, is an edge."""
    names = [name for name in table.names if name]
    if table.maybe_headless and any(known.find(n) != UNKNOWN or NUMBER.fullmatch(n) for n in names):
        table = table.headless()
    if len(table.columns) < 2:
        raise InputError(f"{table.name} needs two columns: the ids at the two ends of each edge.")
    if not len(table):
        raise InputError(f"{table.name} has no edges: no row below {listed(names)}.")
    return table.named()


def is_distinct(column: Column) -> bool:
    return bool(column.counts().max() == 1)


def looks_like_id(column: Column) -> bool:
    if not (_ID.fullmatch(column.name) and is_distinct(column)):
        return False
    cells = column.cells()
    if re.search(r"\d$", column.name):  # a column without a name has to count the rows
        return cells in ([str(start + row) for row in range(len(cells))] for start in (0, 1))
    return not any(NUMBER.fullmatch(c) and not ids.loose(c).isdigit() for c in cells[:100])


def ends(table: Table, known: Ids) -> tuple[str, str]:
    """The two columns that hold an edge's ends."""
    names = [name.casefold() for name in table.names]
    for pair in _ENDS:
        if set(pair) <= set(names):
            return table[pair[0]].name, table[pair[1]].name
    columns = table.columns
    if len(columns) > 2 and names[0] == "column 1" and looks_like_id(columns[0]):
        if names[1] == "column 2":
            raise InputError(
                f"The first column of {table.name} could count the rows or hold ids. Name the two "
                "ends (--source and --target): 'column 1', 'column 2' or 'column 3'."
            )
        columns = columns[1:]
    if len(columns) > 2 and names[1] != "column 2":  # without a header, the ends come first
        columns = [column for column in columns if known.share_known(column) > 0.5]
        if len(columns) != 2:
            raise InputError(
                f"It is unclear which two columns of {table.name} hold the ends of an edge. Name "
                f"them (--source and --target), from {listed(table.names, 20)}."
            )
    return columns[0].name, columns[1].name


def propose_ends(table: Table, known: Ids) -> tuple[list[str], tuple[str, str]]:
    """The edge table's columns, and two of them even where that is unclear."""
    table = edge_table(table, known)
    try:
        return table.names, ends(table, known)
    except InputError:
        first, second = sorted(table.columns, key=known.share_known, reverse=True)[:2]
        return table.names, (first.name, second.name)


def coverage(edges: Table, known: Ids) -> float:
    """How well these ids explain the two edge columns that they explain best, from 0 to 1."""
    return float(np.mean(sorted(map(known.share_known, edges.columns[:50]))[-2:]))


def propose_id(tables: Tables) -> str:
    nodes, edges = node_table(tables.nodes), tables.edges
    distinct = [column for column in nodes.columns[:50] if is_distinct(column)]
    named = [column for column in distinct if looks_like_id(column)]
    if edges is None:
        return next((column.name for column in named), ROW_NUMBER)
    likely = dict.fromkeys([*named, *distinct][:5])
    options = {column.name: Ids(column.cells()) for column in likely}
    options[ROW_NUMBER] = ids.row_numbers(nodes)
    return max(options, key=lambda name: coverage(edges, options[name]))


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
