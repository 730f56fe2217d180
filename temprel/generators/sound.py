"""A plan's sound: each place's ambient noise, chimes at random, and the bangs of the regime ``sparse``."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from temprel.generators.places import PLACES
from temprel.generators.plan import Effect, Plan, Shot

Samples = NDArray[np.float32]

SAMPLE_RATE_HZ = 16_000
# Mean absolute amplitude of each sound over its length, as a share of its peak.
EFFECT_MEAN_LEVEL = {"bang": 0.25, "chime": 0.2}
_LOOP_S = 4


def ambient_level(shot: Shot) -> float:
    """Mean absolute amplitude of a shot's ambient noise, as a share of full scale."""
    return 0.008 + 0.012 * (shot.seed % 100) / 100


def sound_seconds(plan: Plan) -> Iterator[Samples]:
    """The mono sound track, a second at a time."""
    total = _sample(plan, plan.frames)
    shot_ends = np.array([_sample(plan, end) for end in plan.shot_ends()])
    by_second: dict[int, list[Effect]] = {}
    for effect in plan.effects:
        if effect.what in EFFECT_MEAN_LEVEL:
            for second in range(effect.start_frame // plan.video_fps, -(-effect.end_frame // plan.video_fps)):
                by_second.setdefault(second, []).append(effect)
    for second, start in enumerate(range(0, total, SAMPLE_RATE_HZ)):
        end = min(start + SAMPLE_RATE_HZ, total)
        block = np.empty(end - start, np.float32)
        at, phase = start, second % _LOOP_S * SAMPLE_RATE_HZ - start
        while at < end:
            number = int(np.searchsorted(shot_ends, at, side="right"))
            shot, until = plan.shots[number], min(end, shot_ends[number])
            hum = _noise(PLACES[shot.place % len(PLACES)].hum_hz)
            block[at - start : until - start] = ambient_level(shot) * hum[at + phase : until + phase]
            at = until
        for effect in by_second.get(second, ()):
            onset = _sample(plan, effect.start_frame)
            first, last = max(start, onset), min(end, _sample(plan, effect.end_frame))
            block[first - start : last - start] += _effect(effect, np.arange(first - onset, last - onset))
        yield np.clip(block, -1, 1)


def _sample(plan: Plan, frame: int) -> int:
    return frame * SAMPLE_RATE_HZ // plan.video_fps


@lru_cache(maxsize=32)
def _noise(centre_hz: int) -> Samples:
    """A seamless loop of noise around one pitch, with a mean absolute amplitude of 1."""
    hz = np.fft.rfftfreq(_LOOP_S * SAMPLE_RATE_HZ, 1 / SAMPLE_RATE_HZ)
    phases = np.exp(2j * np.pi * np.random.default_rng(centre_hz).random(len(hz)))
    wave = np.fft.irfft(phases * np.exp(-(np.log2((hz + 1) / centre_hz) ** 2)))
    return np.asarray(wave / np.abs(wave).mean(), np.float32)


def _effect(effect: Effect, since_onset: NDArray[np.int_]) -> Samples:
    time_s = since_onset / SAMPLE_RATE_HZ
    if effect.what == "chime":
        wave = np.sin(2 * np.pi * (660 + 110 * (effect.start_frame % 7)) * time_s) * np.exp(-3 * time_s)
    else:
        wave = 0.4 * _noise(300).take(since_onset, mode="wrap") * np.exp(-4 * (time_s % 0.25))
    return np.asarray(effect.value / 100 * wave, np.float32)
