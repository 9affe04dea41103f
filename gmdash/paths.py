"""Where gmdash keeps and finds files."""

import os
from pathlib import Path

import platformdirs

private = False  # whether those who read messages are strangers to this machine


def home() -> Path:
    """The folder for results and downloads."""
    return Path(os.environ.get("GMDASH_HOME") or platformdirs.user_data_dir("gmdash")).expanduser()


def mirror() -> Path | None:
    """The read-only data mirror, if one is named."""
    folder = os.environ.get("GMDASH_DATA")
    return Path(folder).expanduser() if folder else None


def shown(path: Path) -> str:
    return path.name if private else str(path)
