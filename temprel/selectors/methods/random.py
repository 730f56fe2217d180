"""Frames drawn by chance."""

import numpy as np

from temprel.selectors.candidates import Candidates
from temprel.selectors.selector import declare
from temprel.selectors.steps import Picks


@declare()
def random(candidates: Candidates, k: int) -> Picks:
    """Frames drawn at random, without replacement."""
    return np.random.default_rng(candidates.seed).choice(len(candidates), k, replace=False)
