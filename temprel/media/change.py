"""How much two thumbnails differ, with no model. Noise, a cursor, an inset and drifting light do not count."""

import mmap
from collections.abc import Iterator
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
Cells = NDArray[np.bool_]

# Width and height. A line of a slide is still two rows high, and a cursor is at most three cells each way.
THUMBNAIL_SIZE = (96, 54)

# A cell has changed if a colour moves by this many levels of 255. Thin text moves it by about twice as much.
_LEAST_LEVEL = 12
_MOST_LEVEL = 32
_LIGHT_DRIFT = 1.15
_READS_PER_RELEASE = 128


class Thumbnails:
    """Reads thumbnails one at a time. If they are mapped from a file, only the latest few stay in memory."""

    def __init__(self, pixels: Pixels) -> None:
        self._pixels, self._reads = np.asarray(pixels), 0
        owner = pixels.base
        while isinstance(owner, np.ndarray):
            owner = owner.base
        releasable = isinstance(owner, mmap.mmap) and hasattr(owner, "madvise") and memoryview(owner).readonly
        self._mapping = owner if releasable else None

    def __len__(self) -> int:
        return len(self._pixels)

    def __iter__(self) -> Iterator[Pixels]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, index: int) -> Pixels:
        self._reads += 1
        if isinstance(self._mapping, mmap.mmap) and self._reads % _READS_PER_RELEASE == 0:
            self._mapping.madvise(mmap.MADV_DONTNEED)
        picture: Pixels = self._pixels[index]
        if picture.shape != (*THUMBNAIL_SIZE[::-1], 3):
            picture = np.asarray(cv2.resize(picture, THUMBNAIL_SIZE, interpolation=cv2.INTER_AREA))
            picture = picture if picture.ndim == 3 else np.dstack([picture] * 3)
        return picture


def change_curve(thumbnails: Pixels) -> NDArray[np.float64]:
    """The mean absolute difference from the thumbnail before, where black to white is 1. The first is 0."""
    steps = (cv2.norm(before, after, cv2.NORM_L1) / after.size for before, after in pairwise(Thumbnails(thumbnails)))
    return np.asarray(np.array([0, *steps]) / 255)


def levels_apart(one: Pixels, other: Pixels) -> Pixels:
    """For each cell, the largest difference among its three colours."""
    red, green, blue = cv2.split(cv2.absdiff(one, other))
    return np.asarray(np.maximum(np.maximum(red, green), blue), np.uint8)


def noise_level(thumbnails: Thumbnails) -> int:
    """The difference that noise alone stays under, judged from the video's quietest steps."""
    steps = range(0, len(thumbnails) - 1, 1 + len(thumbnails) // 100)
    typical = [np.median(levels_apart(thumbnails[step], thumbnails[step + 1])) for step in steps]
    return int(np.clip(4 * np.quantile(typical or np.zeros(1), 0.2), _LEAST_LEVEL, _MOST_LEVEL))


def relit(picture: Pixels, like: Pixels) -> Pixels:
    """The picture under the other's light, if that is only a little brighter or darker."""
    ratios = (like[1::4, 1::4] + np.float32(1)) / (picture[1::4, 1::4] + np.float32(1))
    gains = np.sort(ratios.reshape(-1, 3), axis=0)[ratios.size // 6]
    if not 0.01 < np.abs(np.log(gains)).max() < np.log(_LIGHT_DRIFT):
        return picture
    return np.asarray(cv2.transform(picture, np.diag(gains)), np.uint8)


def patches(cells: Cells) -> tuple[NDArray[np.int32], list[int], int]:
    """Connected patches of cells: each cell's label, the labels of those larger than a cursor, and their area."""
    # Bridging gaps of one cell joins the words of a line.
    bridged = cells.copy()
    bridged[:, 1:-1] |= cells[:, 2:] & cells[:, :-2]
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(bridged.view(np.uint8))
    width, height, area = boxes[1:, 2:].T
    large = ((width >= 7) | (height >= 6) | (area >= 14)) & (area >= 7)
    return np.asarray(labels, np.int32), (np.flatnonzero(large) + 1).tolist(), int(area[large].sum())


def patch_area(cells: Cells) -> int:
    """The number of cells in patches larger than a cursor."""
    return patches(cells)[2] if np.count_nonzero(cells) >= 5 else 0
