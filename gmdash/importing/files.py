"""Reading a user's files into tables. Nothing here unpickles, or runs anything in a file."""

import csv
import io
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path, PurePath
from typing import Any, NamedTuple, Self

import numpy as np

from gmdash.errors import InputError
from gmdash.importing import graphs, limits
from gmdash.importing.rows import Row, table_from
from gmdash.importing.table import Table

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
DELIMITERS = [",", ";", "\t", "|", " "]
SAMPLE_LINES, SAMPLE_CHARACTERS = 100, 50_000


@dataclass(frozen=True)
class File:
    name: str
    content: bytes

    @classmethod
    def at(cls, path: str | Path) -> Self:
        path = Path(path).expanduser()
        try:
            limits.check("bytes", path.stat().st_size, path.name)
            return cls(path.name, path.read_bytes())
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None

    @property
    def kind(self) -> str:
        return PurePath(self.name).suffix.lower().removeprefix(".")

    def open(self) -> io.BytesIO:
        """Its content, once it is known not to unpack to more than the limit."""
        if self.kind != "parquet" and zipfile.is_zipfile(io.BytesIO(self.content)):
            with zipfile.ZipFile(io.BytesIO(self.content)) as archive:
                size = sum(member.file_size for member in archive.infolist())
            limits.check("bytes", size, f"{self.name}, unpacked,")
        return io.BytesIO(self.content)


class Tables(NamedTuple):
    nodes: Table
    edges: Table | None


def _text(file: File, unit: str) -> Table:
    from chardet import detect
    from clevercsv import Detector

    found = detect(file.content, max_bytes=len(file.content) + 1, include_encodings=ENCODINGS)
    if not found["encoding"] or "\0" in (text := file.content.decode(found["encoding"])):
        raise InputError(f"{file.name} is not text in UTF-8, UTF-16 or Windows-1252.")
    if '"' not in text and text.count("\n") > limits.MOST[unit]:
        count = sum(1 for line in io.StringIO(text) if line.strip(",;| \t\r\n"))
        limits.check(unit, count - SAMPLE_LINES, file.name)  # long before parsing would tell
    lines = islice(filter(str.strip, io.StringIO(text[:SAMPLE_CHARACTERS], None)), SAMPLE_LINES)
    dialect = Detector().detect("".join(lines), delimiters=DELIMITERS) if text.strip() else None
    delimiter = (dialect and dialect.delimiter) or ","

    def rows() -> Iterator[Row]:
        lines: Iterator[str] = io.StringIO(text, newline=None)
        if delimiter == " ":
            lines = (line.strip().replace("\t", " ") for line in lines)
        reader, line = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 1
        width = 2
        try:
            for cells in reader:
                # A cell may span lines. If those look like rows, a stray quote has swallowed them.
                inner = (
                    (part for c in cells for part in c.split("\n")[1:])
                    if reader.line_num > line
                    else ()
                )
                if any(part.count(delimiter) >= width - 1 for part in inner):
                    raise csv.Error
                yield line, cells
                line, width = reader.line_num + 1, max(2, len(cells)) if cells else width
        except csv.Error:
            raise InputError(
                f"Line {line} of {file.name} has a quote that it never closes."
            ) from None

    table = table_from(file.name, rows(), unit, "line", padded=False)
    return replace(table, decimal=None if delimiter == ";" else ".")


def _sheets(file: File) -> dict[str, Any]:
    import openpyxl

    book = openpyxl.load_workbook(file.open(), read_only=True, data_only=True)
    return {sheet.title.strip().lower(): sheet for sheet in book.worksheets}


def _workbook(file: File, unit: str) -> Table:
    sheets = _sheets(file)
    sheet = sheets.get(unit) or next(iter(sheets.values()))
    sheet.reset_dimensions()  # the size that a file states can be wrong
    rows = (
        (number, ["" if cell is None else str(cell) for cell in cells])
        for number, cells in enumerate(sheet.iter_rows(values_only=True), 1)
    )
    table = table_from(file.name, rows, unit, "row", padded=True)
    note = [f"The {unit} are read from the sheet '{sheet.title}'."] * (len(sheets) > 1)
    return replace(table, notes=(*table.notes, *note))


def _parquet(file: File, unit: str) -> Table:
    from pyarrow import parquet

    about = parquet.read_metadata(file.open())
    size = sum(about.row_group(index).total_byte_size for index in range(about.num_row_groups))
    limits.check("bytes", size, f"{file.name}, unpacked,")
    limits.check(unit, about.num_rows, file.name)
    limits.check("feature cells", about.num_rows * (about.num_columns - 2), file.name)
    # As dictionaries, or one long text repeated on every row would unpack to many copies.
    table = parquet.read_table(file.open(), read_dictionary=about.schema.names)
    names = (name.removeprefix("__index_level_0__") for name in table.column_names)
    columns = list(zip(names, table.columns, strict=True))
    # pandas stores an evenly spaced index as its start and step alone.
    for index in (table.schema.pandas_metadata or {}).get("index_columns", ()):
        if isinstance(index, dict) and (index["name"] or (index["start"], index["step"]) != (0, 1)):
            ids = index["start"] + index["step"] * np.arange(table.num_rows)
            columns.insert(0, (index["name"] or "index", ids))
    return Table.of(file.name, columns)


TABLES: dict[str, Callable[[File, str], Table]] = {
    **dict.fromkeys(("csv", "tsv", "txt", "tab", "dat", "edges", "edgelist", ""), _text),
    "xlsx": _workbook,
    "xlsm": _workbook,
    "parquet": _parquet,
}
WHOLE_GRAPHS = {"npz": graphs.from_npz, "graphml": graphs.from_graphml}


def _guarded(file: File, read: Callable[[], Any]) -> Any:
    limits.check("bytes", len(file.content), file.name)
    try:
        return read()
    except InputError:
        raise
    except Exception as error:  # each format's library has its own kinds
        raise InputError(f"{file.name} cannot be read as .{file.kind}: {error}") from None


def _table(file: File, unit: str) -> Table:
    if file.kind not in TABLES:
        raise InputError(
            f"{file.name} is not a table that gmdash reads. Save it as CSV, TSV, text, .xlsx or "
            "Parquet; or give one .npz or GraphML file as the nodes. Pickles are never opened."
        )
    return _guarded(file, lambda: TABLES[file.kind](file, unit))


def usual_roles(nodes: Path) -> dict[str, Any]:
    """A file that holds a whole graph has an id column, and most often one named label."""
    whole = File(nodes.name, b"").kind in WHOLE_GRAPHS
    return {"id": graphs.ID, "label": graphs.LABEL} if whole else {}


def read(nodes: File, edges: File | None = None) -> Tables:
    """An edge file takes the place of any edges that the node file holds."""
    own = None
    if nodes.kind in WHOLE_GRAPHS:
        table, own = _guarded(nodes, lambda: WHOLE_GRAPHS[nodes.kind](nodes.name, nodes.open()))
    else:
        table = _table(nodes, "nodes")
        if edges is None and TABLES[nodes.kind] is _workbook and "edges" in _sheets(nodes):
            edges = nodes
    return Tables(table, _table(edges, "edges") if edges else own)
