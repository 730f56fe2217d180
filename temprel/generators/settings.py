"""The settings that `--set` and recipes change, and how their values are read."""

import math
import re
import reprlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from temprel.errors import TempRelError, unknown_name
from temprel.generators.relevance import PROFILES
from temprel.limits import MAX_DURATION_S

WORDINGS = ("direct", "indirect")


class Range(NamedTuple):
    """Values from ``low`` to ``high``, both included."""

    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.low:.10g}" if self.low == self.high else f"{self.low:.10g}..{self.high:.10g}"


SECONDS = Range(1, MAX_DURATION_S)
Form = Literal["range", "whole range", "whole", "choices"]


@dataclass(frozen=True)
class Key:
    """One setting: what it means, and the values it takes."""

    form: Form
    summary: str
    bounds: Range = Range(0, 0)
    choices: tuple[str, ...] = ()
    takes_time: bool = False


def setting(default: Any, form: Form, summary: str, bounds: Range = SECONDS, *, takes_time: bool = False) -> Any:
    """A field of ``Settings``, or of a regime's subclass of it.

    Args:
        default: A ``Range``, a whole number, or a tuple of all the choices.
        bounds: The least and greatest number allowed.
        takes_time: Whether the value decides if the stories fit into a video.
    """
    key = Key(form, summary, bounds, default if form == "choices" else (), takes_time)
    return field(default=default, metadata={"key": key})


@dataclass(frozen=True)
class Settings:
    """The settings that regimes share. A regime with settings of its own adds them in a subclass."""

    duration_s: Range = setting(Range(180, 3600), "range", "Length of the video.")
    family: tuple[str, ...] = setting((), "choices", "The form of the question.")
    stories: int = setting(2, "whole", "Stories in one video; each is a question.", Range(1, 24), takes_time=True)
    clues: Range = setting(Range(1, 1), "whole range", "Clues that a question needs.", Range(1, 11), takes_time=True)
    clue_s: Range = setting(Range(2, 8), "range", "Length of a clue or a decoy.", takes_time=True)
    coverage: Range = setting(
        Range(0.15, 0.4), "range", "Share of the video that a story takes.", Range(0.01, 0.95), takes_time=True
    )
    decoys: Range = setting(
        Range(0, 2), "whole range", "Scenes that match part of the question.", Range(0, 50), takes_time=True
    )
    wording: tuple[str, ...] = setting(WORDINGS, "choices", "Characters are named, or only described.")
    clutter: Range = setting(Range(2, 8), "whole range", "Props in view.", Range(0, 40))
    object_size: Range = setting(
        Range(0.32, 0.42), "range", "Size of an object, as a share of the picture's height.", Range(0.1, 0.5)
    )
    shot_s: Range = setting(Range(4, 16), "range", "Time between cuts.")
    scorer_profile: tuple[str, ...] = setting(
        tuple(PROFILES), "choices", "The kind of scorer that simulation imitates."
    )
    width: int = setting(640, "whole", "Width of the picture in pixels.", Range(160, 3840))
    height: int = setting(360, "whole", "Height of the picture in pixels.", Range(90, 2160))
    video_fps: int = setting(8, "whole", "Frames a second; a multiple of 4.", Range(4, 60))


def read_value(name: str, key: Key, value: object) -> Range | int | tuple[str, ...]:
    """A setting from text (``4``, ``3..6``, ``3-6``, ``both,audio``), a number or a list."""
    if key.form == "choices":
        return _choices(name, value, key.choices)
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
