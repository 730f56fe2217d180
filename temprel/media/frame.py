"""A decoded frame, turned into pixels only when asked, and as a player would show it."""

from dataclasses import dataclass, field

import av
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from temprel.media.change import THUMBNAIL_SIZE
from temprel.media.display import Display


@dataclass(frozen=True, slots=True, eq=False)
class Frame:
    """One displayed frame.

    Attributes:
        time_s: Seconds from the first displayed frame, by timestamp.
        frame_index: Displayed frames before this one; -1 after a seek, when that is not known.
    """

    time_s: float
    frame_index: int
    _picture: av.VideoFrame = field(repr=False)
    _display: Display = field(repr=False)

    @property
    def size(self) -> tuple[int, int]:
        """Width and height when upright, with square pixels."""
        return self._display.size(self._picture)

    def rgb(self, size: tuple[int, int] | None = None) -> NDArray[np.uint8]:
        """Upright pixels of shape (height, width, 3), at full size or stretched to ``size`` = (width, height)."""
        return self._display.pixels(self._picture, size or self.size, "rgb24")

    def grey(self, size: tuple[int, int]) -> NDArray[np.uint8]:
        """Upright full-range luma of shape (height, width), stretched to ``size`` = (width, height)."""
        return self._display.pixels(self._picture, size, "gray")

    def thumbnail(self) -> NDArray[np.uint8]:
        """Upright pixels of shape (54, 96, 3), whatever the frame's shape."""
        return self.rgb(THUMBNAIL_SIZE)

    def image(self) -> Image.Image:
        """The upright picture at full size."""
        return Image.fromarray(self.rgb())
