"""The Methods page."""

from gmdash.ui import methods

methods.show()
