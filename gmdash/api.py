"""gmdash from Python. Runs go to the same workers and the same store as those of the dashboard."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from plotly.graph_objects import Figure

from gmdash.analysis.compare import auc
from gmdash.analysis.intervals import estimate
from gmdash.arrays import Bools
from gmdash.charts import boards
from gmdash.datasets import DATASETS, Dataset, Graph, Source, shelf
from gmdash.errors import InputError
from gmdash.experiments.grid import Grid
from gmdash.experiments.overrides import text
from gmdash.experiments.run import Gaps
from gmdash.experiments.store import Store
from gmdash.experiments.table import run_rows
from gmdash.experiments.waiting import compute
from gmdash.grids.checks import Checks
from gmdash.importing import files, objects
from gmdash.importing.assemble import assemble
from gmdash.importing.roles import Roles
from gmdash.methods import METHODS, add_plugin
from gmdash.methods.base import FeatureMethod
from gmdash.methods.scaling import fill
from gmdash.missingness import MECHANISMS
from gmdash.parts import setting
from gmdash.reports import checks

__all__ = [
    "FeatureMethod",
    "InputError",
    "add_plugin",
    "auc_figure",
    "f1_figure",
    "fill",
    "graph",
    "load",
    "mask",
    "read",
    "report",
    "run",
    "setting",
    "wrap",
]

Data = str | Dataset  # a dataset's name, or what load, read or wrap returned

_SINGLE = ("seeds", "first_seed", "largest_component")
_SEVERAL = ("backbones", "splits", "test_mechanisms", "test_rates", "presets")
_SETTING = ["dataset", "mechanism", "test_mechanism", "test_rate", "backbone", "split", "settings"]


def load(name: str, **settings: Any) -> Dataset:
    """A built-in or saved dataset, such as load("synthetic", nodes=500)."""
    return DATASETS[name].parse(settings)


def _dataset(data: Data) -> Dataset:
    return load(data) if isinstance(data, str) else data


def _check_keywords(given: Iterable[str], known: list[str]) -> None:
    if unknown := set(given) - set(known):
        raise InputError(f"Unknown keyword '{min(unknown)}'. Choose from: {', '.join(known)}.")


def _own(tables: files.Tables, name: str, save: bool, roles: dict[str, Any]) -> Dataset:
    roles = {{"feature": "features", "gap": "gaps"}.get(key, key): v for key, v in roles.items()}
    _check_keywords(roles, [field.name for field in fields(Roles)])
    for key in ("features", "unlabelled", "gaps", "neighbours_from"):
        if roles.get(key) is not None:
            roles[key] = tuple(map(str, _several(roles[key])))
    if "label" not in roles:
        raise InputError("Name the column to predict with label=.")
    keep = shelf.save if save else shelf.lend
    return keep(name, assemble(tables, Roles(**roles)), DATASETS.names)()


def read(
    nodes: str | PathLike[str],
    edges: str | PathLike[str] | None = None,
    *,
    name: str | None = None,
    save: bool = False,
    **roles: Any,
) -> Dataset:
    """A graph from files. The keywords are the command line's options, such as label= and id=.

    With `save`, it is kept under its name and appears in the dashboard.
    """
    tables = files.read(files.File.at(Path(nodes)), files.File.at(Path(edges)) if edges else None)
    return _own(tables, name or Path(nodes).stem, save, files.usual_roles(Path(nodes)) | roles)


def wrap(data: Any, *, name: str = "graph", save: bool = False, **roles: Any) -> Dataset:
    """A PyG `Data`, in which NaN is a gap and the label −1 is none; or a NetworkX graph."""
    tables, usual = objects.tables_of(data, name)
    return _own(tables, name, save, usual | roles)


def graph(data: Data) -> Graph:
    """Its arrays: x, y, and topology.pairs."""
    return Source(_dataset(data)).load()


def mask(data: Data, mechanism: str, rate: float, seed: int = 0, **settings: Any) -> Bools:
    """True at the entries that a run with this seed has hidden."""
    gaps, own = Gaps(MECHANISMS[mechanism].parse(settings), rate), graph(data)
    gaps.mechanism.check(own)
    return gaps.draw(own, seed).hidden


def _several(values: Any) -> list[Any]:
    if isinstance(values, str | Dataset) or not isinstance(values, Iterable):
        return [values]
    return list(values)


def run(
    datasets: Data | Iterable[Data] = "synthetic",
    mechanisms: str | Iterable[str] = "u-mcar",
    methods: str | Iterable[str] = "gnnmim",
    rates: float | Iterable[float] = (),
    *,
    settings: Mapping[str, Any] | None = None,
    device: str = "auto",
    workers: int | None = None,
    scheduler: str | None = None,
    fresh: bool = False,
    **grid: Any,
) -> pd.DataFrame:
    """Every combination, as the rows of `gmdash run`. Without rates, the standard sweep.

    `grid` takes seeds, first_seed, largest_component, backbones, splits, test_mechanisms,
    test_rates and presets. A setting with a list of values forms a grid too.
    """
    _check_keywords(grid, [*_SINGLE, *_SEVERAL])
    if not all(isinstance(grid[key], int) for key in grid.keys() & _SINGLE):
        raise InputError("seeds is how many there are, and first_seed the first.")
    grid |= {key: _several(grid[key]) for key in grid.keys() & _SEVERAL}
    chosen, given = list(map(_dataset, _several(datasets))), dict(settings or {})
    runs = []
    for dataset in chosen:
        # A dataset's settings are not for the others, and those given here come before its own.
        others = {
            typed
            for other in chosen
            for name in type(other).model_fields.keys() - type(dataset).model_fields.keys()
            for typed in (name, other.qualify(name))
        }
        own = {
            dataset.qualify(n): v for n, v in dataset.changed().items() if n not in given
        } | given
        values = [f"{n}={text(v)}" for n in own if n not in others for v in _several(own[n])]
        names = [dataset.name], _several(mechanisms), _several(methods), _several(rates)
        runs += Grid(*names, settings=values, **grid).runs()
    return pd.DataFrame(run_rows(runs, compute(Store(), runs, device, workers, fresh, scheduler)))


def _curves(rows: pd.DataFrame, measure: str) -> dict[str, dict[float, dict[int, float]]]:
    """By method, and by whatever else differs between the rows; then by rate and seed."""
    rows = rows[rows["status"] == "ok"]
    varying = [name for name in (*_SETTING, "largest_component") if rows[name].nunique() > 1]
    if rows["test_rate"].isna().nunique() > 1:
        varying = list(dict.fromkeys([*varying, "test_rate"]))
    found: dict[str, dict[float, dict[int, float]]] = {}
    for row in rows.to_dict("records"):
        more = [row[name] for name in varying if not pd.isna(row[name]) and row[name] != ""]
        label = ", ".join(map(str, [row["method"], *more]))
        found.setdefault(label, {}).setdefault(row["rate"], {})[row["seed"]] = row[measure]
    return {label: dict(sorted(curve.items())) for label, curve in found.items()}


def f1_figure(rows: pd.DataFrame) -> Figure:
    """Macro-F1 against the rate with 95% bands, from what `run` returned."""
    curves = _curves(rows, "f1").items()
    points = {name: {r: estimate(s.values()) for r, s in curve.items()} for name, curve in curves}
    return Figure(boards.curves(points)).update_layout(template="plotly_white")


def auc_figure(rows: pd.DataFrame) -> Figure:
    """The AUC grid over the rates in `rows`: methods against dataset × mechanism."""
    if len(rates := sorted(set(rows["rate"]))) < 2:
        raise InputError("An AUC needs two rates or more.")
    areas = {
        (name, column): area
        for column, own in rows.groupby(["dataset", "mechanism"], sort=False)
        for name, curve in _curves(own, "f1").items()
        if (area := auc(curve, rates))
    }
    return Figure(boards.estimates(areas)).update_layout(template="plotly_white")


def report(
    method: str,
    data: Data = "synthetic",
    path: str | PathLike[str] | None = None,
    seeds: int = 5,
    **settings: Any,
) -> str:
    """Put a method through the four checks. Returns the HTML, and writes it if there is a path."""
    store, own = Store(), Checks(Source(_dataset(data)), METHODS[method].parse(settings), seeds)
    compute(store, own.runs)
    name, command = own.source.dataset.name, own.command
    if name not in (*DATASETS.built_in, *shelf.saved()):
        command = f"# First give api.read or api.wrap name={name!r} and save=True.\n{command}"
    html = checks.report(own, store, command)
    if path:
        Path(path).write_text(html, "utf-8")
    return html
