"""The EGS page."""

from gmdash.ui import egs

egs.show()
