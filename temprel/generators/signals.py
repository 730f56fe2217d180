"""What is on screen at each candidate, and the curves of motion, change and audio that follow from it.

The constants are fitted to curves measured from rendered validation videos; docs/validity.md has the method.
"""

from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from temprel.generators.plan import Plan
from temprel.generators.sound import EFFECT_MEAN_LEVEL, ambient_level

Curve = NDArray[np.float32]
Indices = NDArray[np.intp]

# Flow in pixels: of a still camera, for each 100 of pan, for the area of actors, for that of sliding ones, at a cut.
# A second apart, a sliding actor has moved too far for the flow to follow.
_FLOW_AT_ONE_FPS = (1.44, 2.14, 0.75, 0.14, 1.1)
_FLOW_AT_FOUR_FPS = (0.16, 0.56, 1.33, 2.69, 1.1)
_EFFECT_FLOW = {"shake": 3.2, "card": 8.6}
# What each of ``change_causes`` adds to the change between thumbnails. Cuts are fitted at one candidate a second and
# effects at four, where they occur. A title card counts as a cut to another place.
_CHANGE_AT_ONE_FPS = (0.0125, 0.042, 0.05, 0.206, 0.026, 0.046, 0.004, 0.054, 0.206, 0.012)
_CHANGE_AT_FOUR_FPS = (0.0001, 0.011, 0.05, 0.206, 0.046, 0.062, 0.031, 0.054, 0.206, 0.012)


@dataclass(frozen=True)
class Screen:
    """A plan sampled at its candidates.

    Attributes:
        frame: The frame of each candidate.
        shot: Its shot.
        actor: Shape (2, candidates): the actor shown on each side, or -1.
        kind: Each actor's kind, and a last entry of -1 for nobody.
        size: Each actor's share of the picture's height, and a last entry of 0.
    """

    frame: Indices
    shot: Indices
    actor: Indices
    kind: Indices
    size: NDArray[np.float64]

    @classmethod
    def of(cls, plan: Plan) -> "Screen":
        step = plan.video_fps // plan.fps
        frame = np.arange(0, plan.frames, step)
        starts, ends, kinds, sides, sizes_pct, _ = np.fromiter(chain(*plan.actors), np.intp).reshape(-1, 6).T
        # Each actor's number, from one, is added where it enters and taken away where it leaves.
        changes, numbers = np.zeros((2, len(frame) + 1), np.intp), np.arange(1, len(starts) + 1)
        np.add.at(changes, (sides, -(-starts // step)), numbers)
        np.subtract.at(changes, (sides, -(-ends // step)), numbers)
        return cls(
            frame=frame,
            shot=np.searchsorted([shot.start_frame for shot in plan.shots], frame, side="right") - 1,
            actor=changes.cumsum(axis=1)[:, :-1] - 1,
            kind=np.append(kinds, -1),
            size=np.append(sizes_pct / 100, 0),
        )

    def during(self, start_frame: int, end_frame: int) -> slice:
        """The candidates among these frames."""
        return slice(*np.searchsorted(self.frame, (start_frame, end_frame)))


def simulate_motion(plan: Plan, screen: Screen, rng: np.random.Generator) -> Curve:
    """Mean optical flow since the previous candidate."""
    still, panning, moving, sliding, cutting = _FLOW_AT_ONE_FPS if plan.fps < 2 else _FLOW_AT_FOUR_FPS
    area = screen.size[screen.actor] ** 2
    slides = (np.diff(screen.actor, prepend=-1) != 0) * np.maximum(area, np.roll(area, 1, axis=1))
    motion = still + panning * np.abs([shot.pan / 100 for shot in plan.shots])[screen.shot] + moving * area.sum(axis=0)
    motion += sliding * np.convolve(slides.sum(axis=0), np.ones(3))[1:-1]
    motion[1:] += cutting * (np.diff(screen.shot) != 0)
    motion *= rng.lognormal(-0.04, 0.28, len(plan.shots))[screen.shot] * rng.lognormal(-0.07, 0.38, len(motion))
    for start, end, what, _ in plan.effects:
        if what in _EFFECT_FLOW:
            during = motion[screen.during(start, end + 1)]
            during += _EFFECT_FLOW[what] * rng.lognormal(0, 0.25) * rng.lognormal(0, 0.2, len(during))
    motion[0] = 0
    return np.asarray(motion, dtype=np.float32)


def change_causes(plan: Plan, screen: Screen) -> NDArray[np.float64]:
    """A row for each candidate: all that makes its picture differ from the one before.

    The columns are a constant, the camera's pan, a cut within a place, a cut to another place, the area of the actors,
    that of those who come or go, the same one candidate away, a shake, and the coming or going of a card or a mishap.
    """

    def changed(values: NDArray[np.generic]) -> NDArray[np.bool_]:
        return np.asarray(values != np.concatenate([values[..., :1], values[..., :-1]], axis=-1))

    shown = {what: np.zeros(len(screen.frame), bool) for what in ("shake", "card", "mishap")}
    for effect in plan.effects:
        if effect.what in shown:
            shown[effect.what][screen.during(effect.start_frame, effect.end_frame)] = True
    places, pans = np.array([(shot.place, shot.pan) for shot in plan.shots])[screen.shot].T
    cut, area = changed(screen.shot), screen.size[screen.actor] ** 2
    swapped = (changed(screen.actor) * np.maximum(area, np.roll(area, 1, axis=1))).sum(axis=0)
    actors = [area.sum(axis=0), swapped, np.convolve(swapped, [1, 0, 1])[1:-1]]
    camera = [~cut * np.sqrt(np.abs(pans) / 100), cut & ~changed(places), changed(places)]
    effects = [shown["shake"] | changed(shown["shake"]), changed(shown["card"]), changed(shown["mishap"])]
    return np.column_stack([np.ones(len(cut)), *camera, *actors, *effects])


def simulate_change(plan: Plan, screen: Screen, rng: np.random.Generator) -> Curve:
    """Mean absolute difference from the previous candidate's thumbnail, from 0 to 1."""
    change = change_causes(plan, screen) @ (_CHANGE_AT_ONE_FPS if plan.fps < 2 else _CHANGE_AT_FOUR_FPS)
    change *= rng.lognormal(-0.05, 0.32, len(plan.shots))[screen.shot] * rng.lognormal(-0.02, 0.2, len(change))
    change[0] = 0
    return np.asarray(np.minimum(change, 1), np.float32)


def simulate_audio(plan: Plan, screen: Screen, rng: np.random.Generator) -> Curve:
    """Mean absolute amplitude of each second, placed at its middle and interpolated."""
    lengths = np.subtract(plan.shot_ends(), [shot.start_frame for shot in plan.shots])
    level = np.repeat([ambient_level(shot) for shot in plan.shots], lengths)
    for start, end, what, peak_pct in plan.effects:
        if what in EFFECT_MEAN_LEVEL:
            level[start:end] = np.hypot(level[start:end], EFFECT_MEAN_LEVEL[what] * peak_pct / 100)
    starts = np.arange(0, plan.frames, plan.video_fps)
    blocks = np.add.reduceat(level, starts) / np.diff(starts, append=plan.frames) * rng.lognormal(0, 0.03, len(starts))
    return np.asarray(np.interp(screen.frame, starts + plan.video_fps / 2, blocks), np.float32)
