"""Formats and objects that hold a whole graph, as a node table and an edge table."""

from collections.abc import Iterable, Mapping
from typing import IO, Any

import numpy as np
from scipy import sparse

from gmdash.errors import InputError
from gmdash.importing import limits
from gmdash.importing.table import Table, listed

Pair = tuple[Table, Table | None]

FEATURES, LABELS = ("x", "features", "node_features"), ("y", "labels", "node_labels")
EDGES = ("edges", "edge_index")
ID, LABEL = "id", "label"  # the columns that these tables get


def from_arrays(name: str, x: Any, y: Any, pairs: Any | None) -> Pair:
    """`pairs` holds row numbers, as edges × 2."""
    x, y = np.asarray(x), np.asarray(y)
    x, y = x[:, None] if x.ndim == 1 else x, y[:, 0] if y.shape[1:] == (1,) else y
    if x.ndim != 2 or y.shape != x.shape[:1]:
        raise InputError(
            f"{name} needs a row of features and one label for each node, and has features of "
            f"shape {x.shape} with labels of shape {y.shape}."
        )
    limits.check("nodes", len(x), name)
    limits.check("feature cells", x.size, name)
    features = {f"x{index}": np.ascontiguousarray(column) for index, column in enumerate(x.T)}
    nodes = Table.of(name, {ID: np.arange(len(x)), **features, LABEL: y})
    return nodes, None if pairs is None else _edges(name, *np.asarray(pairs).T)


def _edges(name: str, sources: Any, targets: Any) -> Table:
    limits.check("edges", len(sources), name)
    return Table.of(f"the edges of {name}", {"source": sources, "target": targets})


def from_npz(name: str, content: IO[bytes]) -> Pair:
    if content.read(2) != b"PK":
        raise InputError(f"{name} is not an archive of arrays, as numpy.savez writes.")
    content.seek(0)
    with np.load(content, allow_pickle=False) as archive:
        keys = {key.lower(): key for key in archive.files}

        def first(names: Iterable[str]) -> Any:
            try:
                return next((archive[keys[key]] for key in names if key in keys), None)
            except ValueError as error:
                if "allow_pickle" not in str(error):
                    raise
                raise InputError(
                    f"{name} holds pickled objects, which are never opened. Save plain arrays."
                ) from None

        def matrix(prefix: str) -> Any:
            parts = [first([f"{prefix}_{part}"]) for part in ("data", "indices", "indptr", "shape")]
            if any(part is None for part in parts):
                return None
            limits.check("nodes", int(parts[3][0]), name)
            found = sparse.csr_array(tuple(parts[:3]), tuple(parts[3]))
            found.check_format()
            return found

        x, y, pairs = first(FEATURES), first(LABELS), first(EDGES)
        if x is None and (stored := matrix("attr")) is not None:
            limits.check("feature cells", float(stored.shape[0]) * stored.shape[1], name)
            x = stored.toarray()
        if pairs is None and (stored := matrix("adj")) is not None:
            pairs = np.column_stack(stored.nonzero())
        elif pairs is not None:
            if pairs.ndim != 2 or 2 not in pairs.shape:
                raise InputError(f"The edges of {name} must be 2 × edges or edges × 2.")
            pairs = (
                pairs.T
                if pairs.shape[1] != 2 or (len(pairs) == 2 and "edges" not in keys)
                else pairs
            )
    if x is None or y is None:
        raise InputError(f"{name} needs the arrays x and y. It has {listed(list(keys), 20)}.")
    return from_arrays(name, x, y, pairs)


def from_records(
    name: str, nodes: Iterable[tuple[Any, Mapping[Any, Any]]], edges: Iterable[tuple[Any, Any]]
) -> Pair:
    """An attribute that a node lacks is a gap, and a list becomes a column for each item."""
    ids: list[str] = []
    rows = []
    for node, attributes in nodes:
        limits.check("nodes", len(ids) + 1, name)
        row: dict[Any, Any] = {}
        for key, value in attributes.items():
            value = value.tolist() if hasattr(value, "tolist") else value
            several = isinstance(value, list | tuple)
            row |= {f"{key}{i}": item for i, item in enumerate(value)} if several else {key: value}
        ids.append(str(node))
        rows.append(row)
    keys = list(dict.fromkeys(key for row in rows for key in row))
    limits.check("feature cells", len(rows) * (len(keys) - 1), name)
    columns = [
        (f"{key} attribute" if key == ID else key, [r.get(key) for r in rows]) for key in keys
    ]
    ends = [(str(source), str(target)) for source, target in edges]
    table = Table.of(name, [(ID, ids), *columns])
    return table, _edges(name, *zip(*ends, strict=True)) if ends else None


def from_graphml(name: str, content: IO[bytes]) -> Pair:
    """NetworkX's reader would merge repeated ids and invent the nodes that an edge names."""
    from defusedxml.ElementTree import iterparse

    titles, defaults, nodes, edges = {}, {}, [], []
    for _, element in iterparse(content):
        tag = element.tag.rpartition("}")[2]
        if tag == "key" and element.get("for", "all") in ("node", "all"):
            if title := element.get("attr.name"):
                titles[element.get("id")] = title
                if (default := element.findtext("{*}default")) is not None:
                    defaults[title] = default
        elif tag == "node":
            data = ((titles.get(d.get("key")), d.text) for d in element.findall("{*}data"))
            nodes.append((element.get("id", ""), defaults | {k: v for k, v in data if k}))
            limits.check("nodes", len(nodes), name)
            element.clear()
        elif tag == "edge":
            edges.append((element.get("source", ""), element.get("target", "")))
            element.clear()
    return from_records(name, nodes, edges)
