"""Summit, designed by TempRel's authors: cover the plausible clues. docs/summit.md gives the reasons and figures."""

import numpy as np

from temprel.selectors.candidates import Candidates, Curve
from temprel.selectors.intervals import cover, segments, windows
from temprel.selectors.selector import declare
from temprel.selectors.steps import Picks, evenly_spaced, farthest_first

# Each standard deviation of height multiplies the odds of being a clue by e to this power.
_TRUST = 1.8
# Two segments are as likely one scene as two where joining them adds this many noise variances of squared error.
_CUT = 8.0
# The weight of a window, whose ends the curve does not show, beside that of a segment.
_WINDOW = 0.05
# The share of its higher flank's height that counts against a window.
_FLANK = 0.3
# The share of a cap that is spent evenly.
_SURVEY = 0.6


@declare("scores", ours=True, version=2)
def summit(candidates: Candidates, k: int) -> Picks:
    """Weigh every interval as a possible clue, and pick the frames that lie in the most weight."""
    count = len(candidates)
    scored = _frames_to_score(candidates)
    heights = _heights(candidates.score(scored))
    noise = np.sum(np.diff(heights) ** 2) / (2 * len(heights)) + 1e-9
    z = np.interp(np.arange(count), scored, heights)
    totals = np.concatenate(([0], z.cumsum()))

    starts, stops, chances = segments(totals, _CUT * noise)
    lengths = stops - starts
    weights = chances * np.sqrt(lengths) * np.exp(_TRUST * (totals[stops] - totals[starts]) / lengths)

    lefts, rights, steps = windows(count)
    lengths = rights - lefts
    before = totals[lefts] - totals.take(lefts - lengths, mode="clip")
    after = totals.take(rights + lengths, mode="clip") - totals[rights]
    contrasts = (totals[rights] - totals[lefts] - _FLANK * np.maximum(before, after)) / lengths
    weights = np.concatenate((weights, _WINDOW * steps * np.exp(_TRUST * contrasts)))
    return cover(np.concatenate((starts, lefts)), np.concatenate((stops, rights)), weights, z, k)


def _frames_to_score(candidates: Candidates) -> Picks:
    count, cap = len(candidates), candidates.max_scored
    if cap == count:
        return np.arange(count)
    scored = evenly_spaced(count, max(1, round(_SURVEY * cap)))
    for size in ((len(scored) + cap) // 2, cap):
        z = np.interp(np.arange(count), scored, _heights(candidates.score(scored)))
        scored = farthest_first(np.exp(z), scored, size - len(scored))
    return scored


def _heights(scores: Curve) -> Curve:
    """Halfway between standard scores, limited to 3, and the normal scores of the ranks."""
    from scipy.special import ndtri

    _, level, sizes = np.unique(scores, return_inverse=True, return_counts=True)
    by_rank = ndtri((sizes.cumsum() - sizes / 2) / len(scores))[level]
    by_value = (scores - scores.mean()) / scores.std() if len(sizes) > 1 else 0
    return np.asarray((by_rank + np.clip(by_value, -3, 3)) / 2)
