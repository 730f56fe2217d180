"""Who and what can appear: kinds of object, the mats they stand on, and the mishaps that happen to them.

Stored plans refer to these by name, and those of generator 1 by position, so add new ones at the end.
"""

from dataclasses import dataclass
from importlib.resources import files


@dataclass(frozen=True)
class Kind:
    """A kind of object. Animals lead stories and things appear next to them."""

    name: str
    group: str
    emoji: str
    description: str

    def called(self, wording: str = "direct") -> str:
        """How a question refers to it: ``direct`` by name, ``indirect`` by description."""
        return f"the {self.name if wording == 'direct' else self.description}"


@dataclass(frozen=True)
class Mishap:
    """A brief event that one frame is enough to see: it changes how the animal is drawn."""

    name: str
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
NO_MAT = -1
# Only plans of generator 1 have black mats, whose colour models misread.
MAT_COLOURS = MAT_NAMES[:-1]

MISHAPS = (
    Mishap("explosion", "get caught in an explosion", "is caught in an explosion"),
    Mishap("fire", "catch fire", "catches fire"),
    Mishap("lightning", "get struck by lightning", "is struck by lightning"),
    Mishap("water", "get splashed with water", "is splashed with water"),
    Mishap("ice", "get frozen in ice", "is frozen in ice"),
    Mishap("tornado", "get caught in a tornado", "is caught in a tornado"),
)
