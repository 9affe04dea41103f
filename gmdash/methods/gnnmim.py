"""GNNmim. Ferrini et al., "Rethinking GNNs and Missing Features", ICML 2026.

    input = [X₀, M]

X₀ is the scaled feature matrix with 0 in its gaps, and M is 1 at the gaps. The network can tell a
gap from a value, and learn from where the gaps are.
"""

import numpy as np

from gmdash.methods.base import FeatureMethod, Transform
from gmdash.methods.scaling import Scaler, fill
from gmdash.training import Problem, Trainer


class GnnMim(FeatureMethod):
    name = "gnnmim"
    summary = "Put 0 in the gaps and append the mask, so the network knows what is missing."
    assumes = "Nothing about why values are missing; it can learn from where they are."
    departures = (
        "Continuous columns are standardised first, and edges made undirected. The authors' code "
        "does neither.",
    )
    imputes = False

    def prepare(self, problem: Problem, scaler: Scaler, trainer: Trainer) -> Transform:
        return lambda x: np.hstack([fill(x, 0), np.isnan(x)])
