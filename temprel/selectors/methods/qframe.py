"""Q-Frame's sampling step, without its mixed resolutions."""

import numpy as np

from temprel.selectors.candidates import Candidates
from temprel.selectors.parameters import NonNegative, Positive
from temprel.selectors.selector import declare
from temprel.selectors.steps import Picks, best


@declare("relevance")
def qframe(candidates: Candidates, k: int, *, scale: NonNegative = 100.0, temperature: Positive = 0.8) -> Picks:
    """Sample frames from a softmax of relevance, by the Gumbel top-K trick."""
    s = candidates.require("relevance")
    return best(scale * s / temperature + np.random.default_rng(candidates.seed).gumbel(size=len(s)), k)
