"""Saving keyframes: a folder for each video, in which only TempRel's own unchanged files are ever replaced."""

import hashlib
import json
import os
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from temprel.errors import TempRelError
from temprel.files import PARTIAL_SUFFIX, sha256_of
from temprel.keyframes.result import Keyframes
from temprel.keyframes.sheet import ContactSheet
from temprel.progress import progress_bar

RECORD = "keyframes.json"
SHEET = "contact-sheet.jpg"

_AUTHOR = "temprel select"
_SEAL = "record_sha256"


def save_keyframes(keyframes: Keyframes, out: str | os.PathLike[str]) -> Keyframes:
    """Write full-size frames, a contact sheet and JSON into the video's own folder under ``out``.

    An earlier selection from the same video is replaced. A file in the way that TempRel did not write, or that has
    been edited since, is an error, and then nothing changes.

    Returns:
        The same keyframes, with their paths.
    """
    folder = Path(out) / _folder_name(keyframes)
    frames = tuple(
        replace(frame, path=folder / f"frame-{frame.frame_index:07d}-{frame.time_s:.3f}s.png") for frame in keyframes
    )
    saved = replace(keyframes, frames=frames, folder=folder)
    Path(out).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(PARTIAL_SUFFIX, ".", out) as staging:
        hashes = _write(saved, Path(staging))
        earlier = _own_files(folder)
        for name in (*hashes, RECORD):
            target = folder / name
            # A file that equals the new one is left by an interrupted run, and replacing it loses nothing.
            if os.path.lexists(target) and target not in earlier and not _has_hash(target, hashes.get(name)):
                raise TempRelError(f"{target} is not as TempRel wrote it. Move it away, or choose another --out.")
        folder.mkdir(exist_ok=True)
        for path in earlier - {folder / RECORD}:
            path.unlink()
        for name in (*hashes, RECORD):
            Path(staging, name).replace(folder / name)
    return saved


def _folder_name(keyframes: Keyframes) -> str:
    """The video's name and a digest of its place and content, so that namesakes stay apart across runs too."""
    identity = os.fsencode(keyframes.video.resolve()) + keyframes.measurement.video_sha256.encode()
    return f"{keyframes.video.stem[:60]}-{hashlib.sha256(identity).hexdigest()[:8]}"


def _write(keyframes: Keyframes, staging: Path) -> dict[str, str]:
    """Write every file, and return the pictures' hashes by name."""
    sheet = ContactSheet(keyframes)
    names = [frame.path.name for frame in keyframes if frame.path]
    with progress_bar(f"Saving {keyframes.video.name}", len(names), "frames", keyframes.iter_images()) as images:
        for name, image in zip(names, images, strict=True):
            image.save(staging / name, compress_level=1)
            sheet.add(image)
    sheet.render().save(staging / SHEET, quality=90, subsampling=0)
    hashes = {name: sha256_of(staging / name) for name in (*names, SHEET)}
    measurement = keyframes.measurement
    record = keyframes.to_dict() | {
        "query": keyframes.query,
        "fps": measurement.fps,
        "duration_s": measurement.duration_s,
        "video_sha256": measurement.video_sha256,
        "written_by": _AUTHOR,
        "sha256": hashes,
    }
    (staging / RECORD).write_text(json.dumps(_sealed(record), indent=2) + "\n", encoding="utf-8")
    return hashes


def _sealed(record: dict[str, Any]) -> dict[str, Any]:
    """The record with a digest of its other fields, which shows whether anyone has edited them."""
    fields = {name: value for name, value in record.items() if name != _SEAL}
    return fields | {_SEAL: hashlib.sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()}


def _own_files(folder: Path) -> set[Path]:
    """The unedited record of an earlier run in this folder, and those of its files that are unchanged."""
    try:
        record = json.loads((folder / RECORD).read_bytes())
        hashes = dict(record["sha256"]) if record["written_by"] == _AUTHOR and record == _sealed(record) else None
    except (OSError, ValueError, KeyError, TypeError):
        return set()
    if hashes is None:
        return set()
    return {folder / RECORD, *(path for path in folder.iterdir() if _has_hash(path, hashes.get(path.name)))}


def _has_hash(path: Path, sha256: str | None) -> bool:
    return sha256 is not None and path.is_file() and not path.is_symlink() and sha256_of(path) == sha256
