"""Maximal marginal relevance (Carbonell and Goldstein 1998)."""

from temprel.selectors.candidates import Candidates
from temprel.selectors.parameters import Share
from temprel.selectors.selector import declare
from temprel.selectors.steps import marginal_picks


@declare("embeddings")
def mmr(candidates: Candidates, k: int, *, diversity: Share = 0.5) -> list[int]:
    """Similarity to the query, less the largest similarity to a pick."""
    frames = candidates.require("embeddings")
    match = frames @ candidates.require("query_embedding")
    return marginal_picks(
        (1 - diversity) * match, lambda pick: diversity * (frames @ frames[pick]), k, start=[int(match.argmax())]
    )
