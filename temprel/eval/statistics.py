"""Seeded bootstraps over videos, and ranks that admit ties.

Questions about one video are not independent, so whole videos are resampled. NaN values are left out.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray
from threadpoolctl import threadpool_limits

from temprel.eval.metrics import Floats

RESAMPLES = 10_000
LEVEL = 0.95
# Past this many videos, they are dealt into this many bundles, which are resampled in their place. The bundles are
# as independent as the videos, so the interval keeps its meaning while time and memory stop growing.
MAX_UNITS = 2_000

_SEED = 0
_RESAMPLES_AT_ONCE = 250


@dataclass(frozen=True, slots=True)
class Estimate:
    """A mean over ``n`` items and its interval. The bounds are NaN with fewer than two videos."""

    mean: float
    low: float
    high: float
    n: int


@dataclass(frozen=True, slots=True, eq=False)
class Bootstrap:
    """The means of several columns, and the same means in each resample (``draws``, one row for each column).

    All columns share the resamples, so differences between them are paired. ``counts`` holds each column's
    number of items, and ``units`` the number of videos or bundles that they come from.
    """

    means: Floats
    draws: Floats
    counts: NDArray[np.int64]
    units: NDArray[np.int64]

    def estimates(self, level: float = LEVEL) -> list[Estimate]:
        """Each column's mean with its percentile interval."""
        ordered = np.sort(self.draws, axis=1)
        # A resample may hold no defined value. Its NaN sorts last and is passed over.
        last = np.maximum(np.count_nonzero(~np.isnan(ordered), axis=1) - 1, 0)
        tail = np.floor(last * (1 - level) / 2).astype(np.intp)
        columns = np.arange(len(ordered))
        lows, highs = (np.where(self.units > 1, ordered[columns, at], np.nan) for at in (tail, last - tail))
        # Rounding alone can put the mean of a constant column outside its own interval.
        lows, highs = np.minimum(lows, self.means), np.maximum(highs, self.means)
        return list(map(Estimate, self.means.tolist(), lows.tolist(), highs.tolist(), self.counts.tolist()))

    def take(self, columns: ArrayLike) -> "Bootstrap":
        """Only these columns, in this order."""
        at = np.asarray(columns, dtype=np.intp)
        return Bootstrap(self.means[at], self.draws[at], self.counts[at], self.units[at])

    def exp(self) -> "Bootstrap":
        """Geometric means, from means of logarithms."""
        return Bootstrap(np.exp(self.means), np.exp(self.draws), self.counts, self.units)

    def minus(self, column: int) -> "Bootstrap":
        """Every column less one of them. All must be defined on the same items."""
        return Bootstrap(self.means - self.means[column], self.draws - self.draws[column], self.counts, self.units)


def bootstrap(blocks: Iterable[Floats], groups: ArrayLike, columns: int) -> Bootstrap:
    """Resample videos.

    Args:
        blocks: Consecutive slices of a table with one row for each item. Only one is held at a time.
        groups: The video of each item.
        columns: The width of the table.
    """
    videos, video_of_item = np.unique(np.asarray(groups), return_inverse=True)
    unit_count = max(1, min(len(videos), MAX_UNITS))
    sums, counts = np.zeros((unit_count, columns)), np.zeros((unit_count, columns))
    done = 0
    for block in blocks:
        cells = (video_of_item[done : done + len(block), None] % unit_count * columns + np.arange(columns)).ravel()
        defined = ~np.isnan(block.ravel())
        np.add.at(sums.ravel(), cells[defined], block.ravel()[defined])
        np.add.at(counts.ravel(), cells[defined], 1.0)
        done += len(block)
    draws = np.empty((columns, RESAMPLES))
    # Most columns are defined on the same items, so their counts need resampling only once.
    patterns: dict[bytes, int] = {}
    pattern_of = [patterns.setdefault(column.tobytes(), len(patterns)) for column in counts.T]
    distinct_counts = np.array([np.frombuffer(pattern) for pattern in patterns])
    # On a busy machine, BLAS threads that wait for each other make these small products twenty times slower.
    with np.errstate(invalid="ignore"), threadpool_limits(1, "blas"):
        for first in range(0, RESAMPLES, _RESAMPLES_AT_ONCE):
            part = slice(first, first + _RESAMPLES_AT_ONCE)
            weights = _multiplicities(unit_count)[part].T.astype(np.float64)
            draws[:, part] = (sums.T @ weights) / (distinct_counts @ weights)[pattern_of]
        means = sums.sum(axis=0) / counts.sum(axis=0)
    return Bootstrap(means, draws, counts.sum(axis=0).astype(np.int64), np.count_nonzero(counts, axis=0))


@lru_cache(maxsize=4)
def _multiplicities(unit_count: int) -> NDArray[np.uint8]:
    """How often each resample draws each unit."""
    rng = np.random.default_rng(_SEED)
    table = np.empty((RESAMPLES, unit_count), dtype=np.uint8)
    offsets = np.arange(_RESAMPLES_AT_ONCE)[:, None] * unit_count
    for part in np.split(table, RESAMPLES // _RESAMPLES_AT_ONCE):
        drawn = rng.integers(unit_count, size=part.shape) + offsets
        part[:] = np.bincount(drawn.ravel(), minlength=part.size).reshape(part.shape)
    return table


def mean_interval(values: ArrayLike, groups: ArrayLike, level: float = LEVEL) -> Estimate:
    """The mean of per-item values, with its interval. ``groups`` names each item's video."""
    column = np.asarray(values, dtype=np.float64)
    defined = ~np.isnan(column)
    return bootstrap([column[defined, None]], np.asarray(groups)[defined], 1).estimates(level)[0]


def paired_interval(a: ArrayLike, b: ArrayLike, groups: ArrayLike, level: float = LEVEL) -> Estimate:
    """The mean of ``a - b`` over the items where both are defined, with its interval."""
    return mean_interval(np.asarray(a, dtype=np.float64) - np.asarray(b, dtype=np.float64), groups, level)


def rank_ranges(scores: Bootstrap, level: float = LEVEL) -> list[tuple[int, int]]:
    """The best and worst rank that the data allows each column, where higher is better.

    One column outranks another only when their paired difference survives Holm's correction for all the pairs.
    """
    count = len(scores.means)
    firsts, seconds = np.triu_indices(count, 1)
    gaps = scores.means[firsts] - scores.means[seconds]
    p_values = _p_values(scores, firsts, seconds)
    order = np.argsort(p_values, kind="stable")
    passes = p_values[order] <= (1 - level) / np.arange(len(order), 0, -1)
    separated = order[np.logical_and.accumulate(passes)]
    winners = np.where(gaps > 0, firsts, seconds)[separated]
    losers = np.where(gaps > 0, seconds, firsts)[separated]
    beaten_by, beats = np.bincount(losers, minlength=count), np.bincount(winners, minlength=count)
    return list(zip((1 + beaten_by).tolist(), (count - beats).tolist(), strict=True))


def _p_values(scores: Bootstrap, firsts: NDArray[np.intp], seconds: NDArray[np.intp]) -> Floats:
    """Two-sided t tests on bootstrap standard errors, since corrected levels lie too far out for percentiles."""
    from scipy.special import stdtr

    units = int(scores.units.min()) if len(firsts) else 0
    if units < 2:
        return np.ones(len(firsts))
    draws = scores.draws[:, ~np.isnan(scores.draws).any(axis=0)]
    errors = np.array([np.std(draws[a] - draws[b]) for a, b in zip(firsts, seconds, strict=True)])
    t = np.abs(scores.means[firsts] - scores.means[seconds]) / np.maximum(errors * np.sqrt(units / (units - 1)), 1e-12)
    # A few videos that happen to agree have no spread, yet prove no more than as many coins landing alike.
    p_values: Floats = np.maximum(2 * stdtr(units - 1, -t), 0.5 ** (units - 1))
    return p_values
