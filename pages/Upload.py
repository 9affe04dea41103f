"""The Upload page."""

from gmdash.ui import upload

upload.show()
