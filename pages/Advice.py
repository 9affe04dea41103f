"""The Advice page."""

from gmdash.ui import advice

advice.show()
