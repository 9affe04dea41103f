"""The Benchmarks page."""

from gmdash.ui import benchmarks

benchmarks.show()
