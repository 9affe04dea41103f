"""The Shift page."""

from gmdash.ui import shift

shift.show()
