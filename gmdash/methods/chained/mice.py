r"""Imputation by chained equations. Van Buuren and Groothuis-Oudshoorn, Journal of Statistical
Software 2011.

$$\hat x_{ic} \gets b_c + \textstyle\sum_{k \ne c} w_{ck}\, \hat x_{ik}$$

The gaps start at their column's mean. Each column in turn is then regressed on the others as they
stand, over the nodes that observe it. It does not use the graph, so an empty row gets the column
means.
"""

from typing import Any

from gmdash.methods.chained.chain import Chained


class Mice(Chained):
    name = "mice"
    title = "MICE"
    summary = "Fill each column by a ridge regression on the others, in turn, ignoring the edges."
    assumes = "MAR, and columns that go with each other along straight lines."
    departures = (
        "It makes one table of conditional means, by Bayesian ridge regression. The original draws "
        "several tables at random and pools what is estimated from them.",
    )

    @property
    def slow_imports(self) -> tuple[str, ...]:
        return ("sklearn.linear_model",)

    def regressor(self, seed: int) -> Any:
        from sklearn.linear_model import BayesianRidge

        return BayesianRidge()

    def seconds_of_fit(self, rows: int, predictors: int) -> float:
        return 6e-4 + 2.8e-8 * rows * predictors
