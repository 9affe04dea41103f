"""--errors, of gmdash run and gmdash advise"""

import sys
from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated

from typer import Option

from gmdash.cli.options import Format
from gmdash.cli.output import print_rows
from gmdash.runs.scoring import Score
from gmdash.store.store import Store
from gmdash.studies.hurt import tables
from gmdash.studies.hurt.predicted import ContenderRuns
from gmdash.studies.hurt.tables import Workers
from gmdash.studies.unlearned import unlearned_note


class Table(StrEnum):
    groups = "groups"
    confusion = "confusion"
    reliability = "reliability"
    nodes = "nodes"
    repair = "repair"


ErrorsOption = Annotated[
    Table | None,
    Option("--errors", help="Print who is hurt, or what to repair, in place of the scores."),
]


def print_errors(
    table: Table,
    contenders: Sequence[ContenderRuns],
    score: Score,
    workers: Workers,
    fresh: bool,
    form: Format,
) -> None:
    if table is Table.repair:
        sentences, found = tables.repairs(contenders, score, workers, fresh)
    else:
        sentences, found = tables.errors(contenders, workers, fresh, [table])
    runs = [run for own in contenders for run in own.runs]
    sentences += filter(None, [unlearned_note(runs, Store().results(runs))])
    print(*sentences, sep="\n", file=sys.stderr)
    rows = found[table]
    if rows and form is Format.table:  # the sentences name the contender, and the call the rest
        about = list(rows[0])[: list(rows[0]).index("settings") + 1]
        same = {name for name in about if len({row[name] for row in rows}) == 1} | {"method"}
        rows = [{name: row[name] for name in row if name not in same} for row in rows]
    if rows or form is Format.json:
        print_rows(rows, form, 3, " ".join(sentences))
