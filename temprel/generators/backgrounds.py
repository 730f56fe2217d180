"""What lies behind the actors in each frame: a panned panorama, a user's footage, or a title card."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from temprel.errors import TempRelError
from temprel.generators import scenery
from temprel.generators.art import emoji_image
from temprel.generators.canvas import PLANE_SHIFTS, Pixels, Planes, Sprite, even, planes_of, split_planes
from temprel.generators.footage import FootageSource
from temprel.generators.plan import Effect, Plan, Shot

# Heights a second at which a title card scrolls: its flow is then above that of a shake in any place.
_CARD_SPEED = 0.65
_SHAKE_RADIANS_A_SECOND = 10


def backgrounds(plan: Plan, footage: Sequence[FootageSource], start_frame: int) -> Iterator[Pixels]:
    """Each frame's background from ``start_frame`` on, as a new packed I420 array."""
    sources = {source.sha256: source for source in footage}
    if missing := [digest for digest in plan.footage if digest not in sources]:
        raise TempRelError(
            f"{plan.video_id} plays over footage with SHA-256 {missing[0]}. Pass the folder that has it."
        )
    overrides = {
        frame: effect
        for effect in plan.effects
        if effect.what in ("shake", "card")
        for frame in range(effect.start_frame, effect.end_frame)
    }
    for shot, end_frame in zip(plan.shots, plan.shot_ends(), strict=True):
        frames = range(max(shot.start_frame, start_frame), end_frame)
        if not frames:
            continue
        if plan.footage:
            filmed = _filmed(plan, shot, end_frame, sources[plan.footage[shot.place]])
            views = ((planes, 0) for planes in islice(filmed, frames.start - shot.start_frame, None))
        else:
            painted = _painted(plan, shot)
            views = ((painted, camera_px(plan, shot, frame)) for frame in frames)
        for frame, (planes, x) in zip(frames, views, strict=False):
            effect = overrides.get(frame)
            if effect and effect.what == "card":
                planes, x = _card(plan.width, plan.height), even(_CARD_SPEED * plan.height * frame / plan.video_fps)
            elif effect:
                across, down = jolt_px(plan, effect, frame)
                planes, x = _raised(planes, down), x + across
            yield _window(planes, x, plan.width)


def jolt_px(plan: Plan, shake: Effect, frame: int) -> tuple[int, int]:
    """How far a shake throws the camera across and down. It circles, so that it is never at rest."""
    radius, angle = shake.value * plan.height / 1000, _SHAKE_RADIANS_A_SECOND * frame / plan.video_fps
    return even(radius * math.cos(angle)), even(radius * (1 + math.sin(angle)))


def camera_px(plan: Plan, shot: Shot, frame: int) -> int:
    travelled = shot.pan * plan.height / 1000 * (frame - shot.start_frame) / plan.video_fps
    return even(shot.seed / 10_000 * scenery.SCREENS * plan.width + travelled)


def _window(source: Planes, x: int, width: int) -> Pixels:
    """``width`` columns from ``x`` on, wrapping around."""
    height, around = source[0].shape
    packed = np.empty((height * 3 // 2, width), np.uint8)
    x %= around
    before_seam = min(width, around - x)
    for target, plane, shift in zip(split_planes(packed), source, PLANE_SHIFTS, strict=True):
        target[:, : before_seam >> shift] = plane[:, x >> shift : (x + before_seam) >> shift]
        target[:, before_seam >> shift :] = plane[:, : (width - before_seam) >> shift]
    return packed


def _raised(planes: Planes, rows: int) -> Planes:
    """Moved up, with the last row repeated below."""
    y, u, v = (
        plane.take(np.arange(len(plane)) + (rows >> shift), axis=0, mode="clip")
        for plane, shift in zip(planes, PLANE_SHIFTS, strict=True)
    )
    return y, u, v


def _painted(plan: Plan, shot: Shot) -> Planes:
    y, u, v = (plane.copy() for plane in _bare(shot.place, shot.seed % scenery.VIEWS, plan.width, plan.height))
    for prop in scenery.props(shot.place, shot.seed, plan.clutter, plan.width, plan.height):
        for x in (prop.x, prop.x - y.shape[1]):
            _prop_sprite(prop.emoji, prop.size_px).draw((y, u, v), x, prop.y)
    return y, u, v


@lru_cache(maxsize=48)
def _bare(place: int, view: int, width: int, height: int) -> Planes:
    return planes_of(scenery.panorama(place, view, width, height))


@lru_cache(maxsize=128)
def _prop_sprite(emoji: str, size_px: int) -> Sprite:
    return Sprite.of(emoji_image(emoji, size_px))


@lru_cache(maxsize=1)
def _card(width: int, height: int) -> Planes:
    """Broad bands and large letters: optical flow cannot follow fine print that moves this fast."""
    across, down = np.meshgrid(np.arange(width) / width, np.arange(height) / height)
    glow = 0.5 + 0.5 * np.sin(6 * np.pi * across) * np.cos(3 * np.pi * down)
    picture = Image.fromarray((np.array([70, 0, 30]) + glow[..., None] * [185, 170, 60]).astype(np.uint8))
    font = ImageFont.load_default(width // 8)
    ImageDraw.Draw(picture).text((width / 2, height / 2), "COMING UP", "white", font, "mm", stroke_width=width // 320)
    return planes_of(np.asarray(picture))


def _filmed(plan: Plan, shot: Shot, end_frame: int, source: FootageSource) -> Iterator[Planes]:
    """A stretch of a source at the plan's frame rate, cropped to fill the picture. A short source repeats."""
    from temprel.media.decode import sample_frames

    spare_s = max(0.0, source.duration_s - (end_frame - shot.start_frame) / plan.video_fps)
    start_s = spare_s * shot.seed / 10_000
    while True:
        shown = 0
        for frame in sample_frames(source.path, plan.video_fps, start_s=start_s):
            planes = planes_of(_cover(frame.rgb(), plan.width, plan.height))
            # A source slower than the plan holds each frame for several ticks.
            for _ in range(max(1, int((frame.time_s - start_s) * plan.video_fps) + 1 - shown)):
                shown += 1
                yield planes
        if not shown and not start_s:
            raise TempRelError(f"{source.path}: no frame can be read. Remove it from the footage.")
        start_s = 0.0


def _cover(rgb: Pixels, width: int, height: int) -> Pixels:
    scale = min(rgb.shape[1] / width, rgb.shape[0] / height)
    rows, columns = max(1, round(height * scale)), max(1, round(width * scale))
    top, left = (rgb.shape[0] - rows) // 2, (rgb.shape[1] - columns) // 2
    kept = rgb[top : top + rows, left : left + columns]
    return np.asarray(cv2.resize(kept, (width, height), interpolation=cv2.INTER_AREA))
