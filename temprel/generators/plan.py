"""The plan: the single source of truth about one video. Signals, pictures, sound and labels are views of it.

Times are whole frames, and intervals are half-open. Nothing here depends on the art or on a model.
"""

import hashlib
import json
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, NamedTuple

from temprel.errors import TempRelError
from temprel.splits.item import FactorValue, Span

# Raise this whenever the same settings would give other plans, signals or pixels.
GENERATOR_VERSION = 1

# An actor slides on during this many frames before its span and off after it, less than 80% visible in each.
SLIDE_FRAMES = 2
# From the end of one actor's span to the start of the next on that side, so that the two never overlap.
GAP_FRAMES = 2 * SLIDE_FRAMES
LEFT, RIGHT = 0, 1


class Shot(NamedTuple):
    """The background from ``start_frame`` to the next cut.

    ``place`` indexes ``PLACES``, or the plan's ``footage`` if it has any. ``seed`` decides the view and the props,
    or the offset into the footage. ``pan`` is the camera's speed in thousandths of the picture's height a second.
    """

    start_frame: int
    place: int
    seed: int
    pan: int


class Actor(NamedTuple):
    """An object that is wholly visible from ``start_frame`` to ``end_frame``, on one side of the picture.

    ``size_pct`` is the side of its square as a percentage of the picture's height.
    """

    start_frame: int
    end_frame: int
    kind: int
    side: int
    size_pct: int
    mat: int


class Effect(NamedTuple):
    """Something brief that is seen or heard.

    ``what`` is ``mishap`` (``value`` indexes ``MISHAPS``; drawn over the animal on screen), ``shake`` (``value`` is
    the camera's jolt in thousandths of the height), ``card`` (a title card hides the scene), or a sound, ``bang`` or
    ``chime`` (``value`` is its peak in percent of full scale).
    """

    start_frame: int
    end_frame: int
    what: str
    value: int


class Sighting(NamedTuple):
    """Frames that show a clue."""

    clue: int
    start_frame: int
    end_frame: int
    role: str


class Question(NamedTuple):
    """A question, its answer and its evidence. ``kinds`` and ``mishaps`` are what its text mentions."""

    text: str
    options: tuple[str, ...]
    answer: str
    answer_text: str
    kinds: tuple[int, ...]
    mishaps: tuple[int, ...]
    sightings: tuple[Sighting, ...]
    factors: dict[str, FactorValue]


@dataclass(frozen=True)
class Plan:
    """Everything needed to render one video, and the questions about it.

    Attributes:
        seed: For the look and sound of the video, and the noise of simulated curves.
        fps: Candidates a second. ``video_fps`` is a multiple of it, so each candidate is a frame.
        clutter: Props in view, on average.
        footage: SHA-256 of each source file that the shots use; empty where the scenery is painted.
    """

    regime: str
    seed: int
    frames: int
    video_fps: int
    fps: int
    width: int
    height: int
    clutter: int
    footage: tuple[str, ...]
    shots: tuple[Shot, ...]
    actors: tuple[Actor, ...]
    effects: tuple[Effect, ...]
    questions: tuple[Question, ...]
    version: int = GENERATOR_VERSION

    @property
    def duration_s(self) -> float:
        return self.frames / self.video_fps

    @cached_property
    def text(self) -> str:
        """The plan as JSON, in which shots, actors, effects and questions are arrays in the order of their fields."""
        content = {field.name: getattr(self, field.name) for field in fields(self)}
        return json.dumps(content, separators=(",", ":"), check_circular=False)

    @cached_property
    def video_id(self) -> str:
        return f"{self.regime}-{hashlib.sha256(self.text.encode()).hexdigest()[:16]}"

    def shot_ends(self) -> list[int]:
        """The frame after each shot's last."""
        return [shot.start_frame for shot in self.shots[1:]] + [self.frames]

    def evidence(self, question: Question) -> tuple[Span, ...]:
        """A question's sightings, in seconds."""
        return tuple(
            Span(clue, start / self.video_fps, end / self.video_fps, role)
            for clue, start, end, role in question.sightings
        )

    @classmethod
    def from_json(cls, text: str) -> "Plan":
        """Read an item's ``plan`` field."""
        try:
            data = json.loads(text)
            rows = {
                "footage": tuple(data["footage"]),
                "shots": tuple(Shot(*row) for row in data["shots"]),
                "actors": tuple(Actor(*row) for row in data["actors"]),
                "effects": tuple(Effect(*row) for row in data["effects"]),
                "questions": tuple(_question(*row) for row in data["questions"]),
            }
            return cls(**data | rows)
        except (ValueError, KeyError, TypeError) as error:
            raise TempRelError(
                f"Cannot read the plan ({error!r}). Give the `plan` field of a generated item."
            ) from error


def _question(*row: Any) -> Question:
    raw = Question(*row)
    return raw._replace(
        options=tuple(raw.options),
        kinds=tuple(raw.kinds),
        mishaps=tuple(raw.mishaps),
        sightings=tuple(Sighting(*sighting) for sighting in raw.sightings),
    )
