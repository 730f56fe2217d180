"""The parts of a picture that say nothing about what it shows: black bars, a speaker's inset, a camera's clock."""

import cv2
import numpy as np
from numpy.typing import NDArray

from temprel.media.change import THUMBNAIL_SIZE, Cells, Thumbnails, levels_apart, patch_area

_PROBES = 300
_BLACK_LEVEL = 8
# A slide changes once and stays. An inset changes, and within this time changes again.
_AGAIN_S = 1.1
# Shares of the probes: in which a cell of an inset's middle is restless, a cell of its fringe, and any of its cells.
_MIDDLE, _FRINGE, _ALIVE = 0.08, 0.01, 0.3
_LARGEST_INSET = 0.15
_NEAR_EDGE = 0.15


def watched_cells(thumbnails: Thumbnails, times_s: NDArray[np.float64], level: int) -> Cells:
    """All cells but those of black bars and insets."""
    probes = np.unique(np.linspace(0, len(thumbnails) - 1, _PROBES).astype(int))
    watched = _inside_bars(thumbnails)
    restless = np.array([_restless(thumbnails, times_s, probe, 0.6 * level) for probe in probes])
    insets = _insets(restless[restless.mean(axis=(1, 2)) < 2 * _LARGEST_INSET], len(probes))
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
    inside = np.zeros_like(lit)
    inside[top : top + height, left : left + width] = True
    # Bars leave a picture that fills its box. White text on black does not.
    is_boxed = lit.any() and lit[inside].mean() > 0.95 and (width, height) != THUMBNAIL_SIZE
    return inside if is_boxed and (width == THUMBNAIL_SIZE[0] or height == THUMBNAIL_SIZE[1]) else np.ones_like(lit)


def _restless(thumbnails: Thumbnails, times_s: NDArray[np.float64], at: int, level: float) -> Cells:
    """The cells that changed both in the second before this candidate and in the second after."""
    before = min(at - 1, int(np.searchsorted(times_s, times_s[at] - _AGAIN_S)))
    after = max(at + 1, int(np.searchsorted(times_s, times_s[at] + _AGAIN_S)) - 1)
    sides = (thumbnails[int(np.clip(side, 0, len(thumbnails) - 1))] for side in (before, after))
    return np.asarray(np.minimum(*(levels_apart(thumbnails[at], side) for side in sides)) > level)


def _insets(restless: Cells, probes: int) -> Cells:
    """Small boxes near an edge that are restless for much of the video, with a margin for rarer gestures."""
    counts = restless.sum(axis=0)
    insets = np.zeros(counts.shape, np.bool_)
    rows, columns = counts.shape
    fringe = counts >= max(3, _FRINGE * probes, 0.1 * counts.max())
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(cv2.dilate(fringe.view(np.uint8), np.ones((3, 3))))
    for label in np.unique(labels[fringe & (counts >= max(6, _MIDDLE * probes))]):
        left, top, width, height, _ = boxes[label].tolist()
        across, down = min(left, columns - left - width) / columns, min(top, rows - top - height) / rows
        off_centre = max(abs((left + width / 2) / columns - 0.5), abs((top + height / 2) / rows - 0.5)) > 0.25
        alive = restless[:, labels == label].any(axis=1).sum() >= _ALIVE * probes
        if alive and off_centre and min(across, down) < _NEAR_EDGE and width * height < _LARGEST_INSET * counts.size:
            margin = 3 + min(width, height) // 6
            insets[max(0, top - margin) : top + height + margin, max(0, left - margin) : left + width + margin] = True
    return insets if insets.mean() < 2 * _LARGEST_INSET else np.zeros_like(insets)
