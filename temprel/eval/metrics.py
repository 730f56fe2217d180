"""How well picks find evidence. docs/metrics.md defines each metric.

Times are in seconds and spans are half-open. A metric that is undefined for an item is NaN. Several sets of picks
for one item are scored at once, one to a row, because NumPy's overhead would otherwise outweigh the arithmetic.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from temprel.splits.item import Span

Floats: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]

PICK_METRICS = ("hit_rate", "any_hit", "solved", "precision", "localization_ap", "localization_auc", "ukss")
METRICS = (*PICK_METRICS, "signal_ap")
UKSS_FLOOR = 0.01

_UKSS_EXPONENTS = np.linspace(0, 1, 11)[:, None]
_BLOCK_VALUES = 1 << 17


@dataclass(frozen=True, slots=True)
class Evidence:
    """An item's spans as arrays, ordered by clue. ``firsts`` holds the position of each clue's first span."""

    starts_s: Floats
    ends_s: Floats
    firsts: NDArray[np.intp]

    @classmethod
    def of(cls, spans: Sequence[Span], tolerance_s: float = 0.0) -> "Evidence":
        """Widen every span by ``tolerance_s`` at both ends."""
        ordered = sorted(spans, key=lambda span: span.clue)
        firsts = [i for i, span in enumerate(ordered) if i == 0 or span.clue != ordered[i - 1].clue]
        return cls(
            np.array([span.start_s - tolerance_s for span in ordered], dtype=np.float64),
            np.array([span.end_s + tolerance_s for span in ordered], dtype=np.float64),
            np.array(firsts, dtype=np.intp),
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
        if len(self.firsts) == len(self.starts_s):
            return in_span
        return np.logical_or.reduceat(in_span, self.firsts, axis=-1)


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
    pick_sets = [np.asarray(picks_s, dtype=np.float64)]
    values = score_pick_sets(pick_sets, Evidence.of(evidence, tolerance_s), candidates_s, duration_s)
    return dict(zip(PICK_METRICS, values[0].tolist(), strict=True))


def score_pick_sets(
    pick_sets: Sequence[Floats], evidence: Evidence, times_s: Floats | None, duration_s: float | None
) -> Floats:
    """One row of ``PICK_METRICS`` for each set of picks."""
    values = np.full((len(pick_sets), len(PICK_METRICS)), np.nan)
    if len(evidence.firsts) == 0:
        return values
    # Short rows are padded with infinity, which lies in no span and is nearest to no candidate.
    padded_s = np.full((len(pick_sets), max(1, *map(len, pick_sets))), np.inf)
    for row, picks_s in zip(padded_s, pick_sets, strict=True):
        row[: len(picks_s)] = picks_s
    row_size = max(padded_s.shape[1] * len(evidence.starts_s), 0 if times_s is None else len(times_s))
    step = max(1, _BLOCK_VALUES // row_size)
    for first in range(0, len(pick_sets), step):
        block = slice(first, first + step)
        for name, column in _score_block(padded_s[block], evidence, times_s, duration_s).items():
            values[block, PICK_METRICS.index(name)] = column
    return values


def _score_block(
    picks_s: Floats, evidence: Evidence, times_s: Floats | None, duration_s: float | None
) -> dict[str, Floats]:
    in_clue = evidence.clues_at(picks_s)
    hits = in_clue.any(axis=2)
    picks_by_clue = in_clue.sum(axis=1)
    hit_counts = hits.sum(axis=1)
    hit_rate = (picks_by_clue > 0).sum(axis=1) / len(evidence.firsts)
    precision = hit_counts / np.maximum(np.isfinite(picks_s).sum(axis=1), 1)
    values = {
        "hit_rate": hit_rate,
        "any_hit": hit_rate > 0,
        "solved": hit_rate == 1,
        "precision": precision,
        "ukss": np.cbrt(precision * _balance(picks_by_clue, hit_counts, evidence)),
    }
    if times_s is not None and (labels := evidence.labels(times_s)).any():
        beliefs = _beliefs(picks_s, hits, times_s, duration_s or float(times_s[-1]) or 1.0)
        values["localization_ap"], values["localization_auc"] = ranking_quality(beliefs, labels)
    return values


def _balance(picks_by_clue: NDArray[np.int64], hit_counts: NDArray[np.int64], evidence: Evidence) -> Floats:
    """KFS-Bench's balanced scene recall times its balanced distribution similarity."""
    lengths_s = np.add.reduceat(evidence.ends_s - evidence.starts_s, evidence.firsts)
    shares = np.minimum(lengths_s / lengths_s.sum(), 1 / len(lengths_s))
    # The margin keeps a product that is whole on paper, such as 49 * (1 / 49), from rounding down.
    quotas = np.maximum(1, np.floor(hit_counts[:, None] * shares + 1e-9))
    recall = (picks_by_clue >= quotas).sum(axis=1) / len(lengths_s)
    ideals = lengths_s**_UKSS_EXPONENTS
    ideals /= np.sqrt((ideals**2).sum(axis=1, keepdims=True))
    best_products = (picks_by_clue[:, None, :] * ideals).sum(axis=2).max(axis=1)
    similarity = best_products / np.maximum(np.sqrt((picks_by_clue**2).sum(axis=1)), 1)
    balance: Floats = recall * np.minimum(similarity, 1)
    return balance


def _beliefs(picks_s: Floats, hits: Mask, times_s: Floats, duration_s: float) -> Floats:
    """For each row and candidate, how much nearer it lies to a pick inside evidence than to one outside."""
    to_hit_s = _distances_s(np.where(hits, picks_s, np.inf), times_s)
    to_miss_s = _distances_s(np.where(hits, np.inf, picks_s), times_s)
    to_miss_s[np.isinf(to_miss_s[:, 0])] = duration_s
    # Where no pick hits, the infinite distance makes every belief zero.
    return np.round(to_miss_s / (to_hit_s + to_miss_s), 9)


def _distances_s(picks_s: Floats, times_s: Floats) -> Floats:
    """The time from each candidate to the nearest pick of each row."""
    picks_s = np.sort(picks_s, axis=1)
    borders = np.zeros((len(picks_s), picks_s.shape[1] + 1), dtype=np.intp)
    borders[:, 1:-1] = times_s.searchsorted((picks_s[:, :-1] + picks_s[:, 1:]) / 2)
    borders[:, -1] = len(times_s)
    nearest_s = picks_s.repeat((borders[:, 1:] - borders[:, :-1]).ravel()).reshape(len(picks_s), -1)
    return np.abs(nearest_s - times_s)


def ranking_quality(scores: Floats, labels: Mask) -> tuple[Floats, Floats]:
    """Average precision and ROC AUC of each row of scores, with ties treated as scikit-learn treats them.

    Both are NaN when no label is true, and the AUC also when every label is.
    """
    positives, negatives = scores.compress(labels, axis=1), scores.compress(~labels, axis=1)
    positive_count, negative_count = positives.shape[1], negatives.shape[1]
    undefined = np.full(len(scores), np.nan)
    if positive_count == 0:
        return undefined, undefined
    positives.sort(axis=1)
    negatives.sort(axis=1)
    rows = list(zip(positives, negatives, strict=True))
    below = np.array([negative.searchsorted(positive, "left") for positive, negative in rows])
    not_above = np.array([negative.searchsorted(positive, "right") for positive, negative in rows])
    recalled = positive_count - np.array([positive.searchsorted(positive, "left") for positive, _ in rows])
    average_precision = (recalled / (recalled + negative_count - below)).sum(axis=1) / positive_count
    if negative_count == 0:
        return average_precision, undefined
    return average_precision, (below + not_above).sum(axis=1) / (2 * positive_count * negative_count)
