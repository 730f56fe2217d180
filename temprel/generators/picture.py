"""A plan's pictures: a background, and over it the actors and their mishaps."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import count
from typing import TypeVar

from temprel.generators.art import actor_image, mishap_image
from temprel.generators.backgrounds import backgrounds, jolt_px
from temprel.generators.canvas import Pixels, Sprite, even, split_planes
from temprel.generators.cast import KINDS
from temprel.generators.footage import FootageSource
from temprel.generators.plan import LEFT, SLIDE_FRAMES, Actor, Effect, Plan

Timed = TypeVar("Timed", Actor, Effect)

_FEET = 0.93
_MISHAP_SIDE = 1.8
_SETTLE_S = 0.75
# The share of an actor's square that is off screen, one and two frames outside its span.
_OFF_SCREEN = (0.62, 0.86)


def actor_size_px(plan: Plan, actor: Actor) -> int:
    return even(actor.size_pct * plan.height / 100)


def is_mirrored(actor: Actor) -> bool:
    """The art has animals face left, so one on the left is turned toward the thing beside it."""
    return KINDS[actor.kind].group == "animal" and actor.side == LEFT


def actor_corner(plan: Plan, actor: Actor, frame: int) -> tuple[int, int]:
    """The top left corner of an actor's square. Inside its span, the square lies wholly in its half of the picture."""
    size = actor_size_px(plan, actor)
    inside = min(frame - actor.start_frame, actor.end_frame - 1 - frame)
    phase = frame / plan.video_fps + actor.kind
    if inside < 0:
        from_edge = -_OFF_SCREEN[-inside - 1] * size
    else:
        free = plan.width / 2 - size
        settled = 1 - (1 - min(1, inside / (_SETTLE_S * plan.video_fps))) ** 2
        from_edge = settled * free * (0.62 + 0.25 * math.sin(0.7 * phase))
    hop = 0.025 * abs(math.sin(3 * phase)) if KINDS[actor.kind].group == "animal" else 0
    x = even(from_edge)
    return x if actor.side == LEFT else plan.width - size - x, even((_FEET - hop) * plan.height) - size


def mishap_square(plan: Plan, actor: Actor, x: int, y: int) -> tuple[int, int, int]:
    """Left, top and side of a mishap's picture, around the animal whose corner is at ``x``, ``y``."""
    size = actor_size_px(plan, actor)
    side = even(_MISHAP_SIDE * size)
    return x - even((side - size) / 2), y + size - side, side


def pictures(plan: Plan, footage: Sequence[FootageSource] = (), start_frame: int = 0) -> Iterator[Pixels]:
    """Each frame from ``start_frame`` on, as a new packed I420 array."""
    actors = _current(plan.actors, SLIDE_FRAMES, start_frame)
    effects = _current(plan.effects, 0, start_frame)
    for frame, packed in enumerate(backgrounds(plan, footage, start_frame), start_frame):
        planes = split_planes(packed)
        active = {effect.what: effect for effect in next(effects)}
        lift = jolt_px(plan, active["shake"], frame)[1] if "shake" in active else 0
        for actor in next(actors):
            x, y = actor_corner(plan, actor, frame)
            size, mirrored = actor_size_px(plan, actor), is_mirrored(actor)
            if "mishap" in active and KINDS[actor.kind].group == "animal":
                left, top, side = mishap_square(plan, actor, x, y - lift)
                _mishap_sprite(actor.kind, active["mishap"].value, size, side, mirrored).draw(planes, left, top)
            else:
                _actor_sprite(actor.kind, actor.mat, size, mirrored).draw(planes, x, y - lift)
        yield packed


def _current(rows: Sequence[Timed], margin: int, start_frame: int) -> Iterator[list[Timed]]:
    """For each frame, the rows (sorted by start) that are within ``margin`` frames of it."""
    waiting, active = list(reversed(rows)), []
    for frame in count(start_frame):
        while waiting and waiting[-1].start_frame - margin <= frame:
            active.append(waiting.pop())
        active = [row for row in active if frame < row.end_frame + margin]
        yield active


@lru_cache(maxsize=16)
def _actor_sprite(kind: int, mat: int, size_px: int, mirrored: bool) -> Sprite:
    return Sprite.of(actor_image(kind, mat, size_px, mirrored))


@lru_cache(maxsize=4)
def _mishap_sprite(kind: int, mishap: int, size_px: int, side_px: int, mirrored: bool) -> Sprite:
    return Sprite.of(mishap_image(kind, mishap, size_px, side_px, mirrored))
