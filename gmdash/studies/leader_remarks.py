"""What a reader should know of a point's leader. Each is empty, or follows a sentence."""

from collections.abc import Mapping
from statistics import fmean

from gmdash.analysis.compare import BySeed, gain
from gmdash.methods import Method
from gmdash.runs.scoring import Score


def with_labels(leader: str, methods: Mapping[str, Method]) -> str:
    """If it reads features and labels, and some other contender no labels."""
    favoured = methods[leader].takes_labels and methods[leader].reads_values
    if not favoured or all(method.takes_labels for method in methods.values()):
        return ""
    return f" {leader} also takes the training labels as input."


def without_features(leader: str, ours: BySeed, propagation: BySeed, score: Score) -> str:
    """Unless it is ahead of label propagation."""
    if not (gap := gain(propagation, ours, score)):
        return ""
    if gap.mean < 0 and (gap.excludes_zero or gap.margin is None):
        return ""
    how = "does clearly better than" if gap.excludes_zero else "cannot be told from"
    if gap.margin is None:
        how = "does on this seed at least as well as"
    level = fmean(propagation.values())
    return f" Label propagation ({level:.3f}, no features) {how} {leader}."
