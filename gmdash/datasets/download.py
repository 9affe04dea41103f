"""Find a dataset's files in the mirror or download them. Only verified files are returned."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from gmdash import paths
from gmdash.datasets.files import RemoteFile
from gmdash.errors import InputError

Progress = Callable[[int, int], None]  # bytes received, bytes in all
TIMEOUT_SECONDS = 20


def fetch(files: Sequence[RemoteFile], progress: Progress | None = None) -> list[Path]:
    """Local paths of `files`. `progress` is called only while downloading, and may raise."""
    found = {file: _local_copy(file) for file in files}
    wanted = [file for file, path in found.items() if path is None]
    total, received = sum(file.size for file in wanted), 0

    def advance(size: int) -> None:
        nonlocal received
        received += size
        if progress:
            progress(received, total)

    return [path or _download(file, advance) for file, path in found.items()]


def bytes_to_download(files: Sequence[RemoteFile]) -> int:
    """A quick look that checks no hashes."""
    folders = [folder for folder in (paths.mirror(), _downloads()) if folder]
    return sum(f.size for f in files if not any((at / f.path).is_file() for at in folders))


def _downloads() -> Path:
    return paths.home() / "data"


def _intact(path: Path, file: RemoteFile) -> bool:
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest() == file.sha256


def _local_copy(file: RemoteFile) -> Path | None:
    mirror = paths.mirror()
    try:
        if mirror and (path := mirror / file.path).is_file():
            if not _intact(path, file):
                raise InputError(
                    f"{file.path} in GMDASH_DATA has the wrong hash, so it was not read. "
                    f"Replace it with {file.url}, or unset GMDASH_DATA to download it."
                )
            return path
        if (path := _downloads() / file.path).is_file():
            if _intact(path, file):
                return path
            path.unlink()
    except OSError as error:
        raise InputError(f"Cannot read {file.path}: {error.strerror}.") from None
    return None


def _download(file: RemoteFile, advance: Callable[[int], None]) -> Path:
    import pooch
    import requests

    def receive(url: str, output: str, _: Any) -> None:
        advance(0)
        with (
            requests.get(url, stream=True, timeout=TIMEOUT_SECONDS) as response,
            open(output, "wb") as content,
        ):
            response.raise_for_status()
            for chunk in response.iter_content(1 << 16):
                content.write(chunk)
                advance(len(chunk))
                if content.tell() > file.size:
                    break  # it cannot be the pinned file, and the hash check will say so

    target = _downloads() / file.path
    pooch.get_logger().setLevel("WARNING")
    try:
        # pooch writes to a temporary file, and moves it into place only if the hash is right.
        pooch.retrieve(
            file.url, f"sha256:{file.sha256}", target.name, target.parent, downloader=receive
        )
    except requests.exceptions.ChunkedEncodingError:
        problem = "the download was cut off. Try again"
    except requests.HTTPError as error:
        problem = f"the server answered {error.response.status_code}. Try again later"
    except requests.RequestException:
        problem = "the server could not be reached. Check your network and try again"
    except ValueError:
        problem = "what arrived has the wrong hash and was discarded. Try again"
    except OSError as error:
        problem = f"it could not be saved ({error.strerror}). Set GMDASH_HOME to a writable folder"
    else:
        return target
    raise InputError(
        f"Could not download {file.path}: {problem}, or save {file.url} as {file.path} in a "
        "folder and point GMDASH_DATA at it. synthetic and breast-cancer need no download."
    )
