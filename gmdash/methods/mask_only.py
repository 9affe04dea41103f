"""The mask alone, to show how much a mechanism gives away.

    input = M

A score above chance means that the gaps tell of the label.
"""

import numpy as np

from gmdash.methods.base import FeatureMethod, Transform
from gmdash.methods.scaling import Scaler
from gmdash.training import Problem, Trainer


class MaskOnly(FeatureMethod):
    name = "mask-only"
    summary = "Train on the pattern of gaps alone, without any value."
    assumes = "That the gaps themselves tell of the label, as they can under MNAR."
    imputes = False
    reads_values = False

    def prepare(self, problem: Problem, scaler: Scaler, trainer: Trainer) -> Transform:
        return lambda x: np.isnan(x).astype(np.float32)
