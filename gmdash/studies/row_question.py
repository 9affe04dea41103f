"""The rows of `gmdash run`, read as a question: contenders along one axis or two."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import prod
from typing import Any, Self

from gmdash.errors import InputError
from gmdash.runs.axis import RATE, Axis
from gmdash.runs.contender import is_contenders
from gmdash.runs.grouping import Curve, Row
from gmdash.runs.learning import did_not_learn
from gmdash.runs.overrides import assigned, spelled
from gmdash.runs.rows import COLUMNS, IMPORTED, is_imported
from gmdash.runs.scoring import Score
from gmdash.runs.varied_rows import column_of, setting_of
from gmdash.studies.leads import Lead, across, along, lead_of
from gmdash.studies.sweep import Place

_NAMING = (
    *("dataset", "mechanism", "rate", "test_mechanism", "test_rate", "backbone", "split"),
    *("settings", "largest_component"),
)


def _known(value: Any) -> Any:
    """A table that went through pandas has NaN for None."""
    return value if value == value else None


def _is_setting(name: str) -> bool:
    try:
        return bool(Axis(name).owner)
    except InputError:
        return False


def _axes_in(rows: Sequence[Row]) -> list[Axis]:
    """The rate and the settings that have columns: those with most values first."""
    further = (setting_of(str(column)) for column in rows[0] if column not in COLUMNS)
    names = [name for name in further if _is_setting(name)]
    found = [
        Axis(name, tuple(sorted({row[column_of(name)] for row in rows} - {None})))
        for name in [*names, RATE.setting]
    ]
    return sorted((axis for axis in found if axis.values), key=lambda axis: -len(axis.values))


def pick_axes(known: Sequence[Axis], typed: Sequence[str]) -> list[Axis]:
    """By their names, in full or bare."""
    found = []
    for name in map(spelled, typed):
        alike = [own for own in known if own.setting == setting_of(name)]
        alike = alike or [own for own in known if own.bare_name == name]
        if len(alike) != 1:
            raise InputError(
                f"'{name}' cannot be an axis here. The rate can, and a setting that was given "
                f"several values: {', '.join(own.setting for own in known)}."
            )
        found += alike
    if len(found) > 2 or len(set(found)) < len(found):
        raise InputError("There can be one axis, or two different ones.")
    return found


@dataclass(frozen=True)
class RowQuestion:
    rows: Sequence[Row]
    axes: Sequence[Axis]
    score: Score

    @classmethod
    def of(cls, rows: Iterable[Row], axes: Sequence[str], score: Score) -> Self:
        """With no `axes`, it is along the setting with most values."""
        rows = [{name: _known(value) for name, value in row.items()} for row in rows]
        if not rows:
            raise InputError("There are no rows.")
        known, ended = _axes_in(rows), [row for row in rows if row["status"] == "ok"]
        return cls(ended, pick_axes(known, axes) or known[:1], score)

    def or_map(self) -> Self:
        """With a second axis, where it takes one to set contenders on equal terms."""
        if not self.rows or self.axes[1:] or self.comparable:
            return self
        for axis in (own for own in _axes_in(self.rows) if own.setting != self.axes[0].setting):
            wider = type(self)(self.rows, [*self.axes, axis], self.score)
            if wider.comparable and len(wider.methods) > 1:
                return wider
        return self

    def _choices(self, row: Row) -> dict[str, Any]:
        """What tells lines apart: all but the seed and the axes."""
        varied = {axis.setting for axis in self.axes}
        varied |= {f"{row['method']}.{name}" for name in varied}
        settings = assigned(row["settings"] or "")
        return {name: row[name] for name in _NAMING} | {
            "rate": None if RATE.setting in varied else f"μ = {row['rate']:g}",
            "settings": " ".join(own for own in settings if own.split("=")[0] not in varied),
        }

    @cached_property
    def _named(self) -> dict[str, list[Row]]:
        """By method, and by whatever else differs between the rows. Imported ones stand apart."""
        choices = list(map(self._choices, self.rows))
        values = {name: {own[name] for own in choices} for name in _NAMING}
        values["backbone"] -= {None}
        found: dict[str, list[Row]] = {}
        for row, own in zip(self.rows, choices, strict=True):
            more = [own[n] for n in _NAMING if len(values[n]) > 1 and own[n] not in (None, "")]
            more += [IMPORTED] * is_imported(row)
            found.setdefault(", ".join(map(str, [row["method"], *more])), []).append(row)
        return found

    @property
    def methods(self) -> dict[str, str]:
        return {name: rows[0]["method"] for name, rows in self._named.items()}

    @cached_property
    def comparable(self) -> bool:
        """Whether the lines differ only as contenders, so that one can be said to lead."""

        def experiment(row: Row) -> tuple[Any, ...]:
            own: dict[str, Any] = self._choices(row) | {"backbone": None}
            data = (text for text in assigned(own.pop("settings")) if not is_contenders(text))
            return *own.values(), *data

        return len(set(map(experiment, self.rows))) == 1

    def _placed(self, rows: Sequence[Row]) -> Iterator[tuple[tuple[float, ...], Row]]:
        """A line that does not use a setting holds at all of its values."""
        columns = {column_of(axis.setting): axis.values for axis in self.axes}
        used = {column for column in columns if any(row[column] is not None for row in rows)}
        for row in rows:
            own = ([row[name]] if name in used else values for name, values in columns.items())
            yield from ((place, row) for place in product(*own) if None not in place)

    def _scores(self, rows: Sequence[Row]) -> dict[tuple[float, ...], dict[int, float]]:
        """By place and seed."""
        found: dict[tuple[float, ...], dict[int, float]] = {}
        for place, row in self._placed(rows):
            if row[self.score.name] is not None:
                found.setdefault(place, {})[row["seed"]] = row[self.score.name]
        return dict(sorted(found.items()))

    @cached_property
    def unlearned(self) -> dict[str, set[tuple[float, ...]]]:
        """For each line, the places with a run that did not learn."""
        return {
            name: {place for place, row in self._placed(rows) if did_not_learn(row)}
            for name, rows in self._named.items()
        }

    @cached_property
    def _lines(self) -> dict[str, dict[tuple[float, ...], dict[int, float]]]:
        return {name: self._scores(rows) for name, rows in self._named.items()}

    @property
    def curves(self) -> dict[str, Curve]:
        """Along its one axis. A line that lacks the score has none."""
        lines = self._lines.items()
        return {name: {x: seeds for (x,), seeds in own.items()} for name, own in lines if own}

    def _lead(self, *place: float) -> Lead | None:
        scores = {name: own.get(place, {}) for name, own in self._lines.items()}
        lead = lead_of(scores, self.score, prod(len(axis.values) for axis in self.axes))
        idle = [name for name, places in self.unlearned.items() if place in places]
        return lead and lead._replace(unlearned=idle)

    @property
    def cell_leads(self) -> dict[Place, Lead]:
        x, y = (axis.values for axis in self.axes)
        return {at: lead for at in product(x, y) if (lead := self._lead(*at))}

    def answer(self) -> str:
        """Who leads where. Empty unless the lines are `comparable`, and at two values or more."""
        if not self.comparable:
            return ""
        if len(self.axes) == 2:
            return across(self.cell_leads, {axis.name: axis.values for axis in self.axes})
        (axis,) = self.axes
        leads = {x: lead for x in axis.values if (lead := self._lead(x))}
        return along(leads, axis.values, axis.name, self.score)
