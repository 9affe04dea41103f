"""The Lessons page."""

from gmdash.ui import lessons

lessons.show()
