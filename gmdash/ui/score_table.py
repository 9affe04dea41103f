"""The table of scores with their paired differences."""

from collections.abc import Mapping, Sequence

import streamlit as st

from gmdash.analysis.intervals import Estimate
from gmdash.experiments.run import Run
from gmdash.experiments.scores import Standing
from gmdash.experiments.table import run_rows, to_csv
from gmdash.ui.live import Results


def score_table(
    rows: Sequence[Standing],
    measure: str = "macro-F1",
    areas: Mapping[str, Estimate | None] | None = None,
) -> None:
    gaps = {"Parity gap": "parity_gap", "Opportunity gap": "opportunity_gap"}
    gaps = gaps if any(row.measures["parity_gap"] for row in rows) else {}
    st.table(
        [
            {
                "Method": row.name + " (did not converge)" * (row.unconverged > 0),
                "Macro-F1": _score(row, "f1"),
                "Accuracy": _score(row, "accuracy"),
                "Against the leader": _difference(row),
                **({"AUC": _text(areas[row.name])} if areas else {}),
                "Imputation error": _text(row.measures["imputation_rmse"]),
                **{title: _text(row.measures[name]) for title, name in gaps.items()},
                "Seeds": f"{row.finished}" + (f" ({row.failed} failed)" if row.failed else ""),
            }
            for row in rows
        ],
        border="horizontal",
        hide_index=True,
        alt="Test scores",
    )
    st.caption(
        f"Means ± 95% intervals over seeds. Differences in {measure} are paired by seed. "
        + "AUC is the mean height of the F1 curve. " * bool(areas)
        + "Imputation error is the root mean squared error on hidden entries, with continuous "
        "columns in standard deviations."
        + " The gaps are the difference between the sensitive groups in how often class 1 is "
        "predicted: overall, and among the nodes of that class." * bool(gaps)
    )


def download_runs(runs: Sequence[Run], results: Results, name: str) -> None:
    st.download_button(
        "Download CSV",
        lambda: to_csv(run_rows(runs, results)),
        f"{name}.csv",
        "text/csv",
        key="download",
        help="One row per finished run, with its settings.",
        icon=":material/download:",
        on_click="ignore",
        disabled=not any(run.key in results for run in runs),
    )


def _text(value: Estimate | None) -> str:
    return value.text() if value else "–"


def _score(row: Standing, measure: str) -> str:
    return "failed" if row.failed and not row.finished else _text(row.measures[measure])


def _difference(row: Standing) -> str:
    if row.leads or row.difference is None:
        return "leader" if row.leads else "–"
    if row.difference.margin is None:
        return row.difference.text("+")
    clarity = "clear" if row.difference.excludes_zero else "no clear difference"
    return f"{row.difference.text('+')} ({clarity})"
