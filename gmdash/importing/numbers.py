"""Which cells are gaps, and which number a cell means."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gmdash.arrays import Bools, Floats
from gmdash.errors import InputError
from gmdash.importing.ids import exact
from gmdash.importing.table import Column, Table

GAPS = ("", "na", "nan", "n/a", "null", "?", "#n/a", "<na>", "#null!", ".")
MARKS = {".": ",", ",": "."}  # a decimal mark, and the one that then groups thousands
LARGEST = 1e15  # its square must fit in single precision

# In this order: truth values, a typographic minus, currency, an accountant's minus, and the spaces
# or apostrophes that group thousands.
_SPELLINGS = (
    (r"^true$", "1"),
    (r"^false$", "0"),
    ("[−–]", "-"),
    (r"\s*[$€£¥]\s*", ""),
    (r"^\((.*)\)$", r"-\1"),
    ("(\\d)[ \u00a0\u202f'’](\\d{3})", r"\1\2"),
    ("(\\d)[ \u00a0\u202f'’](\\d{3})", r"\1\2"),
)


def _pattern(mark: str) -> str:
    whole = rf"(\d+|[1-9]\d{{0,2}}([{MARKS[mark]}]\d{{3}})+)"
    return rf"^[+-]?({whole}([{mark}]\d*)?|[{mark}]\d+)(e[+-]?\d+)?$"


def _matches(texts: Any, pattern: str) -> Bools:
    return pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)


@dataclass(frozen=True, eq=False)
class Cells:
    """A column's distinct cells, sorted into gaps, numbers and the rest."""

    column: Column
    more_gaps: Collection[str] = ()

    @cached_property
    def lowered(self) -> Any:
        return pc.utf8_lower(self.column.texts)

    @cached_property
    def gaps(self) -> Bools:
        texts, words = self.lowered, [*GAPS, *(word.strip().lower() for word in self.more_gaps)]
        if self.more_gaps:  # −999 is also written −999.0
            texts = pc.replace_substring_regex(texts, r"(\d)[.,](00?|0{4,})$", r"\1")
            words += map(exact, words[len(GAPS) :])
        return pc.is_in(texts, pa.array(words)).to_numpy(zero_copy_only=False)

    @cached_property
    def _plain(self) -> tuple[Any, Bools]:
        """The cells in plain spelling, and which were percentages."""
        texts = self.lowered
        if not _matches(texts, r"[^0-9.,e+-]")[~self.gaps].any():
            return texts, np.zeros(len(texts), bool)
        wide = pc.match_substring_regex(
            texts, "^[０-９．，＋－0-9.,+-]+$"
        )  # as Asian keyboards type
        texts = pc.if_else(wide, pc.utf8_normalize(texts, "NFKC"), texts)
        for pattern, replacement in _SPELLINGS:
            texts = pc.replace_substring_regex(texts, pattern, replacement)
        return pc.replace_substring_regex(texts, "[ \u00a0]?%$", ""), _matches(texts, "%$")

    @cached_property
    def readable(self) -> dict[str, Bools]:
        """Which cells are numbers, under each decimal mark."""
        return {mark: _matches(self._plain[0], _pattern(mark)) & ~self.gaps for mark in MARKS}

    @cached_property
    def infinite(self) -> Bools:
        return _matches(self.lowered, r"^[+−-]?(inf|infinity|∞)$") & ~self.gaps

    @cached_property
    def words(self) -> Bools:
        return ~(self.gaps | self.readable["."] | self.readable[","] | self.infinite)

    @cached_property
    def marks(self) -> dict[str, Bools]:
        """The decimal marks that some cells can only be read with, and those cells."""
        only = {mark: self.readable[mark] & ~self.readable[other] for mark, other in MARKS.items()}
        return {mark: cells for mark, cells in only.items() if cells.any()}

    def values(self, table: Table, chosen: str | None, seen: Collection[str]) -> Floats:
        """One for each row, NaN at gaps. `seen` are the marks that the whole table shows."""
        mark = self._mark(table, chosen, seen)
        if (stray := ~(self.gaps | self.readable[mark] | self.infinite)).any():
            raise self._error(table, stray, f"which is no number with '{mark}' as decimal mark")
        texts, percentages = self._plain
        texts = pc.replace_substring(pc.replace_substring(texts, MARKS[mark], ""), mark, ".")
        texts = pc.if_else(pa.array(self.readable[mark]), texts, None).cast(pa.float64())
        # A column of percentages stays in percent.
        mixed = not percentages[~self.gaps].all()
        numbers = texts.to_numpy(zero_copy_only=False) / np.where(percentages & mixed, 100, 1)
        if (extreme := self.infinite | (np.abs(numbers) > LARGEST)).any():
            advice = f"and a feature must lie within ±{LARGEST:g}. Leave it blank if it is unknown"
            raise self._error(table, extreme, advice)
        return numbers[self.column.codes]

    def _mark(self, table: Table, chosen: str | None, seen: Collection[str]) -> str:
        if chosen:
            return chosen
        if self.marks:  # where there are two, the rarer is the mistake
            return max(self.marks, key=lambda mark: self.column.counts()[self.marks[mark]].sum())
        if len(seen) == 1:
            return next(iter(seen))
        commas, points = (
            _matches(self._plain[0], f"[{mark}]") & self.readable["."] for mark in (",", ".")
        )
        if (open_ := commas | (points & bool(seen or table.decimal is None))).any():
            advice = "where the mark could group thousands or start decimals. Name the decimal mark"
            raise self._error(table, open_, f"{advice} (--decimal)")
        return "."

    def _error(self, table: Table, cells: Bools, why: str) -> InputError:
        row = self.column.first(cells)
        where = table.where(row)
        return InputError(
            f"{where[0].upper()}{where[1:]} has '{self.column.cell(row)[:60]}' in the column "
            f"'{self.column.name}', {why}."
        )
