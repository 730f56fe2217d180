"""The plan: the single source of truth about one video. Signals, pictures, sound and labels are views of it.

Times are whole frames, and intervals are half-open. Nothing here depends on the art or on a model.
"""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, NamedTuple

from temprel.errors import TempRelError
from temprel.generators.cast import KINDS, MAT_NAMES, MISHAPS, NO_MAT
from temprel.generators.places import PLACES
from temprel.generators.plan_upgrade import upgrade_plan
from temprel.splits.item import FactorValue, Span

# Raise this whenever the same settings would give other plans, signals or pixels.
GENERATOR_VERSION = 2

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

    ``size_pct`` is the side of its square as a percentage of the picture's height. ``kind`` indexes ``KINDS``, and
    ``mat`` indexes ``MATS`` or is ``NO_MAT``.
    """

    start_frame: int
    end_frame: int
    kind: int
    side: int
    size_pct: int
    mat: int


class Effect(NamedTuple):
    """Something brief that is seen or heard.

    ``what`` is ``mishap`` (``value`` indexes ``MISHAPS``; it happens to the animal on screen), ``shake`` (``value`` is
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
    """A question, its answer and its evidence.

    ``kinds``, ``places`` and ``mishaps`` are what its text mentions, and ``wording`` is whether it names the kinds
    (``direct``) or describes them (``indirect``). ``groups`` are the general words that it asks with, among
    ``animal``, ``thing`` and ``place``.
    """

    text: str
    options: tuple[str, ...]
    answer: str
    answer_text: str
    kinds: tuple[int, ...]
    places: tuple[int, ...]
    mishaps: tuple[int, ...]
    groups: tuple[str, ...]
    wording: str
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
        """The plan as JSON, with names for its fields and for kinds, places, sides, mats and mishaps."""
        return json.dumps(_record(self), separators=(",", ":"), check_circular=False)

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
        """Read an item's ``plan`` field, as this generator or an earlier one wrote it."""
        try:
            data = json.loads(text)
            version = data["version"]
            if version in range(1, GENERATOR_VERSION + 1):
                return _plan(upgrade_plan(data))
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            raise TempRelError(
                f"Cannot read the plan ({error!r}). Give the `plan` field of a generated item."
            ) from error
        raise TempRelError(
            f"The plan is from generator version {version}, and this is version {GENERATOR_VERSION}. Upgrade TempRel."
        )


# What plans hold by number, JSON holds by name.
_KIND_NAMES = tuple(kind.name for kind in KINDS)
_PLACE_NAMES = tuple(place.name for place in PLACES)
_MISHAP_NAMES = tuple(mishap.name for mishap in MISHAPS)
_MENTIONS = {"kinds": _KIND_NAMES, "places": _PLACE_NAMES, "mishaps": _MISHAP_NAMES}
_KIND_NUMBERS = {name: number for number, name in enumerate(_KIND_NAMES)}
_SIDES = ("left", "right")


def _record(plan: Plan) -> dict[str, Any]:
    places: Sequence[object] = range(len(plan.footage)) if plan.footage else _PLACE_NAMES
    return {field.name: getattr(plan, field.name) for field in fields(plan)} | {
        "shots": [
            {"start_frame": start, "place": places[place], "seed": seed, "pan": pan}
            for start, place, seed, pan in plan.shots
        ],
        "actors": [
            {
                "start_frame": start,
                "end_frame": end,
                "kind": _KIND_NAMES[kind],
                "side": _SIDES[side],
                "size_pct": size_pct,
                "mat": None if mat == NO_MAT else MAT_NAMES[mat],
            }
            for start, end, kind, side, size_pct, mat in plan.actors
        ],
        "effects": [
            effect._asdict() | ({"value": _MISHAP_NAMES[effect.value]} if effect.what == "mishap" else {})
            for effect in plan.effects
        ],
        "questions": [
            question._asdict()
            | {key: [names[number] for number in getattr(question, key)] for key, names in _MENTIONS.items()}
            | {"sightings": [sighting._asdict() for sighting in question.sightings]}
            for question in plan.questions
        ],
    }


def _plan(data: dict[str, Any]) -> Plan:
    places: Sequence[object] = range(len(data["footage"])) if data["footage"] else _PLACE_NAMES
    rows: dict[str, Any] = {
        "footage": tuple(data["footage"]),
        "shots": tuple(Shot(**row | {"place": places.index(row["place"])}) for row in data["shots"]),
        "actors": tuple(map(_actor, data["actors"])),
        "effects": tuple(
            Effect(**row | ({"value": _MISHAP_NAMES.index(row["value"])} if row["what"] == "mishap" else {}))
            for row in data["effects"]
        ),
        "questions": tuple(map(_question, data["questions"])),
    }
    return Plan(**data | rows)


def _actor(row: dict[str, Any]) -> Actor:
    mat = NO_MAT if row["mat"] is None else MAT_NAMES.index(row["mat"])
    return Actor(**row | {"kind": _KIND_NUMBERS[row["kind"]], "side": _SIDES.index(row["side"]), "mat": mat})


def _question(row: dict[str, Any]) -> Question:
    lists: dict[str, Any] = {key: tuple(map(names.index, row[key])) for key, names in _MENTIONS.items()}
    lists |= {key: tuple(row[key]) for key in ("options", "groups")}
    lists["sightings"] = tuple(Sighting(**sighting) for sighting in row["sightings"])
    return Question(**row | lists)
