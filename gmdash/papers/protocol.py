"""How some runs were made: in a line for a caption, and as a paragraph with its references."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from textwrap import fill
from typing import Any, Self

import gmdash
from gmdash.analysis.deciding import Rule
from gmdash.datasets import DATASETS, SPLITS
from gmdash.edges import Edges
from gmdash.methods import BACKBONES, METHODS
from gmdash.missingness import MECHANISMS
from gmdash.papers.labels import seed_counts
from gmdash.papers.latex_text import escaped
from gmdash.papers.references import Entries, references
from gmdash.parts import Registry
from gmdash.runs.grid import STANDARD_RATES
from gmdash.runs.grouping import Row
from gmdash.runs.overrides import assigned, text
from gmdash.runs.rows import IMPORTED, is_imported
from gmdash.runs.run import Run
from gmdash.runs.scoring import Score, f1
from gmdash.runs.specs import describe
from gmdash.runs.task import Results
from gmdash.studies.caveats import with_caveats
from gmdash.studies.comparison_words import levels
from gmdash.studies.past_runs import listed
from gmdash.training import Training
from gmdash.wording import counted, joined

Pieces = Iterator[str | Entries]  # text, and citations in their places

MOST_NAMED = 8  # in a caption
DEFAULT, UNTUNED = "default", "0"
_PARTS = "dataset", "mechanism", "test_mechanism", "method", "backbone", "split", "settings"
_ONE_MEAN = *_PARTS, "largest_component", "rate", "test_rate"
_TRAINING = {
    "layers": "depth {}",
    "hidden": "width {}",
    "dropout": "dropout {}",
    "lr": "learning rate {}",
    "weight_decay": "weight decay {}",
    "epochs": "at most {} epochs",
    "patience": "patience {}",
}


def known(rows: Iterable[Row]) -> list[Row]:
    """A table that went through pandas has NaN for None."""
    return [{name: own if own == own else None for name, own in row.items()} for row in rows]


def settings_of(row: Row) -> dict[str, str]:
    return dict(own.split("=", 1) for own in assigned(row["settings"] or ""))


def defaults() -> dict[str, str]:
    """Of every setting, by its full name."""
    owners: Iterable[Any] = chain(
        (Training, Edges), SPLITS, MECHANISMS, BACKBONES, METHODS, DATASETS
    )
    fields = ((own.qualify(n), field) for own in owners for n, field in own.model_fields.items())
    found = {name: field.default for name, field in fields} | {"tune": UNTUNED}
    return {n: f"{own:g}" if isinstance(own, float) else text(own) for n, own in found.items()}


def described(runs: Iterable[Run], results: Results | None = None) -> list[Row]:
    """The columns of their rows that need no result. `results` tell which are imported."""
    found: dict[Run, Row] = {}
    rows: list[Row] = []
    for run in runs:
        alike = replace(run, seed=0, gaps=replace(run.gaps, rate=0))
        if alike not in found:
            found[alike] = describe(alike.identity(), run.source.dataset.name)
        result = results.get(run.key) if results else None
        origin = {"origin": IMPORTED} if result and result.imported else {}
        rows.append({**found[alike], "seed": run.seed, "rate": run.gaps.rate, **origin})
    return rows


def takes_labels(row: Row) -> bool:
    """Whether its method does, as it is set there."""
    if row["method"] not in METHODS.names:
        return False
    kind = METHODS[row["method"]]
    switched = kind.labels_setting and settings_of(row).get(kind.qualify(kind.labels_setting))
    return switched == text(True) if switched else kind.takes_labels


def _few(names: Sequence[str], noun: str) -> str:
    return joined(names) if len(names) <= MOST_NAMED else counted(len(names), noun)


@dataclass(frozen=True, eq=False)
class Protocol:
    rows: Sequence[Row]  # of `gmdash run`; their scores are not read
    score: Score = f1
    ranked: bool = False  # whether a critical-difference diagram goes with it
    rule: Rule | None = None  # by which comparisons were decided, if any were

    @classmethod
    def of(cls, runs: Iterable[Run], score: Score = f1, results: Results | None = None) -> Self:
        return cls(described(runs, results), score)

    @cached_property
    def _kinds(self) -> list[tuple[Row, dict[str, str]]]:
        """A row for each combination of parts, with its settings."""
        rows = {tuple(row[name] for name in _PARTS): row for row in self.rows}.values()
        return [(row, settings_of(row)) for row in rows]

    def _all(self, column: str) -> list[Any]:
        return list(dict.fromkeys(row[column] for row in self.rows if row[column] is not None))

    def _titles(self, registry: Registry[Any], column: str = "") -> list[str]:
        return list(map(registry.title, self._all(column or registry.kind)))

    def _rates(self, column: str) -> str:
        return f"μ = {listed(sorted(self._all(column)))}"

    @cached_property
    def _settings(self) -> dict[str, list[str]]:
        """The values of each one that is changed in some run, with its default if that is used."""

        def has(row: Row, name: str) -> bool:
            if (part := name.rpartition(".")[0]) in ("", "edges"):
                return name not in Training.model_fields or bool(row["backbone"])
            return part in row.values()

        found, usual = {}, defaults()
        for name in dict.fromkeys(name for _, own in self._kinds for name in own):
            default = usual.get(name, DEFAULT)
            users = (own for row, own in self._kinds if name in own or has(row, name))
            values = (own.get(name, default).removesuffix(".0") for own in users)
            found[name] = list(dict.fromkeys(values))
        return found

    def _changes(self, *but: str) -> list[str]:
        changed = ((name, own) for name, own in self._settings.items() if name not in but)
        return [f"{name}={joined(own, 'or')}" for name, own in changed]

    @property
    def _splits(self) -> list[str]:
        found = []
        for row, settings in self._kinds:
            kind = SPLITS[row["split"]]
            own = {
                n: settings[kind.qualify(n)]
                for n in kind.model_fields
                if kind.qualify(n) in settings
            }
            caption = kind.parse(own).caption
            fixed = f" ({kind.title.lower()})" * (kind.title.split()[0] not in caption)
            found.append(caption[0].lower() + caption[1:] + fixed)
        return list(dict.fromkeys(found))

    @property
    def _seeds(self) -> str:
        """Of each mean. A run that failed is in none."""
        seeds = defaultdict(set)
        for row in (row for row in self.rows if not row.get("error")):
            seeds[(*(row[name] for name in _ONE_MEAN), is_imported(row))].add(row["seed"])
        return seed_counts(map(len, seeds.values()))

    @property
    def _component(self) -> str:
        cut = self._all("largest_component")
        return f" (largest component{', where so named' * (len(cut) > 1)})" * any(cut)

    @property
    def _without_backbone(self) -> list[str]:
        own = (row["method"] for row, _ in self._kinds if not row["backbone"])
        return list(map(METHODS.title, dict.fromkeys(own)))

    @property
    def _hides(self) -> bool:
        return any(self._all("rate") + self._all("test_rate"))

    @property
    def _imported(self) -> str:
        """A sentence, unless none is."""
        found = set(map(is_imported, self.rows))
        which = "Some" if False in found else "These"
        return f" {which} results are imported, and were not computed here." * (True in found)

    @property
    def line(self) -> str:
        said = [_few(self._titles(DATASETS), "dataset") + self._component]
        gaps = f"{joined(self._titles(MECHANISMS))} gaps at {self._rates('rate')}"
        said.append(gaps if self._hides else "no values hidden beyond any that the data lacks")
        if tests := self._titles(MECHANISMS, "test_mechanism"):
            said.append(f"tested under {joined(tests)} gaps at {self._rates('test_rate')}")
        if backbones := self._titles(BACKBONES):
            without = _few(self._without_backbone, "method")
            said.append(
                f"{joined(backbones, 'or')} backbone" + f" (not for {without})" * bool(without)
            )
        said += filter(
            None, [f"{joined(self._splits, 'or')} split", self._seeds, *self._changes("tune")]
        )
        if trials := self._trials:
            said.append(f"{self._who_is_tuned} tuned in {trials} trials")
        return "; ".join(said) + "." + with_caveats(self._all("method")) + self._imported

    @property
    def _trials(self) -> str:
        return joined((own for own in self._settings.get("tune", ()) if own != UNTUNED), "or")

    @property
    def _who_is_tuned(self) -> str:
        if UNTUNED not in self._settings["tune"]:
            return "each method"
        kinds = [(row["method"], own.get("tune", UNTUNED)) for row, own in self._kinds]
        tuned = list(dict.fromkeys(name for name, trials in kinds if trials != UNTUNED))
        both = any((name, UNTUNED) in kinds for name in tuned)
        return "a variant of " * both + _few(list(map(METHODS.title, tuned)), "method")

    def _cited(self, registry: Registry[Any], column: str = "", last: str = "and") -> Pieces:
        """A list of the parts. Neighbours with the same references share them."""
        names = self._all(column or registry.kind)
        cited = [references(registry.kind, name) for name in names]
        for index, name in enumerate(names):
            yield "" if not index else f" {last} " if name == names[-1] else ", "
            yield registry.title(name)
            if cited[index + 1 : index + 2] != [cited[index]]:
                yield cited[index]

    def _data(self) -> Pieces:
        yield "We classify the nodes of "
        yield from self._cited(DATASETS)
        yield f"{self._component}. The split into training, validation and test nodes is "
        yield f"{joined(self._splits, 'or')}. "
        if "edges.homophily" in self._settings:
            yield "Edges are moved by class, which puts information on all labels into the graph. "
        if not self._hides:
            yield "No feature values are hidden beyond those that the data lacks. "
            return
        several = len(self._all("mechanism")) > 1
        yield f"A share {self._rates('rate')} of the feature values is hidden by the "
        yield f"mechanism{'s' * several} "
        yield from self._cited(MECHANISMS)
        yield ". "
        if self._all("test_mechanism"):
            everywhere = all(row["test_mechanism"] for row in self.rows)
            yield "Each method is" if everywhere else "Under a shift, a method is"
            yield " fitted without the test nodes' features and frozen; the test nodes then get "
            yield f"their features with a share {self._rates('test_rate')} hidden by "
            yield from self._cited(MECHANISMS, "test_mechanism")
            yield ". "
        for name in dict.fromkeys(self._all("mechanism") + self._all("test_mechanism")):
            title, summary = MECHANISMS[name].title, MECHANISMS[name].summary
            yield f"Under {title}, {summary[0].lower()}{summary[1:]} "

    @property
    def _with_labels(self) -> list[str]:
        """A method that takes them only in some runs is named with its setting."""
        found = defaultdict(set)
        for row, _ in self._kinds:
            found[row["method"]].add(takes_labels(row))
        return [
            METHODS.title(name) + f" with {METHODS[name].labels_setting}" * (False in own)
            for name, own in found.items()
            if True in own
        ]

    def _methods(self) -> Pieces:
        yield "We compare " if len(self._all("method")) > 1 else "We evaluate "
        yield from self._cited(METHODS)
        yield f", as implemented in gmdash {gmdash.__version__}"
        yield references("software", "gmdash")
        yield "."
        if self._imported:
            yield f"{self._imported} Their sender may have used another version."
        yield " No method sees a hidden value or a test label. "
        if own := self._with_labels:
            yield f"{joined(own)} also take{'s' * (len(own) == 1)} the training labels as input. "
        yield f"{with_caveats(self._all('method'))} ".lstrip()
        if self._all("backbone"):
            yield from self._classifier()
        if changes := self._changes("tune", "stop_on", *_TRAINING):
            yield f"Settings are gmdash's defaults but for {'; '.join(changes)}. "
        if trials := self._trials:
            yield f"Starting from these settings, we tune {self._who_is_tuned} in each run, in "
            yield f"{trials} trials, by log loss on training and validation nodes. "
        else:
            yield "We tune nothing beyond what a method picks for itself, without the test nodes. "

    def _classifier(self) -> Pieces:
        def values(name: str) -> str:
            return joined(self._settings.get(name) or [f"{getattr(Training(), name)}"], "or")

        ignored = (BACKBONES[name].ignores for name in self._all("backbone"))
        unused = set.intersection(*map(set, ignored))
        used = (
            words.format(values(n).removesuffix(".0"))
            for n, words in _TRAINING.items()
            if n not in unused
        )
        without = self._without_backbone
        yield (
            f"Except in the method{'s' * bool(without[1:])} {joined(without)}, the classifier is "
            if without
            else "The classifier is "
        )
        yield from self._cited(BACKBONES, last="or")
        yield f", trained by Adam. It has {joined(used)}. The epoch with the best validation "
        yield f"{values('stop_on').replace('f1', f1.title)} is tested. "

    def _statistics(self) -> Pieces:
        yield f"We report {self.score.title} as the mean over {self._seeds}"
        if len(self._all("seed")) > 1:
            yield ", with its 95% t-interval. For a seed, all methods meet the same graph, split "
            yield "and mask, so differences are paired by seed. Intervals cover what a seed "
            yield "draws on these graphs, not new data"
        yield "."
        if set(self._all("rate")) >= set(STANDARD_RATES):
            yield " AUC is a seed's mean score over μ, by the trapezoid rule."
        if rule := self.rule:
            looks = joined(map(str, rule.looks), "or")
            yield f" A comparison is judged at {looks} paired seeds, by {levels(rule)} "
            yield "t-intervals, and ends at the first look at which its interval excludes 0 or "
            yield f"lies within ±{rule.margin:g}."
        if self.ranked:
            yield " Across datasets and mechanisms we use Friedman's test, then Wilcoxon's "
            yield "signed-rank test on each pair with Holm's correction"
            yield references("test", "ranks")
            yield ". Results on one graph are not independent, so their p-values are optimistic."

    @cached_property
    def _pieces(self) -> list[str | Entries]:
        return list(filter(None, [*self._data(), *self._methods(), *self._statistics()]))

    def _written(self, words: Callable[[str], str], cite: str, comma: str) -> str:
        return "".join(
            words(piece) if isinstance(piece, str) else cite.format(comma.join(piece))
            for piece in self._pieces
        )

    @property
    def text(self) -> str:
        """With the keys of `bibtex` in brackets."""
        return self._written(str, " [{}]", ", ")

    @property
    def latex(self) -> str:
        whole = self._written(escaped, r"~\cite{{{}}}", ",")
        return fill(whole, 100, break_long_words=False, break_on_hyphens=False) + "\n"

    @property
    def bibtex(self) -> str:
        cited = (own.items() for own in self._pieces if not isinstance(own, str))
        return "\n\n".join(dict(entry for own in cited for entry in own).values()) + "\n"
