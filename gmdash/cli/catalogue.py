"""gmdash list and gmdash describe"""

import json
from typing import Annotated, Any

from typer import Option

from gmdash.analysis.facts import facts, weights_and_splits
from gmdash.cli import options
from gmdash.cli.options import Format
from gmdash.cli.output import cell, print_rows
from gmdash.cli.own import one_dataset, with_own_graph
from gmdash.datasets import DATASETS, SPLITS, Source
from gmdash.edges import Edges
from gmdash.engine.blocking import load
from gmdash.methods import BACKBONES, METHODS
from gmdash.missingness import MECHANISMS
from gmdash.parts import Registry, Settings
from gmdash.runs.overrides import Overrides, described, searched, shown
from gmdash.runs.presets import PRESETS
from gmdash.training import Training


def list_parts(plugin: options.PluginOption = None) -> None:
    """List the datasets, mechanisms, methods and backbones, with their settings."""
    options.add_plugins(plugin)
    registries: tuple[Registry[Any], ...] = (
        DATASETS,
        MECHANISMS,
        METHODS,
        BACKBONES,
        SPLITS,
        PRESETS,
    )
    for registry in registries:
        print(f"{registry.kind.capitalize()}s")
        for part in registry:
            title = f"{part.title}. " * (part.title.lower() != part.name)
            print(f"  {part.name:<20} {title}{part.summary}")
            _print_settings(part, indent=23)
        print()
    print("Changes of the edges")
    _print_settings(Edges, indent=2)
    print("\nTraining settings")
    _print_settings(Training, indent=2)


def _print_settings(owner: type[Settings], indent: int) -> None:
    for name, field in owner.model_fields.items():
        own, about = field.default, described(field) + searched(owner, name, "--tune")
        default = cell(own) if isinstance(own, float) else shown(field, own)
        print(f"{'':{indent}}--set {f'{owner.qualify(name)}={default}':<27} {about}")


@with_own_graph
def describe(
    own: str | None,
    dataset: Annotated[str | None, Option(help="See gmdash list. [default: synthetic]")] = None,
    largest_component: options.ComponentOption = False,
    settings: options.SetOption = None,
    form: options.FormatOption = Format.table,
) -> None:
    """Print a dataset's size, sparsity, homophily, source, credit and licence."""
    owner = DATASETS[one_dataset(dataset, own)]
    chosen = Overrides(settings or (), [owner]).single(owner)
    description = {
        "dataset": chosen.name,
        **facts(graph := load(Source(chosen, largest_component))),
        "class_names": list(graph.class_names),
        **{name: getattr(chosen, name) for name in ("source", "credit", "licence")},
        **weights_and_splits(graph),
    }
    if form is Format.json:
        print(json.dumps(description | {"caveats": chosen.caveats}, indent=2))
    elif form is Format.csv:
        print_rows([description], form)
    elif form is Format.latex:
        rows = [{"Fact": name, "Value": cell(value)} for name, value in description.items()]
        print_rows(rows, form, caption=" ".join([f"{chosen.title}.", *chosen.caveats]))
    else:
        for name, value in [*description.items(), *(("caveat", c) for c in chosen.caveats)]:
            print(f"{name:<20}{cell(value)}")
