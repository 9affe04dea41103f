"""The pinned upstream files, listed in files.csv."""

import csv
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class RemoteFile:
    path: str  # below the mirror or the download folder
    size: int
    sha256: str
    url: str


_PINNED = {
    row["path"]: RemoteFile(row["path"], int(row["size"]), row["sha256"], row["url"])
    for row in csv.DictReader(Path(__file__).with_suffix(".csv").read_text("utf-8").splitlines())
}


def pinned(*paths: str) -> tuple[RemoteFile, ...]:
    return tuple(_PINNED[path] for path in paths)
