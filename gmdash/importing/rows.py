"""From the rows of a text file or a sheet to a table: finding its header among titles."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

import numpy as np
import pyarrow as pa

from gmdash.errors import InputError
from gmdash.importing import limits
from gmdash.importing.table import Column, Table, listed

Row = tuple[int, list[str]]  # its number in the file, and its cells

LOOKED_AT = 200  # rows, to find the header
CHUNK_CELLS = 1 << 19
NUMBER = re.compile(r"[+-]?[\d.,]*\d[\d.,]*([eE][+-]?\d+)?")


def _filled(cells: list[str]) -> list[int]:
    return [index for index, cell in enumerate(cells) if cell.strip()]


def _header_place(head: list[Row]) -> int:
    """The first row that reaches across the table. A title, however padded, does not."""
    lengths = Counter(len(cells) for _, cells in head)
    usual = max(lengths, key=lambda length: (lengths[length], length))
    regular = [_filled(cells) for _, cells in head if len(cells) == usual]
    # A column that few rows fill may be a note at the side.
    counts = Counter(index for filled in regular for index in filled)
    used = {index for index, count in counts.items() if count > len(regular) / 4}
    # A column of row names often has no name, and R leaves out its delimiter too.
    for least, length in ((len(used) - 1, usual - 1), (len(used) // 2 + 1, 0)):
        for place, (_, cells) in enumerate(head):
            filled = _filled(cells)
            if len(filled) > 1 and all(NUMBER.fullmatch(cells[i].strip()) for i in filled):
                return place  # data, so there was no header
            following = head[place + 1][1][0] if place + 1 < len(head) else ""
            several = cells[0].startswith(("# ", "% ")) and following.startswith(("#", "%"))
            if several or (cells[0].startswith(("#", "%")) and len(cells) != usual):
                continue  # a comment
            wide = len(filled) >= max(least, min(2, len(used))) and length <= len(cells)
            if wide and (len(filled) >= len(used) or not _is_title(head[place:], used)):
                return place
    return 0


def _is_title(rows: list[Row], used: set[int]) -> bool:
    """Of a row that falls short: whether a full row of words follows, and then one with numbers."""
    if len(rows) < 3:
        return False
    words, numbers = ([bool(NUMBER.fullmatch(c.strip())) for c in cells] for _, cells in rows[1:3])
    return len(_filled(rows[1][1])) >= len(used) and not any(words) and any(numbers)


def table_from(name: str, rows: Iterable[Row], unit: str, place: str, padded: bool) -> Table:
    """`unit` is what a row is: nodes or edges. With `padded`, short rows end in empty cells."""
    hollow: list[int] = []  # the rows that have cells, all of them empty

    def has_content(row: Row) -> bool:
        found = bool("".join(row[1]).strip())
        if not found and (padded or len(row[1]) > 1):
            hollow.append(row[0])
        return found

    filled = filter(has_content, rows)
    head = list(islice(filled, LOOKED_AT))
    if not head:
        raise InputError(f"{name} is empty.")
    if padded:
        width = max(len(cells) for _, cells in head)
        head = [(line, cells + [""] * (width - len(cells))) for line, cells in head]
    start = _header_place(head)
    (line, header), body = head[start], head[start + 1 :]
    if body and all(len(cells) == len(header) + 1 for _, cells in body):
        with_row_names = any(cells[-1].strip() for _, cells in body)
        header = ["", *header] if with_row_names else header
    while not header[-1].strip() and not any(
        "".join(c[len(header) - 1 :]).strip() for _, c in body
    ):
        header = header[:-1]

    lines, chunks = [], []
    for chunk in _chunks(name, chain(body, filled), len(header), unit, place, padded):
        lines.append(np.array([line for line, _ in chunk]))
        chunks.append([pa.array(c, pa.string()) for c in zip(*(c for _, c in chunk), strict=True)])
    columns = [
        Column.of(title, pa.chunked_array([chunk[index] for chunk in chunks], pa.string()))
        for index, title in enumerate(header)
    ]
    columns = [c for c in columns if c.name or any(c.texts.to_pylist())]
    table = Table(name, columns, np.concatenate([np.zeros(0, int), *lines]), place)
    titles = [" ".join(filter(None, cells)) for _, cells in head[:start]]
    notes = [f"Skipped as a title in {name}: {listed(titles)}."] if titles else []
    inner = tuple(n for n in hollow if len(table) and line < n < table.lines[-1])
    return replace(table, notes=tuple(notes), maybe_headless=line, hollow=inner)


def _chunks(
    name: str, rows: Iterator[Row], width: int, unit: str, place: str, padded: bool
) -> Iterator[list[Row]]:
    count = 0
    while chunk := list(islice(rows, max(1, CHUNK_CELLS // width))):
        count += len(chunk)
        limits.check(unit, count, name)
        limits.check("feature cells", count * (width - 2), name)
        for index, (line, cells) in enumerate(chunk):
            if len(cells) != width:
                if "".join(cells[width:]).strip() or (len(cells) < width and not padded):
                    raise InputError(
                        f"{place.capitalize()} {line} of {name} has {len(cells)} cells, and the "
                        f"header has {width}: {listed([' '.join(cells)])}. Mend or delete it."
                    )
                chunk[index] = line, (cells + [""] * width)[:width]
        yield chunk
