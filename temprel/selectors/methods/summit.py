"""Summit, designed by TempRel's authors: cover the plausible clues. docs/summit.md gives the reasons and figures."""

import numpy as np

from temprel.selectors.candidates import Candidates, Curve
from temprel.selectors.intervals import cover, segments, windows
from temprel.selectors.selector import declare
from temprel.selectors.steps import Picks, evenly_spaced, farthest_first

# Each standard deviation of height multiplies the odds of being a clue by e to this power.
_TRUST = 1.8
# Two segments are as likely one scene as two where joining them adds this many noise variances of squared error.
_CUT = 6.0
# The weight of a window, whose ends the curve does not show, beside that of a segment.
_WINDOW = 0.07
# The share of its higher flank's height that counts against a window.
_FLANK = 0.4
# The weight, for each frame of the budget, of a long clue that the scores do not show.
_DOUBT = 0.01
# The share of a cap that is spent evenly.
_SURVEY = 0.75


@declare("scores", ours=True, version=2)
def summit(candidates: Candidates, k: int) -> Picks:
    """Weigh every interval as a possible clue, and pick the frames that lie in the most weight."""
    count, cap = len(candidates), candidates.max_scored
    scored = evenly_spaced(count, count if cap == count else round(_SURVEY * cap))
    z, noise = _heights(candidates, scored)
    if len(scored) < cap:
        z, noise = _heights(candidates, farthest_first(np.exp(z / 2), scored, cap - len(scored)))
    totals = np.concatenate(([0], z.cumsum()))

    starts, stops, chances = segments(totals, _CUT * noise)
    lengths = stops - starts
    of_segments = chances * np.sqrt(lengths) * np.exp(_TRUST * (totals[stops] - totals[starts]) / lengths)

    lefts, rights, steps = windows(count)
    lengths = rights - lefts
    before = totals[lefts] - totals.take(lefts - lengths, mode="clip")
    after = totals.take(rights + lengths, mode="clip") - totals[rights]
    contrasts = (totals[rights] - totals[lefts] - _FLANK * np.maximum(before, after)) / lengths
    is_long = (count / 16 < lengths) & (lengths <= count / 8)
    of_windows = steps * (_WINDOW * np.exp(_TRUST * contrasts) + _DOUBT * k * is_long)

    weights = np.concatenate((of_segments, of_windows))
    return cover(np.concatenate((starts, lefts)), np.concatenate((stops, rights)), weights, z, k)


def _heights(candidates: Candidates, scored: Picks) -> tuple[Curve, float]:
    """Every candidate's height, interpolated between those ``scored``, and the variance of the noise in them.

    A height is halfway between the standard score and the normal score of the rank, so any scale of scores will do.
    """
    from scipy.special import ndtri  # SciPy is slow to load, so only its users wait.

    scores = candidates.score(scored)
    _, level, sizes = np.unique(scores, return_inverse=True, return_counts=True)
    by_rank = ndtri((sizes.cumsum() - sizes / 2) / len(scores))[level]
    by_value = (scores - scores.mean()) / (scores.std() or 1) if len(sizes) > 1 else 0
    heights = (by_rank + np.clip(by_value, -4, 4)) / 2
    noise = float(np.sum(np.diff(heights) ** 2)) / (2 * len(heights)) + 1e-9
    return np.interp(np.arange(len(candidates)), scored, heights), noise
