"""The question that Explore asks: some contenders on one dataset, along one axis or two."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from gmdash.datasets import Dataset, Source, Splitter
from gmdash.edges import UNCHANGED, Edges
from gmdash.methods import Method
from gmdash.methods.gnnmim import GnnMim
from gmdash.methods.label_prop import LabelPropagation
from gmdash.methods.mean import Mean
from gmdash.missingness import Gaps, Mechanism
from gmdash.missingness.mcar import UMcar
from gmdash.runs.axis import RATE, Axis
from gmdash.runs.commands import commands
from gmdash.runs.contender import Contender, named
from gmdash.runs.run import Run
from gmdash.runs.scoring import Score, f1
from gmdash.runs.used import used_changes
from gmdash.studies.tuning import TuningStudy
from gmdash.training import Backbone, Training
from gmdash.tuning import UNTUNED, Tuning
from gmdash.wording import joined

COMPLETE = "nothing hidden"
NO_FEATURES = "label-prop"
REFERENCES: dict[str, Method] = {COMPLETE: Mean(), NO_FEATURES: LabelPropagation()}
# What Explore opens on. The atlas holds the curves of these runs.
FIRST_MECHANISM, FIRST_METHODS = "cd-mnar", ("gnnmim", "fp", "egs")

Points = dict[float, list[Run]]  # by the axis's value
Groups = dict[str, list[Run]]  # by the contender's name
Place = tuple[float, float]  # on the first axis, and on the second


@dataclass(frozen=True)
class Sweep:
    base: Run  # the chosen point, with mean fill on the classifier that the reference line has
    contenders: tuple[Contender, ...]
    seeds: range
    axis: Axis = RATE
    second: Axis | None = None  # makes a map. The curves are its row through the chosen point.
    score: Score = f1

    def __post_init__(self) -> None:
        """All stand at one place on each axis, so that no name gives a value that it replaces."""
        for axis in self.axes:
            value = self.value_on(axis)
            contenders = dict.fromkeys(axis.at(own, value) for own in self.contenders)
            object.__setattr__(self, "contenders", tuple(contenders))
            object.__setattr__(self, "base", axis.at(self.base, value))

    @classmethod
    def of(
        cls,
        source: Source,
        gaps: Gaps,
        methods: Iterable[Method],
        seeds: range,
        splitter: Splitter,
        backbone: Backbone,
        training: Training,
        edges: Edges = UNCHANGED,
    ) -> Self:
        """Methods that share a classifier, across the rates."""
        contenders = tuple(Contender(method, backbone, training) for method in methods)
        base = Run(source, gaps, Mean(), 0, splitter, backbone, training, edges=edges)
        return cls(base, contenders, seeds)

    @property
    def source(self) -> Source:
        return self.base.source

    @property
    def gaps(self) -> Gaps:
        return self.base.gaps

    @property
    def methods(self) -> list[Method]:
        return list(dict.fromkeys(contender.method for contender in self.contenders))

    @cached_property
    def names(self) -> dict[str, Contender]:
        return named(self.contenders)

    def with_classifier(self, method: Method) -> Contender:
        """A method on the classifier that the reference line has."""
        return Contender(method, self.base.backbone, self.base.training)

    def beside_tuned(self, tuning: Tuning) -> Self:
        """Each contender is followed by its tuned twin, if it has anything to search."""
        pairs = ((own, replace(own, tuning=tuning)) for own in self.contenders)
        return replace(self, contenders=tuple(own for pair in pairs for own in pair))

    @cached_property
    def searches(self) -> TuningStudy:
        """At the chosen point, under the names that the contenders have untuned."""
        twins = {own: replace(own, tuning=UNTUNED) for own in self.contenders}
        names = {own: name for name, own in named(twins.values()).items()}
        groups = {names[twin]: self.runs_of(own) for own, twin in twins.items() if own.tuning}
        return TuningStudy(groups, self.where, self.score)

    def runs_of(self, contender: Contender) -> list[Run]:
        """At the chosen point."""
        return self._seeded(contender.enter(self.base))

    def _seeded(self, run: Run) -> list[Run]:
        return [replace(run, seed=seed) for seed in self.seeds]

    @property
    def axes(self) -> list[Axis]:
        return [self.axis, *filter(None, [self.second])]

    def value_on(self, axis: Axis) -> float:
        """The chosen point's place. For a setting that is unset, it is the middle of the axis."""
        runs = [self.base, *(contender.enter(self.base) for contender in self.contenders)]
        values = (value for run in runs if (value := axis.value_in(run)) is not None)
        return next(values, axis.values[len(axis.values) // 2])

    def values_on(self, axis: Axis) -> list[float]:
        """In order, with the chosen point's."""
        return sorted({self.value_on(axis), *axis.values})

    def moved(self, axis: Axis, value: float) -> Self:
        """With the chosen point at this value."""
        contenders = tuple(axis.at(own, value) for own in self.contenders)
        return replace(self, base=axis.at(self.base, value), contenders=contenders)

    @cached_property
    def value(self) -> float:
        return self.value_on(self.axis)

    @property
    def along_rate(self) -> bool:
        return self.axis.is_rate

    @property
    def only_rate(self) -> bool:
        return self.along_rate and not self.second

    @property
    def where(self) -> str:
        """The chosen point, as in "μ = 0.5"."""
        return joined(f"{axis.name} = {self.value_on(axis):g}" for axis in self.axes)

    @property
    def held(self) -> str:
        """The row of the map that the curves are. Empty without one."""
        return f"{self.second.name} = {self.value_on(self.second):g}" if self.second else ""

    @property
    def rates(self) -> list[float]:
        """Those that are run with the chosen point's other settings. Its own is first."""
        others = (rate for axis in self.axes if axis.is_rate for rate in axis.values)
        return list(dict.fromkeys([self.gaps.rate, *others]))

    @property
    def size(self) -> int:
        """About how many runs it has, without making them."""
        cells = math.prod(len(self.values_on(axis)) for axis in self.axes)
        references = len(REFERENCES) * (1 if self.along_rate else len(self.values_on(self.axis)))
        return (cells * len(self.contenders) + references) * len(self.seeds)

    def points_of(self, contender: Contender) -> Points:
        """The chosen value first."""
        run, values = contender.enter(self.base), dict.fromkeys([self.value, *self.axis.values])
        return {value: self._seeded(self.axis.at(run, value)) for value in values}

    @cached_property
    def points(self) -> dict[str, Points]:
        return {name: self.points_of(contender) for name, contender in self.names.items()}

    def groups_at(self, value: float) -> Groups:
        return {name: points[value] for name, points in self.points.items()}

    @cached_property
    def groups(self) -> Groups:
        """Each contender's runs at the chosen point."""
        return self.groups_at(self.value)

    @cached_property
    def cells(self) -> dict[Place, Groups]:
        """Of the map, row by row. Empty without a second axis."""
        if not (second := self.second):
            return {}
        chosen, along = self.value_on(second), self.values_on(self.axis)
        rows = {y: self if y == chosen else self.moved(second, y) for y in self.values_on(second)}
        return {(x, y): row.groups_at(x) for y, row in rows.items() for x in along}

    @cached_property
    def chosen(self) -> list[Run]:
        """Seed by seed, so that contenders can be compared early."""
        return _by_seed_first(self.groups.values())

    @cached_property
    def runs(self) -> list[Run]:
        """The contenders': the chosen point first, then the rest of the axis, then of the map."""
        along = map(self.groups_at, dict.fromkeys([self.value, *self.axis.values]))
        places = (*along, *self.cells.values())
        return _distinct(run for groups in places for run in _by_seed_first(groups.values()))

    @cached_property
    def references(self) -> dict[str, Points]:
        """The runs behind the two reference lines. All mechanisms and rates share them."""
        nothing_hidden, found = Gaps(UMcar(), 0), {}
        for name, method in REFERENCES.items():
            run = self.with_classifier(method).enter(self.base)
            firsts = {
                x: replace(self.axis.at(run, x), gaps=nothing_hidden)
                for x in dict.fromkeys([self.value, *self.axis.values])
            }
            runs = {run: self._seeded(run) for run in set(firsts.values())}
            found[name] = {x: runs[run] for x, run in firsts.items()}
        return found

    @cached_property
    def estimator(self) -> Contender:
        """What the information loss is estimated from: where possible, one that is run anyway."""
        able = [own for own in self.contenders if own.method.reads_values]
        usual = (own for own in able if own.method == GnnMim())
        return next(usual, able[0] if able else self.with_classifier(GnnMim()))

    @cached_property
    def estimator_runs(self) -> list[Run]:
        """The loss is a function of the rate alone, and is taken against rate 0."""
        if not self.only_rate:
            return []
        run, rates = self.estimator.enter(self.base), [*self.rates, 0.0]
        return [own for rate in dict.fromkeys(rates) for own in self._seeded(RATE.at(run, rate))]

    @cached_property
    def tasks(self) -> list[Run]:
        """Everything to compute, in the order in which it is wanted."""
        lines = [*self.references.values(), *self.points.values()]
        values = dict.fromkeys([self.value, *self.axis.values])
        # Seed by seed, so that all lines meet a changed graph while a worker still has it.
        along = (run for x in values for run in _by_seed_first(line[x] for line in lines))
        return _distinct([*self.chosen, *along, *self.runs, *self.estimator_runs])

    @property
    def _classifier_settings(self) -> list[str]:
        """Those that all users of a backbone have. The others are in the contenders' names."""
        users = [own for own in self.contenders if own.method.uses_backbone]
        return _in_all([used_changes(own, Backbone, Training) for own in users])

    @property
    def settings(self) -> list[str]:
        """Those of the data and gaps, and of methods where no name gives them."""
        found = used_changes(self.base, Dataset, Edges, Mechanism, Splitter)
        for name in dict.fromkeys(method.name for method in self.methods):
            alike = (own for own in self.contenders if own.method.name == name)
            found += _in_all([used_changes(own, Method) for own in alike])
        return found

    @property
    def network_label(self) -> list[str]:
        """The backbone and its settings are named only for the contenders that use them."""
        first, last = self.seeds[0], self.seeds[-1]
        seeds = f"seed {first}" if first == last else f"seeds {first}–{last}"
        users = {name: own for name, own in self.names.items() if own.method.uses_backbone}
        backbones = joined(dict.fromkeys(own.backbone.title for own in users.values()))
        if shared := self._classifier_settings:
            backbones += f" with {joined(shared)}"
        if 0 < len(users) < len(self.names):
            backbones += f" for {joined(users)}"
        budgets = sorted({own.tuning.trials for own in self.contenders if own.tuning})
        tuned = [f"tuned in {joined(map(str, budgets), 'or')} trials"] * bool(budgets)
        return [*filter(None, [backbones]), *tuned, f"{self.base.splitter.caption} split", seeds]

    @property
    def label(self) -> str:
        """Every choice behind the results, in a line."""
        gaps, names = [self.gaps.mechanism.title, f"μ = {self.gaps.rate:g}"], ", ".join(self.names)
        said = [self.source.title, *gaps, names, *self.network_label, *self.settings]
        for axis in self.axes * (self.axes != [RATE]):
            low, *_, high = self.values_on(axis) * 2
            said += [f"{axis.name} from {low:g} to {high:g}"] * (low != high)
        return " · ".join(said + [f"by {self.score.title}"] * (self.score != f1))

    @property
    def command(self) -> str:
        """What prints the runs at the chosen point: a line for each grid that they need."""
        return commands(self.base, self.contenders, self.seeds, [], self.score)

    @property
    def whole_command(self) -> str:
        """What prints those along the whole axis, or of the whole map."""
        axes = [replace(axis, values=tuple(self.values_on(axis))) for axis in self.axes]
        return commands(self.base, self.contenders, self.seeds, axes, self.score)


def _in_all(lists: list[list[str]]) -> list[str]:
    return [text for own in lists[:1] for text in own if all(text in other for other in lists)]


def _by_seed_first(groups: Iterable[list[Run]]) -> list[Run]:
    return [run for runs in zip(*groups, strict=True) for run in runs]


def _distinct(runs: Iterable[Run]) -> list[Run]:
    return list({run.key: run for run in runs}.values())
