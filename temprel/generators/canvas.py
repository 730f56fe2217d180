"""Pictures held as the encoder wants them, in YUV 4:2:0, so that no frame is ever converted."""

from dataclasses import dataclass
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

Pixels: TypeAlias = NDArray[np.uint8]
Planes: TypeAlias = tuple[Pixels, Pixels, Pixels]

# Luma is at full size and both chroma planes at half, so positions and sizes are even.
PLANE_SHIFTS = (0, 1, 1)


def even(value: float) -> int:
    """The nearest even number of pixels."""
    return 2 * round(value / 2)


def split_planes(packed: Pixels) -> Planes:
    """Views of Y, U and V in a packed I420 array of shape (1.5 * height, width)."""
    height, width = packed.shape[0] * 2 // 3, packed.shape[1]
    chroma = packed[height:].reshape(2, height // 2, width // 2)
    return packed[:height], chroma[0], chroma[1]


def planes_of(rgb: Pixels) -> Planes:
    """An RGB picture as limited-range BT.601 planes."""
    return split_planes(np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_I420)))


@dataclass(frozen=True)
class Sprite:
    """A square picture, premultiplied: drawing it is ``background * transparency + colour``."""

    colour: tuple[Pixels, ...]
    transparency: tuple[Pixels, ...]

    @classmethod
    def of(cls, picture: Image.Image) -> "Sprite":
        rgba = np.asarray(picture)
        size = (picture.width // 2, picture.height // 2)
        alpha = np.ascontiguousarray(rgba[..., 3])
        # Converting at twice the size gives chroma for every pixel, to be weighted by alpha before it is halved.
        y, u, v = planes_of(np.asarray(cv2.resize(rgba[..., :3], None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST)))
        full = [cv2.multiply(plane, alpha, scale=1 / 255) for plane in (np.ascontiguousarray(y[::2, ::2]), u, v)]
        halved = [cv2.resize(plane, size, interpolation=cv2.INTER_AREA) for plane in (*full[1:], ~alpha)]
        y, u, v, clear = (np.asarray(plane, np.uint8) for plane in (full[0], *halved))
        return cls((y, u, v), (~alpha, clear, clear))

    def draw(self, planes: Planes, x: int, y: int) -> None:
        """Blend onto ``planes`` with the top left corner at even ``x`` and ``y``, clipped to the picture."""
        height, width = planes[0].shape
        side = len(self.colour[0])
        left, top, right, bottom = max(x, 0), max(y, 0), min(x + side, width), min(y + side, height)
        if left >= right or top >= bottom:
            return
        for plane, colour, clear, shift in zip(planes, self.colour, self.transparency, PLANE_SHIFTS, strict=True):
            under = plane[top >> shift : bottom >> shift, left >> shift : right >> shift]
            own = np.s_[(top - y) >> shift : (bottom - y) >> shift, (left - x) >> shift : (right - x) >> shift]
            cv2.multiply(under, clear[own], dst=under, scale=1 / 255)
            cv2.add(under, colour[own], dst=under)
