"""How well picks find evidence. docs/metrics.md defines each metric.

Times are in seconds and spans are half-open. A metric that is undefined for an item is NaN. Several sets of picks
for one item are scored at once, in compiled loops, because NumPy's overhead would otherwise outweigh the arithmetic.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from temprel.jit import compiled
from temprel.splits.item import Span

Floats: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.int64]

PICK_METRICS = ("hit_rate", "any_hit", "solved", "precision", "localization_ap", "localization_auc", "ukss")
METRICS = (*PICK_METRICS, "signal_ap")
UKSS_FLOOR = 0.01

_HIT_RATE, _ANY_HIT, _SOLVED, _PRECISION, _AP, _AUC, _UKSS = range(len(PICK_METRICS))
_UKSS_EXPONENTS = np.linspace(0, 1, 11)[:, None]
_BLOCK_VALUES = 1 << 17


@dataclass(frozen=True, slots=True)
class Evidence:
    """An item's spans as arrays, ordered by clue. ``clues`` numbers each span's clue, from 0."""

    starts_s: Floats
    ends_s: Floats
    clues: Indices
    clue_count: int

    @classmethod
    def of(cls, spans: Sequence[Span], tolerance_s: float = 0.0) -> "Evidence":
        """Widen every span by ``tolerance_s`` at both ends."""
        ordered = sorted(spans, key=lambda span: span.clue)
        numbers = {clue: number for number, clue in enumerate(dict.fromkeys(span.clue for span in ordered))}
        return cls(
            np.array([span.start_s - tolerance_s for span in ordered], dtype=np.float64),
            np.array([span.end_s + tolerance_s for span in ordered], dtype=np.float64),
            np.array([numbers[span.clue] for span in ordered], dtype=np.int64),
            len(numbers),
        )

    def labels(self, times_s: Floats) -> Mask:
        """Whether each of the ascending times lies inside evidence."""
        inside = np.zeros(len(times_s), dtype=np.bool_)
        for first, stop in zip(times_s.searchsorted(self.starts_s), times_s.searchsorted(self.ends_s), strict=True):
            inside[first:stop] = True
        return inside

    def clues_at(self, times_s: Floats) -> Mask:
        """Whether each time lies in each clue, along a new last axis."""
        in_span = (times_s[..., None] >= self.starts_s) & (times_s[..., None] < self.ends_s)
        in_clue: Mask = in_span @ (self.clues[:, None] == np.arange(self.clue_count))
        return in_clue


def score_picks(
    picks_s: ArrayLike,
    evidence: Sequence[Span],
    *,
    times_s: ArrayLike | None = None,
    duration_s: float | None = None,
    tolerance_s: float = 0.0,
) -> dict[str, float]:
    """Every metric of one set of picks.

    Args:
        picks_s: Times of the picks, in any order. A repeated time counts each time.
        evidence: The item's spans. With none, every metric is NaN.
        times_s: Ascending times of the candidates. Without them the localization metrics are NaN.
        duration_s: Length of the video; the last candidate's time by default.
        tolerance_s: Widens every span at both ends.
    """
    candidates_s = None if times_s is None else np.asarray(times_s, dtype=np.float64)
    pick_sets = [np.sort(np.asarray(picks_s, dtype=np.float64))]
    values = score_pick_sets(pick_sets, Evidence.of(evidence, tolerance_s), candidates_s, duration_s)
    return dict(zip(PICK_METRICS, values[0].tolist(), strict=True))


def score_pick_sets(
    pick_sets: Sequence[Floats], evidence: Evidence, times_s: Floats | None, duration_s: float | None
) -> Floats:
    """One row of ``PICK_METRICS`` for each set of picks, each of which is in ascending order."""
    values = np.full((len(pick_sets), len(PICK_METRICS)), np.nan)
    if evidence.clue_count == 0:
        return values
    picks_s = np.concatenate(pick_sets)
    bounds = np.array([0, *accumulate(map(len, pick_sets))])
    hits, picks_by_clue = _tally(picks_s, bounds, evidence.starts_s, evidence.ends_s, evidence.clues)
    lengths_s = np.bincount(evidence.clues, evidence.ends_s - evidence.starts_s)
    shares = np.minimum(lengths_s / lengths_s.sum(), 1 / len(lengths_s))
    _fill_clue_metrics(values, hits, bounds, picks_by_clue, shares, lengths_s**_UKSS_EXPONENTS)
    if times_s is not None:
        labels, length_s = evidence.labels(times_s), float(duration_s or times_s[-1] or 1)
        step = max(1, _BLOCK_VALUES // len(times_s))
        for first in range(0, len(pick_sets), step):
            beliefs = np.empty((min(step, len(pick_sets) - first), len(times_s)))
            fill_beliefs(beliefs, picks_s, hits, bounds[first:], times_s, length_s)
            values[first : first + step, _AP], values[first : first + step, _AUC] = ranking_quality(beliefs, labels)
    return values


def ranking_quality(scores: Floats, labels: Mask) -> tuple[Floats, Floats]:
    """Average precision and ROC AUC of each row of scores, with ties treated as scikit-learn treats them.

    Both are NaN when no label is true, and the AUC also when every label is.
    """
    precisions, areas = np.full((2, len(scores)), np.nan)
    positives, negatives = scores.compress(labels, axis=1), scores.compress(~labels, axis=1)
    if positives.size:
        # NumPy's vectorised sort is several times faster than Numba's.
        positives.sort(axis=1)
        negatives.sort(axis=1)
        _fill_ranking_quality(precisions, areas, positives, negatives)
    return precisions, areas


@compiled
def _tally(picks_s: Floats, bounds: Indices, starts_s: Floats, ends_s: Floats, clues: Indices) -> tuple[Mask, Floats]:
    """Whether each pick lies in evidence, and the number of each set's picks in each clue."""
    hits, picks_by_clue = np.zeros(len(picks_s), np.bool_), np.zeros((len(bounds) - 1, clues[-1] + 1))
    for row in range(len(bounds) - 1):
        for pick in range(bounds[row], bounds[row + 1]):
            counted = -1
            for span in range(len(clues)):
                if starts_s[span] <= picks_s[pick] < ends_s[span] and clues[span] != counted:
                    counted, hits[pick] = clues[span], True
                    picks_by_clue[row, counted] += 1
    return hits, picks_by_clue


@compiled
def _fill_clue_metrics(
    values: Floats, hits: Mask, bounds: Indices, picks_by_clue: Floats, shares: Floats, ideals: Floats
) -> None:
    """All but the localization metrics. KFS-Bench weighs the picks against ``shares`` and each row of ``ideals``."""
    clue_count = len(shares)
    for row, counts in enumerate(picks_by_clue):
        hit_count, found, balanced, similarity = 0, 0, 0, 0.0
        for pick in range(bounds[row], bounds[row + 1]):
            hit_count += hits[pick]
        for clue in range(clue_count):
            found += counts[clue] > 0
            # The margin keeps a product that is whole on paper, such as 49 * (1 / 49), from rounding down.
            balanced += counts[clue] >= max(1, int(hit_count * shares[clue] + 1e-9))
        for ideal in ideals:
            product, ideal_norm, count_norm = 0.0, 0.0, 0.0
            for clue in range(clue_count):
                product += ideal[clue] * counts[clue]
                ideal_norm += ideal[clue] ** 2
                count_norm += counts[clue] ** 2
            if product > 0:
                similarity = max(similarity, product / math.sqrt(ideal_norm * count_norm))
        precision = hit_count / max(bounds[row + 1] - bounds[row], 1)
        values[row, _HIT_RATE] = found / clue_count
        values[row, _ANY_HIT] = found > 0
        values[row, _SOLVED] = found == clue_count
        values[row, _PRECISION] = precision
        values[row, _UKSS] = min(1.0, precision * balanced / clue_count * similarity) ** (1 / 3)


@compiled
def fill_beliefs(
    beliefs: Floats, picks_s: Floats, hits: Mask, bounds: Indices, times_s: Floats, duration_s: float
) -> None:
    """For each set and candidate, m / (h + m) in whole billionths; zero throughout for a set with no hit."""
    distances_s = np.empty((2, len(times_s)))  # To the nearest miss, and to the nearest hit.
    for row in range(len(beliefs)):
        for kind in range(2):
            nearest_s, at = np.inf, 0
            for pick in range(bounds[row], bounds[row + 1]):
                if hits[pick] == kind:
                    while at < len(times_s) and nearest_s < np.inf and 2 * times_s[at] < nearest_s + picks_s[pick]:
                        distances_s[kind, at] = abs(times_s[at] - nearest_s)
                        at += 1
                    nearest_s = picks_s[pick]
            for rest in range(at, len(times_s)):
                distances_s[kind, rest] = abs(times_s[rest] - nearest_s)
        for at in range(len(times_s)):
            to_miss_s = distances_s[0, at] if distances_s[0, at] < np.inf else duration_s
            beliefs[row, at] = np.rint(to_miss_s / (distances_s[1, at] + to_miss_s) * 1e9)


@compiled
def _fill_ranking_quality(precisions: Floats, areas: Floats, positives: Floats, negatives: Floats) -> None:
    """Walk up each row's sorted scores, counting the scores below each positive one and level with it."""
    positive_count, negative_count = positives.shape[1], negatives.shape[1]
    for row in range(len(positives)):
        precision_sum, half_wins, positives_below, below, not_above = 0.0, 0, 0, 0, 0
        for score in positives[row]:
            while positives[row, positives_below] < score:
                positives_below += 1
            while below < negative_count and negatives[row, below] < score:
                below += 1
            not_above = max(not_above, below)
            while not_above < negative_count and negatives[row, not_above] == score:
                not_above += 1
            recalled = positive_count - positives_below
            precision_sum += recalled / (recalled + negative_count - below)
            half_wins += below + not_above
        precisions[row] = precision_sum / positive_count
        if negative_count:
            areas[row] = half_wins / (2 * positive_count * negative_count)
