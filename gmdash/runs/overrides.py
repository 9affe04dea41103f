"""Settings given as NAME=VALUE, and which part each belongs to."""

import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any, TypeVar

from pydantic.fields import FieldInfo

from gmdash.edges import Edges
from gmdash.errors import InputError
from gmdash.parts import AUTO, Settings, declared, picks_of
from gmdash.runs.presets import Preset

S = TypeVar("S", bound=Settings)
COMMON = ("with_mask",)  # settings whose bare name means that of every part that has one


class Overrides:
    """A setting's full name is `part.setting`; the bare name does where only one part has it.

    A setting that is given several values forms a grid. Presets fill in what is not given.
    """

    def __init__(
        self,
        assignments: Sequence[str],
        owners: Iterable[type[Settings]],
        presets: Iterable[type[Preset]] = (),
    ) -> None:
        known = setting_names(owners)
        self._values: dict[str, list[str]] = {}
        for assignment in assignments:
            name, equals, value = (text.strip() for text in assignment.partition("="))
            if not (equals and value):
                raise InputError(f"A setting is written NAME=VALUE, not '{assignment}'.")
            self._values.setdefault(_full_name(name, known), []).append(value)
        # `epochs=5` also reaches a method that has epochs of its own, unless those are set too.
        for name in known:
            if shared := self._values.get(name.rpartition(".")[2]):
                self._values.setdefault(name, shared)
        filled = {name: [value] for preset in presets for name, value in preset.values.items()}
        self._values = filled | self._values

    @property
    def names(self) -> tuple[str, ...]:
        """The full names of all that were given."""
        return tuple(self._values)

    def variants(self, *owners: type[S]) -> list[S]:
        """Each owner under every combination of the values given for it."""
        found = []
        for owner in owners:
            given = {
                name: values
                for name in owner.model_fields
                if (values := self._values.get(owner.qualify(name)))
            }
            for combination in product(*given.values()):
                found.append(owner.parse(dict(zip(given, combination, strict=True))))
        return list(dict.fromkeys(found))

    def single(self, owner: type[S]) -> S:
        """For commands that take no grid."""
        only, *others = self.variants(owner)
        if others:
            raise InputError("This command takes one value for each setting.")
        return only


def setting_names(owners: Iterable[type[Settings]]) -> list[str]:
    known = [owner.qualify(name) for owner in dict.fromkeys(owners) for name in owner.model_fields]
    return [*known, *dict.fromkeys(own for n in known if (own := n.partition(".")[2]) in COMMON)]


def meanings(typed: str, known: Sequence[str]) -> list[str]:
    """The full names that a typed one could stand for."""
    name = spelled(typed)
    if name in known:
        return [name]
    matches = [full for full in known if full.endswith(f".{name}")]
    # A method's own `drop` or `homophily` comes before that of the edges, which every run has.
    return [full for full in matches if full != Edges.qualify(name)] or matches


def spelled(typed: str) -> str:
    """A setting's name may be typed with hyphens, as options are."""
    part, dot, setting = typed.lower().rpartition(".")
    return part + dot + setting.replace("-", "_")


def _full_name(typed: str, known: list[str]) -> str:
    matches = meanings(typed, known)
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise InputError(f"The setting '{typed}' could mean {' or '.join(matches)}. Name one.")
    raise InputError(f"Unknown setting '{typed}'. This run takes: {', '.join(known)}.")


def assignments(parts: Iterable[Settings]) -> list[str]:
    """The NAME=VALUE pairs that turn the defaults into these parts."""
    changed = (
        f"{p.qualify(name)}={text(value)}" for p in parts for name, value in p.changed().items()
    )
    return list(dict.fromkeys(changed))


def assigned(settings: str) -> list[str]:
    """The NAME=VALUE pairs in a row's `settings`. A value can hold spaces."""
    return [own for own in re.split(r" (?=[\w.-]+=)", settings) if own]


def text(value: Any) -> str:
    """A value as it is typed in a command or a link."""
    return str(value).lower() if isinstance(value, bool | None) else str(value)


def typed(value: object) -> str:
    """As `text`, with a whole number as a user would type it."""
    return text(value).removesuffix(".0")


def described(field: FieldInfo) -> str:
    """A setting's help."""
    picks = ", ".join(map(typed, picks_of(field)))
    how = f" With {AUTO}, each run picks among {picks} on its validation nodes." if picks else ""
    return f"{field.description or ''}{how}"


def searched(owner: type[Settings], name: str, tuning: str) -> str:
    """To follow a setting's help. `tuning` is what the reader calls that."""
    if not (values := declared(owner, "search").get(name)):
        return ""
    tried = dict.fromkeys([*picks_of(owner.model_fields[name]), *values])
    return f" {tuning} tries {', '.join(map(text, tried))}."


def shown(field: FieldInfo, value: Any) -> str:
    """As `text`, for a value of this setting."""
    return AUTO if value is None and picks_of(field) else text(value)


def command(name: str, options: Mapping[str, Iterable[Any]]) -> str:
    """A gmdash command line. An option's True stands for a bare flag."""
    words = ["gmdash", name]
    for option, values in options.items():
        for value in values:
            if value is not False:
                words += [f"--{option}"] if value is True else [f"--{option}", text(value)]
    return shlex.join(words)
