"""Reading users' text files, and writing files that are either whole or absent."""

import hashlib
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from temprel.errors import TempRelError

PARTIAL_SUFFIX = ".partial"
VIDEO_SUFFIXES = frozenset(
    {".3gp", ".asf", ".avi", ".flv", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".mxf"}
    | {".ogv", ".ts", ".vob", ".webm", ".wmv", ".3g2", ".divx", ".dv", ".f4v", ".m2t", ".qt", ".rm", ".rmvb", ".wtv"}
    # Cameras and encoders also write bare streams.
    | {".264", ".265", ".dav", ".h264", ".h265", ".hevc", ".ivf", ".m2v", ".mjpeg", ".mjpg", ".obu", ".y4m"}
)


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """Open a user's UTF-8 file, with or without a byte order mark."""
    try:
        with path.open(encoding="utf-8-sig") as stream:
            yield stream
    except FileNotFoundError as error:
        raise TempRelError(f"{error.filename}: no such file. Check the path.") from error
    except UnicodeDecodeError as error:
        raise TempRelError(f"{path}: not UTF-8 text. Save it again with the encoding UTF-8.") from error


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a temporary path that becomes ``path`` on success and is removed otherwise."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{secrets.token_hex(8)}{PARTIAL_SUFFIX}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """Write a whole UTF-8 file, or nothing."""
    with atomic_path(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="\n")


def sha256_of(path: Path) -> str:
    """The hexadecimal SHA-256 of a file's content."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
