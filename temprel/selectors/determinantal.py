"""The compiled search of ``mdp3``: greedy determinantal sets, grown only while they could improve the best totals."""

import math
from typing import NamedTuple

import numpy as np

from temprel.jit import kernel
from temprel.selectors.candidates import Curve
from temprel.selectors.steps import Picks

# The similarity adds Gaussians of bandwidth 2, 1, 1/2, 1/4 and 1/8, so a frame's similarity to itself is 5.
_ITSELF = 5.0
_NO_VARIANCE = 1e-10
_NO_PICK = -1


class _Best(NamedTuple):
    """For each number of frames used: the best total, its last pick, and the size and bits of its newest set."""

    totals: Curve
    lasts: Picks
    sizes: Picks
    members: Picks


@kernel
def best_sets(frames: Curve, match: Curve, k: int, weight: float, segment: int) -> list[int]:
    """The ``k`` frames of the highest total, with one greedy set or none from each segment."""
    quality = weight * np.log(_similarity(match))
    totals, lasts = np.full(k + 1, -np.inf), np.full(k + 1, _NO_PICK)
    totals[0] = 0
    members = np.zeros((math.ceil(len(frames) / segment), k + 1), np.int64)
    for index in range(len(members)):
        start, stop = index * segment, min((index + 1) * segment, len(frames))
        before, earlier = totals.copy(), lasts.copy()
        best, ceiling = _Best(totals, lasts, np.zeros(k + 1, np.int64), members[index]), quality[start:stop].max()
        # The numbers used whose best totals end in the same pick share one greedy set.
        waiting = before > -np.inf
        for used in range(k):
            if waiting[used]:
                sources = np.full(k + 1, -np.inf)
                for other in range(used, k):
                    if earlier[other] == earlier[used]:
                        sources[other], waiting[other] = before[other], False
                _grow(frames, quality, start, stop, earlier[used], ceiling + math.log(_ITSELF), sources, best)

    picks = list(range(0))  # An empty list whose type Numba can tell.
    for index in range(len(members) - 1, -1, -1):
        bits = members[index, k - len(picks)]
        picks += [index * segment + t for t in range(segment) if bits >> t & 1]
    return picks


@kernel
def _similarity(cosines: Curve) -> Curve:
    result = np.zeros(len(cosines))
    for t, cosine in enumerate(cosines):
        # Between unit vectors |x - y|^2 / 2 is 1 - cosine, and halving a Gaussian's bandwidth squares it.
        term = math.exp((cosine - 1) / 2)
        for _ in range(5):
            result[t] += term
            term *= term
    return result


@kernel
def _grow(
    frames: Curve, quality: Curve, start: int, stop: int, last: int, gain: float, sources: Curve, best: _Best
) -> None:
    """Grow a segment's set beside the ``last`` earlier pick, and offer each size of it to the totals in ``sources``.

    A determinant grows by the variance that a frame has left given the set, which a Cholesky factor keeps up to
    date. ``gain`` bounds what the first frame can add.
    """
    score = quality[last] + math.log(_ITSELF) if last != _NO_PICK else 0.0
    if not _may_improve(sources, 0, score, gain, best.totals):
        return
    own, merit = frames[start:stop], quality[start:stop].copy()
    factor, variance = np.empty((len(own) + 1, len(own))), np.full(len(own), _ITSELF)
    shared = _similarity(own @ frames[last])
    scale, latest, bits = 1 / math.sqrt(_ITSELF) if last != _NO_PICK else 0.0, 0, 0
    for size in range(1, len(own) + 1):
        pick, gain = 0, -math.inf
        for t in range(len(own)):
            factor[size - 1, t] = shared[t] * scale
            variance[t] = max(variance[t] - factor[size - 1, t] ** 2, _NO_VARIANCE)
            if merit[t] + math.log(_ITSELF) > gain and merit[t] + math.log(variance[t]) > gain:
                pick, gain = t, merit[t] + math.log(variance[t])
        score, latest, bits, merit[pick] = score + gain, max(latest, pick), bits | 1 << pick, -math.inf
        for after in range(size, len(sources)):
            offer = sources[after - size] + score
            # Of equal totals, the one that takes the fewest frames from this segment stands.
            if offer > best.totals[after] or (offer == best.totals[after] and size < best.sizes[after]):
                best.totals[after], best.lasts[after] = offer, start + latest
                best.sizes[after], best.members[after] = size, bits
        if not _may_improve(sources, size, score, gain, best.totals):
            return
        shared = _similarity(own @ own[pick])
        for row in range(size):
            for t in range(len(own)):
                shared[t] -= factor[row, pick] * factor[row, t]
        # A repeated frame has no variance left, so it explains nothing more.
        scale = 1 / math.sqrt(variance[pick]) if variance[pick] > _NO_VARIANCE else 0.0


@kernel
def _may_improve(sources: Curve, size: int, score: float, gain: float, totals: Curve) -> bool:
    """Whether a larger set could still raise a total. Gains only fall, so each further frame adds at most ``gain``."""
    offer = -math.inf
    for after in range(size + 1, len(totals)):
        offer = max(offer, sources[after - size - 1] + score) + gain
        if offer > totals[after] - 1e-6:
            return True
    return False
