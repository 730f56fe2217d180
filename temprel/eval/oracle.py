"""The selector that reads the evidence. It bounds ``hit_rate`` only, and is never ranked."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from temprel.splits.item import Span

ORACLE = "oracle"


def oracle_picks(
    evidence: Sequence[Span], times_s: NDArray[np.float64], k: int, tolerance_s: float = 0.0
) -> NDArray[np.int64]:
    """Pick each clue's middle candidate, then spread the rest evenly inside evidence, then outside it.

    With fewer frames than clues, frames that lie in several clues come first, so overlapping clues are not wasted.

    Returns:
        min(K, T) distinct indices, ascending.
    """
    k = min(k, len(times_s))
    clues = _candidates_by_clue(evidence, times_s, tolerance_s)
    picked = np.zeros(len(times_s), dtype=np.bool_)
    if len(clues) > k:
        picked[_cover(clues, len(times_s), k)] = True
    else:
        picked[[members[len(members) // 2] for members in clues]] = True
    inside = np.zeros(len(times_s), dtype=np.bool_)
    for members in clues:
        inside[members] = True
    for region in (inside, ~inside):
        if left := k - np.count_nonzero(picked):
            free = (region & ~picked).nonzero()[0]
            count = min(left, len(free))
            picked[free[(2 * np.arange(count) + 1) * len(free) // max(2 * count, 1)]] = True
    return picked.nonzero()[0]


def _candidates_by_clue(
    evidence: Sequence[Span], times_s: NDArray[np.float64], tolerance_s: float
) -> list[NDArray[np.int64]]:
    """The candidates inside each clue that holds any."""
    clues: dict[int, NDArray[np.int64]] = {}
    bounds = times_s.searchsorted([(span.start_s - tolerance_s, span.end_s + tolerance_s) for span in evidence])
    for span, (first, stop) in zip(evidence, bounds.tolist(), strict=True):
        members = np.arange(first, stop)
        clues[span.clue] = np.union1d(clues[span.clue], members) if span.clue in clues else members
    return [members for members in clues.values() if len(members)]


def _cover(clues: list[NDArray[np.int64]], count: int, k: int) -> list[int]:
    """Greedily pick up to K candidates, each in as many unfound clues as possible."""
    depth = np.bincount(np.concatenate(clues), minlength=count)
    if depth.max() == 1:
        return [int(members[len(members) // 2]) for members in clues[:k]]
    picks: list[int] = []
    while clues and len(picks) < k:
        depth = np.bincount(np.concatenate(clues), minlength=count)
        deepest = np.flatnonzero(depth == depth.max())
        picks.append(int(deepest[len(deepest) // 2]))
        clues = [members for members in clues if picks[-1] not in members]
    return picks
