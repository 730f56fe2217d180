"""Rendering a stored plan again: as the same MP4, or as a MoviePy clip for editing."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from temprel.errors import TempRelError, import_extra
from temprel.files import atomic_path
from temprel.generators.canvas import Pixels
from temprel.generators.footage import FootageSource, read_footage
from temprel.generators.picture import pictures
from temprel.generators.plan import Plan
from temprel.generators.sound import SAMPLE_RATE_HZ, sound_seconds
from temprel.generators.video import encode
from temprel.progress import progress_bar


def render_plan(plan: str, path: str | Path, *, footage: str | Path | None = None) -> None:
    """Write the video of an item's ``plan`` field, from any tier, to a new MP4 file.

    Args:
        plan: The item's ``plan``.
        path: Where to write. It must not exist.
        footage: The folder of videos that the dataset was generated over, if any.
    """
    parsed, path = Plan.from_json(plan), Path(path)
    if path.exists():
        raise TempRelError(f"{path} exists. Remove it, or choose another name.")
    frames = progress_bar("Rendering", parsed.frames, "frames", pictures(parsed, _sources(footage)))
    with atomic_path(path) as partial:
        encode(parsed, frames, sound_seconds(parsed), partial)


def plan_clip(plan: str, *, footage: str | Path | None = None) -> Any:
    """An item's ``plan`` as a ``moviepy.VideoClip`` with sound. Frames are drawn when they are asked for."""
    moviepy = import_extra("moviepy", "moviepy", "A clip for editing")
    parsed, sources = Plan.from_json(plan), _sources(footage)
    stream: Iterator[Pixels] = iter(())
    upcoming = -1

    def frame_at(time_s: float) -> Pixels:
        nonlocal stream, upcoming
        frame = min(int(time_s * parsed.video_fps + 1e-6), parsed.frames - 1)
        if frame != upcoming:
            stream = pictures(parsed, sources, frame)
        upcoming = frame + 1
        return np.asarray(cv2.cvtColor(next(stream), cv2.COLOR_YUV2RGB_I420))

    track = np.concatenate(list(sound_seconds(parsed)))
    # MoviePy's writer expects two channels.
    sound = moviepy.AudioArrayClip(np.broadcast_to(track[:, None], (len(track), 2)), SAMPLE_RATE_HZ)
    clip = moviepy.VideoClip(frame_at, duration=parsed.duration_s).with_fps(parsed.video_fps)
    return clip.with_audio(sound.with_duration(parsed.duration_s))


def _sources(footage: str | Path | None) -> tuple[FootageSource, ...]:
    return () if footage is None else read_footage(Path(footage))
