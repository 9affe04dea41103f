"""Graphs: the catalogue, its downloads and generators, and node splits."""

from gmdash.datasets.base import Dataset
from gmdash.datasets.catalogue import DATASETS
from gmdash.datasets.graph import UNLABELLED, Graph
from gmdash.datasets.source import Source
from gmdash.datasets.splits import SPLITS, Split, Splitter

__all__ = ["DATASETS", "SPLITS", "UNLABELLED", "Dataset", "Graph", "Source", "Split", "Splitter"]
