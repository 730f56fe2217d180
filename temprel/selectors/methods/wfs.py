"""WFS-SB: wavelet-based frame selection by semantic boundaries."""

import itertools

import numpy as np

from temprel.selectors.candidates import Candidates, Curve
from temprel.selectors.selector import declare
from temprel.selectors.steps import (
    Picks,
    by_distance,
    evenly_spaced,
    fill,
    marginal_picks,
    quotas,
    scaled,
)


@declare("relevance", if_present=["embeddings"])
def wfs(candidates: Candidates, k: int) -> Picks | list[int]:
    """Cut where relevance changes at a coarse scale, and pick diverse frames in each important segment."""
    z = scaled(candidates.require("relevance"))
    cuts = _cuts(z)
    if not cuts.size:
        return fill(evenly_spaced(len(z), k // 2), z, k)
    edges = np.concatenate(([0], cuts, [len(z)]))
    e, nearness = candidates.embeddings, by_distance(np.exp(-np.arange(len(z)) / 10))

    def diverse(start: int, stop: int, count: int, first: list[int]) -> list[int]:
        def similarity(pick: int) -> Curve:
            return nearness(start + pick)[start:stop] if e is None else e[start:stop] @ e[start + pick]

        # The rule weighs both terms by 0.5, which changes no choice.
        return [start + t for t in marginal_picks(2 * z[start:stop] - 1, similarity, count, first)]

    picks: list[int] = []
    for (start, stop), quota in zip(itertools.pairwise(edges.tolist()), _quotas(z, edges, k).tolist(), strict=True):
        if quota:
            picks += diverse(start, stop, min(quota, stop - start), [int(z[start:stop].argmax())])
    return diverse(0, len(z), k, picks)


def _cuts(z: Curve) -> Picks:
    import pywt
    from scipy.signal import find_peaks  # SciPy takes a second to load, so only its users wait.

    level = min(max(len(z).bit_length() - 4, 1), pywt.dwt_max_level(len(z), "db4"))
    if level == 0:
        return np.empty(0, np.int64)
    bands = pywt.wavedec(z, "db4", "symmetric", level)
    coarsest_detail = [band if index == 1 else np.zeros(len(band)) for index, band in enumerate(bands)]
    change = np.abs(pywt.waverec(coarsest_detail, "db4", "symmetric")[: len(z)])
    cuts: Picks = find_peaks(
        change,
        height=change.mean() + 0.5 * change.std(),
        prominence=0.05 * (change.max() - change.min()),
        distance=max(5, len(z) // 50),
    )[0]
    return cuts


def _quotas(z: Curve, edges: Picks, k: int) -> Picks:
    starts, lengths = edges[:-1], edges[1:] - edges[:-1]
    means = np.add.reduceat(z, starts) / lengths
    variances = np.add.reduceat((z - means.repeat(lengths)) ** 2, starts) / lengths
    importance = 0.4 * lengths / len(z) + 0.2 * means + 0.3 * np.maximum.reduceat(z, starts) + 0.1 * variances / z.var()
    weights = np.exp(importance - importance.max())
    kept = importance >= max(0.05, importance.mean() - 1.2 * importance.std())
    return quotas(weights * kept if len(starts) > 3 and kept.any() else weights, k)
