"""The inner rule of EcoFrame (Li et al. 2026), without its feedback from a model."""

import numpy as np

from temprel.selectors.candidates import Candidates
from temprel.selectors.selector import declare
from temprel.selectors.steps import by_distance, marginal_picks


@declare("relevance")
def ecoframe_lite(candidates: Candidates, k: int) -> list[int]:
    """Standardised relevance plus the log distance to the nearest pick."""
    s = candidates.require("relevance")
    x = (s - s.mean()) / (s.std() + 1e-6)
    # Nearness, -ln(distance), is the similarity to penalise. A pick is never compared with itself.
    nearness = by_distance(-np.log(np.maximum(np.arange(len(s)), 1)))
    return marginal_picks(x, nearness, k, start=[int(x.argmax())])
