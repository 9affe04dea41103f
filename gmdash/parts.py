"""The pieces a run is made of. Each is a frozen value whose fields are its settings."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, ClassVar, Generic, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from gmdash.errors import InputError


def setting(default: Any, title: str, description: str, **limits: Any) -> Any:
    """Declare a setting. Pages and the command line take its label, help and limits from here."""
    return Field(default=default, title=title, description=description, **limits)


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def qualify(cls, name: str) -> str:
        """What one of these settings is called in a command or a link."""
        return name

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Validate what a user typed."""
        try:
            return cls(**values)
        except ValidationError as error:
            problem = error.errors()[0]
            name = cls.qualify(str(problem["loc"][0]))
            reason = problem["msg"].replace("Input should", "it should").split(", unable")[0]
            raise InputError(f"{name} cannot be {problem['input']}: {reason}.") from None

    def changed(self) -> dict[str, Any]:
        """The settings that differ from their defaults."""
        return self.model_dump(exclude_defaults=True)


class Part(Settings):
    """A named dataset, split, mechanism, method or backbone.

    Raise `version` whenever the part's output changes: stored results are keyed by it.
    """

    name: ClassVar[str]
    summary: ClassVar[str]
    version: ClassVar[int] = 1

    @classmethod
    def qualify(cls, name: str) -> str:
        return f"{cls.name}.{name}"

    def identity(self) -> dict[str, Any]:
        return {"name": self.name, "version": self.version, "settings": self.model_dump()}


P = TypeVar("P", bound=Part)


class Registry(Generic[P]):
    """The parts of one kind, by name."""

    def __init__(self, kind: str, parts: Iterable[type[P]]) -> None:
        self.kind = kind
        self._parts = {part.name: part for part in parts}

    def __getitem__(self, name: str) -> type[P]:
        part = self._parts.get(name.strip().lower())
        if part is None:
            raise InputError(f"Unknown {self.kind} '{name}'. Choose from: {', '.join(self.names)}.")
        return part

    def __iter__(self) -> Iterator[type[P]]:
        return iter(self._parts.values())

    def __len__(self) -> int:
        return len(self._parts)

    def __contains__(self, part: object) -> bool:
        return part in self._parts.values()

    @property
    def names(self) -> list[str]:
        return list(self._parts)
