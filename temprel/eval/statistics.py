"""Intervals from resampling videos, and ranks that admit ties. docs/metrics.md gives the method.

Questions about one video are not independent, so each video is left out whole, in turn. NaN values do not count.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from temprel.eval.metrics import Floats

LEVEL = 0.95
# Past this many videos, they are dealt into this many bundles, which are resampled in their place. The bundles are
# as independent as the videos, so the interval keeps its meaning while time and memory stop growing.
MAX_UNITS = 2_000


@dataclass(frozen=True, slots=True)
class Estimate:
    """A mean over ``n`` items and its interval. The bounds are NaN with fewer than two videos."""

    mean: float
    low: float
    high: float
    n: int


@dataclass(frozen=True, slots=True, eq=False)
class VideoSums:
    """All that intervals need to know of a table with a row for each item and values within ``limits``.

    Attributes:
        sums: Each video's weighted sum of each column.
        weights: Each video's total weight in each column: its number of items, unless they were weighted.
        counts: Each column's number of items.
        products: The weighted sum over items of the product of each pair of columns.
    """

    sums: Floats
    weights: Floats
    counts: NDArray[np.int64]
    products: Floats
    limits: tuple[float, float]

    @classmethod
    def of(
        cls, blocks: Iterable[tuple[Floats, Floats | float]], groups: ArrayLike, limits: tuple[float, float] = (0, 1)
    ) -> "VideoSums":
        """Add up consecutive slices of the table, each with its weights. ``groups`` names each item's video."""
        videos, video_of_item = np.unique(np.asarray(groups), return_inverse=True)
        units = max(1, min(len(videos), MAX_UNITS))
        totals: list[NDArray[Any]] = []
        done = 0
        for block, given in blocks:
            weights, values = np.where(np.isnan(block), 0, given), np.nan_to_num(block)
            width = block.shape[1]
            cells = (video_of_item[done : done + len(block), None] % units * width + np.arange(width)).ravel()
            done += len(block)
            weighted = weights * values
            parts: list[NDArray[Any]] = [
                np.bincount(cells, part.ravel(), units * width).reshape(units, -1) for part in (weighted, weights)
            ]
            parts += [np.count_nonzero(weights, axis=0), weighted.T @ values]
            totals = list(map(np.add, totals, parts)) if totals else parts
            limits = min(limits[0], values.min(initial=limits[0])), max(limits[1], values.max(initial=limits[1]))
        return cls(totals[0], totals[1], totals[2].astype(np.int64), totals[3], limits)

    def estimates(self, level: float = LEVEL) -> list[Estimate]:
        """Each column's mean with its interval."""
        return _estimates(self.sums, self.weights, self.counts, self.products.diagonal(), self.limits, level)

    def differences(self, column: int, level: float = LEVEL) -> list[Estimate]:
        """Each column minus one of them, paired. There is none (``n`` is 0) for a column defined on other items."""
        weights = self.weights * (self.weights == self.weights[:, [column]]).all(axis=0)
        sums = (self.sums - self.sums[:, [column]]) * (weights > 0)
        squares = self.products.diagonal() + self.products[column, column] - 2 * self.products[column]
        span = self.limits[1] - self.limits[0]
        found = _estimates(sums, weights, self.counts * weights.any(axis=0), squares, (-span, span), level)
        found[column] = Estimate(found[column].mean, math.nan, math.nan, found[column].n)
        return found

    def rank_ranges(self, level: float = LEVEL) -> list[tuple[int, int]]:
        """Each column's best and worst rank. One outranks another when their difference's interval lies above zero."""
        count = len(self.counts)
        beats = np.array([[gap.low > 0 for gap in self.differences(b, level)] for b in range(count)]).T
        beats = beats.reshape(count, count)
        return list(zip((1 + beats.sum(axis=0)).tolist(), (count - beats.sum(axis=1)).tolist(), strict=True))

    def take(self, columns: ArrayLike) -> "VideoSums":
        """Only these columns, in this order."""
        at = np.asarray(columns, dtype=np.intp)
        return VideoSums(self.sums[:, at], self.weights[:, at], self.counts[at], self.products[at][:, at], self.limits)


def _estimates(
    sums: Floats, weights: Floats, counts: NDArray[np.int64], squares: Floats, limits: tuple[float, float], level: float
) -> list[Estimate]:
    from scipy.special import stdtrit

    tail, videos, total = (1 - level) / 2, np.count_nonzero(weights, axis=0), weights.sum(axis=0)
    with np.errstate(all="ignore"):
        means = sums.sum(axis=0) / total
        without_each = (sums.sum(axis=0) - sums) / (total - weights)
        variance = (videos - 1) / videos * ((without_each - means) ** 2).sum(axis=0)
        # Videos of unequal size count as fewer (Kish).
        video_size = (weights**2).sum(axis=0) / total
        spread = stdtrit(np.maximum(total / video_size - 1, 1), 1 - tail) * np.sqrt(variance)
        # The spread seen says nothing of items unlike all those seen, so each arm also allows for the share of them
        # that could have been missed. Items count as whole videos until they are seen to vary within videos.
        unit = max(limits[0] ** 2, limits[1] ** 2)
        design_effect = (variance * total**2 + unit * video_size) / (squares - total * means**2 + unit)
        unseen = 1 - tail ** (np.maximum(design_effect, 1) / total)
        below, above = unseen * (means - limits[0]), unseen * (limits[1] - means)
        # Near a limit, the interval leans away from it, as Wilson's does.
        down, up = np.maximum(below - above, 0) / 2, np.maximum(above - below, 0) / 2
        lows = np.maximum(means - down - np.hypot(spread, below - down), limits[0])
        highs = np.minimum(means + up + np.hypot(spread, above - up), limits[1])
    return [
        Estimate(mean, min(low, mean), max(high, mean), n) if enough else Estimate(mean, math.nan, math.nan, n)
        for mean, low, high, n, enough in zip(
            *(a.tolist() for a in (means, lows, highs, counts, videos > 1)), strict=True
        )
    ]


def mean_interval(
    values: ArrayLike,
    groups: ArrayLike,
    level: float = LEVEL,
    *,
    weights: ArrayLike = 1.0,
    limits: tuple[float, float] = (0, 1),
) -> Estimate:
    """The mean of per-item values, with its interval.

    Args:
        values: One for each item.
        groups: Each item's video.
        level: The share of such intervals that hold the true mean.
        weights: For a weighted mean, such as a ratio of two sums.
        limits: The least and most that a value could be. They widen to hold the values given.
    """
    column, weighting = np.asarray(values, dtype=np.float64), np.asarray(weights, dtype=np.float64)
    return VideoSums.of([(column[:, None], weighting[..., None])], groups, limits).estimates(level)[0]


def paired_interval(a: ArrayLike, b: ArrayLike, groups: ArrayLike, level: float = LEVEL) -> Estimate:
    """The mean of ``a - b`` over the items where both are defined, with its interval."""
    gaps = np.asarray(a, dtype=np.float64) - np.asarray(b, dtype=np.float64)
    return mean_interval(gaps, groups, level, limits=(-1, 1))
