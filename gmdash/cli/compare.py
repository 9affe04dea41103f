"""gmdash compare"""

import json
import sys
from typing import Annotated, Any

from typer import Exit, Option

from gmdash.analysis.deciding import MARGIN, Rule
from gmdash.cli import options
from gmdash.cli.conditions import Conditions, with_conditions
from gmdash.cli.options import Device, Format
from gmdash.cli.output import print_gap_notes, print_rows
from gmdash.cli.own import with_own_graph
from gmdash.errors import InputError
from gmdash.papers.protocol import Protocol
from gmdash.runs.scoring import score_named
from gmdash.studies import comparison_words as words
from gmdash.studies.comparison import Outcome, wait
from gmdash.studies.comparison_request import Request
from gmdash.studies.gap_notes import maskings
from gmdash.studies.tuning import untuned_note

Names = list[str] | None
Rates = list[float] | None


def _instead(option: str, metavar: str = "NAME") -> Any:
    return Option(metavar=metavar, help=f"The other side's {option}, if it differs.")


def _only(side: str) -> Any:
    return Option(metavar="NAME=VALUE", help=f"As --set, for the side of {side} alone.")


@with_own_graph
@with_conditions
def compare(
    own: str | None,
    grid_of: Conditions,
    method: Annotated[
        Names, Option(metavar="NAME", help="One side. [default: the plugin's method]")
    ] = None,
    against: Annotated[
        Names, Option(metavar="NAME", help="The other. [default: the same method]")
    ] = None,
    score: Annotated[str, Option(help="What they are compared by.")] = "f1",
    margin: options.MarginOption = MARGIN,
    claim: Annotated[float | None, Option(help="A claimed gain to check, such as 0.03.")] = None,
    max_seeds: options.MaxSeedsOption = None,
    dataset: Annotated[
        Names, Option(metavar="NAME", help="Several are averaged. [default: synthetic]")
    ] = None,
    mechanism: Annotated[
        Names, Option(metavar="NAME", help="Several are averaged. [default: u-mcar]")
    ] = None,
    rate: Annotated[
        Rates, Option(metavar="RATE", help="Several give a curve's AUC. [default: the sweep]")
    ] = None,
    method_set: Annotated[Names, _only("--method")] = None,
    against_set: Annotated[Names, _only("--against")] = None,
    against_backbone: Annotated[Names, _instead("--backbone")] = None,
    against_tune: Annotated[list[int] | None, _instead("--tune", "TRIALS")] = None,
    against_mechanism: Annotated[Names, _instead("--mechanism")] = None,
    against_rate: Annotated[Rates, _instead("--rate", "RATE")] = None,
    against_test_mechanism: Annotated[Names, _instead("--test-mechanism")] = None,
    against_test_rate: Annotated[Rates, _instead("--test-rate", "RATE")] = None,
    plain_mean: Annotated[
        bool, Option("--plain-mean", help="Count a curve's points equally, and not by area.")
    ] = False,
    validation: Annotated[
        bool, Option("--validation", help="Go by validation nodes, as a choice must.")
    ] = False,
    among: Annotated[int, Option(help="How many comparisons you picked this one from.")] = 1,
    seeds: Annotated[int, Option(min=1, help="The fewest seeds to use.")] = 5,
    plugin: options.PluginOption = None,
    device: options.DeviceOption = Device.auto,
    workers: options.WorkersOption = None,
    scheduler: options.SchedulerOption = None,
    fresh: options.FreshOption = False,
    form: options.FormatOption = Format.table,
) -> None:
    """Add paired seeds until one side is better, worse or equivalent."""
    added = options.add_plugins(plugin)
    if not method and len(added) != 1:
        raise InputError("Name the two sides with --method and --against.")
    grid = grid_of(
        datasets=[*(dataset or ()), *filter(None, [own])] or ["synthetic"],
        mechanisms=mechanism or ["u-mcar"],
        methods=method or added,
        rates=rate or (),
    )
    other: dict[str, Any] = {
        "methods": against,
        "backbones": against_backbone,
        "tune": against_tune,
        "mechanisms": against_mechanism,
        "rates": against_rate,
        "test_mechanisms": against_test_mechanism,
        "test_rates": against_test_rate,
    }
    request = Request(grid, other, method_set or (), against_set or (), plain_mean)
    rule = Rule.between(seeds, max_seeds, margin=margin, claim=claim, among=among)
    comparison = request.comparison(score_named(score), rule, validation)
    budgets = zip(comparison.sides, (grid.tune, against_tune or grid.tune), strict=True)
    for note in filter(None, dict.fromkeys(untuned_note(own.runs, n) for own, n in budgets)):
        print(note, file=sys.stderr)
    (outcome,) = wait([comparison], device, workers, fresh, scheduler, _tell)
    if outcome.unscored:
        raise InputError(words.obstacle(outcome))
    _print(outcome, form)
    print_gap_notes(maskings(outcome.runs))
    if caution := words.cautions([outcome]):
        print(caution, file=sys.stderr)
    if outcome.failures:
        if form is not Format.table:
            print(words.obstacle(outcome), file=sys.stderr)
        raise Exit(1)


def _tell(outcomes: list[Outcome]) -> None:
    if decision := outcomes[0].decision:
        print(f"So far {words.measured(decision)}. Adding seeds.", file=sys.stderr)


def _print(outcome: Outcome, form: Format) -> None:
    summary = words.summary(outcome)
    if form is Format.json:
        print(json.dumps(summary, indent=2))
    elif form is Format.latex:
        said = summary["text"], summary["scope"], Protocol.of(outcome.runs).line
        print_rows(summary["looks"], form, caption=" ".join(said))
    elif form is not Format.table:
        print_rows([{name: own for name, own in summary.items() if name != "looks"}], form)
    else:
        print(summary["text"], summary["scope"], words.in_detail([outcome]), sep="\n")
