"""A lower estimate of how much a classifier's input says about the label."""

import numpy as np
from scipy.special import log_softmax

from gmdash.arrays import Floats, Ints
from gmdash.missingness.information import entropy

MAX_SHARPENING = 10


def held_out_information(probabilities: Floats, labels: Ints, val: Ints, test: Ints) -> float:
    """H(Y) minus the test cross-entropy in bits, after calibrating on validation nodes.

    Calibration fits one temperature. At its hottest the prediction is the class shares, so a
    classifier that knows nothing scores about 0 however sure it is.
    """
    from scipy.optimize import minimize_scalar

    classes = probabilities.shape[1]
    prior = (np.bincount(labels[val], minlength=classes) + 1) / (len(val) + classes)

    def calibrated(nodes: Ints, sharpness: float) -> Floats:
        evidence = np.log(np.maximum(probabilities[nodes], 1e-12) / prior)
        return log_softmax(np.log(prior) + sharpness * evidence, axis=1)

    # As in Platt scaling, soft targets keep a flawless validation set from giving certainty.
    doubt = 2 / (len(val) + 2)
    targets = (1 - doubt) * np.eye(classes)[labels[val]] + doubt * prior
    fit = minimize_scalar(
        lambda sharpness: -(targets * calibrated(val, sharpness)).sum(),
        bounds=(0, MAX_SHARPENING),
        options={"xatol": 1e-3},
    )
    cross_entropy = -calibrated(test, fit.x)[np.arange(len(test)), labels[test]].mean()
    return entropy(np.bincount(labels[test])) - float(cross_entropy / np.log(2))
