"""What a method is: it fits on a problem, then predicts on features that may have other gaps."""

import dis
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, ClassVar, SupportsIndex, cast

import numpy as np

from gmdash.arrays import Floats
from gmdash.methods.core import choice
from gmdash.methods.core.mask import weighted_mask
from gmdash.methods.core.model import Model, Prediction
from gmdash.methods.core.probe import probe
from gmdash.methods.core.scaling import Scaler
from gmdash.methods.core.transform import Transform, checked
from gmdash.parts import Part, legacy_values, setting
from gmdash.topology import Extent, Topology
from gmdash.training import Problem, Trainer
from gmdash.training.loop import History

__all__ = ["FeatureMethod", "Method", "Model", "Prediction", "Prepared", "Transform"]


@dataclass(frozen=True, eq=False)
class Prepared:
    """What a classifier is to learn from, and how a trained one becomes the method's model."""

    problem: Problem
    features: Floats
    model: Callable[[Transform, History], Model]
    finish: Callable[[Model, Trainer], Model] = lambda model, trainer: model  # once it is trained

    def fit(self, trainer: Trainer) -> Model:
        classifier, history = trainer.fit(self.problem, self.features)
        model = replace(self.model(classifier.predict, history), classifier=classifier)
        return self.finish(model, trainer)


class _TakesLabels:
    """Follows a method's `labels_setting`. On its class, it follows that setting's default."""

    def __get__(self, method: "Method | None", kind: "type[Method]") -> bool:
        if not (name := kind.labels_setting):
            return False
        return bool(kind.model_fields[name].default if method is None else getattr(method, name))


class Method(Part):
    """Its file opens with its citation, then its formula. The Methods page shows both."""

    assumes: ClassVar[str]  # about the gaps
    departures: ClassVar[tuple[str, ...]] = ()  # from the original
    shared: ClassVar[tuple[str, ...]] = ()  # the departures of all methods of its kind
    caveat: ClassVar[str] = ""  # goes with its scores wherever they are compared, after its title
    takes_labels: ClassVar[bool] = cast(bool, _TakesLabels())  # as an input, beyond the loss
    labels_setting: ClassVar[str | None] = None  # the setting that switches that on, if one does
    uses_backbone: ClassVar[bool] = True
    reads_values: ClassVar[bool] = True
    reads_edges: ClassVar[bool] = True  # itself, or through a backbone
    # Those of the edges, wherever it reads edges itself. With None, each fit finds out.
    uses_weights: ClassVar[bool | None] = True
    bibtex: ClassVar[str] = ""  # a plugin's entries; papers/references.bib has the others
    colour: ClassVar[str | None] = None  # in charts, as #rrggbb; by default one of the palette
    # Peak memory in 4-byte numbers, without the backbone's: for each feature cell and each node.
    footprint: ClassVar[tuple[int, int]] = (12, 0)
    quick_settings: ClassVar[dict[str, Any]] = {}  # for the contract suite, beyond fewer epochs
    picks_in_step: ClassVar[bool] = False  # whether its settings' `picks` go together, one by one

    plugin: ClassVar[Any] = None  # the file that it comes from, if it is a user's

    def identity(self) -> dict[str, Any]:
        return super().identity() | ({"digest": self.plugin.digest} if self.plugin else {})

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        if self.plugin:
            return self.plugin.restore, (self.name, self.model_dump())
        return super().__reduce_ex__(protocol)

    @property
    def _author(self) -> str:
        """What a message about its code calls it."""
        return f"{self.name} ({self.plugin.path.name})" if self.plugin else self.name

    def notes(self, topology: Topology) -> str | None:
        """What its rows on this graph must say."""
        ignored = topology.weighted and self.uses_weights is False
        return f"{self.name} cannot use the edges' weights." if ignored else None

    def memory(self, extent: Extent) -> float:
        """About how many bytes it needs."""
        return 4 * extent.nodes * (self.footprint[0] * extent.features + self.footprint[1])

    def own_seconds(self, extent: Extent) -> float | None:
        """About how long it takes, without the backbone. None leaves that to timed runs."""
        return None

    @property
    def slow_imports(self) -> tuple[str, ...]:
        """The libraries that it needs, which a run imports before its clock starts."""
        return ("torch",)

    @property
    def fits_in_steps(self) -> bool:
        """Whether `fit` is `prepared` and then the classifier, which a batch may take apart."""
        return False

    @property
    def shares_features(self) -> bool:
        """Whether one preparation serves all classifiers."""
        return False

    @abstractmethod
    def fit(self, problem: Problem, trainer: Trainer) -> Model: ...


class FeatureMethod(Method):
    """A method that only prepares features for the shared classifier."""

    imputes: ClassVar[bool] = True  # whether the prepared features estimate the hidden values
    costly: ClassVar[bool] = False  # slow to prepare, and blind to the backbone and its training

    with_mask: bool = setting(
        False, "Append the mask", "Tell the classifier which values were filled in.", legacy=False
    )

    def __init_subclass__(cls, **config: Any) -> None:
        super().__init_subclass__(**config)
        if not cls.imputes and "with_mask" not in vars(cls):  # then it is no setting
            cls.__annotations__["with_mask"], cls.with_mask = ClassVar[bool], False

    @property
    def appends_mask(self) -> bool:
        """A plugin's own setting of that name is for it to act on."""
        return "with_mask" in legacy_values(type(self)) and self.with_mask

    def memory(self, extent: Extent) -> float:
        return super().memory(extent) + 24 * extent.nodes * extent.features * self.appends_mask

    @property
    def slow_imports(self) -> tuple[str, ...]:
        return super().slow_imports if self.costly else ()

    @property
    def fits_in_steps(self) -> bool:
        return type(self).fit is FeatureMethod.fit

    @property
    def shares_features(self) -> bool:
        return self.costly and self.fits_in_steps and not self.plugin

    def identity(self) -> dict[str, Any]:
        """Version 0.1 skipped a plugin's own `fit`, and gave its `prepare` a default trainer.

        The scores that it stored for such plugins are wrong, so these have other keys.
        """
        misjudged = self.plugin and not (
            self.fits_in_steps and _ignores_trainer(type(self).prepare)
        )
        return super().identity() | ({"pipeline": 2} if misjudged else {})

    @abstractmethod
    def prepare(self, problem: Problem, scaler: Scaler, trainer: Trainer) -> Transform:
        """Fit whatever the method learns from the features, and return it frozen."""

    def imputation(self, x: Floats, features: Floats, scaler: Scaler) -> Floats:
        """The completed features in the data's own units."""
        return scaler.undo(features)

    def rewire(self, problem: Problem, features: Floats) -> Problem:
        """The problem with the edges that the classifier is to use."""
        return problem

    def checked_transform(self, problem: Problem, scaler: Scaler, trainer: Trainer) -> Transform:
        """`prepare`'s function, which then refuses to give what no classifier could learn from."""
        estimates = self.imputes and type(self).imputation is FeatureMethod.imputation
        transform = choice.first_candidate(self).prepare(problem, scaler, trainer)
        return checked(transform, self._author, estimates)

    def prepared(self, problem: Problem, trainer: Trainer) -> Prepared:
        if choice.open_picks(self) and len(problem.val):
            return self._best_prepared(problem, trainer)
        scaler = Scaler.fit(problem.x, problem.continuous)
        transform = self.checked_transform(problem, scaler, trainer)
        fitted = transform(scaler.apply(problem.x))

        def read(x: Floats, features: Floats) -> Floats:
            return np.hstack([features, weighted_mask(x)]) if self.appends_mask else features

        inputs = read(problem.x, fitted)

        def model(classify: Transform, history: History) -> Model:
            def predict(x: Floats) -> Prediction:
                features = fitted if x is problem.x else transform(scaler.apply(x))
                imputed = self.imputation(x, features, scaler) if self.imputes else None
                return Prediction(
                    classify(inputs if x is problem.x else read(x, features)), imputed
                )

            return Model(predict, history)

        return Prepared(self.rewire(problem, fitted), inputs, model)

    def _best_prepared(self, problem: Problem, trainer: Trainer) -> Prepared:
        """The probe judges the candidates, so that the winner serves every classifier.

        Another is trained only if it wins without some validation node, and just to score that.
        """
        candidates = choice.candidates(self)
        withheld = [choice.Withheld(trainer) for _ in candidates]
        with choice.reusing():
            each = [
                candidate.prepared(problem, own.trainer)
                for candidate, own in zip(candidates, withheld, strict=True)
            ]
        losses = [choice.losses_of(problem, probe(own.problem, own.features)) for own in each]
        made = choice.Choice.of(np.stack(losses))
        withheld[made.best].release()
        best, picked = each[made.best], choice.picked(self, candidates[made.best])
        rivals = {index: each[index] for index in set(made.by_others) - {made.best}}

        def finish(model: Model, trainer: Trainer) -> Model:
            model = best.finish(model, trainer)

            def held(index: int) -> Floats:
                rival = rivals.get(index)
                own = rival.fit(choice.Withheld(trainer).trainer) if rival else model
                return own.on_validation_nodes(problem)

            return made.applied(model, problem, held, picked)

        return replace(best, finish=finish)

    def fit(self, problem: Problem, trainer: Trainer) -> Model:
        return self.prepared(problem, trainer).fit(trainer)


@cache
def _ignores_trainer(prepare: Any) -> bool:
    code = prepare.__code__
    # Its name is among an instruction's arguments wherever it is read, or handed to a closure.
    return code.co_argcount > 3 and not any(
        code.co_varnames[3] in (step.argval if isinstance(step.argval, tuple) else [step.argval])
        for step in dis.get_instructions(code)
    )
