"""gmdash run"""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from gmdash.analysis.intervals import Estimate, estimate
from gmdash.cli import options
from gmdash.cli.conditions import Conditions, with_conditions
from gmdash.cli.hurt import ErrorsOption, print_errors
from gmdash.cli.options import Device, Format
from gmdash.cli.output import (
    Rows,
    print_floats,
    print_gap_notes,
    print_rows,
    print_table,
    report_failures,
)
from gmdash.cli.own import with_own_graph
from gmdash.cli.paper_files import PaperFiles
from gmdash.engine.blocking import compute
from gmdash.errors import InputError
from gmdash.runs.axis import RATE, varied_axes
from gmdash.runs.contender import is_contenders
from gmdash.runs.grouping import curves_of_rows
from gmdash.runs.overrides import assigned
from gmdash.runs.scoring import Score, f1, score_named
from gmdash.runs.varied_rows import varied_rows
from gmdash.store.store import Store
from gmdash.studies.gap_notes import maskings
from gmdash.studies.hurt.tables import Workers, contenders_of
from gmdash.studies.row_question import RowQuestion, pick_axes
from gmdash.studies.standings import fairness_note
from gmdash.studies.tuning import untuned_note
from gmdash.studies.unlearned import unlearned_note

Names = list[str] | None
Rates = list[float] | None

_SETTING = ("dataset", "mechanism", "rate", "test_mechanism", "test_rate", "method", "backbone")
_MEANS = ("f1", "accuracy", "val_f1")
_RUN = ("seed", "achieved_rate", *_MEANS, "epochs", "best_epoch", "seconds", "device")
_FINDINGS = (
    *("converged", "fairness_term", "parity_gap", "opportunity_gap", "notes", "tuned"),
    "member_weights",
)
_ACHIEVED = {
    "achieved_edges": "edges.",
    "achieved_homophily": "edges.",
    "train_nodes": "train_share",
}


def _file(what: str) -> Any:
    return Option(metavar="FILE", help=f"Write {what}.")


@with_own_graph
@with_conditions
def run(
    own: str | None,
    grid_of: Conditions,
    dataset: Annotated[
        Names, Option(metavar="NAME", help="A dataset. [default: synthetic]")
    ] = None,
    mechanism: Annotated[
        Names, Option(metavar="NAME", help="How values go missing. [default: u-mcar]")
    ] = None,
    rate: Annotated[
        Rates, Option(metavar="RATE", help="Share hidden, 0 to 1. [default: the sweep]")
    ] = None,
    method: Annotated[
        Names, Option(metavar="NAME", help="How gaps are handled. [default: gnnmim, plugins]")
    ] = None,
    seeds: options.SeedsOption = 5,
    plugin: options.PluginOption = None,
    device: options.DeviceOption = Device.auto,
    workers: options.WorkersOption = None,
    scheduler: options.SchedulerOption = None,
    fresh: options.FreshOption = False,
    form: options.FormatOption = Format.table,
    score: Annotated[
        str | None, Option(help="What the answer and the figure go by. [default: f1]")
    ] = None,
    axis: Annotated[
        Names,
        Option(metavar="NAME", help="Their x axis; a second gives a map. [default: the longest]"),
    ] = None,
    figure: Annotated[Path | None, _file("a figure, as .pdf or .html")] = None,
    ranks: Annotated[Path | None, _file("a critical-difference diagram, likewise")] = None,
    figure_width: Annotated[
        float | None, Option(metavar="INCHES", help="Of a PDF. [default: a column's, 3.25]")
    ] = None,
    protocol: Annotated[Path | None, _file("the protocol, as a paragraph of LaTeX")] = None,
    bibtex: Annotated[Path | None, _file("the references that the protocol cites")] = None,
    errors: ErrorsOption = None,
) -> None:
    """Train and score methods. Repeated options form a grid."""
    added = options.add_plugins(plugin)
    grid = grid_of(
        datasets=[*(dataset or ()), *filter(None, [own])] or ["synthetic"],
        mechanisms=mechanism or ["u-mcar"],
        methods=method or ["gnnmim", *added],
        rates=rate or (),
        seeds=seeds,
    )
    runs = grid.runs()
    measure = score_named(score or f1.name)
    pick_axes([RATE, *varied_axes(runs)], axis or ())  # a mistake is reported before the work
    files = PaperFiles(figure, ranks, protocol, bibtex, figure_width)
    if errors:
        if any(files) or axis:
            raise InputError("--errors prints a table in place of the scores, and writes no file.")
        where = Workers(device, workers, scheduler)
        print_errors(errors, contenders_of(runs), measure, where, fresh, form)
        return
    files.check(runs, measure)
    results = compute(Store(), runs, device, workers, fresh, scheduler, score)
    rows = varied_rows(runs, results)
    question = RowQuestion.of(rows, axis or (), measure)
    question = question if axis else question.or_map()
    idle = unlearned_note(runs, results, signed=False)
    for note in filter(None, [untuned_note(runs, grid.tune), fairness_note(runs, results), idle]):
        print(note, file=sys.stderr)
    if form is Format.table:
        _print_for_reading(rows, measure)
        if said := question.answer():
            print(said, file=sys.stderr)
    elif form is Format.latex:
        from gmdash.papers.row_tables import Pivot

        print_floats(Pivot(rows, measure).table().floats())
    else:
        print_rows(rows, form)
    print_gap_notes(maskings(runs))
    files.write(rows, question)
    report_failures(rows)


def _print_for_reading(rows: Rows, chosen: Score) -> None:
    """Every run, then the means over seeds."""
    setting, shown = [*_SETTING, "settings"], list(dict.fromkeys([*_MEANS, chosen.name]))
    findings = [*shown, *_FINDINGS, *(name for name in _ACHIEVED if _dialled(rows, name))]
    if any(row["learned"] is False for row in rows):
        findings.append("learned")
    if any(row["failed_trials"] for row in rows):
        findings.append("failed_trials")
    if rows[0]["largest_component"]:
        setting.append("largest_component")
    if any(row["split"] != "stratified" for row in rows):
        setting.append("split")
    print_table(
        [
            {name: row[name] for name in (*setting, *_RUN, *findings, "status", "origin")}
            for row in rows
        ]
    )

    def means(score: str) -> dict[tuple[Any, ...], Estimate]:
        found = curves_of_rows(rows, lambda row: tuple(row[name] for name in setting), score)
        return {at: estimate(own.values()) for at, curve in found.items() for own in curve.values()}

    scores, converged = {name: means(name) for name in shown}, means("converged")
    learned = means("learned")
    if any(own.count > 1 for own in scores["f1"].values()):
        print("\nMeans over seeds, with 95% intervals")
        print_table(
            [
                dict(zip(setting, at, strict=True))
                | {"seeds": own.count}
                | {name: _text(scores[name].get(at)) for name in shown}
                | {"not_converged": _how_many_not(converged.get(at))}
                | {"not_learned": _how_many_not(learned.get(at))}
                for at, own in scores["f1"].items()
            ]
        )
    if _compares_settings(rows):
        print("Choose among a method's settings by val_f1, not by f1.", file=sys.stderr)


def _text(mean: Estimate | None) -> str | None:
    return mean.text() if mean else None


def _dialled(rows: Rows, column: str) -> bool:
    """Whether the dial is set whose achieved value the column gives."""
    return any(_ACHIEVED[column] in row["settings"] for row in rows)


def _how_many_not(share: Estimate | None) -> int | None:
    return (share and round((1 - share.mean) * share.count)) or None


def _compares_settings(rows: Rows) -> bool:
    contenders = {
        (row["method"], row["backbone"], *filter(is_contenders, assigned(row["settings"])))
        for row in rows
    }
    return len(contenders) > len({row["method"] for row in rows})
