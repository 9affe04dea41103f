"""A graph named by value, so that it can be part of a key and be loaded in any process."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from gmdash.datasets.base import Dataset
from gmdash.datasets.download import fetch
from gmdash.datasets.graph import Graph


@dataclass(frozen=True)
class Source:
    dataset: Dataset
    largest_component: bool = False

    @property
    def label(self) -> str:
        return self.dataset.name + (" (largest component)" if self.largest_component else "")

    def identity(self) -> dict[str, Any]:
        return self.dataset.identity() | {"largest_component": self.largest_component}

    def load(self) -> Graph:
        return _load(self)


@lru_cache(maxsize=4)
def _load(source: Source) -> Graph:
    graph = source.dataset.build(fetch(source.dataset.files))
    return graph.largest_component() if source.largest_component else graph
