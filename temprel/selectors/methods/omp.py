"""Orthogonal matching pursuit of the query among the frames."""

import numpy as np

from temprel.jit import compiled
from temprel.selectors.candidates import Candidates, Curve
from temprel.selectors.selector import declare
from temprel.selectors.steps import Picks, fill

_NEGLIGIBLE = 1e-6


@declare("embeddings")
def omp(candidates: Candidates, k: int) -> Picks:
    """Each frame explains as much as it can of what the earlier ones left of the query."""
    frames, query = candidates.require("embeddings"), candidates.require("query_embedding")
    picks = _pursue(frames, query, min(k, len(query)))
    return picks if len(picks) == k else fill(picks, frames @ query, k)


@compiled
def _pursue(frames: Curve, query: Curve, most: int) -> Picks:
    residual, basis, picks = query.copy(), np.zeros((most, len(query))), np.zeros(most, np.int64)
    for count in range(most):
        match = frames @ residual
        match[picks[:count]] = -np.inf
        picks[count] = match.argmax()
        direction = frames[picks[count]] - (basis @ frames[picks[count]]) @ basis
        length = np.sqrt(direction @ direction)
        # Once the query is explained, or the best frame adds nothing new, only rounding would decide.
        if min(length, np.sqrt(residual @ residual)) < _NEGLIGIBLE:
            return picks[:count]
        basis[count] = direction / length
        residual -= (residual @ basis[count]) * basis[count]
    return picks
