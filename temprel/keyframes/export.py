"""Saving keyframes: a folder for each selection, so that one never replaces another."""

import hashlib
import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from temprel.files import sha256_of
from temprel.keyframes.request import IMAGE_FORMATS
from temprel.keyframes.result import Keyframes
from temprel.keyframes.sheet import ContactSheet
from temprel.measure.scan import frame_bar
from temprel.outputs import Output

RECORD = "keyframes.json"
SHEET = "contact-sheet.jpg"

_OUTPUT = Output("keyframes")


def save_keyframes(keyframes: Keyframes, out: Path, image_format: str, max_side: int | None) -> Keyframes:
    """Write the frames, a contact sheet and JSON into a folder of their own under ``out``.

    Returns:
        The same keyframes, with their paths.
    """
    folder = out / _folder_name(keyframes, image_format, max_side)
    suffix, encoding = IMAGE_FORMATS[image_format]
    names = [f"frame-{frame.frame_index:07d}-{frame.time_s:.3f}s{suffix}" for frame in keyframes]
    frames = tuple(replace(frame, path=folder / name) for frame, name in zip(keyframes, names, strict=True))
    saved = replace(keyframes, frames=frames, folder=folder)
    sheet = ContactSheet(keyframes)
    with _OUTPUT.folder(folder) as staging:
        with frame_bar("Saving", keyframes.video, len(names)) as bar:
            for name, image in zip(names, keyframes.iter_images(max_side), strict=True):
                image.save(staging / name, **encoding)
                sheet.add(image)
                bar.update()
        sheet.render().save(staging / SHEET, quality=90, subsampling=0)
        record = _record(saved) | {"sha256": {name: sha256_of(staging / name) for name in (*names, SHEET)}}
        (staging / RECORD).write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
    return saved


def _record(keyframes: Keyframes) -> dict[str, Any]:
    measurement = keyframes.measurement
    return keyframes.to_dict() | {
        "fps": measurement.fps,
        "start_s": measurement.start_s,
        "duration_s": measurement.duration_s,
        "video_sha256": measurement.video_sha256,
    }


def _folder_name(keyframes: Keyframes, *settings: object) -> str:
    """The video's name, the query's first words, and a digest of the video's place and of the whole result."""
    identity = json.dumps([_record(keyframes) | {"video": str(keyframes.video.resolve()), "warnings": []}, settings])
    words = "-".join(re.findall(r"\w+", (keyframes.query or "").lower()))
    # File names are limited in bytes, and a letter takes up to four.
    parts = (keyframes.video.stem[:36], words[:24].rstrip("-"), hashlib.sha256(identity.encode()).hexdigest()[:8])
    return "-".join(filter(None, parts))
