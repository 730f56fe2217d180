"""The parts of a picture that say nothing about what it shows: black bars, a speaker's inset, a camera's clock."""

import cv2
import numpy as np
from numpy.typing import NDArray

from temprel.media.change import THUMBNAIL_SIZE, Cells, Thumbnails, levels_apart, patch_area, patches, relit

_PROBES = 600
_BLACK_LEVEL = 8
# A slide changes once and stays. An inset changes, and within this time changes again.
_AGAIN_S = 1.1
# An inset is restless for this share of the time; or for less, if the rest of the picture is restless far less often.
_BUSY, _CALM = 0.4, 0.05
# Shares of the picture's area, and of its width or height.
_LARGEST_INSET = 0.15
_NEAR_EDGE = 0.15
_MARGIN = 3


def watched_cells(thumbnails: Thumbnails, times_s: NDArray[np.float64], level: int) -> Cells:
    """All cells but those of black bars and insets."""
    probes = np.unique(np.linspace(0, len(thumbnails) - 1, _PROBES).astype(int))
    watched = _inside_bars(thumbnails)
    insets = _insets(np.array([_restless(thumbnails, times_s, probe, 0.6 * level) for probe in probes]))
    # Where nothing else ever changes, the restless corner is what the video is about.
    if insets.any():
        first, rest = thumbnails[0], watched & ~insets
        if any(patch_area((levels_apart(first, thumbnails[probe]) > level) & rest) for probe in probes):
            return rest
    return watched


def _inside_bars(thumbnails: Thumbnails) -> Cells:
    brightest = thumbnails[0].copy()
    for thumbnail in thumbnails:
        np.maximum(brightest, thumbnail, out=brightest)
    lit = brightest.max(axis=2) > _BLACK_LEVEL
    left, top, width, height = cv2.boundingRect(lit.view(np.uint8))
    inside = np.zeros(lit.shape, np.bool_)
    inside[top : top + height, left : left + width] = True
    # Bars leave a picture that fills its box. White text on black does not.
    is_boxed = (width == THUMBNAIL_SIZE[0] or height == THUMBNAIL_SIZE[1]) and lit[inside].mean() > 0.95
    return inside if is_boxed else np.ones(lit.shape, np.bool_)


def _restless(thumbnails: Thumbnails, times_s: NDArray[np.float64], at: int, level: float) -> Cells:
    """The cells that changed both in the second before this candidate and in the second after."""
    before = min(at - 1, int(np.searchsorted(times_s, times_s[at] - _AGAIN_S)))
    after = max(at + 1, int(np.searchsorted(times_s, times_s[at] + _AGAIN_S)) - 1)
    picture = thumbnails[at]
    sides = (relit(thumbnails[min(max(side, 0), len(thumbnails) - 1)], picture) for side in (before, after))
    return np.asarray(np.minimum(*(levels_apart(picture, side) for side in sides)) > level)


def _insets(restless: Cells) -> Cells:
    """Small boxes near an edge that are restless again and again, with a margin for rarer gestures."""
    local = restless[restless.mean(axis=(1, 2)) < _LARGEST_INSET]
    counts = local.sum(axis=0)
    insets = np.zeros(counts.shape, np.bool_)
    middles = counts >= max(6, _CALM / 2 * len(restless), 0.25 * counts.max())
    count, labels = cv2.connectedComponents(cv2.dilate(middles.view(np.uint8), np.ones((3, 3))))
    for label in range(1, count):
        middle = (labels == label) & middles
        alive = local[local[:, middle].any(axis=1)]
        left, top, width, height = cv2.boundingRect(_reach(middle, alive).view(np.uint8))
        box = np.zeros_like(insets)
        box[max(0, top - _MARGIN) : top + height + _MARGIN, max(0, left - _MARGIN) : left + width + _MARGIN] = True
        if _could_be_inset(left, top, width, height) and len(alive) >= _CALM * len(restless):
            elsewhere = sum(patch_area(cells & ~box) > 0 for cells in restless)
            insets |= box & (len(alive) >= min(_BUSY * len(restless), 2 * elsewhere))
    return insets if insets.mean() < 2 * _LARGEST_INSET else np.zeros_like(insets)


def _reach(middle: Cells, restless: Cells) -> Cells:
    """The cells that were restless together with the middle, more than once."""
    counts = np.zeros(middle.shape, np.int64)
    for cells in restless:
        labels, large, _ = patches(cells)
        counts += np.isin(labels, np.intersect1d(labels[middle], large))
    return np.asarray(middle | (counts >= max(2, 0.01 * len(restless))))


def _could_be_inset(left: int, top: int, width: int, height: int) -> bool:
    size = np.array([width, height]) / THUMBNAIL_SIZE
    off_centre = np.abs(np.array([left, top]) / THUMBNAIL_SIZE + size / 2 - 0.5)
    near_edge = (off_centre + size / 2).max() > 0.5 - _NEAR_EDGE
    return bool(size.prod() < _LARGEST_INSET and size.max() < 0.5 and off_centre.max() > 0.25 and near_edge)
