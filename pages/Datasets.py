"""The Datasets page."""

from gmdash.ui import datasets

datasets.show()
