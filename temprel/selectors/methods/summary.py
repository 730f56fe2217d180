"""One frame for each distinct slide, shot or visit, with no query and no model."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from temprel.selectors.candidates import Candidates, Curve
from temprel.selectors.selector import declare
from temprel.selectors.steps import Picks

if TYPE_CHECKING:
    from temprel.media.pictures import Pictures

# Without thumbnails, a scene starts where the change is this many times that around it, and more than noise.
_JUMP_RATIO = 3
_NOISE = 0.002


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
    backgrounds = [scene.index for scene in scenes if scene.is_background]
    others = [scene for scene in scenes if not scene.is_background]
    distinct = np.unique(pictures.stand_in)
    everything = np.arange(len(times_s))
    calm = 1 - 0.5 * np.minimum(pictures.steps, np.append(pictures.steps[1:], 1))

    picks: list[int] = []
    gaps_s = _gaps_to_the_ends(times_s)
    for pool, weights, seen in (
        (np.array([scene.index for scene in others], int), np.array([scene.length_s for scene in others]), backgrounds),
        (np.array(backgrounds, int), 1, []),
        (distinct[good[distinct]], calm[distinct[good[distinct]]] ** 4, []),
    ):
        unlike = np.ones(len(pool))
        for index in (*seen, *picks):
            unlike = np.minimum(unlike, pictures.distance(index, pool))
        open_ = ~np.isin(pictures.stand_in[pool], pictures.stand_in[picks])
        while len(picks) < k and open_.any():
            at = int(np.where(open_, unlike * np.sqrt(gaps_s[pool]) * weights**0.25, -1).argmax())
            open_[at] = False
            if pictures.same_among(pool[at], picks) is None:
                picks.append(int(pool[at]))
                unlike = np.minimum(unlike, pictures.distance(pool[at], pool))
                gaps_s = np.minimum(gaps_s, np.abs(times_s - times_s[pool[at]]))
    for pool in (everything[good], everything[~good]):
        picks += _into_gaps(times_s, gaps_s, np.setdiff1d(pool, picks), 1, k - len(picks))
    return picks


def _from_change(candidates: Candidates, k: int) -> Picks:
    times_s, change = candidates.times_s, candidates.require("change")
    middles, jumps = _scenes_from_change(change)
    gaps_s = _gaps_to_the_ends(times_s)
    picks = _into_gaps(times_s, gaps_s, middles, np.sqrt(jumps), k)
    return np.array(picks + _into_gaps(times_s, gaps_s, np.arange(len(times_s)), 1, k - len(picks)))


def _scenes_from_change(change: Curve) -> tuple[Picks, Curve]:
    """The middle of each stretch between two jumps of the curve, and the smaller of those jumps."""
    padded = np.pad(change, 3, "edge")
    # The second smallest of the neighbours on either side, so that a transition of a few steps still stands out.
    before = np.minimum(padded[:-6], np.minimum(padded[1:-5], padded[2:-4]))
    after = np.minimum(padded[4:-2], np.minimum(padded[5:-1], padded[6:]))
    is_jump = change > _JUMP_RATIO * np.maximum(before, after) + _NOISE
    is_jump[0] = True
    firsts = np.flatnonzero(is_jump[:-1] & ~is_jump[1:])
    if not len(firsts):
        return np.array([len(change) // 2]), np.ones(1)
    stops = np.append(np.flatnonzero(is_jump[1:] & ~is_jump[:-1]) + 1, len(change))[: len(firsts)]
    edges = np.append(change, 1.0)
    edges[0] = 1.0
    return (firsts + stops) // 2, np.minimum(edges[firsts], edges[stops]).clip(max=change.max() or 1)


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
