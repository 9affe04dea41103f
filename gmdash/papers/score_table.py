"""Scores as a paper's table: the best in bold, and those not clearly behind it underlined."""

from collections.abc import Collection, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from gmdash.analysis.compare import BySeed, gain, is_clear
from gmdash.analysis.intervals import estimate
from gmdash.papers import latex
from gmdash.runs.learning import MEANING
from gmdash.runs.scoring import Score
from gmdash.studies.unlearned import SHORT_LEGEND, SIGN
from gmdash.wording import joined

LABELS_SIGN = "*"
LABELS_LEGEND = f"{LABELS_SIGN} takes the training labels as input"
ABSENT = "–"
UNDERLINED = (
    "underlined is not clearly behind it (95% interval of the difference, paired by seed, not "
    "corrected for multiple comparisons)"
)
ONE_SEED = "one seed cannot show whether that is clear"


class ScoreColumn(NamedTuple):
    """Contenders that met the same experiment."""

    group: str
    head: str
    score: Score
    seeds: Mapping[str, BySeed]  # by row
    unlearned: Collection[str] = ()

    def numbers(self) -> dict[str, latex.Number]:
        """Of the rows that have a score. Means that print alike are all the best."""
        scored = {name: own for name, own in self.seeds.items() if own}
        means = {name: self.score.sign * fmean(own.values()) for name, own in scored.items()}
        best, found = max(means, key=means.__getitem__, default=""), {}
        for name, own in scored.items():
            mean, lead = estimate(own.values()), gain(scored[best], own, self.score)
            bold = len(scored) > 1 and round(means[name], 3) == round(means[best], 3)
            # One seed shows neither that it is behind, nor that it is level.
            close = bool(lead and lead.count > 1 and not (is_clear(lead) and lead.mean > 0))
            text, _, margin = mean.text().partition(" ± ")
            sign = SIGN * (name in self.unlearned)
            found[name] = latex.Number(
                text, margin, bold, close and not bold and name != best, sign
            )
        return found


class ScoreTable(NamedTuple):
    title: str
    rows: Mapping[str, bool]  # each name, and whether it takes labels as input
    columns: Sequence[ScoreColumn]
    protocol: str
    corner: str = ""  # what the columns' heads are, if they are bare values

    def floats(self) -> list[str]:
        """Turned, if it fits across the page only that way."""
        names = [name + LABELS_SIGN * labels for name, labels in self.rows.items()]
        found = [column.numbers() for column in self.columns]
        cells: list[list[str | latex.Number]] = [
            [own.get(name, ABSENT) for name in self.rows] for own in found
        ]
        upright = [
            latex.Column(own.group or self.corner, own.head, texts)
            for own, texts in zip(self.columns, cells, strict=True)
        ]
        stub = latex.Column("", "", names)
        places = [", ".join(filter(None, [own.group, own.head])) for own in self.columns]
        turned_stub = latex.Column("", self.corner, places)
        turned = [latex.Column("", n, own) for n, *own in zip(names, *cells, strict=True)]
        if not latex.fits_across(stub, upright) and latex.fits_across(turned_stub, turned):
            return latex.figures(self._caption(found, "row"), turned_stub, turned)
        return latex.figures(self._caption(found, "column"), stub, upright)

    def _caption(self, found: Sequence[Mapping[str, latex.Number]], line: str) -> str:
        numbers = [number for own in found for number in own.values()]
        intervals = any(number.margin for number in numbers)
        lower = dict.fromkeys(c.score.title for c in self.columns if not c.score.higher_is_better)
        said = [f"{self.title}.", self.protocol]
        said += ["Means over seeds ± their 95% t-interval."] * intervals
        said += [f"Lower is better for {joined(lower)}."] * bool(lower)
        if any(number.bold for number in numbers):
            said.append(f"Bold is the best of its {line}; {UNDERLINED if intervals else ONE_SEED}.")
        said += [f"{LABELS_LEGEND}."] * any(self.rows.values())
        if any(number.sign for number in numbers):
            said.append(f"{SHORT_LEGEND}: {MEANING}.")
        if len(numbers) < len(self.rows) * len(found):
            said.append("A dash has no score.")
        return " ".join(said)
