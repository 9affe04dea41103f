import pytest
from scipy import stats

from gmdash.analysis.compare import auc, paired, verdict
from gmdash.analysis.intervals import Estimate, estimate
from gmdash.runs.scoring import f1


def seeds(*values):
    return dict(enumerate(values))


def test_interval_agrees_with_scipy():
    values = [0.7, 0.74, 0.69, 0.8, 0.77]
    found = estimate(values)
    assert (found.low, found.high) == pytest.approx(
        stats.ttest_1samp(values, 0).confidence_interval()
    )
    assert estimate([0.7]).margin is None


def test_differences_pair_by_seed():
    found = paired({0: 0.9, 1: 0.5, 2: 0.3}, {2: 0.2, 0: 0.8, 7: 0.0})
    assert (found.mean, found.margin, found.count) == pytest.approx((0.1, 0, 2))


def test_auc_divides_by_the_range_and_needs_whole_curves():
    curve = {0: seeds(1, 1), 0.5: seeds(0.5), 0.9: seeds(0.5, 0.1)}
    found = auc(curve, [0, 0.5, 0.9])
    assert (found.mean, found.count) == pytest.approx(((0.375 + 0.2) / 0.9, 1))
    assert auc(curve, [0, 0.5, 0.7]) is None


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ({"a": seeds(0.5, 0.7, 0.9), "b": seeds(0.52, 0.72, 0.921)}, "b clearly leads"),
        (
            {"a": seeds(0.6, 0.7, 0.9), "b": seeds(0.7, 0.72, 0.7)},
            "no clear difference between a (macro-F1 0.733) and b.",
        ),
        (
            {"a": seeds(0.8, 0.8, 0.8), "b": seeds(0.79, 0.79, 0.79), "c": seeds(0.9, 0.5, 0.8)},
            "between a (macro-F1 0.800) and c.",
        ),
        ({"a": seeds(0.9), "b": seeds(0.1)}, "one seed cannot show"),
        ({"a": seeds(0.6, 0.7), "b": seeds(0.6, 0.7)}, "a and b tie"),
        (dict.fromkeys("abc", seeds(0.6, 0.7)), "a, b and c tie at macro-F1 0.650."),
        ({"a": seeds(0.6, 0.7), "b": seeds(0.6001, 0.7001)}, "b and a tie"),
        ({"a": seeds(0.9), "b": seeds(0.9), "c": seeds(0.1)}, "0.900, is from a and b."),
        ({"a": seeds(0.6, 0.7), "b": seeds(0.6, 0.7), "c": seeds(0.7, 0.5)}, ") and b or c."),
        (
            {"a": seeds(0.9, 0.5, 0.4), "b": seeds(0.8)},
            "seed that all have, one seed cannot show which is best. Its top score, macro-F1 0.900",
        ),
        ({"a": seeds(0.6, 0.7)}, "a scores macro-F1 0.650"),
        ({"a": seeds(0.5, 0.6, 1, 1), "b": seeds(0.6, 0.7)}, "b clearly leads"),
        ({"a": {0: 0.5}, "b": {1: 0.6}}, "no finished seed in common"),
    ],
)
def test_verdict(scores, expected):
    said = verdict(scores, f1)
    assert expected in said
    assert ("leads" in said) == ("leads" in expected)
    assert "ahead" not in said


def test_an_interval_that_excludes_zero_never_prints_as_touching_it():
    assert Estimate(0.0094, 0.0087, 5).text() == "0.0094 ± 0.0087"
    assert Estimate(0.0087, 0.0094, 5).text() == "0.009 ± 0.009"
