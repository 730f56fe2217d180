"""Who and what can appear: kinds of object, the mats they stand on, and the mishaps that befall them.

Plans refer to these by position, so any change here needs a new ``GENERATOR_VERSION``.
"""

from dataclasses import dataclass
from importlib.resources import files


@dataclass(frozen=True)
class Kind:
    """A kind of object. Animals lead stories and things are what they meet."""

    name: str
    group: str
    emoji: str
    description: str

    def called(self, wording: str) -> str:
        """How a question refers to it: ``direct`` by name, ``indirect`` by description."""
        return f"the {self.name if wording == 'direct' else self.description}"


@dataclass(frozen=True)
class Mishap:
    """A brief event that one frame is enough to see: its picture is drawn over the animal."""

    emoji: str
    does: str
    happens: str


KINDS = tuple(
    Kind(*line.split("\t")) for line in files(__package__).joinpath("cast.tsv").read_text("utf-8").splitlines()[1:]
)
ANIMALS = tuple(number for number, kind in enumerate(KINDS) if kind.group == "animal")
THINGS = tuple(number for number, kind in enumerate(KINDS) if kind.group == "thing")

MATS = {
    "red": (214, 45, 50),
    "blue": (40, 90, 220),
    "yellow": (250, 215, 30),
    "green": (30, 150, 60),
    "purple": (140, 60, 190),
    "black": (25, 25, 30),
}
MAT_NAMES = tuple(MATS)

MISHAPS = (
    Mishap("💥", "crash", "crashes"),
    Mishap("🔥", "catch fire", "catches fire"),
    Mishap("⚡", "get struck by lightning", "gets struck by lightning"),
    Mishap("💦", "get splashed", "gets splashed"),
    Mishap("❄", "freeze", "freezes"),
    Mishap("🌪", "get caught in a tornado", "gets caught in a tornado"),
)
