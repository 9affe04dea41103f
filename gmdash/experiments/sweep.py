"""The question that Explore asks: some methods on one dataset, across the rates."""

from dataclasses import dataclass
from functools import cached_property

from gmdash.datasets import Source, Splitter
from gmdash.experiments.grid import STANDARD_RATES
from gmdash.experiments.overrides import assignments, command
from gmdash.experiments.run import Gaps, Run
from gmdash.methods import Method
from gmdash.methods.fills import Mean
from gmdash.methods.label_prop import LabelPropagation
from gmdash.missingness.mcar import UMcar
from gmdash.training import Backbone, Training

COMPLETE = "complete features"
NO_FEATURES = "label-prop"


@dataclass(frozen=True)
class Sweep:
    source: Source
    gaps: Gaps  # the mechanism, at the chosen rate
    methods: tuple[Method, ...]
    seeds: range
    splitter: Splitter
    backbone: Backbone
    training: Training

    def _runs(self, gaps: Gaps, *methods: Method) -> list[Run]:
        return [
            Run(self.source, gaps, method, seed, self.splitter, self.backbone, self.training)
            for seed in self.seeds
            for method in methods
        ]

    @cached_property
    def chosen(self) -> list[Run]:
        return self._runs(self.gaps, *self.methods)

    @cached_property
    def runs(self) -> list[Run]:
        """The chosen rate first, then the rest of the standard sweep."""
        rest = (Gaps(self.gaps.mechanism, r) for r in STANDARD_RATES if r != self.gaps.rate)
        return self.chosen + [run for gaps in rest for run in self._runs(gaps, *self.methods)]

    @cached_property
    def references(self) -> dict[str, list[Run]]:
        """The runs behind the two reference lines. All mechanisms share them."""
        nothing_hidden = Gaps(UMcar(), 0)
        return {
            COMPLETE: self._runs(nothing_hidden, Mean()),
            NO_FEATURES: self._runs(nothing_hidden, LabelPropagation()),
        }

    @cached_property
    def tasks(self) -> list[Run]:
        """Everything to compute, in the order in which it is wanted."""
        references = [run for runs in self.references.values() for run in runs]
        return list(dict.fromkeys(self.chosen + references + self.runs))

    @property
    def settings(self) -> list[str]:
        parts = (self.source.dataset, self.gaps.mechanism, self.splitter, self.backbone)
        return assignments([*parts, *self.methods, self.training])

    @property
    def label(self) -> str:
        """Every choice behind the results, in a line."""
        first, last = self.seeds[0], self.seeds[-1]
        return " · ".join(
            [
                self.source.label,
                self.gaps.mechanism.name,
                f"μ = {self.gaps.rate:g}",
                ", ".join(method.name for method in self.methods),
                self.backbone.name,
                f"{self.splitter.name} split",
                f"seed {first}" if first == last else f"seeds {first}–{last}",
                *self.settings,
            ]
        )

    @property
    def command(self) -> str:
        """The command that prints the runs at the chosen rate."""
        return command(
            "run",
            {
                "dataset": [self.source.dataset.name],
                "largest-component": [self.source.largest_component],
                "mechanism": [self.gaps.mechanism.name],
                "rate": [self.gaps.rate],
                "method": [method.name for method in self.methods],
                "backbone": [self.backbone.name],
                "split": [self.splitter.name],
                "seeds": [len(self.seeds)],
                "first-seed": [self.seeds[0] or False],
                "set": self.settings,
            },
        )
