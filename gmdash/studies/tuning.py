"""What tuning found at one point, and what it gained over the defaults."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from gmdash.analysis.compare import is_clear, paired
from gmdash.analysis.intervals import Estimate
from gmdash.methods.core.choice import open_picks
from gmdash.parts import AUTO
from gmdash.runs.grouping import by_seed, mean_of
from gmdash.runs.overrides import assigned, typed
from gmdash.runs.run import Run
from gmdash.runs.scoring import Score, f1
from gmdash.runs.task import Curves, Results
from gmdash.studies.close_leads import last_look, unclear_pair
from gmdash.studies.comparison import Comparison, Outcome
from gmdash.studies.unlearned import sign
from gmdash.tuning import UNTUNED, Candidate, Tuning
from gmdash.tuning.search import TRIALS
from gmdash.tuning.space import most_trials
from gmdash.wording import joined

READING = (
    "Each run searches on its own training and validation nodes, by log loss. Test nodes only "
    "give the scores, whose differences are paired by seed."
)


@dataclass(frozen=True, eq=False)
class TuningStudy:
    tuned: dict[str, list[Run]]  # by name, with a run for each seed
    where: str
    score: Score = f1

    @classmethod
    def of(cls, groups: Mapping[str, list[Run]], where: str, score: Score = f1) -> Self:
        """Of those groups that are tuned."""
        return cls({name: own for name, own in groups.items() if own[0].tuning}, where, score)

    @property
    def title(self) -> str:
        return f"Tuning at {self.where}"

    @cached_property
    def defaults(self) -> dict[str, list[Run]]:
        return {n: [replace(run, tuning=UNTUNED) for run in own] for n, own in self.tuned.items()}

    @property
    def runs(self) -> list[Run]:
        """The defaults first, being quick."""
        return [run for own in (*self.defaults.values(), *self.tuned.values()) for run in own]

    def gain(self, name: str, results: Results) -> Estimate | None:
        both = self.tuned[name], self.defaults[name]
        return paired(*(by_seed(own, results, self.score.name) for own in both))

    def _verdict(self, gain: Estimate) -> str:
        if gain.margin is None:
            return "one seed"
        better = "clearly better" if gain.mean * self.score.sign > 0 else "clearly worse"
        return better if is_clear(gain) else "no clear difference"

    def unclear(self, results: Results) -> list[Comparison]:
        found = []
        for name, runs in self.tuned.items():
            pair = {f"{name} tuned": runs, "its defaults": self.defaults[name]}
            found += unclear_pair(pair, f"{name} tuned", "its defaults", results, self.score)
        return found

    def sentence(self, results: Results, outcomes: Sequence[Outcome] = ()) -> str:
        """Empty before the first search has ended."""
        gains = {name: gain for name in self.tuned if (gain := self.gain(name, results))}
        verdicts = {name: self._verdict(gain) for name, gain in gains.items()}
        for name in gains:
            if look := last_look(outcomes, f"{name} tuned"):
                gains[name], verdicts[name] = (
                    look.difference,
                    f"{look.verdict} on {look.seeds} seeds",
                )
        said = joined(f"by {gain.text('+')} for {n} ({verdicts[n]})" for n, gain in gains.items())
        opening = "Tuning" if all(run.key in results for run in self.runs) else "So far, tuning"
        return f"{opening} changes {self.score.title} {said}." * bool(gains)

    def rows(self, results: Results, curves: Mapping[str, Curves]) -> list[dict[str, str]]:
        """Default beside tuned."""

        def mean(runs: list[Run]) -> str:
            own = mean_of(by_seed(runs, results, self.score.name))
            return own.text() + sign(runs, results) if own else "–"

        def trials(runs: list[Run]) -> str:
            counts = (_trials(run, results, curves) for run in runs)
            ended, failed, budget = map(sum, zip(*counts, strict=True))
            return f"{ended} of {budget}" + f" ({failed} failed)" * bool(failed)

        return [
            {
                "Method": name,
                "Default": mean(self.defaults[name]),
                "Tuned": mean(runs),
                "Difference": gain.text("+") if (gain := self.gain(name, results)) else "–",
                "Trials": trials(runs),
            }
            for name, runs in self.tuned.items()
        ]

    def choices(self, results: Results) -> list[dict[str, str]]:
        """A row for each searched setting: its default, and what each seed chose."""
        rows = []
        for name, runs in self.tuned.items():
            start, chosen = Candidate.of(runs[0]), [_chosen(run, results) for run in runs]
            picked = set(map(start.method.qualify, open_picks(start.method)))
            rows += [
                {
                    "Method": name,
                    "Setting": setting.rpartition(".")[2],
                    "Default": AUTO if setting in picked else typed(start.values[setting]),
                    "Chosen, seed by seed": ", ".join(own.get(setting, "–") for own in chosen),
                    "Among": ", ".join(map(typed, values)),
                }
                for setting, values in runs[0].tuning.space(start).items()
            ]
        return rows


def trial_losses(run: Run, curves: Mapping[str, Curves]) -> list[float]:
    """So far. NaN for a trial that failed."""
    return curves.get(run.key, {}).get(TRIALS, {}).get("log_loss", [])


def _trials(run: Run, results: Results, curves: Mapping[str, Curves]) -> tuple[int, int, int]:
    """How many have ended, how many of those failed, and how many there are to be."""
    values = results[run.key].values if run.key in results else {}
    if "trials" in values:  # a row of the atlas has no curves
        return values["trials"], values["failed_trials"], values["trials"]
    losses, space = trial_losses(run, curves), run.tuning.space(Candidate.of(run))
    return len(losses), sum(map(math.isnan, losses)), most_trials(space, run.tuning.trials)


def _chosen(run: Run, results: Results) -> dict[str, str]:
    found = results[run.key].values.get("tuned", "") if run.key in results else ""
    return {name: typed(value) for name, _, value in (a.partition("=") for a in assigned(found))}


def untuned_note(runs: Sequence[Run], trials: Iterable[int]) -> str:
    """Names the methods that none of these budgets changed, if there is one to search with."""
    tuned = {run.method.title for run in runs if run.tuning}
    fixed = [title for title in dict.fromkeys(r.method.title for r in runs) if title not in tuned]
    said = f"{joined(fixed)} {'have' if fixed[1:] else 'has'} nothing left to tune."
    return said * bool(fixed and any(map(Tuning, trials)))
