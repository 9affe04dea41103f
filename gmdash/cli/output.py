"""Print rows as a table, CSV or JSON."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from gmdash.cli.options import Format
from gmdash.experiments.table import to_csv

Rows = Sequence[Mapping[str, Any]]


def print_rows(rows: Rows, form: Format) -> None:
    if form is Format.json:
        print(json.dumps(rows, indent=2))
    elif form is Format.csv:
        print(to_csv(rows), end="")
    else:
        print_table(rows)


def print_table(rows: Rows) -> None:
    """Aligned columns, never cut to fit. Columns that are empty throughout are left out."""
    columns = [name for name in rows[0] if any(row[name] not in (None, "") for row in rows)]
    lines = [columns, *([cell(row[name]) for name in columns] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())


def cell(value: Any) -> str:
    if value is None:
        return ""
    return f"{value:.4g}" if isinstance(value, float) else str(value)
