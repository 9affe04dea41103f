"""The Missingness page."""

from gmdash.ui import missingness

missingness.show()
