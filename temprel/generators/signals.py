"""What is on screen at each candidate, and the motion and audio curves that follow from it.

The constants are fitted to curves measured from rendered validation videos; docs/validity.md has the method.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from temprel.generators.plan import Plan
from temprel.generators.sound import EFFECT_MEAN_LEVEL, ambient_level

Curve = NDArray[np.float32]
Indices = NDArray[np.intp]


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
        actor = np.full((2, len(frame)), -1)
        for number, shown in enumerate(plan.actors):
            actor[shown.side, -(-shown.start_frame // step) : -(-shown.end_frame // step)] = number
        return cls(
            frame=frame,
            shot=np.searchsorted([shot.start_frame for shot in plan.shots], frame, side="right") - 1,
            actor=actor,
            kind=np.array([shown.kind for shown in plan.actors] + [-1]),
            size=np.array([shown.size_pct / 100 for shown in plan.actors] + [0]),
        )

    def during(self, start_frame: int, end_frame: int) -> slice:
        """The candidates among these frames."""
        return slice(*np.searchsorted(self.frame, (start_frame, end_frame)))


def simulate_motion(plan: Plan, screen: Screen, rng: np.random.Generator) -> Curve:
    """Mean optical flow since the previous candidate."""
    pan = np.abs([shot.pan for shot in plan.shots]) / plan.fps
    motion = (0.02 * pan * rng.lognormal(0, 0.3, len(pan)))[screen.shot]
    area = screen.size[screen.actor] ** 2
    motion += 1.5 * area.sum(axis=0) / np.sqrt(plan.fps)
    changed = screen.actor[:, 1:] != screen.actor[:, :-1]
    motion[1:] += 6 * (changed * np.maximum(area[:, 1:], area[:, :-1])).sum(axis=0)
    motion[1:] += 3 * (screen.shot[1:] != screen.shot[:-1])
    for start, end, what, _ in plan.effects:
        if what in ("shake", "card"):
            motion[screen.during(start, end + 1)] += 2 if what == "shake" else 5
    motion *= rng.lognormal(0, 0.3, len(motion))
    motion[0] = 0
    return motion.astype(np.float32)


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
