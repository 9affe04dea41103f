"""Each verdict follows from the results: made-up worlds give each of them."""

import re
from unittest.mock import patch

import numpy as np
import plotly.graph_objects as go
import pytest

from gmdash.charts.claims import forest
from gmdash.papers import ferrini, seeds, verdicts
from gmdash.papers.claims import tally
from gmdash.papers.egs import claims as egs_claims
from gmdash.papers.ferrini import claims as ferrini_claims
from gmdash.papers.labels import titled
from gmdash.store.atlas import shipped
from tests.papers import made_up

CLAIMS = ferrini_claims.claims() + egs_claims.claims()
HOLDS, FAILS, SAME, OPEN = "holds", "fails", "no difference", "open"


pytestmark = pytest.mark.usefixtures("usual_seeds")


def judge(words, score):
    """The EGS paper's on five seeds too, as three decide little."""
    with patch.multiple(
        seeds, EGS=dict.fromkeys(seeds.EGS, (5,) * 5), EGS_EXTREMES=5, EGS_ABLATIONS=5
    ):
        papers = verdicts.papers()
    (claim,) = (c for own in papers.values() for c in own if words in c.published)
    return claim.judged(made_up.results([claim.table], score))


def world(effect):
    return lambda run: 0.6 + int(run.key[:4], 16) / 2**16 / 2000 + effect(run)


def named(name, gain):
    return lambda run: gain * (run.method.name == name)


def sparse(run):
    return run.source.dataset.name in ferrini.SPARSE


def mnar(run):
    return run.gaps.mechanism.name.endswith("mnar")


def shifted(run):
    return run.test_gaps != run.gaps


@pytest.mark.parametrize(
    ("words", "effect", "verdict"),
    [
        ("sparse benchmarks", lambda run: -run.gaps.rate * (0.05 if sparse(run) else 0.3), HOLDS),
        ("sparse benchmarks", lambda run: -run.gaps.rate * (0.3 if sparse(run) else 0.05), FAILS),
        ("sparse benchmarks", lambda run: -run.gaps.rate * 0.1 * (1 + run.seed), OPEN),
        ("No method wins", lambda run: named("fp" if mnar(run) else "mean", 0.1)(run), HOLDS),
        ("sparse benchmarks", lambda run: -run.gaps.rate * 0.1, SAME),
        ("No method wins", lambda run: 0, SAME),
        ("No method wins", named("gspn", 0.1), FAILS),
        ("is competitive", named("gnnmim", -0.005), HOLDS),
        ("is competitive", named("goodie", 0.03), FAILS),
        ("is competitive", lambda run: named("goodie", 0.05 * (run.seed - 2))(run), OPEN),
        ("carry over", lambda run: named("fp", 0.1 if mnar(run) else -0.1)(run), HOLDS),
        ("carry over", named("fp", 0.1), SAME),
        ("A shift", lambda run: -0.05 * shifted(run), HOLDS),
        ("A shift", lambda run: -0.005 * shifted(run), SAME),
        ("A shift", lambda run: 0.05 * shifted(run), FAILS),
        ("under that shift", lambda run: named("gnnmim", -0.1 * shifted(run))(run), FAILS),
        ("under that shift", lambda run: named("gnnmim", -0.1 * (not shifted(run)))(run), HOLDS),
        ("over Feature", named("egs", 0.04), HOLDS),
        ("over Feature", named("egs", 0.01), FAILS),
        ("over Feature", lambda run: named("egs", 0.03 * run.seed)(run), OPEN),
        ("over Feature", named("egs", 0.03), HOLDS),
        ("over TDAR", named("egs", 0.007), SAME),
        ("over TDAR", named("egs", 0), FAILS),
        ("95% hidden", named("egs", -0.003), SAME),
        ("over EGS-si", lambda run: -0.02 * (run.method.variant == "si"), HOLDS),
        ("without λ₁", lambda run: -0.02 * (run.method.variant == "si"), FAILS),
        ("95% hidden", named("egs", -0.05), HOLDS),
        ("95% hidden", named("fp", -0.05), FAILS),
        ("converges", lambda run: 0, FAILS),
    ],
)
def test_verdict(words, effect, verdict):
    assert judge(words, world(effect)).finding.verdict == verdict


@pytest.mark.parametrize("words", ["No method wins", "carry over"])
def test_pure_noise_makes_no_claim_hold(words):
    rng = np.random.default_rng(0)
    found = {judge(words, lambda _: rng.normal(0.8, 0.01)).finding.verdict for _ in range(2)}
    assert HOLDS not in found


def test_a_failure_of_egs_is_one_of_our_reading():
    found = judge("over Feature", world(lambda run: 0))
    assert found.row()["Verdict"] == "fails under our reading of the equations"
    assert "no difference beyond 1 point. Over 5 seeds." in found.row()["We measure"]
    assert tally([found]) == "of 1 claim, 1 fails under our reading of the equations"
    assert judge("is competitive", world(named("fp", 0.1))).row()["Verdict"] == "fails"


def test_an_open_claim_names_the_seeds_that_end_it_and_waits_for_the_next_look():
    score = world(lambda run: named("fp", 0.03 + 0.03 * (run.seed % 5 - 2) / 2)(run))
    found = judge("is competitive", score)
    assert found.finding.ruling == (OPEN, 20, "Feature Propagation")
    assert found.row()["Verdict"] == "open: about 20 seeds would decide it"
    seeds.GRID.update(gnnmim=20, fp=19)
    assert judge("is competitive", score).seeds == "5 or 10 seeds"
    seeds.GRID.update(fp=20)
    found = judge("is competitive", score)
    assert (found.verdict, found.seeds) == (FAILS, "5 or 20 seeds")


def test_the_sparse_graphs_are_asked_for_seeds_where_they_are_the_noisy_side():
    def effect(run):
        return -run.gaps.rate * (0.1 + 0.05 * (run.seed - 1) if sparse(run) else 0.2)

    assert judge("sparse benchmarks", world(effect)).finding.ruling == (OPEN, 10, "Sparse graphs")


def test_fewer_datasets_make_a_verdict_partial_and_a_half_done_one_does_not_count():
    def score(run):
        name = run.source.dataset.name
        known = name == "cora" or (name == "photo" and run.gaps.rate < 0.5)
        return world(named("egs", 0.11 if name == "cora" else -0.5))(run) if known else None

    found = judge("over GCNmf", score).row()
    assert found["Verdict"] == "holds (partial: 1 of 5 datasets)"
    assert re.fullmatch(
        r"\+1[01]\.\d\d ± 0\.0\d points, on Cora. Over 5 seeds.", found["We measure"]
    )
    assert "10.15" in found["The paper says"]


def test_without_results_there_is_no_verdict():
    rows = [claim.judged({}).row() for claim in CLAIMS]
    assert {(row["Verdict"], row["We measure"]) for row in rows} == {("not computed", "")}


def test_the_atlas_gives_the_verdicts_that_the_docs_state():
    found = [claim.judged(shipped().results(claim.table.runs)).finding.verdict for claim in CLAIMS]
    assert found == [HOLDS, HOLDS, FAILS, OPEN, SAME, FAILS] + [FAILS] * 12


def test_the_plot_sets_each_interval_against_the_papers_figure_or_the_rule():
    rivals = [f"over {titled(name)}." for name in egs_claims.OVER_RIVALS]
    judged = [judge(words, world(named("egs", 0.007))) for words in rivals]
    failed, same, published = go.Figure(forest(judged)).data
    assert published.x == tuple(egs_claims.OVER_RIVALS.values())
    assert (failed.y, same.y) == ((0, 1, 2, 3, 4), (5,))
    assert f"{failed.x[0]:+.2f} ± {failed.error_x.array[0]:.2f}" in judged[0].finding.measured
    assert failed.text[0].endswith("over 5 seeds")
    competitive = go.Figure(forest([judge("is competitive", world(lambda run: 0))]))
    assert competitive.layout.shapes[-1].x0 == -1
    assert len(competitive.data[0].x) == len(ferrini_claims.RIVALS)


@pytest.mark.parametrize("words", ["No method wins", "is competitive", "carry over", "A shift"])
@pytest.mark.parametrize("size", [0, 0.1])
def test_a_claim_holds_just_if_its_plotted_intervals_pass_the_threshold(words, size):
    def effect(run):
        return named("fp" if mnar(run) else "mean", size)(run) - size * shifted(run)

    found = judge(words, world(effect)).finding
    passing = all(row.measured.low > found.threshold for row in found.comparisons)
    assert passing == (found.verdict == HOLDS)


def test_each_rival_is_drawn_with_its_own_part_of_the_verdict():
    judged = judge("is competitive", world(named("fairac", 0.1)))
    holding, failing = go.Figure(forest([judged])).data
    assert (judged.finding.verdict, holding.name, failing.name) == (FAILS, HOLDS, FAILS)
    assert failing.y == (ferrini_claims.RIVALS.index("fairac"),)
    assert len(holding.y) == len(ferrini_claims.RIVALS) - 1
