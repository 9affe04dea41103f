"""Widgets whose values live in the page's link. Labels, help and limits come from the settings."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar, get_args

import streamlit as st

from gmdash.datasets import DATASETS, SPLITS, Source, Splitter
from gmdash.errors import InputError
from gmdash.experiments.overrides import text
from gmdash.experiments.presets import Preset
from gmdash.experiments.run import Gaps
from gmdash.missingness import MECHANISMS
from gmdash.parts import P, Registry, Settings, setting
from gmdash.training import Training
from gmdash.ui.link import Link

S = TypeVar("S", bound=Settings)
T = TypeVar("T")


class Common(Settings):
    """The choices that belong to no part."""

    rate: float = setting(0.5, "Rate μ", "The share of feature values to hide.", ge=0, le=1)
    seeds: int = setting(
        5, "Seeds", "Repeats, each with its own split, mask and weights.", ge=1, le=50
    )
    first_seed: int = setting(0, "First seed", "Seeds count up from this one.", ge=0, le=10**9)
    largest_component: bool = setting(
        False, "Largest component only", "Drop all nodes outside the largest connected component."
    )


class Controls:
    def __init__(self, link: Link) -> None:
        self.link = link
        self.added = False  # whether a pill was just switched on

    def _bind(
        self,
        widget: Callable[..., Any],
        name: str,
        parse: Callable[[list[str]], T],
        default: T,
        always: bool = True,
    ) -> T:
        """Draw `widget` on the link's value. Unless `always`, the URL leaves a default out."""
        link, key = self.link, f"{self.link.page}:{name}"

        def accept() -> None:
            texts = _texts(st.session_state[key])
            try:
                parse(texts)
            except InputError as error:
                link.notices.append(f"{error} The earlier value stays.")
            else:
                link.change({name: texts})

        value = link.read(name, parse, default)
        if key not in st.session_state or st.session_state[key] != value:
            st.session_state[key] = value
        widget(key=key, on_change=accept)
        if always or value != default:
            link.keep(name, _texts(value))
        return value

    def part(self, registry: Registry[P], default: str, help: str) -> type[P]:
        """Pick one part. Its summary stands under the box."""
        widget = partial(st.selectbox, registry.kind.capitalize(), registry.names, help=help)
        part = registry[self._bind(widget, registry.kind, lambda t: registry[t[-1]].name, default)]
        st.caption(part.summary)
        return part

    def parts(
        self, registry: Registry[P], default: Sequence[str], help: str, most: int | None = None
    ) -> list[type[P]]:
        def parse(texts: list[str]) -> list[str]:
            names = list(dict.fromkeys(registry[name].name for name in texts if name))
            if most and len(names) > most:
                raise InputError(f"At most {most} {registry.kind}s fit here.")
            return names

        label = f"{registry.kind.capitalize()}s"
        widget = partial(
            st.multiselect, label, registry.names, help=help, max_selections=most, wrap=True
        )
        return [registry[name] for name in self._bind(widget, registry.kind, parse, list(default))]

    def pills(self, name: str, label: str, options: Mapping[str, str], help: str) -> list[str]:
        """Any number of `options`, which map a name in the link to a label."""

        def parse(texts: list[str]) -> list[str]:
            if unknown := set(texts) - {"", *options}:
                raise InputError(
                    f"Unknown {name} '{min(unknown)}'. Choose from: {', '.join(options)}."
                )
            return [option for option in options if option in texts]

        before = self.link.published.get(name, [])
        widget = partial(
            st.pills,
            label,
            list(options),
            selection_mode="multi",
            format_func=options.__getitem__,
            help=help,
        )
        chosen: list[str] = self._bind(widget, name, parse, [], always=False)
        self.added |= name in self.link.touched and bool(set(chosen) - set(before))
        return chosen

    def preset(self, preset: type[Preset], label: str) -> None:
        """A switch that sets the preset's values, and is on for as long as they all stand."""
        link, key = self.link, f"{self.link.page}:preset:{preset.name}"
        values = dict(preset.values)
        values |= {"split": preset.split} if preset.split else {}
        values |= {"largest_component": "true"} if preset.largest_component else {}

        def switch() -> None:
            if st.session_state[key]:
                link.change({name: [value] for name, value in values.items()})
            else:
                link.replace(
                    {name: texts for name, texts in link.values.items() if name not in values}
                )

        stated = {name: link.values[name] for name in values if name in link.values}
        st.session_state[key] = bool(stated) and all(
            _same(stated[name][-1], value) if name in stated else "." in name
            for name, value in values.items()
        )
        st.toggle(label, key=key, help=preset.summary, on_change=switch)

    def field(
        self,
        owner: type[Settings],
        name: str,
        default: Any = None,
        slider: float | None = None,
        always: bool = False,
    ) -> Any:
        """One setting. `slider` is the step of a slider to use in place of a number box."""
        field = owner.model_fields[name]
        limits = {
            bound: getattr(limit, attribute)
            for limit in field.metadata
            for attribute, bound in (("ge", "min_value"), ("le", "max_value"))
            if hasattr(limit, attribute)
        }
        widget: Callable[..., Any]
        if field.annotation is bool:
            widget = st.toggle
        elif choices := get_args(field.annotation):
            widget = partial(st.selectbox, options=choices)
        elif field.annotation is int:
            widget = partial(st.slider if slider else st.number_input, step=1, **limits)
        else:
            limits = {bound: float(value) for bound, value in limits.items()}
            step = slider or (0.1 if field.default >= 0.1 else 0.001)
            widget = partial(
                st.slider if slider else st.number_input, step=step, format="%g", **limits
            )
        return self._bind(
            partial(widget, field.title or name, help=field.description),
            owner.qualify(name),
            lambda texts: getattr(owner.parse({name: texts[-1]}), name),
            field.default if default is None else default,
            always,
        )

    def settings(self, owner: type[S], **fixed: Any) -> S:
        """Every setting of `owner` but the `fixed` ones."""
        names = [name for name in owner.model_fields if name not in fixed]
        if names and (title := getattr(owner, "name", None)):
            st.markdown(f"**{title}**")
        return owner(**{name: self.field(owner, name) for name in names}, **fixed)

    # The groups that several pages share. `more` is where their rarer settings are folded away.

    def source(self, more: Any, default: str = "synthetic") -> Source:
        dataset = self.part(DATASETS, default, "The graph whose nodes are classified.")
        with more:
            return Source(self.settings(dataset), self.field(Common, "largest_component"))

    def rate(self, default: float = 0.5) -> float:
        return self.field(Common, "rate", default, slider=0.01, always=True)

    def gaps(self, more: Any, mechanism: str, rate: float = 0.5) -> Gaps:
        chosen = self.part(MECHANISMS, mechanism, "The rule that decides which values go missing.")
        rate = self.rate(rate)
        with more:
            return Gaps(self.settings(chosen), rate)

    def seeds(self, more: Any, default: int = 5) -> range:
        count = self.field(Common, "seeds", default, always=True)
        with more:
            first = self.field(Common, "first_seed")
        return range(first, first + count)

    def splitter(self, default: str = "stratified") -> Splitter:
        return self.settings(self.part(SPLITS, default, "Which nodes train, validate and test."))

    def training(self) -> Training:
        return self.settings(Training)


def _texts(value: Any) -> list[str]:
    if isinstance(value, list):
        return value or [""]
    return [text(value)]


def _same(first: str, second: str) -> bool:
    """Whether two texts give one value, as 4 and 4.0 do."""
    return first.removesuffix(".0") == second.removesuffix(".0")
