"""How well picks find evidence: a function for each metric. docs/metrics.md defines them.

Times are in seconds and spans are half-open. A metric that is undefined for an item is NaN. Each function scores
several sets of picks for one item at once: ``counts[set, clue]`` is the number of a set's picks in a clue.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from temprel.errors import TempRelError
from temprel.jit import compiled
from temprel.splits.item import Span

Floats: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.int64]

PICK_METRICS = ("hit_rate", "any_hit", "solved", "precision", "localization_ap", "localization_auc", "ukss")
METRICS = (*PICK_METRICS, "signal_ap")
UKSS_FLOOR = 0.01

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
        if self.clue_count == len(self.clues):
            return in_span
        in_clue: Mask = np.logical_or.reduceat(in_span, self.clues.searchsorted(np.arange(self.clue_count)), axis=-1)
        return in_clue

    def unreachable_clues(self, times_s: Floats) -> int:
        """The number of clues that hold none of the ascending times."""
        reached = times_s.searchsorted(self.starts_s) < times_s.searchsorted(self.ends_s)
        return self.clue_count - len(set(self.clues[reached].tolist()))


def hit_rate(counts: Indices) -> Floats:
    """The share of clues with at least one pick."""
    shares: Floats = (counts > 0).sum(axis=-1) / counts.shape[-1]
    return shares


def any_hit(counts: Indices) -> Floats:
    """1 if at least one clue was found."""
    return np.asarray(counts.any(axis=-1), np.float64)


def solved(counts: Indices) -> Floats:
    """1 if every clue was found."""
    return np.asarray(counts.all(axis=-1), np.float64)


def precision(hit_counts: Indices, pick_counts: Indices) -> Floats:
    """The share of picks inside evidence; 0 with no picks."""
    shares: Floats = hit_counts / np.maximum(pick_counts, 1)
    return shares


def ukss(counts: Indices, hit_counts: Indices, pick_counts: Indices, lengths_s: Floats) -> Floats:
    """KFS-Bench's score, which also weighs the picks in each clue against the clues' lengths."""
    shares = np.minimum(lengths_s / lengths_s.sum(), 1 / len(lengths_s))
    # The margin keeps a product that is whole on paper, such as 49 * (1 / 49), from rounding down.
    balanced_recall = hit_rate(counts >= np.maximum(1, np.floor(hit_counts[:, None] * shares + 1e-9)))
    ideals = lengths_s**_UKSS_EXPONENTS
    cosines = (counts[:, None] * ideals).sum(axis=2) / np.sqrt((ideals**2).sum(axis=1))
    similarity = cosines.max(axis=1) / np.sqrt(np.maximum((counts**2).sum(axis=1), 1))
    scores: Floats = np.cbrt(np.minimum(1, precision(hit_counts, pick_counts) * balanced_recall * similarity))
    return scores


def localization(
    picks_s: Floats, hits: Mask, times_s: Floats, labels: Mask, duration_s: float, bounds: Indices | None = None
) -> tuple[Floats, Floats]:
    """How well ascending picks, each known to be a hit or a miss, locate the evidence: AP and AUC for each set.

    ``labels`` says which candidates lie in evidence. ``bounds`` divides the picks into sets; by default there is one.
    """
    bounds = np.array([0, len(picks_s)]) if bounds is None else bounds
    precisions, areas = np.empty((2, len(bounds) - 1))
    step = max(1, _BLOCK_VALUES // len(times_s))
    for first in range(0, len(areas), step):
        beliefs = np.empty((min(step, len(areas) - first), len(times_s)))
        _fill_beliefs(beliefs, picks_s, hits, bounds[first:], times_s, duration_s)
        precisions[first : first + step], areas[first : first + step] = ranking_quality(beliefs, labels)
    return precisions, areas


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
    candidates_s = None if times_s is None else _seconds("times_s", times_s)
    if candidates_s is not None and (len(candidates_s) == 0 or (np.diff(candidates_s) <= 0).any()):
        raise TempRelError("times_s must hold at least one time, each later than the last. Sort them, or give None.")
    if not 0 <= tolerance_s < np.inf or not (duration_s is None or 0 < duration_s < np.inf):
        raise TempRelError(f"tolerance_s is {tolerance_s} and duration_s {duration_s}. Give finite seconds above 0.")
    spans = list(evidence)
    for span in spans:
        if not (isinstance(span, Span) and -np.inf < span.start_s < span.end_s < np.inf):
            raise TempRelError(f"evidence holds {span!r:.80}. Give Span(clue, start_s, end_s), with start_s < end_s.")
    pick_sets = [np.sort(_seconds("picks_s", picks_s))]
    values = score_pick_sets(pick_sets, Evidence.of(spans, tolerance_s), candidates_s, duration_s)
    return {name: float(values[name][0]) if name in values else np.nan for name in PICK_METRICS}


def _seconds(name: str, given: ArrayLike) -> Floats:
    try:
        values = np.asarray(given, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        values = np.array(np.nan)
    if values.ndim != 1 or not (np.isfinite(values) & (values >= 0)).all():
        raise TempRelError(f"{name} is {given!r:.60}. Give a flat list of finite seconds, from 0.")
    return values


def score_pick_sets(
    pick_sets: Sequence[Floats], evidence: Evidence, times_s: Floats | None, duration_s: float | None
) -> dict[str, Floats]:
    """Those of ``PICK_METRICS`` that the item supports, for each set of ascending picks."""
    if evidence.clue_count == 0:
        return {}
    picks_s, pick_counts = np.concatenate(pick_sets), np.array(list(map(len, pick_sets)))
    set_of_pick, in_clue = np.arange(len(pick_sets)).repeat(pick_counts), evidence.clues_at(picks_s)
    picks, clues = in_clue.nonzero()
    cells = set_of_pick[picks] * evidence.clue_count + clues
    counts = np.bincount(cells, minlength=len(pick_sets) * evidence.clue_count).reshape(len(pick_sets), -1)
    hits = np.bincount(picks, minlength=len(picks_s)) > 0
    hit_counts = np.bincount(set_of_pick[hits], minlength=len(pick_sets))
    lengths_s: Floats = np.asarray(np.bincount(evidence.clues, evidence.ends_s - evidence.starts_s), np.float64)
    values = {
        "hit_rate": hit_rate(counts),
        "any_hit": any_hit(counts),
        "solved": solved(counts),
        "precision": precision(hit_counts, pick_counts),
        "ukss": ukss(counts, hit_counts, pick_counts, lengths_s),
    }
    if times_s is not None:
        bounds, length_s = np.append(0, pick_counts.cumsum()), float(duration_s or times_s[-1] or 1)
        located = localization(picks_s, hits, times_s, evidence.labels(times_s), length_s, bounds)
        values["localization_ap"], values["localization_auc"] = located
    return values


# These two loops visit every candidate for every set of picks.
@compiled
def _fill_beliefs(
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
