"""Presets: how much to generate."""

from collections.abc import Mapping
from dataclasses import dataclass

from temprel.generators.settings import Range


@dataclass(frozen=True)
class Preset:
    """Sizes for each regime.

    Attributes:
        signal_items: Items in each split of the tier ``signals``.
        videos: Videos in each split of the tier ``videos``; a video may carry several items.
        signal_s: Length of signal items, where it is not the regime's own.
        video_s: Length of videos, likewise. Regimes whose videos are shorter than this keep their own lengths.
    """

    summary: str
    signal_items: Mapping[str, int]
    videos: Mapping[str, int]
    signal_s: Range | None = None
    video_s: Range | None = None


PRESETS = {
    "smoke": Preset(
        "A few items of each kind, in seconds.",
        signal_items={"validation": 4, "test": 12},
        videos={"validation": 1, "test": 1},
        signal_s=Range(180, 300),
        video_s=Range(40, 40),
    ),
    "default": Preset(
        "500 test signal items and 6 test videos of 2-3 minutes for each regime.",
        signal_items={"validation": 100, "test": 500},
        videos={"validation": 2, "test": 6},
        video_s=Range(120, 180),
    ),
    "full": Preset(
        "The official release: 125,000 signal items and 2,500 videos of up to an hour.",
        signal_items={"train": 17_500, "validation": 2_500, "test": 5_000},
        videos={"train": 300, "validation": 50, "test": 150},
    ),
}
