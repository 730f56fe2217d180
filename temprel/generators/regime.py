"""What a regime must provide."""

from collections.abc import Callable
from dataclasses import dataclass

from temprel.generators.plan import Question
from temprel.generators.settings import Settings
from temprel.generators.stage import Stage

_COMMON_KEYS = ("duration_s", "clues", "family", "clutter", "object_size", "scorer_profile")
_PICTURE_KEYS = ("width", "height", "video_fps")


@dataclass(frozen=True)
class Regime:
    """One shape of evidence.

    Attributes:
        defaults: Its settings; ``family`` lists all its question families.
        own_keys: The settings it reads, beyond those that all regimes read.
        compose: Lays out the stories on an empty stage and returns one question for each.
        questions: How many questions ``compose`` returns.
        fps: Candidates a second.
        least_clues: The fewest clues that make sense.
        place_families: Families that ask about the painted places, and so cannot be used over footage.
    """

    name: str
    summary: str
    defaults: Settings
    own_keys: tuple[str, ...]
    compose: Callable[[Stage], list[Question]]
    questions: Callable[[Settings], int] = lambda settings: settings.stories
    fps: int = 1
    least_clues: int = 1
    place_families: tuple[str, ...] = ()

    @property
    def keys(self) -> tuple[str, ...]:
        return _COMMON_KEYS + self.own_keys + _PICTURE_KEYS
