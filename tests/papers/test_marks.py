"""What a table, a figure and the protocol must say of their rows, however these were made."""

import pandas as pd

from gmdash import api
from gmdash.charts import tables as charts
from gmdash.charts.checks import figures
from gmdash.charts.past_runs import as_imported
from gmdash.charts.pdf.page import pdf
from gmdash.charts.rankings import mean_ranks
from gmdash.charts.row_figures import row_figure
from gmdash.datasets import DATASETS, Source
from gmdash.methods import METHODS
from gmdash.methods.ensemble import Ensemble
from gmdash.papers import ferrini
from gmdash.papers.critical_difference import CriticalDifference
from gmdash.papers.export import ranking_rows
from gmdash.papers.ferrini.claims import claims
from gmdash.papers.four_checks import DENSE, SHIFT, Checks
from gmdash.papers.protocol import Protocol
from gmdash.papers.rankings import Rankings
from gmdash.papers.row_tables import Pivot
from gmdash.papers.table import runs_of
from gmdash.runs.scoring import f1
from gmdash.runs.task import Result
from gmdash.studies.row_question import RowQuestion
from gmdash.studies.unlearned import marks_mean
from tests.papers import made_up
from tests.printing import read_figure

GRID = {"rates": [0.2, 0.5], "mechanisms": ["u-mcar", "s-mcar"], "seeds": 2}


def rows(score, method="fp", **more):
    return made_up.rows(lambda run: score, methods=[method], **GRID | more)


def test_imported_rows_are_marked_and_take_no_local_rows_place(tmp_path):
    theirs = [row | {"origin": "imported"} for row in rows(0.9)]
    both = pd.DataFrame(rows(0.6) + theirs)
    table = api.latex(both, caption="Mine")
    assert all(own in table for own in ("(imported)", "0.600", "0.900", "Some results are imp"))
    assert api.ranks(both)["mean_ranks"] == {
        "Feature Propagation (imported)": 1,
        "Feature Propagation": 2,
    }
    figure = api.figure(both[both["mechanism"] == "u-mcar"])
    lines = {trace.name: trace.y[0] for trace in figure.data if trace.name}
    assert lines == {"fp": 0.6, "fp, imported": 0.9}
    api.save_figure(figure, path := tmp_path / "both.pdf")
    assert "imported" in read_figure(tmp_path, path.read_bytes())[1]
    assert "These results are imported" in Protocol(theirs).text
    assert "imported" not in Protocol(rows(0.6)).text + api.latex(pd.DataFrame(rows(0.6)))


def test_a_figure_that_is_marked_as_imported_says_so_in_print(tmp_path):
    layout = {"xaxis": {"title": {"text": "μ"}}}
    figure = {"data": [{"x": [0, 1], "y": [0, 1], "mode": "lines"}], "layout": layout}
    assert "(imported results)" in read_figure(tmp_path, pdf(as_imported(figure)))[1]


def test_the_settings_of_a_plugin_that_is_not_here_make_no_other_experiment():
    theirs = [row | {"method": "gone", "settings": "gone.hops=3"} for row in rows(0.9)]
    assert len(Pivot(rows(0.6) + theirs, f1).experiments) == len(GRID["mechanisms"])


def test_label_inputs_that_a_setting_switches_on_are_declared():
    plain, labelled = (rows(0.5, "ensemble", settings=s) for s in ([], ["label_inputs=true"]))
    assert list(Pivot(plain + labelled, f1).contenders.values()) == [False, True]
    assert "labels as input" not in Protocol(plain).text
    assert "trains on validation nodes" in Protocol(plain).text
    assert "Ensemble also takes the training labels" in Protocol(labelled).text
    assert "Ensemble with label_inputs also takes" in Protocol(plain + labelled).text

    table = Checks(Source(DATASETS["synthetic"]()), Ensemble(label_inputs=True), 1).curves
    rankings = Rankings.of(table, table.read(made_up.results([table], lambda run: 0.5)))
    starred = CriticalDifference.of_rankings(rankings).with_labels
    assert set(starred) == {"Ensemble (as set)", "Label Propagation"}


def test_more_seeds_do_not_make_a_curves_mark_likelier():
    cases = (7, 11, 3), (11, 11, 5), (43, 11, 20), (44, 11, 20), (1, 1, 20), (0, 1, 20)
    assert [marks_mean(*case) for case in cases] == [True, True, False, True, True, False]


def with_unlearned(tables, idle):
    """Every run scores 0.5, and those that are `idle` did not learn."""
    results = made_up.results(tables, lambda run: 0.5)
    for run in filter(idle, runs_of(*tables)):
        results[run.key] = Result({**results[run.key].values, "learned": False}, shipped=True)
    return results


def rings(figure):
    marks = (own for own in figure["data"] if own.get("marker", {}).get("symbol") == "circle-open")
    return [place for own in marks for place in zip(own["x"], own["y"], strict=True) if any(place)]


def test_a_run_that_did_not_learn_rings_its_point_in_a_reports_figures():
    checks = Checks(Source(DATASETS["synthetic"]()), METHODS["pcfi"](), 2)

    def idle(run):
        return (run.method.name, run.seed, run.gaps.rate) == ("pcfi", 1, 0.5)

    found = figures(checks, with_unlearned([checks.curves, checks.shifts], idle))
    (curves,), (dots, *_) = found[DENSE].values(), found[SHIFT].values()
    assert rings(curves) == [(0.5, 0.5)]
    assert {round(y) for _, y in rings(dots)} == {checks.shifts.rows.index("pcfi")}
    learned = figures(checks, with_unlearned([checks.curves, checks.shifts], lambda run: False))
    assert not any(rings(own) for kind in learned.values() for own in kind.values())


def test_it_does_so_in_a_figure_of_rows_too():
    frame = pd.DataFrame(rows(0.6, mechanisms=["u-mcar"]))
    frame["learned"] = (frame["rate"] < 0.5) | (frame["seed"] == 0)
    assert rings(api.figure(frame).to_dict()) == [(0.5, 0.6)]


def test_a_grids_pdf_explains_its_signs(tmp_path):
    table = ferrini.auc_grid(["air"], ["u-mcar", "s-mcar"], ["fp", "gspn"])

    def printed(idle):
        figure = charts.scores(table, table.read(with_unlearned([table], idle)))
        return read_figure(tmp_path, pdf(figure))[1]

    assert "† includes runs that did not learn" in printed(lambda run: run.method.name == "gspn")
    assert "†" not in printed(lambda run: False)


def test_a_grid_stars_the_methods_that_take_labels(tmp_path):
    table = ferrini.auc_grid(["air"], ["u-mcar", "s-mcar"], ["fp", "goodie"])
    figure = charts.scores(table, table.read(made_up.results([table], lambda run: 0.5)))
    assert figure["layout"]["yaxis"]["ticktext"] == ["Feature Propagation", "GOODIE*"]
    assert "* takes the training labels as input" in read_figure(tmp_path, pdf(figure))[1]


def test_a_claim_counts_the_runs_behind_it_that_did_not_learn():
    (claim,) = (own for own in claims() if own.published.startswith("GNNmim is competitive"))
    # Zero fill is in the claim's table, and no part of its comparisons.
    results = with_unlearned([claim.table], lambda run: run.method.name in ("gspn", "zero"))
    said = claim.judged(results).row()["We measure"]
    count = (
        20 * 11 * len(next(c for (row, _), c in claim.table.cells.items() if row == "gspn").seeds)
    )
    assert said.endswith(f"Of the runs behind it, {count:,} did not learn, all GSPN's.")
    learned = with_unlearned([claim.table], lambda run: False)
    assert "learn" not in claim.judged(learned).row()["We measure"]


def test_rankings_mark_a_method_with_a_marked_cell():
    table = ferrini.auc_grid(["air"], ["u-mcar", "s-mcar"], ["fp", "gspn"])
    found = Rankings.of(
        table, table.read(with_unlearned([table], lambda r: r.method.name == "gspn"))
    )
    assert mean_ranks(found)["data"][0]["y"] == ["Feature Propagation", "GSPN†"]
    assert [row["not learned"] for row in ranking_rows(found, table)] == [False, True]


def test_a_map_marks_the_cell_and_its_tooltip_the_contender():
    settings = ["layers=1", "layers=2"]
    made = made_up.rows(
        lambda run: 0.5, methods=["fp", "mean"], rates=[0.2, 0.5], seeds=2, settings=settings
    )
    for row in made:
        row["layers"] = 1 + ("layers=1" not in row["settings"])
        row["learned"] = (row["method"], row["rate"], row["layers"]) != ("mean", 0.5, 1)
    question = RowQuestion.of(made, ["rate", "layers"], f1)
    cells = row_figure(question)["data"][0]
    assert [[text.endswith("†") for text in line] for line in cells["text"]] == [
        [False, True],
        [False, False],
    ]
    assert [line.endswith("†") for line in cells["hovertext"][0][1].split("<br>")[2:]] == [
        False,
        True,
    ]
