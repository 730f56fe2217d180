"""The selector that reads the evidence, to show what the candidates allow. It is never ranked."""

from collections import defaultdict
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
    return Oracle(evidence, times_s, tolerance_s).picks(k)


class Oracle:
    """``oracle_picks`` for one item at several budgets."""

    def __init__(self, evidence: Sequence[Span], times_s: NDArray[np.float64], tolerance_s: float = 0.0) -> None:
        masks: dict[int, NDArray[np.bool_]] = defaultdict(lambda: np.zeros(len(times_s), dtype=np.bool_))
        self._inside = np.zeros(len(times_s), dtype=np.bool_)
        bounds = times_s.searchsorted([(span.start_s - tolerance_s, span.end_s + tolerance_s) for span in evidence])
        for span, (first, stop) in zip(evidence, bounds.tolist(), strict=True):
            if first < stop:
                masks[span.clue][first:stop] = self._inside[first:stop] = True
        self._clues = [mask.nonzero()[0] for mask in masks.values()]
        self._middles = [int(members[len(members) // 2]) for members in self._clues]

    def picks(self, k: int) -> NDArray[np.int64]:
        """min(K, T) distinct indices, ascending."""
        picked = np.zeros(len(self._inside), dtype=np.bool_)
        picked[self._middles if len(self._clues) <= k else self._cover(k)] = True
        for region in (self._inside, ~self._inside):
            if left := k - int(np.count_nonzero(picked)):
                free = (region & ~picked).nonzero()[0]
                if count := min(left, len(free)):
                    picked[free[np.arange(len(free), 2 * count * len(free), 2 * len(free)) // (2 * count)]] = True
        return picked.nonzero()[0]

    def _cover(self, k: int) -> list[int]:
        """Greedily pick up to K candidates, each in as many unfound clues as possible."""
        clues = self._clues
        if sum(map(len, clues)) == np.count_nonzero(self._inside):
            return self._middles[:k]
        picks: list[int] = []
        while clues and len(picks) < k:
            depth = np.bincount(np.concatenate(clues))
            deepest = np.flatnonzero(depth == depth.max())
            picks.append(int(deepest[len(deepest) // 2]))
            clues = [members for members in clues if picks[-1] not in members]
        return picks
