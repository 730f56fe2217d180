"""The cache of measurements: named arrays in files that are whole, checked and never pickled.

An entry's name is a digest of everything that decides its content, so entries are never updated, and two processes
that write the same one write the same thing.
"""

import functools
import hashlib
import io
import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import platformdirs
from numpy.typing import ArrayLike, NDArray

from temprel.files import atomic_path, sha256_of
from temprel.progress import notice

Key: TypeAlias = tuple[str | int | float, ...]
Arrays: TypeAlias = dict[str, NDArray[Any]]

# The format of entries. Raising it loses models' replies too, so code that measures puts its own version in its keys.
_VERSION = 1
_ENTRY_NAME = re.compile(r"(?P<kind>[a-z]+)-[0-9a-f]{40,}\.entry")
_CHECKSUM_BYTES = 32


@dataclass(frozen=True, slots=True)
class CacheUsage:
    """How much the entries of one kind take."""

    kind: str
    entries: int
    size_bytes: int


def cache_folder() -> Path:
    """``$TEMPREL_CACHE``, or else the system's usual place for caches."""
    return Path(os.environ.get("TEMPREL_CACHE") or platformdirs.user_cache_dir("temprel")).expanduser()


def content_digest(path: Path) -> str:
    """The SHA-256 of a file, which a process reads again only when the file has changed."""
    status = path.stat()
    return _digest(path.resolve(), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@functools.lru_cache(maxsize=1024)
def _digest(path: Path, *_status: int) -> str:
    return sha256_of(path)


def read_entry(kind: str, key: Key) -> Arrays | None:
    """The arrays of an entry, or None if it is missing or damaged."""
    return _read(_path_of(kind, key))


def read_parts(kind: str, key: Key) -> Iterator[Arrays]:
    """The arrays of every sound entry that was written as a part of ``key``, in the order of their names."""
    paths = _path_of(kind, key, "*")
    return filter(None, map(_read, sorted(paths.parent.glob(paths.name))))


def write_entry(kind: str, key: Key, arrays: Mapping[str, ArrayLike], part: str = "") -> None:
    """Store an entry. A cache that cannot be written costs time, but does not stop the work.

    Args:
        kind: What ``temprel cache`` calls it.
        key: Everything that decides its content.
        arrays: Its content.
        part: Hexadecimal digits that tell it from the key's other entries, for results that arrive bit by bit.
    """
    path = _path_of(kind, key, part)
    payload = io.BytesIO()
    np.savez(payload, allow_pickle=False, **arrays)
    try:
        with atomic_path(path) as partial:
            partial.write_bytes(payload.getvalue() + _checksum(path, payload.getvalue()))
    except OSError as error:
        _report_unwritable(cache_folder(), error.strerror)


def trim_entries(kind: str, most_bytes: int) -> None:
    """Delete the oldest entries of a kind, until the rest take no more than ``most_bytes``."""
    # Another process may be deleting too, or the cache may be read-only.
    with suppress(OSError):
        statuses = {path: path.stat() for _, path in _entries(kind)}
        for path in sorted(statuses, key=lambda path: -statuses[path].st_mtime_ns):
            most_bytes -= statuses[path].st_size
            if most_bytes < 0:
                path.unlink()


def cache_usage() -> list[CacheUsage]:
    """The number and size of the entries of each kind."""
    sizes: dict[str, list[int]] = {}
    for kind, path in _entries():
        with suppress(FileNotFoundError):
            sizes.setdefault(kind, []).append(path.stat().st_size)
    return [CacheUsage(kind, len(sizes[kind]), sum(sizes[kind])) for kind in sorted(sizes)]


def clear_cache() -> list[CacheUsage]:
    """Delete every entry, and nothing else that lies in the folder. Returns what was there."""
    usage = cache_usage()
    for _, path in _entries():
        path.unlink(missing_ok=True)
    return usage


def _read(path: Path) -> Arrays | None:
    try:
        content = path.read_bytes()
    except OSError:
        return None
    payload, checksum = content[:-_CHECKSUM_BYTES], content[-_CHECKSUM_BYTES:]
    if checksum != _checksum(path, payload):
        return None
    with np.load(io.BytesIO(payload), allow_pickle=False) as arrays:
        return dict(arrays)


def _path_of(kind: str, key: Key, part: str = "") -> Path:
    digest = hashlib.sha256(json.dumps([_VERSION, *key]).encode()).hexdigest()[:40]
    return cache_folder() / digest[:2] / f"{kind}-{digest}{part}.entry"


def _checksum(path: Path, payload: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + payload).digest()


def _entries(kind: str = "*") -> Iterator[tuple[str, Path]]:
    for path in cache_folder().glob(f"??/{kind}-*.entry"):
        if match := _ENTRY_NAME.fullmatch(path.name):
            yield match["kind"], path


@functools.cache
def _report_unwritable(folder: Path, reason: str | None) -> None:
    notice(f"The cache in {folder} cannot be written ({reason}). Set TEMPREL_CACHE to a folder that can.")
