"""Orthogonal matching pursuit of the query among the frames."""

import numpy as np

from temprel.selectors.candidates import Candidates
from temprel.selectors.selector import declare
from temprel.selectors.steps import Picks, fill

_NEGLIGIBLE = 1e-6


@declare("embeddings")
def omp(candidates: Candidates, k: int) -> Picks:
    """Each frame explains as much as it can of what the earlier ones left of the query."""
    frames, query = candidates.require("embeddings"), candidates.require("query_embedding")
    residual = query.copy()
    basis = np.zeros((min(k, len(query)), len(query)))
    picks: list[int] = []
    while len(picks) < len(basis):
        match = frames @ residual
        match[picks] = -np.inf
        pick = int(match.argmax())
        earlier = basis[: len(picks)]
        direction = frames[pick] - (earlier @ frames[pick]) @ earlier
        # Once the query is explained, or the best frame adds nothing new, only rounding would decide.
        if min(np.linalg.norm(direction), np.linalg.norm(residual)) < _NEGLIGIBLE:
            break
        direction /= np.linalg.norm(direction)
        residual -= (residual @ direction) * direction
        basis[len(picks)] = direction
        picks.append(pick)
    return fill(picks, frames @ query, k)
