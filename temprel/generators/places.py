"""The settings in which stories play. Their props are never among the kinds that questions ask about."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Place:
    """How a setting looks and sounds.

    Attributes:
        sky: Colours at the top of the picture and at the horizon.
        ground: Colours at the horizon and at the bottom.
        skyline: The shape that stands on the horizon, painted in ``skyline_colour``.
        floor: The pattern on the ground.
        landmark: An emoji that stands large on the horizon, once to a screen.
        props: Emoji that stand along the horizon.
        aloft: Emoji that hang in the sky or on the wall.
        sun: An emoji of which the sky holds only one.
        hum_hz: Centre of the ambient noise.
    """

    name: str
    preposition: str
    sky: tuple[str, str]
    ground: tuple[str, str]
    skyline: Literal["hills", "peaks", "towers", "sea", "pillars"]
    skyline_colour: str
    floor: Literal["specks", "furrows", "tiles", "road"]
    landmark: str
    props: str
    aloft: str
    sun: str
    hum_hz: int

    @property
    def where(self) -> str:
        """Such as "on the beach"."""
        return f"{self.preposition} the {self.name}"


# fmt: off
PLACES = (
    Place("meadow", "in", ("#6db9ef", "#dff2fb"), ("#a5d66f", "#69b04a"),
          "hills", "#7fbf78", "specks", "🌳", "🌼🌷🌼", "☁", "☀", 900),
    Place("beach", "on", ("#48b4f0", "#d7f3fb"), ("#f7e7b7", "#ecd08d"),
          "sea", "#2596cf", "specks", "🌴", "🐚🌴", "☁", "☀", 500),
    Place("desert", "in", ("#f3a960", "#fde9bd"), ("#edc27c", "#d99d55"),
          "hills", "#dfa763", "specks", "🌵", "🌵🪨", "", "☀", 1300),
    Place("snowfield", "on", ("#9db8d6", "#e9f0f8"), ("#fbfdff", "#d5e3f1"),
          "hills", "#d3e0ee", "specks", "🌲", "🌲", "🌨", "", 1600),
    Place("forest", "in", ("#77ad8f", "#d3e8c4"), ("#6f9a55", "#56763f"),
          "pillars", "#6d5a42", "specks", "🌲", "🌲🌳🍄🌿", "🍃", "", 1100),
    Place("city", "in", ("#86b1dc", "#e6e9ec"), ("#a9adb3", "#7b8089"),
          "towers", "#7d8ba1", "road", "🏢", "🏢🏪🏨🏦", "☁", "", 200),
    Place("moon", "on", ("#0b1030", "#2b3160"), ("#bfc0c8", "#8d8f9b"),
          "peaks", "#6d7082", "specks", "📡", "🪨", "⭐", "🪐", 90),
    Place("seabed", "on", ("#2a9fd0", "#17709f"), ("#b7c9a9", "#d6cf9c"),
          "hills", "#1a6690", "specks", "🪸", "🪸🌿🪸", "🫧", "", 260),
    Place("mountains", "in", ("#5e9fdd", "#dbe9f5"), ("#a7b58c", "#87966d"),
          "peaks", "#8592a8", "specks", "🏔", "🌲🪨", "☁", "", 1400),
    Place("farm", "on", ("#86c5ee", "#fbf3d0"), ("#d3b56a", "#a87f47"),
          "hills", "#a6c36b", "furrows", "🏡", "🌾🌻🌾", "☁", "☀", 800),
    Place("living room", "in", ("#e9d2b8", "#f5e6d3"), ("#c79a68", "#ab7a4a"),
          "pillars", "#e0c4a4", "furrows", "🛋", "🪴", "🖼🪟", "", 150),
    Place("volcano", "at", ("#4a2531", "#e08350"), ("#7d6660", "#5b4b4b"),
          "peaks", "#533a3c", "specks", "🌋", "🪨", "☁", "", 110),
    Place("fairground", "at", ("#8f7fd8", "#fbd0c9"), ("#e5c9a8", "#cfa982"),
          "hills", "#b794cf", "tiles", "🎡", "🎪🎢", "✨", "", 700),
    Place("temple", "at", ("#f0c9a0", "#fbf0da"), ("#e6e0d2", "#c3bba8"),
          "pillars", "#fffaf0", "tiles", "🏛", "🏺", "☁", "", 350),
)
# fmt: on
