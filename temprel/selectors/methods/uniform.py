"""Evenly spaced frames: what a video model gets when nobody selects."""

import numpy as np

from temprel.selectors.candidates import Candidates
from temprel.selectors.selector import declare
from temprel.selectors.steps import Picks, evenly_spaced, marginal_picks


@declare()
def uniform(candidates: Candidates, k: int, *, centered: bool = True) -> Picks:
    """Evenly spaced frames; centered=false includes both ends."""
    count = len(candidates)
    if candidates.regular:
        return evenly_spaced(count, k) if centered else np.arange(k) * (count - 1) // max(k - 1, 1)
    # Irregular candidates are spaced in time: the nearest to each target, and for each repeat the farthest from all.
    times_s, steps = candidates.times_s, np.arange(k)
    shares = (steps + 0.5) / k if centered else steps / max(k - 1, 1)
    nearest = np.searchsorted((times_s[1:] + times_s[:-1]) / 2, times_s[0] + shares * (times_s[-1] - times_s[0]))
    start = np.unique(nearest).tolist()
    return np.array(marginal_picks(np.zeros(count), lambda pick: -np.abs(times_s - times_s[pick]), k, start))
