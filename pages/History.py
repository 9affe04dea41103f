"""The History page."""

from gmdash.ui import history

history.show()
