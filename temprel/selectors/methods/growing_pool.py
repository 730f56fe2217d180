"""The growing pool of EcoFrame (Li et al. 2026), with relevance in place of the answering model's attention."""

import numpy as np

from temprel.selectors.candidates import Candidates, Curve
from temprel.selectors.parameters import Positive
from temprel.selectors.selector import declare
from temprel.selectors.steps import Picks, farthest_first


@declare("scores")
def growing_pool(candidates: Candidates, k: int, *, multiplier: Positive = 4.0) -> Picks:
    """Score a few even frames, then more near the best picks, in rounds of 4, 8, 16, ... picks up to K."""
    count = len(candidates)
    budgets = [*(2**power for power in range(2, (k - 1).bit_length())), k]
    per_pick = multiplier * np.clip(np.sqrt(candidates.duration_s / 120), 1, 4)
    sizes = (np.diff(budgets, prepend=0) * per_pick).astype(np.int64).cumsum().clip(1)
    # Under a cap, or in a short video, every round shrinks alike.
    sizes = np.maximum(sizes * min(sizes[-1], candidates.max_scored) // sizes[-1], 1)

    pool = np.arange(sizes[0]) * (count - 1) // max(sizes[0] - 1, 1)
    for budget, next_size in zip(budgets[:-1], sizes[1:], strict=True):
        picks, attention = _pick(candidates, pool, budget)
        reach = np.diff((picks[1:] + picks[:-1]) // 2 + 1, prepend=0, append=count)  # The frames nearest to each pick.
        pool = farthest_first(np.sqrt(attention).repeat(reach), pool, next_size - len(pool))
    picks, _ = _pick(candidates, pool, k)
    return picks if len(picks) == k else farthest_first(np.ones(count), picks, k - len(picks))


def _pick(candidates: Candidates, pool: Picks, budget: int) -> tuple[Picks, Curve]:
    """The rule of ``ecoframe-lite`` within the pool, and each pick's weight under it."""
    s = candidates.score(pool)
    weights = np.zeros(len(candidates))
    weights[pool] = np.exp((s - s.max()) / (s.std() + 1e-6))
    picks = farthest_first(weights, pool[[s.argmax()]], min(budget, len(pool)) - 1)
    return picks, weights[picks]
