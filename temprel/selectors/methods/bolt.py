"""BOLT: inverse transform sampling of the relevance curve (Liu et al. 2025)."""

import numpy as np

from temprel.selectors.candidates import Candidates
from temprel.selectors.parameters import NonNegative
from temprel.selectors.selector import declare
from temprel.selectors.steps import Picks, fill, scaled


@declare("relevance")
def bolt(candidates: Candidates, k: int, *, power: NonNegative = 3.0) -> Picks:
    """Even quantiles of the relevance curve, read as a distribution."""
    z = scaled(candidates.require("relevance"))
    weights = z**power if z.any() else np.ones(len(z))
    quantiles = np.linspace(1 / k, 1 - 1 / k, k) if k > 2 else (np.arange(k) + 0.5) / k
    return fill(np.unique(np.searchsorted((weights / weights.sum()).cumsum(), quantiles)), z, k)
