"""Ids are names. These rules say when two spellings are the same name."""

import re
from collections import Counter
from decimal import Decimal

import numpy as np

from gmdash.arrays import Ints
from gmdash.errors import InputError
from gmdash.importing.table import Column, Table, tidy

UNKNOWN = -1

_FLOAT = re.compile(r"[+-]?\d+([.,]0{1,2}|\.0{4,}|([.,]\d+)?[eE][+-]\d{1,2})")
_INTEGER = re.compile(r"[+-]?(\d{1,100}([.,]0+)?)")
_GROUPED = re.compile(r"[1-9]\d{0,2}([,. \u00a0\u202f'’])\d{3}(\1\d{3})*")
_SUMS = {"total", "totals", "grand total", "sum", "mean", "average"}


def exact(text: str) -> str:
    """A whole number that was written as a float becomes that number: 838.0 is 838."""
    if not text.isdigit() and _FLOAT.fullmatch(text):
        number = Decimal(text.replace(",", "."))
        if number == number.to_integral_value():
            return str(int(number))
    return text


def loose(text: str) -> str:
    """Also without case, padding, leading zeros or grouped thousands."""
    text = exact(text)
    if _GROUPED.fullmatch(text):
        return re.sub(r"\D", "", text)
    if _INTEGER.fullmatch(text):
        return str(int(re.split("[.,]", text)[0]))
    return tidy(text).casefold()


class Ids:
    """The nodes' ids. A loose spelling finds a node if it could mean no other."""

    def __init__(self, names: list[str]) -> None:
        self.names = names
        self._exact = {exact(name): row for row, name in enumerate(names)}
        self._loose: dict[str, int] | None = None

    def find(self, text: str) -> int:
        if (row := self._exact.get(exact(text))) is not None:
            return row
        if self._loose is None:
            keys = list(map(loose, self.names))
            counts = Counter(keys)
            self._loose = {key: row for row, key in enumerate(keys) if counts[key] == 1}
        return self._loose.get(loose(text), UNKNOWN)

    def rows(self, column: Column) -> Ints:
        return np.array(list(map(self.find, column.texts.to_pylist())), np.int32)[column.codes]

    def share_known(self, column: Column, sample: int = 2000) -> float:
        texts = column.texts.take(column.codes[:: 1 + len(column.codes) // sample]).to_pylist()
        return sum(self.find(text) != UNKNOWN for text in texts) / max(len(texts), 1)


def row_numbers(table: Table) -> Ids:
    return Ids(list(map(str, range(len(table)))))


def read(table: Table, column: Column) -> Ids:
    names, seen = column.cells(), dict[str, int]()
    for row, name in enumerate(names):
        if not name:
            raise InputError(f"There is no id in {table.where(row)}. Give it one, or delete it.")
        if (first := seen.setdefault(exact(name), row)) != row:
            raise InputError(
                f"The id '{name[:60]}' is repeated: in {table.place} {table.lines[first]} and in "
                f"{table.where(row)}. Each node needs an id of its own."
            )
    return Ids([exact(name) if "e+" in name else name for name in names])


def refuse_totals(table: Table) -> None:
    """A spreadsheet's last row may add up the others, and would pass for a node."""
    first, last = table.columns[0], len(table) - 1
    if first.cell(last).rstrip(":").casefold() in _SUMS and first.counts()[first.codes[last]] == 1:
        raise InputError(
            f"'{first.cell(last)}' in {table.where(last)} looks like a summary of the other rows, "
            "not a node. Delete it, or rename the node."
        )
