"""Steps that several selectors share. Ties always go to the earlier frame."""

import heapq
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from temprel.jit import compiled
from temprel.selectors.candidates import Candidates, Curve

Picks = NDArray[np.int64]


def scaled(curve: Curve) -> Curve:
    """The curve mapped onto [0, 1] by its minimum and maximum; all zeros if it is constant."""
    low, high = curve.min(), curve.max()
    return (curve - low) / (high - low) if high > low else np.zeros(curve.shape)


def ranking(scores: Curve) -> Picks:
    """Every index, best first."""
    # Two vectorised sorts, the second to order ties, are several times faster than one stable sort.
    order = (-scores).argsort()
    ordered = scores[order]
    drops = ordered[1:] != ordered[:-1]
    if drops.all():
        return order
    offsets = np.concatenate(([0], drops.cumsum() * len(scores)))
    result: Picks = np.sort(offsets + order) - offsets
    return result


def best(scores: Curve, count: int) -> Picks:
    """The ``count`` best indices (all, if there are fewer), best first."""
    if count >= len(scores) or count == 0:
        return ranking(scores)[:count]
    if count == 1:
        return np.array([scores.argmax()])
    contenders: Picks = (scores >= np.partition(scores, -count)[-count]).nonzero()[0]
    order: Picks = (-scores[contenders]).argsort(kind="stable")
    return contenders[order[:count]]


def fill(picks: Picks | Sequence[int], scores: Curve, k: int) -> Picks:
    """Top up distinct ``picks`` to ``k`` with the best of the other frames."""
    picks = np.asarray(picks, dtype=np.int64)
    if len(picks) == k:
        return picks
    others = scores.copy()
    others[picks] = -np.inf
    return np.concatenate((picks, best(others, k - len(picks))))


def evenly_spaced(count: int, k: int) -> Picks:
    """The middles of ``k`` equal parts of ``count`` frames."""
    return (2 * np.arange(k) + 1) * count // (2 * max(k, 1))


def suppress(scores: Curve, k: int, radius: float | Curve, positions: Curve | Picks | None = None) -> Picks:
    """Go down the scores and accept up to ``k`` frames that lie more than their ``radius`` from every accepted one.

    Args:
        scores: One per frame.
        k: The most to accept. The result may be shorter; see ``fill``.
        radius: One for all frames or one each, in the unit of ``positions``.
        positions: Increasing; the frames' indices by default.
    """
    places = np.arange(len(scores), dtype=np.float64) if positions is None else positions.astype(np.float64)
    radii = np.full(len(scores), radius, dtype=np.float64)
    picks = np.empty(k, np.int64)
    reach = radii.max()
    # Among whole positions a pick blocks at most 2 * reach others, so no lower score is ever reached.
    is_whole = positions is None or positions.dtype.kind == "i"
    order = best(scores, k * (2 * int(min(reach, len(scores))) + 1)) if is_whole else ranking(scores)
    return picks[: _suppress(order, places, radii, reach, np.zeros(len(scores), np.bool_), picks)]


@compiled
def _suppress(order: Picks, places: Curve, radii: Curve, reach: float, blocked: NDArray[np.bool_], picks: Picks) -> int:
    count = 0
    for pick in order:
        if count == len(picks):
            break
        if blocked[pick]:
            continue
        picks[count] = pick
        count += 1
        for step in (-1, 1):
            t = pick + step
            while 0 <= t < len(places) and abs(places[t] - places[pick]) <= reach:
                blocked[t] |= abs(places[t] - places[pick]) <= radii[t]
                t += step
    return count


def spaced_in_time(scores: Curve, candidates: Candidates, k: int, gap_s: float) -> Picks:
    """Non-maximum suppression with a gap in seconds, then fill. At a steady rate the gap is rounded to candidates."""
    if candidates.regular:
        return fill(suppress(scores, k, round(gap_s * candidates.fps)), scores, k)
    return fill(suppress(scores, k, gap_s, candidates.times_s), scores, k)


def quotas(weights: Curve, k: int) -> Picks:
    """Share out ``k`` in proportion to ``weights``, by largest remainder."""
    exact = k * weights / weights.sum()
    counts: Picks = exact.astype(np.int64)
    counts[best(exact - counts, k - int(counts.sum()))] += 1
    return counts


def marginal_picks(gain: Curve, similarity: Callable[[int], Curve], k: int, start: Sequence[int]) -> list[int]:
    """Grow ``start`` to ``k`` frames, each maximising its gain less its largest similarity to a pick.

    Args:
        gain: One per frame.
        similarity: Gives every frame's similarity to one frame, on the scale of ``gain``.
        k: At most the number of frames.
        start: At least one frame.
    """
    picks = list(start)
    margin = np.full(len(gain), np.inf)
    for seen in range(k - 1 if len(picks) < k else 0):
        np.minimum(margin, gain - similarity(picks[seen]), out=margin)
        margin[picks[seen]] = -np.inf
        if seen == len(picks) - 1:
            picks.append(int(margin.argmax()))
    return picks


def by_distance(values: Curve) -> Callable[[int], Curve]:
    """A similarity for ``marginal_picks`` that is ``values[d]`` between frames ``d`` candidates apart."""
    mirrored, last = np.concatenate((values[:0:-1], values)), len(values) - 1
    return lambda pick: mirrored[last - pick : 2 * last + 1 - pick]


def farthest_first(weights: Curve, taken: Picks, count: int) -> Picks:
    """Add ``count`` frames to ``taken``, each maximising its weight times its distance to the nearest one so far.

    Args:
        weights: One per frame, none negative.
        taken: At least one frame, ascending.
        count: At most the number of other frames.

    Returns:
        The old and the new frames, ascending.
    """
    return np.sort(np.concatenate((taken, _farthest_first(weights, taken, count))))


@compiled
def _farthest_first(weights: Curve, taken: Picks, count: int) -> Picks:
    def best_between(left: int, right: int) -> tuple[float, int, int, int]:
        most, pick = -1.0, -1
        for t in range(left + 1, right):
            distance = right - t if left < 0 else t - left if right == len(weights) else min(t - left, right - t)
            if weights[t] * distance > most:
                most, pick = weights[t] * distance, t
        return -most, pick, left, right

    gaps = [best_between(taken[-1], len(weights))]
    for at in range(len(taken)):
        gaps.append(best_between(taken[at - 1] if at else -1, taken[at]))
    heapq.heapify(gaps)
    added = np.empty(count, np.int64)
    for at in range(count):
        _, added[at], left, right = heapq.heappop(gaps)
        heapq.heappush(gaps, best_between(left, added[at]))
        heapq.heappush(gaps, best_between(added[at], right))
    return added
