"""CREST as working public code has it, which differs from the paper's algorithm."""

import numpy as np

from temprel.selectors.candidates import Candidates
from temprel.selectors.selector import declare
from temprel.selectors.steps import Picks, fill, scaled, suppress


@declare("relevance")
def crest_code(candidates: Candidates, k: int) -> Picks:
    """CREST as in public code: one pass, a smaller radius and no decay."""
    if k == len(candidates):  # A single frame has no gradient.
        return np.arange(k)
    z = scaled(candidates.require("relevance"))
    kappa = np.abs(np.gradient(np.gradient(z)))
    kappa = np.minimum(kappa, np.quantile(kappa, 0.95))
    if kappa.max() > 1e-10:
        kappa /= kappa.max()
    radius = max(1, 1.73 * (len(z) / k) ** 0.7)
    return fill(suppress(z, k, radius / (1 + kappa)), z, k)
