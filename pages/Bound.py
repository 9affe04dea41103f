"""The Bound page."""

from gmdash.ui import bound

bound.show()
