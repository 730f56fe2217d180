"""AKS: adaptive keyframe sampling (Tang et al. 2025)."""

import numpy as np

from temprel.selectors.candidates import Candidates
from temprel.selectors.parameters import Count, NonNegative
from temprel.selectors.selector import declare
from temprel.selectors.steps import Picks, best, fill, scaled


@declare("relevance")
def aks(candidates: Candidates, k: int, *, threshold: NonNegative = 0.8, max_depth: Count = 5) -> Picks:
    """Halve the video until a part has clear peaks, and share the budget among the parts."""
    z = scaled(candidates.require("relevance"))
    deepest = min(max_depth, k.bit_length() - 1)
    running_total = np.concatenate(([0], z.cumsum()))

    def has_clear_peaks(start: int, stop: int) -> bool:
        total = running_total.item(stop) - running_total.item(start)
        # The best K average at most 1 and at most total / K, which settles most segments without a look at them.
        if stop - start <= k or min(1, total / k) - total / (stop - start) < threshold - 1e-6:
            return False
        segment = z[start:stop]
        return bool(np.partition(segment, -k)[-k:].sum() / k - segment.sum() / len(segment) > threshold)

    def pick(start: int, stop: int, depth: int) -> list[int]:
        if depth == deepest or has_clear_peaks(start, stop):
            return [start + t for t in best(z[start:stop], k >> depth).tolist()]
        middle = (start + stop) // 2
        return pick(start, middle, depth + 1) + pick(middle, stop, depth + 1)

    return fill(pick(0, len(z), 0), z, k)
