"""What a regime must provide: its settings, its stories, their factors, and what the audit should check."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Generic, NamedTuple

from temprel.generators.plan import Plan, Question
from temprel.generators.settings import Key
from temprel.generators.stage import OwnSettings, Stage

# The shared settings that a regime reads only if its ``own_keys`` name them.
_OPTIONAL_KEYS = ("stories", "clue_s", "coverage", "decoys", "wording", "shot_s")
SHARED_FACTORS: Mapping[str, type] = {
    "duration_s": float,
    "clues": int,
    "clue_s": float,
    "coverage": float,
    "decoys": int,
    "clutter": int,
    "object_size": float,
    "shot_s": float,
    "stories": int,
    "family": str,
    "wording": str,
    "footage": bool,
    "scorer_profile": str,
}


class Ceiling(NamedTuple):
    """The most that a selector may reach at the audit's budget, if the regime is as hard as it is meant to be."""

    selector: str
    metric: str
    most: float


class PlanCheck(NamedTuple):
    """A number for each question, whose mean the audit expects within ``band``. NaN means undefined."""

    name: str
    band: tuple[float, float]
    measure: Callable[[Plan, Question], float]


@dataclass(frozen=True)
class Regime(Generic[OwnSettings]):
    """One shape of evidence.

    Attributes:
        defaults: Its settings; ``family`` lists all its question families. Fields that a subclass adds are settings
            of this regime alone.
        own_keys: Which of stories, clue_s, coverage, decoys, wording and shot_s it reads.
        compose: Lays out the stories on an empty stage and returns one question for each.
        questions: How many questions ``compose`` returns.
        fps: Candidates a second.
        least_clues: The fewest clues that make sense.
        most_stories: The most stories for which the cast is large enough.
        likeliest_duration: Where lengths peak in a long range of ``duration_s``, from 0 to 1 on a log scale.
        place_families: Families that ask about the painted places, and so cannot be used over footage.
        factors: The type (int, float, str or bool) of each factor that it records beyond the shared ones.
        hidden: Whether the audit should check that motion, sound, cuts and position do not give the evidence away.
    """

    name: str
    summary: str
    defaults: OwnSettings
    own_keys: tuple[str, ...]
    compose: Callable[[Stage[OwnSettings]], list[Question]]
    questions: Callable[[OwnSettings], int] = lambda settings: settings.stories
    fps: int = 1
    least_clues: int = 1
    most_stories: int = 6
    likeliest_duration: float = 0.65
    place_families: tuple[str, ...] = ()
    factors: Mapping[str, type] = field(default_factory=dict)
    hidden: bool = False
    ceilings: tuple[Ceiling, ...] = ()
    checks: tuple[PlanCheck, ...] = ()

    @cached_property
    def keys(self) -> dict[str, Key]:
        """The settings that it reads, by name."""
        keys = {
            each.name: each.metadata["key"]
            for each in fields(self.defaults)
            if "key" in each.metadata and (each.name in self.own_keys or each.name not in _OPTIONAL_KEYS)
        }
        return keys | {"family": replace(keys["family"], choices=self.defaults.family)}
