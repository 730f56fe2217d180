"""Output files that replace earlier output of the same kind, and nothing else."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from temprel.errors import TempRelError
from temprel.files import atomic_path

# Each kind of output carries its mark near its start or its end.
PER_ITEM_MARK = b'"localization_auc":'
RESULTS_MARK = b"temprel-results"
REPORT_MARK = b'<meta name="generator" content="TempRel'
PICTURE_MARK = b"Made by temprel show"
_REACH_BYTES = 1 << 20


def check_output(path: Path, mark: bytes) -> None:
    """Refuse a path that holds anything but a file with this mark. Call it before long work."""
    if not path.exists():
        return
    if path.is_file():
        size = path.stat().st_size
        with path.open("rb") as stream:
            head = stream.read(_REACH_BYTES)
            stream.seek(max(0, size - _REACH_BYTES))
            if size == 0 or mark in head or mark in stream.read():
                return
    raise TempRelError(f"{path}: exists, and is not earlier output of this kind. Choose another name, or remove it.")


@contextmanager
def output_path(path: Path, mark: bytes) -> Iterator[Path]:
    """``atomic_path`` after ``check_output``."""
    check_output(path, mark)
    with atomic_path(path) as partial:
        yield partial
