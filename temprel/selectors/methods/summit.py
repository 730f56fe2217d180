"""Summit, designed by TempRel's authors. docs/summit.md gives the reasons, the figures and the designs that lost."""

import numpy as np

from temprel.jit import compiled
from temprel.selectors.candidates import Candidates, Curve
from temprel.selectors.selector import declare
from temprel.selectors.steps import Picks, ranking, scaled

# Smoothing lengths: in candidates for single frames, brief events and their surroundings, and as a share of the video.
_FINE, _BRIEF, _AROUND, _TREND = 0.5, 2.4, 44.0, 0.07
# Where belief in brief peaks, and in a relevant stretch, starts and where it is whole.
_PEAK_RAMP, _STRETCH_RAMP = (0.6, 0.79), (0.35, 0.8)
# Motion or sound counts once it is this many times its median.
_BURST = 4.5
# How much of the distance between frames is change in their embeddings, and not time.
_CHANGE_SHARE = 0.6
_SWEEPS = 6


@declare("relevance", if_present=("embeddings", "motion", "audio"), ours=True)
def summit(candidates: Candidates, k: int) -> Picks:
    """A frame per peak, as far as brief peaks stand out; the rest in even steps, closer in a relevant stretch."""
    z = _signal(candidates)
    fine, brief = _heights(_smoothed(z, _FINE)), _smoothed(z, _BRIEF)
    variation = brief.std() or 1
    # The highest of n values of noise is about this many standard deviations.
    by_chance = np.sqrt(2 * np.log(len(z) + 1))
    prominence = (brief - _smoothed(z, _AROUND)).max() / variation / by_chance
    count = round(k * np.interp(prominence, _PEAK_RAMP, (0, 1)))
    peaks = _one_per_peak(ranking(fine), fine, count, len(z) // k) if count else np.empty(0, np.int64)
    if count == k:
        return peaks

    # A stretch shows as a trend that holds much of the curve's variation, the more so if it has a high tail.
    trend = _smoothed(z, _TREND * len(z))
    skewness = np.mean((deviation := _standardised(trend)) * deviation * deviation)
    trust = np.interp(trend.std() / variation + 0.15 * skewness, _STRETCH_RAMP, (0, 1))
    steps = np.exp(0.7 * trust * trend)
    if candidates.embeddings is not None and len(z) > 1:
        change = np.maximum(1 - np.vecdot(candidates.embeddings[1:], candidates.embeddings[:-1]), 1e-9)
        steps *= 1 - _CHANGE_SHARE + _CHANGE_SHARE * np.concatenate(([0], change / change.mean()))
    places = (steps.cumsum() - steps[0] / 2) / steps.sum()
    merit = (0.1 + 0.12 * trust) * np.clip(fine, -10, 10) + 0.67 * trust * trend
    # Fewer than four frames cannot cover a video, so their scores count for more.
    return _spread(np.exp(max(1, 4 / k) ** 3 * (merit - merit.max())), places, peaks, k)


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
def _one_per_peak(order: Picks, heights: Curve, k: int, reach: int) -> Picks:
    """Go down the heights. A pick claims two candidates a side, and within ``reach`` its peak to half height."""
    picked, claimed, count = np.zeros(len(order), np.bool_), np.zeros(len(order), np.bool_), 0
    for filling in (False, True):
        for pick in order:
            if count < k and not picked[pick] and (filling or not claimed[pick]):
                picked[pick], count = True, count + 1
                for step in (-1, 1):
                    for away in range(1, max(3, reach)):
                        t = pick + step * away
                        if not 0 <= t < len(order) or (away > 2 and heights[t] <= heights[pick] / 2):
                            break
                        claimed[t] = True
    return np.nonzero(picked)[0]


@compiled
def _spread(weights: Curve, places: Curve, fixed: Picks, k: int) -> Picks:
    """Add to ``fixed``, maximising the product of the picks' weights and of the gaps between their places in (0, 1)."""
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

    edges = [-1] + list(fixed) + [end]  # noqa: RUF005 (Numba cannot unpack into a list)
    offers = [best_between(edges[at], edges[at + 1]) for at in range(len(fixed) + 1)]
    for _ in range(k - len(fixed)):
        gap = 0
        for other in range(len(offers)):
            gap = other if offers[other][0] > offers[gap][0] else gap
        edges.insert(gap + 1, offers[gap][1])
        offers[gap] = best_between(edges[gap], edges[gap + 1])
        offers.insert(gap + 1, best_between(edges[gap + 1], edges[gap + 2]))
    is_fixed = np.zeros(end, np.bool_)
    is_fixed[fixed] = True
    # Greedy picks leave gaps that differ twofold, so each pick then moves to its best place between its neighbours.
    for _ in range(_SWEEPS):
        for at in range(1, k + 1):
            if not is_fixed[edges[at]]:
                edges[at] = best_between(edges[at - 1], edges[at + 1])[1]
    return np.array(edges[1:-1])
