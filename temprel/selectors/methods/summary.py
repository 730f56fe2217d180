"""One frame for each distinct slide, shot or visit, with no query and no model."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from temprel.selectors.candidates import Candidates, Curve
from temprel.selectors.selector import declare
from temprel.selectors.steps import Picks

if TYPE_CHECKING:
    from temprel.media.pictures import Pictures

# Without thumbnails, a scene starts where the change is this many times the median around it, and more than noise.
_JUMP_RATIO = 3
_AROUND = 5
_NOISE = 0.002
# A picture that stays this long is as settled as any.
_SETTLED_S = 4


@declare("change", if_present="thumbnails", ours=True)
def summary(candidates: Candidates, k: int) -> Picks:
    """The distinct scenes, those least like each other first; frames left over go where they add most."""
    if candidates.thumbnails is None:
        return _from_change(candidates, k)
    return np.array(summarise(_pictures(candidates), k))


def count_distinct(candidates: Candidates) -> int:
    """The number of distinct slides, shots and visits: the budget at which ``summary`` gives one frame of each."""
    from temprel.media.scenes import find_scenes

    if candidates.thumbnails is None:
        return len(_scenes_from_change(candidates.require("change"))[0])
    return len(find_scenes(_pictures(candidates)))


def _pictures(candidates: Candidates) -> "Pictures":
    # Imported here so that listing or running the other selectors does not load OpenCV.
    from temprel.media.pictures import Pictures

    assert candidates.thumbnails is not None
    return Pictures(candidates.thumbnails, candidates.times_s)


def summarise(pictures: "Pictures", k: int) -> list[int]:
    """``summary``'s picks in the order of their rank, for a caller that has judged the pictures already."""
    from temprel.media.scenes import find_scenes, usable

    scenes, good, times_s = find_scenes(pictures), usable(pictures), pictures.times_s
    # The empty room comes after its visitors, and a scene that hardly differs from it comes after the others.
    views = {scene.index: scene.length_s for scene in scenes if scene.is_background}
    others = {scene.index: scene.length_s for scene in scenes if not scene.is_background}
    shown_s = np.bincount(pictures.stand_in, pictures.lengths_s).clip(max=_SETTLED_S)
    distinct = {index: shown_s[index] for index in np.unique(pictures.stand_in).tolist() if good[index]}
    if 1.5 * k < len(others):
        # Many scenes are left out in any case, so a very long one may compete for more than one frame.
        reach_s = np.ptp(times_s) / k
        shown_at_s = np.sort(times_s[[*views, *others]])
        alone = np.searchsorted(shown_at_s, times_s - reach_s) == np.searchsorted(shown_at_s, times_s + reach_s)
        others |= {index: length_s for index, length_s in distinct.items() if alone[index]}

    picks: list[int] = []
    gaps_s = _gaps_to_the_ends(times_s)
    for lengths_s, seen in ((others, views), (views, {}), (distinct, {})):
        pool, weights = np.fromiter(lengths_s, np.int64), np.fromiter(lengths_s.values(), float) ** 0.5
        unlike = np.ones(len(pool))
        for index in (*seen, *picks) if len(picks) < k else ():
            unlike = np.minimum(unlike, pictures.unlikeness(index, pool))
        left = np.ones(len(pool), np.bool_)
        while len(picks) < k and left.any():
            at = np.where(left, unlike * np.sqrt(gaps_s[pool]) * weights, -1).argmax()
            left[at] = False
            if pictures.same_among(pool[at], picks) is None:
                picks.append(int(pool[at]))
                unlike = np.minimum(unlike, pictures.unlikeness(pool[at], pool))
                gaps_s = np.minimum(gaps_s, np.abs(times_s - times_s[pool[at]]))
    for repeats in (good, ~good):
        picks += _into_gaps(times_s, gaps_s, np.setdiff1d(np.flatnonzero(repeats), picks), 1, k - len(picks))
    return picks


def _from_change(candidates: Candidates, k: int) -> Picks:
    times_s, change = candidates.times_s, candidates.require("change")
    middles, jumps = _scenes_from_change(change)
    gaps_s = _gaps_to_the_ends(times_s)
    picks = _into_gaps(times_s, gaps_s, middles, np.sqrt(jumps), k)
    return np.array(picks + _into_gaps(times_s, gaps_s, np.arange(len(times_s)), 1, k - len(picks)))


def _scenes_from_change(change: Curve) -> tuple[Picks, Curve]:
    """The middle of each stretch between two jumps of the curve, and the larger of those jumps."""
    around = np.sort(sliding_window_view(np.pad(change, _AROUND, "symmetric"), 2 * _AROUND + 1))[:, _AROUND]
    # The ends count as jumps, and a transition is a few jumps in a row.
    is_jump = np.concatenate(([True], (change > _JUMP_RATIO * around + _NOISE)[1:], [True]))
    firsts, stops = np.flatnonzero(is_jump[1:] != is_jump[:-1]).reshape(-1, 2).T
    if not len(firsts):
        return np.array([len(change) // 2]), np.ones(1)
    sizes = np.concatenate(([0], change[1:], [0]))
    return (firsts + stops) // 2, np.maximum(sizes[firsts], sizes[stops + 1]).clip(min=_NOISE)


def _gaps_to_the_ends(times_s: Curve) -> Curve:
    """Each candidate's distance from a pick, before there is any. An end counts as a pick twice as far away."""
    step_s = (times_s[-1] - times_s[0]) / len(times_s) or 1
    return np.asarray(2 * np.minimum(times_s - times_s[0], times_s[-1] - times_s) + step_s)


def _into_gaps(times_s: Curve, gaps_s: Curve, pool: NDArray[np.int64], weights: Curve | int, count: int) -> list[int]:
    """Up to ``count`` of the pool, each the farthest from all picks by weighted time. It updates ``gaps_s``."""
    picks = []
    for _ in range(min(count, len(pool))):
        picks.append(int(pool[(gaps_s[pool] * weights).argmax()]))
        np.minimum(gaps_s, np.abs(times_s - times_s[picks[-1]]), out=gaps_s)
    return picks
