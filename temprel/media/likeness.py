"""What the thumbnails of one video show of each candidate, and of any two."""

from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from temprel.media.change import Cells, Pixels, Thumbnails, levels_apart, noise_level, patch_area, relit
from temprel.media.insets import watched_cells

_SKETCH_SIZE = (16, 9)
_HELD_S = 1.0
_MOST_ALIKE_COMPARED = 3
_NEAR, _NEAREST_CORRECTED = 0.02, 64


class Likeness:
    """The thumbnails of one video's candidates, compared without a model.

    Attributes:
        times_s: When each candidate comes on screen.
        lengths_s: How long it is until the next. The last stays as long as any.
        level: The difference in a cell, of 255, that is more than noise.
        watched: The cells that count: all but black bars and insets.
        sketches: Each thumbnail's watched cells, averaged into 16 x 9.
        contrast: The standard deviation of its cells.
        sharpness: The strength of its edges.
        blank: Whether it is all of one colour.
        steps: The ``difference`` from the candidate before, without allowing for light.
    """

    def __init__(self, thumbnails: Pixels, times_s: ArrayLike) -> None:
        self.thumbnails = Thumbnails(thumbnails)
        self.times_s = np.asarray(times_s, np.float64)
        gaps_s = np.diff(self.times_s)
        self.lengths_s = np.append(gaps_s, gaps_s.max() if len(gaps_s) else _HELD_S)
        self.level = noise_level(self.thumbnails)
        self.watched = watched_cells(self.thumbnails, self.times_s, self.level)
        self._area = int(np.count_nonzero(self.watched))

        count, mask = len(self.times_s), self.watched.view(np.uint8)
        self.sketches = np.empty((count, 3 * _SKETCH_SIZE[0] * _SKETCH_SIZE[1]), np.uint8)
        self.contrast, self.sharpness, self.steps = np.zeros((3, count))
        self.blank = np.zeros(count, np.bool_)
        before = self.thumbnails[0]
        for at, picture in enumerate(self.thumbnails):
            shown = cv2.copyTo(picture, mask)
            self.sketches[at] = cv2.resize(shown, _SKETCH_SIZE, interpolation=cv2.INTER_AREA).ravel()
            colour, spread = cv2.meanStdDev(picture, mask=mask)
            self.contrast[at] = spread.max()
            self.sharpness[at] = cv2.norm(cv2.Laplacian(picture[..., 1], cv2.CV_16S), cv2.NORM_L2, mask)
            if self.contrast[at] < self.level:
                plain = np.full_like(picture, colour.ravel().round())
                self.blank[at] = not patch_area(self.changed(picture, plain))
            self.steps[at] = patch_area(self.changed(before, picture)) / self._area
            before = picture

    def __len__(self) -> int:
        return len(self.times_s)

    def changed(self, one: Pixels, other: Pixels) -> Cells:
        """The watched cells in which two thumbnails differ by more than noise."""
        return np.asarray((levels_apart(one, other) > self.level) & self.watched)

    def difference(self, index: int, others: Iterable[int]) -> NDArray[np.float64]:
        """The share of the picture in which each of ``others`` differs from this one. 0 means the same picture."""
        return np.array([self.differ(index, other) for other in others], np.float64)

    def differ(self, index: int, other: int) -> float:
        """``difference`` for one pair."""
        one, two = self.thumbnails[index], self.thumbnails[other]
        area = patch_area(self.changed(one, two))
        if area and (lit := relit(one, two)) is not one:
            area = min(area, patch_area(self.changed(lit, two)))
        return area / self._area

    def distance(self, index: int, others: NDArray[np.int64] | slice) -> NDArray[np.float64]:
        """A quick, coarse measure of how unlike this one each of ``others`` is, where black to white is 1."""
        sketch, sketches = self.sketches[index], self.sketches[others]
        apart = np.maximum(sketches, sketch) - np.minimum(sketches, sketch)
        return np.asarray(apart.sum(axis=1, dtype=np.uint32) / (255 * sketch.size * self.watched.mean()))

    def unlikeness(self, index: int, others: NDArray[np.int64]) -> NDArray[np.float64]:
        """``distance``, corrected for the nearest: a sketch cannot tell one page of text from another."""
        distances = self.distance(index, others)
        near = distances.argsort(kind="stable")[: min(_NEAREST_CORRECTED, np.count_nonzero(distances < _NEAR))]
        distances[near] = np.minimum(_NEAR, distances[near] + self.difference(index, others[near]) / 2)
        return distances

    @cached_property
    def runs(self) -> list[range]:
        """The stretches of candidates that show one picture."""
        starts = [0]
        for at in range(1, len(self)):
            if self.blank[at] != self.blank[at - 1] or self.differ(starts[-1], at):
                starts.append(at)
        return [range(*edges) for edges in pairwise([*starts, len(self)])]

    @cached_property
    def holds(self) -> list[range]:
        """The runs that were seen to stay for a second or more."""
        lasting = ((run, self.lengths_s[run.start : run.stop].sum()) for run in self.runs)
        return [run for run, length_s in lasting if length_s > _HELD_S * (0.99 if len(run) > 1 else 1.5)]

    def same_among(self, index: int, others: list[int]) -> int | None:
        """One of ``others`` that shows the same picture, if any does. Only the nearest sketches are tried."""
        sketches = self.sketches[[index, *others]].astype(np.float32) + 1
        sketches /= sketches.mean(axis=1, keepdims=True)
        distances = np.abs(sketches[1:] - sketches[0]).mean(axis=1)
        nearest = (others[at] for at in distances.argsort(kind="stable")[:_MOST_ALIKE_COMPARED])
        return next((at for at in nearest if self.blank[at] == self.blank[index] and not self.differ(at, index)), None)
