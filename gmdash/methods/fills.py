"""The trivial fills: a constant per column, or noise. None of them looks at the graph."""

import numpy as np

from gmdash.methods.base import FeatureMethod, Transform
from gmdash.methods.scaling import Scaler, fill
from gmdash.seeding import stream
from gmdash.training import Problem, Trainer


class Zero(FeatureMethod):
    name = "zero"
    summary = "Fill gaps with 0 in the data's own units."

    def prepare(self, problem: Problem, scaler: Scaler, trainer: Trainer) -> Transform:
        zeros = scaler.apply(np.zeros_like(scaler.centre))
        return lambda x: fill(x, zeros)


class Mean(FeatureMethod):
    name = "mean"
    summary = "Fill gaps with the mean of their column's observed values."

    def prepare(self, problem: Problem, scaler: Scaler, trainer: Trainer) -> Transform:
        return lambda x: fill(x, scaler.mean)


class Median(FeatureMethod):
    name = "median"
    summary = "Fill gaps with the median of their column's observed values."

    def prepare(self, problem: Problem, scaler: Scaler, trainer: Trainer) -> Transform:
        scaled = scaler.apply(problem.x)
        scaled[:, np.isnan(scaled).all(axis=0)] = 0
        medians = np.nanmedian(scaled, axis=0)
        return lambda x: fill(x, medians)


class Random(FeatureMethod):
    name = "random"
    summary = "Fill gaps with standard normal noise."

    def prepare(self, problem: Problem, scaler: Scaler, trainer: Trainer) -> Transform:
        noise = stream(problem.seed, "fill").standard_normal(problem.x.shape, np.float32)
        return lambda x: fill(x, noise)
