"""gmdash bound"""

import sys
from enum import StrEnum
from typing import Annotated

from typer import Option

from gmdash.analysis.bound import bound_for
from gmdash.cli import options
from gmdash.cli.options import Device, Format
from gmdash.cli.output import print_floats, print_gap_notes, print_rows, report_failures
from gmdash.datasets import DATASETS, Source
from gmdash.datasets.offline import Synthetic
from gmdash.engine.blocking import compute, load
from gmdash.errors import InputError
from gmdash.methods import BACKBONES
from gmdash.papers.bound_table import bound_floats
from gmdash.runs.overrides import Overrides
from gmdash.runs.rows import run_rows
from gmdash.store.store import Store
from gmdash.studies.gap_notes import maskings
from gmdash.studies.information_loss import (
    DEFAULT_SEEDS,
    USUAL_RATE,
    bound_rows,
    caveat,
    estimated_change,
    summary,
    uniform_sweep,
)
from gmdash.studies.sparsity import USUAL_SPARSITY, SparsityStudy
from gmdash.studies.unlearned import unlearned_note
from gmdash.training import Training


class Against(StrEnum):
    rate = "rate"
    sparsity = "sparsity"


def bound(
    dataset: options.DatasetOption = "synthetic",
    against: Annotated[Against, Option(help="What varies from row to row.")] = Against.rate,
    rate: Annotated[
        float | None, Option(help=f"Share hidden, against sparsity. [default: {USUAL_RATE}]")
    ] = None,
    seeds: options.SeedsOption = DEFAULT_SEEDS,
    backbone: Annotated[str, Option(help="The classifier behind the estimate.")] = "gcn",
    largest_component: options.ComponentOption = False,
    settings: options.SetOption = None,
    device: options.DeviceOption = Device.auto,
    workers: options.WorkersOption = None,
    fresh: options.FreshOption = False,
    form: options.FormatOption = Format.table,
) -> None:
    """Print the sparsity bound, the trivial bound, the estimated loss in bits per node, and F1."""
    data, network = DATASETS[dataset], BACKBONES[backbone]
    by_sparsity = against is Against.sparsity
    if by_sparsity and data is not Synthetic:
        raise InputError(f"Only synthetic's sparsity can be varied, not that of {data.name}.")
    if rate is not None and not by_sparsity:
        raise InputError("--rate goes with --against sparsity. Against the rate, all are printed.")
    overrides = Overrides(settings or (), [Training, data, network])
    chosen = overrides.single(data)
    if by_sparsity and "sparsity" not in chosen.model_fields_set:
        chosen = chosen.parse(dict(chosen) | {"sparsity": USUAL_SPARSITY})
    source, training = Source(chosen, largest_component), overrides.single(Training)
    sweep = uniform_sweep(source, range(seeds), overrides.single(network), training)
    study = SparsityStudy(sweep, USUAL_RATE if rate is None else rate)
    runs = study.runs if by_sparsity else sweep.runs
    results = compute(Store(), runs, device, workers, fresh)
    if by_sparsity:
        words = study.answer(results), study.caveat(results)
        rows = [row for point in study.points.values() for row in bound_rows(point, results)]
    else:
        load(source)
        limit, changes = bound_for(source), estimated_change(runs, results)
        words = summary(source.title, limit, changes), caveat(limit, changes)
        rows = bound_rows(sweep, results)
    print(*filter(None, [*words, unlearned_note(runs, results, signed=False)]), file=sys.stderr)
    if form is Format.latex:
        print_floats(bound_floats(rows, runs))
    else:
        print_rows(rows, form)
    print_gap_notes(maskings(study.by_rate.chosen if by_sparsity else runs))
    report_failures(run_rows(runs, results))
