"""MDP3: a determinantal point process in each segment, and dynamic programming to share out the budget."""

import math
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from temprel.jit import compiled
from temprel.selectors.candidates import Candidates, Curve
from temprel.selectors.parameters import Between, NonNegative
from temprel.selectors.selector import declare
from temprel.selectors.steps import Picks

_BANDWIDTHS = (1 / 8, 1 / 4, 1 / 2, 1, 2)
_NO_PICK = -1


@declare("embeddings")
def mdp3(
    candidates: Candidates, k: int, *, weight: NonNegative = 10.0, segment: Annotated[int, Between(1, 64)] = 32
) -> list[int]:
    """Relevant and mutually different frames, chosen as a set, segment by segment."""
    frames = candidates.require("embeddings")
    quality = weight * np.log(_kernel(frames @ candidates.require("query_embedding")))

    # For each number of frames used so far: the best total score, and the last pick on the way to it.
    totals, lasts = np.concatenate(([0], np.full(k, -np.inf))), np.full(k + 1, _NO_PICK)
    history = []
    for start in range(0, len(frames), segment):
        own = np.arange(start, min(start + segment, len(frames)))
        earlier, state = np.unique(lasts, return_inverse=True)
        members = np.concatenate((own, earlier))
        similarity = _kernel(frames[members] @ frames[own].T)
        orders, scores = _greedy_sets(similarity, quality[members], earlier != _NO_PICK, min(k, len(own)))

        taken, before = np.zeros(k + 1, np.int8), totals.copy()
        for count in range(1, orders.shape[1] + 1):
            offers = before[:-count] + scores[state[:-count], count - 1]
            better = count + (offers > totals[count:]).nonzero()[0]
            totals[better], taken[better] = offers[better - count], count
        changed = taken.nonzero()[0]
        source = np.zeros(k + 1, np.int16)
        source[changed] = state[changed - taken[changed]]
        lasts[changed] = start + np.maximum.accumulate(orders, axis=1)[source[changed], taken[changed] - 1]
        history.append((start, taken, source, orders.astype(np.int8)))

    picks: list[int] = []
    for start, taken, source, orders in reversed(history):
        used = k - len(picks)
        picks += [start + t for t in orders[source[used], : taken[used]].tolist()]
    return picks


def _kernel(cosines: Curve) -> Curve:
    # Between unit vectors, |x - y|^2 / 2 is 1 - cosine.
    return sum((np.exp((cosines - 1) / a) for a in _BANDWIDTHS), start=np.zeros(cosines.shape))


@compiled
def _greedy_sets(similarity: Curve, quality: Curve, exists: NDArray[np.bool_], most: int) -> tuple[Picks, Curve]:
    """For each earlier pick: the greedy order of a segment's frames, and each prefix's score together with that pick.

    The rows of ``similarity`` and ``quality`` are the segment's frames, then the earlier picks. A determinant grows
    by the variance that a frame has left given the set, which a Cholesky factor keeps up to date.
    """
    size, itself = similarity.shape[1], float(len(_BANDWIDTHS))
    orders, scores = np.zeros((len(exists), most), np.int64), np.zeros((len(exists), most))
    factor, variance, merit = np.zeros((most + 1, size)), np.zeros(size), np.zeros(size)
    for case in range(len(exists)):
        score = quality[size + case] + math.log(itself) if exists[case] else 0.0
        for t in range(size):
            factor[0, t] = similarity[size + case, t] / math.sqrt(itself) if exists[case] else 0.0
            variance[t] = max(itself - factor[0, t] ** 2, 1e-10)
            merit[t] = quality[t]
        for n in range(most):
            pick, gain = 0, -math.inf
            for t in range(size):
                if merit[t] + math.log(variance[t]) > gain:
                    pick, gain = t, merit[t] + math.log(variance[t])
            score += gain
            orders[case, n], scores[case, n], merit[pick] = pick, score, -math.inf
            # A repeated frame has no variance left, so it explains nothing more.
            scale = 1 / math.sqrt(variance[pick]) if variance[pick] > 1e-10 else 0.0
            for t in range(size):
                shared = similarity[pick, t]
                for row in range(n + 1):
                    shared -= factor[row, pick] * factor[row, t]
                factor[n + 1, t] = shared * scale
                variance[t] = max(variance[t] - factor[n + 1, t] ** 2, 1e-10)
    return orders, scores
