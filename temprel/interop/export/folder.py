"""An export's folder. It takes the place of an earlier, unchanged export, and of nothing else."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from temprel.errors import TempRelError
from temprel.files import PARTIAL_SUFFIX, sha256_of

# Hidden, so that *.json names the exported files alone.
RECORD = ".temprel-export.json"


@contextmanager
def export_folder(out: Path) -> Iterator[Path]:
    """Yield an empty folder, whose files move into ``out`` once all are written."""
    _earlier_files(out)
    out.absolute().parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(PARTIAL_SUFFIX, ".", out.absolute().parent) as name:
        staging = Path(name)
        yield staging
        hashes = {path.relative_to(staging).as_posix(): sha256_of(path) for path in _files_in(staging)}
        (staging / RECORD).write_text(json.dumps({"sha256": hashes}, indent=1) + "\n", encoding="utf-8")
        for path in _earlier_files(out):
            path.unlink()
        # The record goes first, so that an export that is cut short here can still be replaced.
        for name in (RECORD, *hashes):
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            (staging / name).replace(out / name)


def _files_in(folder: Path) -> list[Path]:
    # Python leaves byte code beside a task's module when lmms-eval imports it.
    return sorted(path for path in folder.rglob("*") if not path.is_dir() and path.parent.name != "__pycache__")


def _earlier_files(out: Path) -> list[Path]:
    """Every file in the folder but the record, after checking that an export wrote each as it now is."""
    if out.is_file():
        raise TempRelError(f"{out} is a file. Name a folder for --out.")
    files = _files_in(out)
    try:
        hashes = dict(json.loads((out / RECORD).read_bytes())["sha256"])
        files.remove(out / RECORD)
    except (OSError, ValueError, KeyError, TypeError):
        hashes = {}
    for path in files:
        name = path.relative_to(out).as_posix()
        if name not in hashes or hashes[name] != sha256_of(path):
            raise TempRelError(f"{path} is not as temprel export wrote it. Move it away, or choose another --out.")
    return files
