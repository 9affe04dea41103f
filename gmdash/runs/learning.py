"""Whether a run learned anything, from scores that every stored row has."""

from collections.abc import Mapping
from typing import Any

ROUNDING = 1e-9
MEANING = "no better on validation nodes than the commonest class"


def learned(values: Mapping[str, Any]) -> bool | None:
    """False if it is no better on validation nodes than the commonest class. None without scores.

    One that gives up accuracy for rare classes has learned if its macro-F1 is above 1 / classes,
    which no guess reaches on average.
    """
    exact = values.get("val_confusion")
    if values.get("learned") is not None and not exact:  # an imported row, which has no counts
        return bool(values["learned"])
    if "val_accuracy" not in values or not (counts := exact or values.get("confusion")):
        return None
    accuracy, f1 = values["val_accuracy"] - ROUNDING, values["val_f1"] - ROUNDING
    sizes = [size for size in map(sum, counts) if size]
    if f1 > 1 / len(sizes):
        return True
    # Without the validation nodes' counts the test nodes' shares stand in. They can be a little
    # off, so one class for all nodes is also known by its macro-F1.
    constant = not exact and f1 * len(sizes) <= 2 * values["val_accuracy"] / (1 + accuracy)
    return not constant and accuracy > max(sizes) / sum(sizes)


def did_not_learn(row: Mapping[str, Any]) -> bool:
    """Of a row of `gmdash run`. In a data frame False can have become 0, and None NaN."""
    return bool(row.get("learned") == 0)
