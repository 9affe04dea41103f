"""The Report page."""

from gmdash.ui import report

report.show()
