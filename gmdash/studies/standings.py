"""Who leads, as a table and in a sentence. Failed runs give no score."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import prod
from statistics import fmean
from typing import TypeVar

import numpy as np

from gmdash.analysis.compare import BySeed, auc, is_clear, paired, ranking, verdict
from gmdash.analysis.intervals import Estimate
from gmdash.arrays import Ints
from gmdash.methods.label_prop import LabelPropagation
from gmdash.runs.axis import RATE
from gmdash.runs.grouping import by_seed, curve_of, lacking, mean_of, means
from gmdash.runs.run import Run
from gmdash.runs.scoring import SCORES, Score, f1
from gmdash.runs.task import Result, Results, unlearned
from gmdash.studies.caveats import with_caveats
from gmdash.studies.close_leads import among_groups, picks, seen_from_rivals
from gmdash.studies.comparison import Outcome
from gmdash.studies.comparison_words import in_brief, seeds_of
from gmdash.studies.leader_remarks import with_labels, without_features
from gmdash.studies.leads import Lead, across, along, lead_of
from gmdash.studies.sweep import NO_FEATURES, Groups, Place, Sweep
from gmdash.studies.unlearned import remark, sign
from gmdash.wording import counted, joined

K = TypeVar("K")


def _ranked(scores: Mapping[str, BySeed], score: Score) -> list[str]:
    return ranking({name: seeds for name, seeds in scores.items() if seeds}, score.sign)


def finalists(
    methods: Mapping[str, str], validation: Mapping[str, BySeed], score: Score = f1
) -> list[str]:
    """Of each method's settings, the one that is best on validation nodes.

    `methods` gives each name's method. Picking by test scores would flatter it.
    """
    chosen = []
    for method in dict.fromkeys(methods.values()):
        names = [name for name, own in methods.items() if own == method]
        own = {name: validation[name] for name in names if validation[name]}
        # Without a seed in common, each stands on its own seeds.
        apart = {name: {0: fmean(seeds.values())} for name, seeds in own.items()}
        chosen += (_ranked(own, score) or _ranked(apart, score) or names)[:1]
    return chosen


def chooser(score: Score) -> Score:
    """What settings are picked by. Not every score is taken on validation nodes."""
    return score if score.validated else f1


def _methods(groups: Mapping[str, list[Run]]) -> dict[str, str]:
    """Where one method meets only itself, nothing is picked: its settings are the rivals."""
    methods = {name: runs[0].method.name for name, runs in groups.items()}
    return methods if len(set(methods.values())) > 1 else {name: name for name in groups}


def _validation(
    groups: Mapping[str, list[Run]], results: Results, score: Score
) -> dict[str, BySeed]:
    measure = f"val_{chooser(score).name}"
    return {name: by_seed(runs, results, measure) for name, runs in groups.items()}


@dataclass(frozen=True)
class Standing:
    """One row of a score table."""

    name: str
    score: Score  # that it is ranked by
    measures: dict[str, Estimate | None]
    leads: bool
    difference: Estimate | None  # this minus the leader, paired by seed
    finished: int
    failed: int
    unconverged: int
    unlearned: int
    decided: str = ""  # against the leader, by further seeds
    passed_over: bool = False  # by validation, for another setting of its method


def standings(
    groups: Mapping[str, list[Run]],
    results: Mapping[str, Result],
    measure: str = f1.name,
    outcomes: Sequence[Outcome] = (),
) -> list[Standing]:
    """Compare groups of runs that differ in one thing, such as the method. Order is kept."""
    scores = {name: by_seed(runs, results, measure) for name, runs in groups.items()}
    score = SCORES[measure]
    chosen = finalists(_methods(groups), _validation(groups, results, score), chooser(score))
    leader = next(iter(_ranked({name: scores[name] for name in chosen}, score)), None)
    repeated = len({runs[0].method.name for runs in groups.values()}) < len(groups)
    shown = [*SCORES, *["val_f1"] * repeated]
    decided = seen_from_rivals(among_groups(groups, outcomes), leader)
    return [
        Standing(
            name,
            score,
            {own: mean_of(by_seed(runs, results, own)) for own in shown},
            leads=name == leader,
            difference=paired(scores[name], scores[leader]) if leader and leader != name else None,
            finished=len(scores[name]),
            failed=sum(bool(results.get(run.key, Result()).error) for run in runs),
            unconverged=sum(not done for done in by_seed(runs, results, "converged").values()),
            unlearned=unlearned(results.get(run.key) for run in runs),
            decided=decided.get(name, ""),
            passed_over=name not in chosen,
        )
        for name, runs in groups.items()
    ]


def standing_rows(
    rows: Sequence[Standing], areas: Mapping[str, Estimate | None] | None = None
) -> list[dict[str, str]]:
    gaps = {"Parity gap": "parity_gap", "Opportunity gap": "opportunity_gap"}
    gaps = gaps if any(row.measures["parity_gap"] for row in rows) else {}
    return [
        {
            "Method": row.name
            + " (did not converge)" * (row.unconverged > 0)
            + remark(row.unlearned, row.finished),
            "Macro-F1": _score(row, f1.name),
            "Accuracy": _score(row, "accuracy"),
            row.score.heading: _score(row, row.score.name),
            **({"Validation macro-F1": _score(row, "val_f1")} if "val_f1" in row.measures else {}),
            "Against the best": _difference(row, rows),
            **({"AUC": _text(areas[row.name])} if areas else {}),
            "Imputation error": _text(row.measures["imputation_rmse"]),
            **{title: _text(row.measures[name]) for title, name in gaps.items()},
            "Seeds": f"{row.finished}" + (f" ({row.failed} failed)" if row.failed else ""),
        }
        for row in rows
    ]


def _text(value: Estimate | None) -> str:
    return value.text() if value else "–"


def _score(row: Standing, measure: str) -> str:
    return "failed" if row.failed and not row.finished else _text(row.measures[measure])


def _difference(row: Standing, rows: Sequence[Standing]) -> str:
    if row.leads:
        gaps = [other.difference for other in rows if not other.leads]
        better = row.score.higher_is_better
        alone = gaps and all(gap and is_clear(gap) and (gap.mean < 0) == better for gap in gaps)
        alone = alone and all(o.decided.startswith("worse") for o in rows if o.decided)
        passed = (other.difference for other in rows if other.passed_over)
        if any(gap and row.score.sign * gap.mean > 0 for gap in passed):
            return "best that validation picks"
        return "clear leader" if alone else "best mean" if gaps else "–"
    if row.difference is None:
        return "–"
    if row.decided:
        return f"{row.difference.text('+')} ({row.decided})"
    if row.difference.margin is None:
        return row.difference.text("+")
    clarity = "clear" if is_clear(row.difference) else "no clear difference"
    return f"{row.difference.text('+')} ({clarity})"


def judgement(
    methods: Mapping[str, str],
    test: Mapping[str, BySeed],
    validation: Mapping[str, BySeed],
    score: Score = f1,
) -> str:
    """Which of the `finalists` leads, and whether that is clear. It continues a sentence."""
    chosen = finalists(methods, validation, chooser(score))
    scores = {name: test[name] for name in chosen if test[name]}
    text = verdict(scores, score)
    others = {method for name, method in methods.items() if name not in chosen and validation[name]}
    if picked := [name for name in scores if methods[name] in others]:
        text += f" Among the settings of one method, validation nodes pick {joined(picked)}."
    return text


def sentence(
    groups: Mapping[str, list[Run]],
    results: Results,
    where: str,
    score: Score = f1,
    outcomes: Sequence[Outcome] = (),
) -> str:
    """Who leads at `where`, such as "μ = 0.5", and whether that is clear."""
    here = [replace(own, comparison=replace(own.comparison, where="")) for own in outcomes]
    if decided := in_brief(here):
        return f"At {where}, on {seeds_of(outcomes)}: {decided}"
    test = {name: by_seed(runs, results, score.name) for name, runs in groups.items()}
    if not any(test.values()):
        return f"There is no score at {where} yet."
    settled = all(run.key in results for runs in groups.values() for run in runs)
    text = judgement(_methods(groups), test, _validation(groups, results, score), score)
    return f"{'At' if settled else 'So far, at'} {where}, {text}"


def fairness_note(runs: Iterable[Run], results: Mapping[str, Result]) -> str | None:
    """Says so if a method that has a fairness term ran without it."""
    idle = (run for run in runs if False in by_seed([run], results, "fairness_term").values())
    names = ", ".join(dict.fromkeys(run.method.name for run in idle))
    return (
        f"No fairness term is active in {names}: it needs a sensitive attribute and λ₂ > 0."
        if names
        else None
    )


class SweepScores:
    def __init__(self, sweep: Sweep, results: Results, outcomes: Sequence[Outcome] = ()) -> None:
        """What the `outcomes` of further seeds say comes before what the sweep's own do."""
        self.outcomes = outcomes
        self.sweep, self.results, self.score = sweep, results, sweep.score
        self.chosen = sweep.groups
        lines = sweep.points.items()
        self._curves = {name: curve_of(own, results, self.score.name) for name, own in lines}

    def curves(self) -> dict[str, dict[float, Estimate]]:
        return {name: means(curve) for name, curve in self._curves.items()}

    def references(self) -> dict[str, dict[float, Estimate]]:
        lines = self.sweep.references.items()
        return {name: means(curve_of(own, self.results, self.score.name)) for name, own in lines}

    def auc(self, name: str) -> Estimate | None:
        return auc(self._curves[name], self.sweep.axis.values)

    def areas(self) -> dict[str, Estimate | None]:
        """Only over the standard rates. Any other area would pass for the papers' AUC."""
        return {name: self.auc(name) for name in self.chosen if self.sweep.axis == RATE}

    def differences(self) -> dict[str, dict[float, Estimate]]:
        """Each later contender minus the first, paired by seed."""
        (_, first), *others = self._curves.items()
        return {
            name: {x: gap for x, own in curve.items() if (gap := paired(own, first.get(x, {})))}
            for name, curve in others
        }

    @cached_property
    def points(self) -> int:
        """All that are asked for, so that no verdict changes as the others fill in."""
        return prod(len(self.sweep.values_on(axis)) for axis in self.sweep.axes)

    def _leads(self, places: Mapping[K, Groups]) -> dict[K, Lead]:
        """At the places where every run has ended, and with the score."""
        found, results, score = {}, self.results, self.score
        for at, groups in places.items():
            runs = [run for own in groups.values() for run in own]
            if all(run.key in results for run in runs) and not lacking(runs, results, score.name):
                scores = {name: by_seed(own, results, score.name) for name, own in groups.items()}
                if lead := lead_of(scores, score, self.points):
                    idle = [name for name, own in groups.items() if sign(own, results)]
                    found[at] = lead._replace(unlearned=idle).after(
                        among_groups(groups, self.outcomes), picks(len(groups), self.points)
                    )
        return found

    @cached_property
    def leads(self) -> dict[float, Lead]:
        sweep = self.sweep
        return self._leads({x: sweep.groups_at(x) for x in sweep.values_on(sweep.axis)})

    @cached_property
    def cell_leads(self) -> dict[Place, Lead]:
        return self._leads(self.sweep.cells)

    def overview(self) -> str:
        """Who leads where, over the map or else along the axis. Empty while too little is known."""
        sweep = self.sweep
        axes = {axis.name: sweep.values_on(axis) for axis in sweep.axes}
        said = across(self.cell_leads, axes) or along(
            self.leads, axes[sweep.axis.name], sweep.axis.name, self.score, sweep.held
        )
        return " ".join(filter(None, [said, self._unscored()]))

    def _unscored(self) -> str:
        """Says which results lack the score, and whether computing them again would give it."""
        sweep, results, score = self.sweep, self.results, self.score
        if old := lacking(sweep.runs, results, score.name):
            return f"{counted(len(old), 'run was', 'runs were')} stored without {score.title}."
        ran = (name for name, own in sweep.groups.items() if by_seed(own, results))
        without = [name for name in ran if not self._curves[name]]
        return f"There is no {score.title} for {joined(without, 'or')} here." * bool(without)

    def standings(self) -> list[Standing]:
        return standings(self.chosen, self.results, self.score.name, self.outcomes)

    def confusion(self, name: str) -> tuple[Ints, list[str]] | None:
        """Test nodes at the chosen point, summed over seeds, and the names of the classes."""
        results = (self.results.get(run.key) for run in self.chosen[name])
        found = [result.values for result in results if result and not result.error]
        if not found:
            return None
        return np.sum([values["confusion"] for values in found], axis=0), found[0]["class_names"]

    def sentence(self) -> str:
        """Who leads at the chosen point, and whether features help at all."""
        own = among_groups(self.with_reference, self.outcomes)
        leading = sentence(self.chosen, self.results, self.sweep.where, self.score, own)
        leading += self._among_all() * all(outcome.decision for outcome in self.outcomes)
        remarks = (self._on_the_leader(leader, own) for leader in self.leaders)
        return leading + self._unlearned() + "".join(remarks)

    @property
    def with_reference(self) -> Groups:
        """The chosen point's runs, and those of the line that uses no features."""
        sweep = self.sweep
        return {LabelPropagation.title: sweep.references[NO_FEATURES][sweep.value]} | self.chosen

    def _unlearned(self) -> str:
        """Names those that learned on no seed."""
        names = [row.name for row in self.standings() if 0 < row.finished <= row.unlearned]
        return f" {joined(names)} did not learn here." * bool(names)

    def _among_all(self) -> str:
        """Empty unless the chosen point has a leader on its own, and none in the `overview`."""
        lead = self.leads.get(self.sweep.value)
        if not lead or not lead.undecided:
            return ""
        return f" That is for this point alone: as one of {self.points}, it counts as a tie."

    @cached_property
    def leaders(self) -> list[str]:
        return [row.name for row in self.standings() if row.leads]

    def _on_the_leader(self, leader: str, outcomes: Sequence[Outcome]) -> str:
        methods = {name: own.method for name, own in self.sweep.names.items()}
        said, title = with_labels(leader, methods), LabelPropagation.title
        said += with_caveats([methods[leader].name]) * (len(methods) > 1)
        met = any(title in own.comparison.names for own in outcomes)
        if met or LabelPropagation() in methods.values():
            return said
        runs = self.with_reference
        ours, theirs = (by_seed(runs[n], self.results, self.score.name) for n in (leader, title))
        return said + without_features(leader, ours, theirs, self.score)
