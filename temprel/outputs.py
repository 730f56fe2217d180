"""The guard for output files: TempRel replaces only what it wrote, as the same kind, and nobody has changed since.

It knows those files by their hashes, which it lists in a hidden file in the folder that it writes to.
"""

import errno
import json
import mimetypes
import os
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from temprel.errors import TempRelError
from temprel.files import PARTIAL_SUFFIX, atomic_path, sha256_of

RECORD = ".temprel-outputs"

_FORMAT_SUFFIXES = {*mimetypes.types_map, ".jsonl", ".md", ".parquet", ".xlsx"}


class Output:
    """A kind of output, such as ``Output("report", ".html")``. A name that promises another format is refused."""

    def __init__(self, kind: str, *suffixes: str) -> None:
        self.kind = kind
        self.suffixes = suffixes

    def check(self, path: str | Path) -> None:
        """Refuse a file that may not be written. Call it before long work."""
        path = Path(path)
        if self.suffixes and path.suffix.lower() in _FORMAT_SUFFIXES.difference(self.suffixes):
            raise TempRelError(
                f"{path}: TempRel does not write {self.kind} files as {path.suffix}. "
                f"End the name in {' or '.join(self.suffixes)}."
            )
        _check_writable(path.parent)
        self._check_ours(path, self._recorded(path.parent)[path.name])

    @contextmanager
    def file(self, path: str | Path) -> Iterator[Path]:
        """Yield a temporary path, which becomes ``path`` once it is written whole."""
        path = Path(path)
        self.check(path)
        with naming_full_disk(path), atomic_path(path) as partial:
            yield partial
            self.check(path)
            self._record(path.parent, {path.name: sha256_of(partial)})

    @contextmanager
    def folder(self, out: str | Path) -> Iterator[Path]:
        """Yield an empty folder, whose files then take the place of this kind's earlier files in ``out``.

        Other files in ``out`` stay. If one is in the way, or an earlier file was edited, nothing changes.
        """
        out = Path(out)
        _check_writable(out)
        self._earlier_files(out)
        parent = out if out.is_dir() else out.absolute().parent
        parent.mkdir(parents=True, exist_ok=True)
        with naming_full_disk(out), tempfile.TemporaryDirectory(PARTIAL_SUFFIX, ".", parent) as name:
            staging = Path(name)
            yield staging
            staged = sorted(path for path in staging.rglob("*") if path.is_file())
            hashes = {path.relative_to(staging).as_posix(): sha256_of(path) for path in staged}
            earlier = self._earlier_files(out)
            for name in hashes.keys() - earlier:
                _check_writable((out / name).parent)
                self._check_ours(out / name, set(), hashes[name])
            out.mkdir(exist_ok=True)
            # The record goes first, so that a run that is cut short here can be repeated.
            self._record(out, hashes)
            for name in hashes:
                (out / name).parent.mkdir(parents=True, exist_ok=True)
                (staging / name).replace(out / name)
            for name in earlier - hashes.keys():
                (out / name).unlink()

    def _earlier_files(self, folder: Path) -> set[str]:
        recorded = {name: hashes for name, hashes in self._recorded(folder).items() if os.path.lexists(folder / name)}
        for name, hashes in recorded.items():
            self._check_ours(folder / name, hashes)
        return {name for name in recorded if (folder / name).resolve().is_relative_to(folder.resolve())}

    def _check_ours(self, path: Path, hashes: set[str], new_hash: str | None = None) -> None:
        plain = path.is_file() and not path.is_symlink()
        if not os.path.lexists(path) or (
            plain and (path.stat().st_size == 0 or sha256_of(path) in {*hashes, new_hash})
        ):
            return
        cause = "has been changed since TempRel wrote it" if hashes else f"is not an earlier {self.kind} file"
        raise TempRelError(f"{path} exists and {cause}. Move it away, or choose another name.")

    def _recorded(self, folder: Path) -> defaultdict[str, set[str]]:
        recorded = defaultdict(set)
        for line in (folder / RECORD).read_bytes().splitlines() if (folder / RECORD).is_file() else ():
            with suppress(ValueError, TypeError):  # A line that a crash cut short.
                kind, name, sha256 = map(str, json.loads(line))
                if kind == self.kind:
                    recorded[name].add(sha256)
        return recorded

    def _record(self, folder: Path, hashes: Mapping[str, str]) -> None:
        """Appending needs no lock, so jobs may write into one folder at the same time."""
        recorded = self._recorded(folder)
        entries = [[self.kind, name, sha256] for name, sha256 in hashes.items() if sha256 not in recorded[name]]
        with (folder / RECORD).open("a", encoding="utf-8") as stream:
            stream.write("".join("\n" + json.dumps(entry) for entry in entries))


RESULTS = Output("results", ".parquet")
PER_ITEM = Output("per-item", ".jsonl", ".json", ".txt")
REPORT = Output("report", ".html", ".htm")
PLOT = Output("plot", ".pdf", ".svg", ".png")
FIGURE = Output("figure")


@contextmanager
def naming_full_disk(place: str | Path, remedy: str = "Free some space, or write elsewhere.") -> Iterator[None]:
    """A failed write does not say which file it was for."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise TempRelError(f"{place}: {os.strerror(error.errno)}. {remedy}") from error


def _check_writable(folder: Path) -> None:
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise TempRelError(f"{nearest} is a file, where a folder is needed. Choose another name.")
    if not os.access(nearest, os.W_OK):
        raise TempRelError(f"{nearest}: this folder cannot be written to. Choose another.")
