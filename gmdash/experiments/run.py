"""One run: spec → graph → split and mask → method → scores. One evaluator scores all methods."""

import time
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Self

import numpy as np

from gmdash.analysis.information import held_out_information
from gmdash.arrays import Bools, Floats
from gmdash.datasets import Graph, Split, Splitter
from gmdash.datasets.splits import Stratified
from gmdash.errors import InputError, RunError
from gmdash.experiments.task import Task, Values
from gmdash.methods import Method, Prediction
from gmdash.missingness import Mask, Mechanism
from gmdash.training import Backbone, Problem, Report, Trainer, Training, trainer
from gmdash.training.backbones import Gcn
from gmdash.training.metrics import accuracy, confusion, fairness_gaps, macro_f1

# Raise this whenever scaling or scoring changes its output.
VERSION = 1


@dataclass(frozen=True)
class Gaps:
    """A mechanism at a rate."""

    mechanism: Mechanism
    rate: float

    def __post_init__(self) -> None:
        if not 0 <= self.rate <= 1:
            hint = (
                f" For {self.rate:g}%, write {self.rate / 100:g}." if 1 < self.rate <= 100 else ""
            )
            raise InputError(f"A rate is a share from 0 to 1, not {self.rate:g}.{hint}")
        # 0.1 + 0.2 and 0.3 are one rate, as are 0, 0.0 and -0.0.
        object.__setattr__(self, "rate", round(abs(float(self.rate)), 12))

    def identity(self) -> dict[str, Any]:
        return self.mechanism.identity() | {"rate": self.rate}

    def draw(self, graph: Graph, seed: int) -> Mask:
        return self.mechanism.draw(graph, self.rate, seed)


@dataclass(frozen=True)
class Run(Task):
    kind = "run"

    gaps: Gaps
    method: Method
    seed: int = 0
    splitter: Splitter = field(default_factory=Stratified)
    backbone: Backbone = field(default_factory=Gcn)
    training: Training = field(default_factory=Training)
    test_gaps: Gaps | None = None  # None is regime R1

    def __post_init__(self) -> None:
        if not self.method.uses_backbone:
            object.__setattr__(self, "backbone", Gcn())
            object.__setattr__(self, "training", Training())

    def identity(self) -> dict[str, Any]:
        return {
            "version": VERSION,
            "dataset": self.source.identity(),
            "split": self.splitter.identity(),
            "gaps": self.gaps.identity(),
            "test_gaps": self.test_gaps and self.test_gaps.identity(),
            "method": self.method.identity(),
            "backbone": self.backbone.identity(),
            "training": self.training.model_dump() | {"version": trainer.VERSION},
            "seed": self.seed,
        }

    @property
    def unit(self) -> Hashable:
        """One fit serves every test setting of R2, and every mechanism at rate 0."""
        gaps = self.gaps if self.gaps.rate else None
        return *self._besides("gaps", "test_gaps"), gaps, self.test_gaps is None

    def _besides(self, *names: str) -> tuple[Hashable, ...]:
        return tuple(getattr(self, f.name) for f in fields(self) if f.name not in names)

    @property
    def family(self) -> str:
        return f"{self.source.dataset.name} {self.method.name} {self.backbone.name}"

    def check(self, graph: Graph) -> None:
        self.splitter.check(graph)
        for gaps in filter(None, (self.gaps, self.test_gaps)):
            gaps.mechanism.check(graph)

    def graph(self) -> Graph:
        return self.source.load()

    @classmethod
    def compute(cls, unit: Sequence[Self], device: str, report: Report) -> list[Values]:
        run = unit[0]
        graph = run.graph()
        started = time.perf_counter()
        split, mask = run.splitter.draw(graph, run.seed), run.gaps.draw(graph, run.seed)
        problem = pose(graph, split, mask, run.seed, shift=run.test_gaps is not None)
        helper = Trainer(run.backbone, run.training, device, report)
        model = run.method.fit(problem, helper)
        fit = vars(model.history) | helper.findings
        fit_seconds = time.perf_counter() - started

        rows = []
        for test in unit:
            started = time.perf_counter()
            x = problem.x
            rates = {"achieved_rate": mask.rate()}
            if test.test_gaps:
                test_mask = test.test_gaps.draw(graph, run.seed)
                x = x.copy()
                x[split.test] = test_mask.apply(graph.x)[split.test]
                rates = {
                    "achieved_rate": mask.rate(np.setdiff1d(np.arange(graph.nodes), split.test)),
                    "test_achieved_rate": test_mask.rate(split.test),
                }
            scores = score(graph, split, model.predict(x), np.isnan(x) & graph.present)
            seconds = fit_seconds + time.perf_counter() - started
            rows.append({**rates, **scores, **fit, "seconds": seconds, "device": device})
        return rows


def pose(graph: Graph, split: Split, mask: Mask, seed: int, shift: bool = False) -> Problem:
    """What a method gets to see. Under a shift, the test nodes have no features yet."""
    x = mask.apply(graph.x)
    if shift:
        x[split.test] = np.nan
    x.flags.writeable = False
    sensitive = graph.sensitive
    if sensitive is not None and graph.sensitive_column is not None:
        sensitive = np.where(np.isnan(x[:, graph.sensitive_column]), -1, sensitive)
    return Problem(
        topology=graph.topology,
        x=x,
        continuous=graph.continuous,
        classes=graph.classes,
        train=split.train,
        train_labels=graph.y[split.train],
        val=split.val,
        val_labels=graph.y[split.val],
        seed=seed,
        sensitive=sensitive,
    )


def score(graph: Graph, split: Split, prediction: Prediction, hidden: Bools) -> Values:
    if not np.isfinite(prediction.probabilities).all():
        raise RunError("The method's predictions are not finite numbers.")
    predicted = prediction.probabilities[split.test].argmax(axis=1)
    counts = confusion(graph.y[split.test], predicted, graph.classes)
    imputed, groups = prediction.imputed, graph.sensitive
    return {
        "f1": macro_f1(counts),
        "accuracy": accuracy(counts),
        "imputation_rmse": None if imputed is None else imputation_error(graph, imputed, hidden),
        "information": held_out_information(
            prediction.probabilities, graph.y, split.val, split.test
        ),
        "own_gap_rate": 1 - float(graph.present.mean()),
        "confusion": counts.tolist(),
        "class_names": list(graph.class_names),
        **(
            {}
            if groups is None
            else fairness_gaps(graph.y[split.test], predicted, groups[split.test])
        ),
    }


def imputation_error(graph: Graph, imputed: Floats, hidden: Bools) -> float | None:
    """Root mean squared error on the hidden entries, in deviations for continuous columns."""
    if not hidden.any():
        return None
    squared = np.square(np.where(hidden, imputed - graph.x, 0)).sum(axis=0, dtype=np.float64)
    variance = np.nanvar(graph.x[:, graph.continuous], axis=0, dtype=np.float64)
    squared[graph.continuous] /= np.where(variance > 0, variance, 1)
    return float(np.sqrt(squared.sum() / np.count_nonzero(hidden)))
