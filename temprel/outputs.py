"""Output files that replace earlier output of the same kind, and nothing else."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from temprel.errors import TempRelError
from temprel.files import atomic_path


class Mark(NamedTuple):
    """How a kind of output is known: it starts with ``opening``, and holds ``text`` near its start or its end.

    The text alone would also match a script or a note that merely mentions it.
    """

    opening: bytes | tuple[bytes, ...]
    text: bytes


ITEM_LINE_OPENING = b'{"id": '
PER_ITEM_MARK = Mark(ITEM_LINE_OPENING, b'"localization_auc":')
RESULTS_MARK = Mark(b"PAR1", b"temprel-results")
REPORT_MARK = Mark(b"<!doctype html>", b'<meta name="generator" content="TempRel')
PICTURE_MARK = Mark((b"\x89PNG", b"<?xml", b"%PDF", b"GIF8", b"\0\0\0"), b"Made by temprel show")
_REACH_BYTES = 1 << 20


def check_output(path: Path, mark: Mark) -> None:
    """Refuse a path that holds anything but a file with this mark. Call it before long work."""
    if not path.exists():
        return
    if path.is_file():
        size = path.stat().st_size
        with path.open("rb") as stream:
            head = stream.read(_REACH_BYTES)
            stream.seek(max(0, size - _REACH_BYTES))
            if size == 0 or (head.startswith(mark.opening) and (mark.text in head or mark.text in stream.read())):
                return
    raise TempRelError(f"{path}: exists, and is not earlier output of this kind. Choose another name, or remove it.")


@contextmanager
def output_path(path: Path, mark: Mark) -> Iterator[Path]:
    """``atomic_path`` after ``check_output``."""
    check_output(path, mark)
    with atomic_path(path) as partial:
        yield partial
