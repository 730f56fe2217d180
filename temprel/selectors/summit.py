"""Summit, designed by TempRel's authors. docs/summit.md gives the reasons, the figures and the designs that lost."""

import numpy as np

from temprel.jit import compiled
from temprel.selectors.candidates import Candidates, Curve
from temprel.selectors.selector import declare
from temprel.selectors.steps import Picks, ranking, scaled

# Smoothing lengths: in candidates for single frames and for brief events, and as a share of the video for the trend.
_FINE, _BRIEF, _TREND = 0.5, 2.4, 0.036
# A summit stands this many interquartile ranges above the median, and its upper half covers at most this share.
_SUMMIT_HEIGHT, _SUMMIT_WIDTH = 2.75, 0.12
# Motion or sound counts once it is this many times its median.
_BURST = 4.5
# How much of the distance between frames is change in their embeddings, and not time.
_CHANGE_SHARE = 0.6
_SWEEPS = 6


@declare("relevance", if_present=("embeddings", "motion", "audio"), ours=True)
def summit(candidates: Candidates, k: int) -> Picks:
    """One frame per peak if a brief peak stands out; else even steps of change, closer where relevance is high."""
    z = _signal(candidates)
    fine, brief = _heights(_smoothed(z, _FINE)), _heights(_smoothed(z, _BRIEF))
    if brief.max() > _SUMMIT_HEIGHT and np.mean(brief > brief.max() / 2) < _SUMMIT_WIDTH:
        return _one_per_peak(ranking(fine), fine, k)

    # A trend with a high tail marks a relevant stretch. One with a low tail says nothing, and is ignored.
    trend = _smoothed(z, _TREND * len(z))
    skewness = np.mean((deviation := _standardised(trend)) * deviation * deviation)
    trust = np.clip((skewness + 0.27) / 0.38, 0, 1)
    steps = np.exp(0.5 * trust * trend)
    if candidates.embeddings is not None and len(z) > 1:
        change = np.maximum(1 - np.vecdot(candidates.embeddings[1:], candidates.embeddings[:-1]), 1e-9)
        steps *= 1 - _CHANGE_SHARE + _CHANGE_SHARE * np.concatenate(([0], change / change.mean()))
    places = (steps.cumsum() - steps[0] / 2) / steps.sum()
    merit = (0.08 + 0.12 * trust) * np.clip(fine, -10, 10) + 0.43 * trust * trend
    # Fewer than four frames cannot cover a video, so their scores count for more.
    return _spread(np.exp(max(1, 4 / k) ** 3 * (merit - merit.max())), places, k)


def _signal(candidates: Candidates) -> Curve:
    """Standardised relevance. A burst of motion or sound lifts a frame only as far as it matches the query."""
    s = candidates.require("relevance")
    if s.min() > 0 and s.max() < 1:
        low, quartile, median = _quantiles(s, 0.02, 0.25, 0.5)
        if median - quartile > 0.8 * (quartile - low):  # Piled up against zero, as probabilities are.
            s = np.log(s / (1 - s))
    z = _standardised(s)
    for activity in (candidates.motion, candidates.audio):
        if activity is not None and activity.max() > 0:
            usual = max(*_quantiles(activity, 0.5), activity.max() / 20)
            z = z + np.clip(activity / usual - _BURST, 0, 2) * np.clip(z, 0, 1)
    return z


def _quantiles(curve: Curve, *shares: float) -> list[float]:
    ordered = np.sort(curve)
    return [ordered[int(share * len(curve))] for share in shares]


def _standardised(curve: Curve) -> Curve:
    z = scaled(curve)
    return np.asarray((z - z.mean()) / (z.std() or 1))


def _heights(curve: Curve) -> Curve:
    """Height above the median, in interquartile ranges."""
    low, median, high = _quantiles(curve, 0.25, 0.5, 0.75)
    return (curve - median) / (high - low + 1e-6)


@compiled
def _smoothed(z: Curve, length: float) -> Curve:
    """The mean with weights that fall by a factor of e every ``length`` candidates, on both sides."""
    decay, sums, weights = np.exp(-1 / length), -z, -np.ones(len(z))
    for start, stop, step in ((0, len(z), 1), (len(z) - 1, -1, -1)):
        total = weight = 0.0
        for t in range(start, stop, step):
            total, weight = decay * total + z[t], decay * weight + 1
            sums[t] += total
            weights[t] += weight
    return sums / weights


@compiled
def _one_per_peak(order: Picks, heights: Curve, k: int) -> Picks:
    """Go down the heights. A pick claims three candidates on each side, and its peak down to half its height."""
    picked, claimed, count = np.zeros(len(order), np.bool_), np.zeros(len(order), np.bool_), 0
    for filling in (False, True):
        for pick in order:
            if count < k and not picked[pick] and (filling or not claimed[pick]):
                picked[pick], count = True, count + 1
                for step in (-1, 1):
                    for away in range(1, max(4, len(order) // k)):
                        t = pick + step * away
                        if not 0 <= t < len(order) or (away > 3 and heights[t] <= heights[pick] / 2):
                            break
                        claimed[t] = True
    return np.nonzero(picked)[0]


@compiled
def _spread(weights: Curve, places: Curve, k: int) -> Picks:
    """Maximise the product of the picks' weights and of the gaps between their places, which lie in (0, 1)."""
    end = len(weights)

    def best_between(left: int, right: int) -> tuple[float, int]:
        best_gain, best = -1.0, -1
        for t in range(left + 1, right):
            before = places[t] - (places[left] if left >= 0 else 0)
            after = (places[right] if right < end else 1) - places[t]
            # The two outer gaps count by their roots, so that equal weights give the middles of equal parts.
            gain = weights[t] * (np.sqrt(before) if left < 0 else before) * (np.sqrt(after) if right == end else after)
            gain /= (np.sqrt(before + after) if left < 0 or right == end else before + after) + 1e-300
            if gain > best_gain:
                best_gain, best = gain, t
        return best_gain, best

    edges, offers = [-1, end], [best_between(-1, end)]
    for _ in range(k):
        gap = 0
        for other in range(len(offers)):
            gap = other if offers[other][0] > offers[gap][0] else gap
        edges.insert(gap + 1, offers[gap][1])
        offers[gap] = best_between(edges[gap], edges[gap + 1])
        offers.insert(gap + 1, best_between(edges[gap + 1], edges[gap + 2]))
    # Greedy picks leave gaps that differ twofold, so each pick then moves to its best place between its neighbours.
    for _ in range(_SWEEPS):
        for at in range(1, k + 1):
            edges[at] = best_between(edges[at - 1], edges[at + 1])[1]
    return np.array(edges[1:-1])
