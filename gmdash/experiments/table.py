"""Runs and their results as a table: what `gmdash run` prints and the page downloads."""

import csv
import io
from collections.abc import Mapping, Sequence
from typing import Any

from gmdash.experiments.overrides import assignments
from gmdash.experiments.run import Run
from gmdash.experiments.task import Result

COLUMNS = (
    *("dataset", "mechanism", "rate", "achieved_rate", "test_mechanism", "test_rate"),
    *("method", "backbone", "seed", "f1", "accuracy", "epochs", "best_epoch", "seconds"),
    *("device", "status", "error", "val_f1", "val_accuracy", "imputation_rmse"),
    *(
        "information",
        "converged",
        "fairness_term",
        "parity_gap",
        "opportunity_gap",
        "test_achieved_rate",
        "own_gap_rate",
        "split",
        "largest_component",
        "settings",
        "origin",
    ),
)


def run_rows(runs: Sequence[Run], results: Mapping[str, Result]) -> list[dict[str, Any]]:
    """One row per run that has ended. A failed run has its cause and no scores."""
    rows = (_spec(run) | _outcome(results[run.key]) for run in runs if run.key in results)
    return [{column: row.get(column) for column in COLUMNS} for row in rows]


def to_csv(rows: Sequence[Mapping[str, Any]]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def _spec(run: Run) -> dict[str, Any]:
    test = run.test_gaps
    parts = [run.source.dataset, run.gaps.mechanism, run.splitter, run.backbone, run.method]
    return {
        "dataset": run.source.dataset.name,
        "mechanism": run.gaps.mechanism.name,
        "rate": run.gaps.rate,
        "test_mechanism": test and test.mechanism.name,
        "test_rate": test and test.rate,
        "method": run.method.name,
        "backbone": run.backbone.name if run.method.uses_backbone else None,
        "seed": run.seed,
        "split": run.splitter.name,
        "largest_component": run.source.largest_component,
        "settings": " ".join(
            assignments([*parts, *([test.mechanism] if test else []), run.training])
        ),
    }


def _outcome(result: Result) -> dict[str, Any]:
    return result.values | {
        "status": "failed" if result.error else "ok",
        "error": result.error,
        "origin": "atlas" if result.shipped else "local",
    }
