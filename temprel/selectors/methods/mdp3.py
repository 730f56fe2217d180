"""MDP3: a determinantal point process in each segment, and dynamic programming to share out the budget."""

from typing import Annotated

from temprel.selectors.candidates import Candidates
from temprel.selectors.parameters import Between, NonNegative
from temprel.selectors.selector import declare


@declare("embeddings")
def mdp3(
    candidates: Candidates, k: int, *, weight: NonNegative = 10.0, segment: Annotated[int, Between(1, 64)] = 32
) -> list[int]:
    """Relevant and mutually different frames, chosen as a set, segment by segment."""
    from temprel.selectors.determinantal import best_sets  # It starts Numba, so only its users wait.

    frames = candidates.require("embeddings")
    return best_sets(frames, frames @ candidates.require("query_embedding"), k, weight, segment)
