"""Evenly spaced frames: what a video model gets when nobody selects."""

import numpy as np

from temprel.selectors.candidates import Candidates
from temprel.selectors.selector import declare
from temprel.selectors.steps import Picks, evenly_spaced


@declare()
def uniform(candidates: Candidates, k: int, *, centered: bool = True) -> Picks:
    """Evenly spaced frames; centered=false includes both ends."""
    count = len(candidates)
    if candidates.regular:
        return evenly_spaced(count, k) if centered else np.arange(k) * (count - 1) // max(k - 1, 1)
    # Irregular candidates are spaced in time: take the nearest to each target, then move repeats apart.
    times_s, steps = candidates.times_s, np.arange(k)
    shares = (steps + 0.5) / k if centered else steps / max(k - 1, 1)
    nearest = np.searchsorted((times_s[1:] + times_s[:-1]) / 2, times_s[0] + shares * (times_s[-1] - times_s[0]))
    picks: Picks = np.minimum(np.maximum.accumulate(nearest - steps), count - k) + steps
    return picks
