"""From settings and a seed to a plan."""

import bisect
import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from temprel.errors import TempRelError
from temprel.generators.places import PLACES
from temprel.generators.plan import Effect, Plan, Question, Shot
from temprel.generators.regime import SHARED_FACTORS, Regime
from temprel.generators.settings import Range, Settings
from temprel.generators.stage import NoRoomError, Stage
from temprel.limits import MAX_DURATION_S
from temprel.splits.item import FactorValue

# Draws that do not fit are repeated, from ever less of each range. The last try takes the least of everything.
_ROOMS = (1,) * 12 + (0.8,) * 6 + (0.6,) * 6 + (0.4,) * 4 + (0.2,) * 4 + (0.01,) * 4 + (0,)
# Thousandths of the height a second: 0, 2, 4 and 6 pixels a frame at the default size.
_PANS = (0, 0, 0, 44, -44, 44, -44, 89, -89, 133, -133)
_NEW_PLACE_SHARE = 0.4
_CHIME_EVERY_S = 20


def make_plan(
    regime: Regime[Any], settings: Settings, seed: np.random.SeedSequence, footage: Sequence[str] = ()
) -> Plan:
    """Plan one video, over painted scenery or over the ``footage`` with these digests.

    Cuts, camera and ambient sound come from a random stream of their own and know nothing of the evidence, which is
    why they cannot predict it.
    """
    story_rng, rng = (np.random.default_rng(child) for child in seed.spawn(2))
    frames = round(_duration_s(settings.duration_s, regime.likeliest_duration, rng) * settings.video_fps)
    cuts = _cuts(settings, frames, rng) if "shot_s" in regime.keys else []
    stage, questions = _lay_out(regime, settings, frames, story_rng, cuts, painted=not footage)
    if undeclared := {name for asked in questions for name in asked.factors} - {*SHARED_FACTORS, *regime.factors}:
        raise TempRelError(f"{regime.name} records the factor {min(undeclared)}. Declare it in Regime(factors=...).")
    clutter = 0 if footage else int(rng.integers(int(settings.clutter.low), int(settings.clutter.high) + 1))
    shots = _shots(regime, stage, len(footage), rng)
    used = sorted({shot.place for shot in shots}) if footage else []
    shared: dict[str, FactorValue] = {
        "duration_s": stage.seconds(frames),
        "clutter": None if footage else clutter,
        "object_size": stage.size_pct / 100,
        "shot_s": round(stage.seconds(frames) / len(shots), 3) if "shot_s" in regime.keys else None,
        "stories": settings.stories if "stories" in regime.keys else None,
        "footage": bool(footage),
    }
    return Plan(
        regime=regime.name,
        seed=int(rng.integers(2**53)),
        frames=frames,
        video_fps=settings.video_fps,
        fps=regime.fps,
        width=settings.width,
        height=settings.height,
        clutter=clutter,
        footage=tuple(footage[source] for source in used),
        shots=tuple(shot._replace(place=used.index(shot.place), pan=0) for shot in shots) if footage else shots,
        actors=tuple(sorted(stage.actors)),
        effects=tuple(sorted(stage.effects + _chimes(frames, settings.video_fps, rng))),
        questions=tuple(question._replace(factors=shared | question.factors) for question in questions),
    )


def check_fit(regime: Regime[Any], settings: Settings, chosen: Sequence[str]) -> None:
    """Refuse settings that some plan could not meet. The top of each range in ``chosen`` must be within reach."""
    shortest_s = settings.duration_s.low
    trials = [settings]
    for key in chosen:
        if key != "duration_s" and isinstance(span := getattr(settings, key), Range):
            trials.append(replace(settings, **{key: Range(span.high, span.high)}))  # type: ignore[arg-type]
    for trial in trials:
        if not _fits(regime, trial, shortest_s):
            least = {
                name: getattr(trial, name) for name, key in regime.keys.items() if key.takes_time and not key.choices
            }
            asked = ", ".join(f"{key}={getattr(value, 'low', value):g}" for key, value in least.items())
            enough_s = _enough_s(regime, trial, shortest_s)
            longer = f"Raise the duration to {enough_s} or more, or" if enough_s else "No duration is enough:"
            raise TempRelError(
                f"{regime.name}: {asked} cannot fit into {shortest_s:g} s, as each clue needs a second or more and "
                f"scenes do not overlap.\n{longer} change these settings."
            )


def _fits(regime: Regime[Any], settings: Settings, duration_s: float) -> bool:
    frames = round(duration_s * settings.video_fps)
    names = [name for name, key in regime.keys.items() if key.takes_time and key.choices]
    try:
        for choices in product(*(getattr(settings, name) for name in names)):
            pinned: dict[str, Any] = {name: (choice,) for name, choice in zip(names, choices, strict=True)}
            regime.compose(Stage(replace(settings, **pinned), frames, 0, np.random.default_rng(0)))
    except NoRoomError:
        return False
    return True


def _enough_s(regime: Regime[Any], settings: Settings, too_short_s: float) -> int | None:
    """The least whole duration that fits, if any does. It doubles first, because laying out a long video is slow."""
    low = high = int(too_short_s)
    while not _fits(regime, settings, high):
        if high == MAX_DURATION_S:
            return None
        low, high = high, min(2 * high, MAX_DURATION_S)
    return bisect.bisect_left(range(high), True, low, key=lambda duration_s: _fits(regime, settings, duration_s))


def _duration_s(span: Range, likeliest: float, rng: np.random.Generator) -> float:
    """Whole seconds where the range allows. Long ranges lean toward their upper part, as real benchmarks do."""
    position = rng.triangular(0, likeliest, 1) if span.high > 600 else rng.random()
    return min(max(round(span.low * math.pow(span.high / span.low, position)), span.low), span.high)


def _lay_out(
    regime: Regime[Any], settings: Settings, frames: int, rng: np.random.Generator, cuts: list[int], painted: bool
) -> tuple[Stage[Any], list[Question]]:
    for room in _ROOMS:
        stage = Stage(settings, frames, room, rng, cuts, painted)
        try:
            return stage, regime.compose(stage)
        except NoRoomError:
            continue
    raise TempRelError(
        f"{regime.name}: the stories do not fit into {frames / settings.video_fps:g} s. Raise the duration."
    )


def _shots(regime: Regime[Any], stage: Stage[Any], sources: int, rng: np.random.Generator) -> tuple[Shot, ...]:
    starts = np.array(sorted({0, *stage.cuts, *(start for start, _ in stage.chapters)}))
    if stage.chapters and not sources:
        chapter_starts, chapter_places = np.array(stage.chapters).T
        places = chapter_places[np.searchsorted(chapter_starts, starts, side="right") - 1]
    else:
        moves = np.cumsum(rng.random(len(starts)) < _NEW_PLACE_SHARE)
        places = rng.integers(sources or len(PLACES), size=len(starts) + 1)[moves]
    pans = rng.choice(_PANS if "shot_s" in regime.keys else _PANS[:5], len(starts))
    columns = (starts, places, rng.integers(10_000, size=len(starts)), pans)
    return tuple(map(Shot, *(column.tolist() for column in columns)))


def _cuts(settings: Settings, frames: int, rng: np.random.Generator) -> list[int]:
    shortest, longest = (length_s * settings.video_fps for length_s in settings.shot_s)
    lengths = shortest * (longest / shortest) ** rng.random(int(frames / shortest) + 2)
    cuts = (np.cumsum(lengths) - rng.random() * lengths[0]).astype(int)
    return list(cuts[(cuts > 0) & (cuts < frames)].tolist())


def _chimes(frames: int, video_fps: int, rng: np.random.Generator) -> list[Effect]:
    count = rng.poisson(frames / video_fps / _CHIME_EVERY_S)
    starts, peaks = rng.integers(frames, size=count).tolist(), rng.integers(4, 14, size=count).tolist()
    return [Effect(at, min(at + video_fps, frames), "chime", peak) for at, peak in zip(starts, peaks, strict=True)]
