"""The settings that `--set` and recipes change, and how their values are read."""

import math
import re
import reprlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from temprel.errors import TempRelError, unknown_name
from temprel.limits import MAX_DURATION_S

CUES = ("both", "motion", "audio", "stealthy", "distracted", "absent")
PROFILES = ("siglip", "noisy", "probability")
WORDINGS = ("direct", "indirect")


class Range(NamedTuple):
    """Values from ``low`` to ``high``, both included."""

    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.low:.10g}" if self.low == self.high else f"{self.low:.10g}..{self.high:.10g}"


@dataclass(frozen=True)
class Settings:
    """All that shapes the plans of one regime. ``KEYS`` describes each field."""

    duration_s: Range
    clues: Range
    family: tuple[str, ...] = ()
    clue_s: Range = Range(2, 8)
    dominant_s: Range = Range(6, 20)
    distance_s: Range = Range(2, 600)
    coverage: Range = Range(0.15, 0.4)
    decoys: Range = Range(0, 2)
    stories: int = 2
    cue: tuple[str, ...] = CUES
    wording: tuple[str, ...] = WORDINGS
    clutter: Range = Range(2, 8)
    object_size: Range = Range(0.32, 0.42)
    shot_s: Range = Range(4, 16)
    scorer_profile: tuple[str, ...] = PROFILES
    width: int = 640
    height: int = 360
    video_fps: int = 8


@dataclass(frozen=True)
class Key:
    """One setting: what it means, and the values it takes."""

    form: Literal["range", "whole range", "whole", "choices"]
    summary: str
    bounds: Range = Range(0, 0)
    choices: tuple[str, ...] = ()


_SECONDS = Range(1, MAX_DURATION_S)
KEYS = {
    "duration_s": Key("range", "Length of the video.", _SECONDS),
    "clues": Key("whole range", "Clues a question needs, the dominant event included.", Range(1, 11)),
    "clue_s": Key("range", "Length of a weaker clue, a mishap or a decoy.", _SECONDS),
    "dominant_s": Key("range", "Length of the dominant event.", _SECONDS),
    "distance_s": Key("range", "Gap from each weaker clue to its neighbour toward the dominant event.", _SECONDS),
    "coverage": Key("range", "Share of the video that a story takes.", Range(0.01, 0.95)),
    "decoys": Key("whole range", "Scenes that match part of the question and hold no clue.", Range(0, 50)),
    "stories": Key("whole", "Stories in one video; each is a question, and a decoy for the others.", Range(1, 6)),
    "cue": Key("choices", "What gives a mishap away.", choices=CUES),
    "family": Key("choices", "The form of the question."),
    "wording": Key("choices", "Characters are named, or only described.", choices=WORDINGS),
    "clutter": Key("whole range", "Props in view.", Range(0, 40)),
    "object_size": Key("range", "Size of an object, as a share of the picture's height.", Range(0.1, 0.5)),
    "shot_s": Key("range", "Time between cuts.", _SECONDS),
    "scorer_profile": Key("choices", "The kind of scorer that simulated relevance imitates.", choices=PROFILES),
    "width": Key("whole", "Width of the picture in pixels.", Range(160, 3840)),
    "height": Key("whole", "Height of the picture in pixels.", Range(90, 2160)),
    "video_fps": Key("whole", "Frames a second; a multiple of 4.", Range(4, 60)),
}


def read_value(name: str, value: object, families: Sequence[str]) -> Range | int | tuple[str, ...]:
    """A setting from text (``4``, ``3..6``, ``3-6``, ``both,audio``), a number or a list."""
    key = KEYS[name]
    if key.form == "choices":
        return _choices(name, value, key.choices or families)
    parts = value if isinstance(value, list | tuple) else re.split(r"\.\.|(?<=[\d\s])-", str(value))
    example = "4" if key.form == "whole" else f"{key.bounds.low:g} or {key.bounds}"
    try:
        numbers = [float(str(part)) for part in parts]
    except ValueError:
        numbers = []
    if not 1 <= len(numbers) <= (1 if key.form == "whole" else 2) or not all(map(math.isfinite, numbers)):
        raise TempRelError(
            f"{name} is {reprlib.repr(value)}, which is no number or range that it takes. Write it like {example}."
        )
    span = Range(numbers[0], numbers[-1])
    if span.low > span.high:
        raise TempRelError(f"{name} is {value!r}, which ends before it starts. Write the lower end first.")
    if span.low < key.bounds.low or span.high > key.bounds.high:
        raise TempRelError(f"{name} is {span}; it must lie within {key.bounds}.")
    if key.form != "range" and not all(number.is_integer() for number in numbers):
        raise TempRelError(f"{name} is {span}; it must be a whole number.")
    return int(span.low) if key.form == "whole" else span


def show_value(value: Range | int | tuple[str, ...]) -> str:
    """The text that ``read_value`` reads back as ``value``."""
    return str(value) if isinstance(value, Range | int) else ",".join(value)


def _choices(name: str, value: object, known: Sequence[str]) -> tuple[str, ...]:
    parts = value if isinstance(value, list | tuple) and value else str(value).split(",")
    chosen = [str(part).strip().lower() for part in parts]
    for choice in chosen:
        if choice not in known:
            raise unknown_name(name, choice, known)
    return tuple(choice for choice in known if choice in chosen)
