"""A video's distinct slides, shots and visits, each with the candidate that shows it best."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from temprel.media.pictures import Pictures

# A visit covers this share of the picture at least, and leaves it changed by at most this share of what it covered.
_LEAST_VISIT = 0.01
_LEFT_BEHIND = 0.15
# A stretch between two cuts, in which the view explains less than this share of the picture, is another shot.
_VIEW_REMAINS = 0.15
_HOLDS_SEARCHED = 500


@dataclass(frozen=True, slots=True)
class Scene:
    """One distinct thing that a video shows.

    Attributes:
        index: The candidate that shows it best: settled, sharp and typical.
        length_s: Its time on screen, added up if it comes back.
        is_background: It is the view that visits interrupt.
    """

    index: int
    length_s: float
    is_background: bool


def usable(pictures: Pictures) -> NDArray[np.bool_]:
    """The candidates that are neither blank nor mid-transition; all of them, if none is."""
    good = ~pictures.blank & ~pictures.in_transition
    return good if good.any() else ~good


def find_scenes(pictures: Pictures) -> list[Scene]:
    """The distinct scenes, in the order in which they first appear."""
    good = usable(pictures)
    starts, background, presence = _divided(pictures)
    scenes: dict[int, Scene] = {}
    view = None
    for first, stop in pairwise(np.union1d(np.flatnonzero(starts), [0, len(pictures)]).tolist()):
        members = first + np.flatnonzero(good[first:stop])
        if not len(members):
            continue
        is_background = bool(background[members].any())
        members = members[background[members]] if is_background else members
        in_view = presence[members] >= max(np.median(presence[members]), presence[members].mean() / 2)
        index = _best(pictures, members[in_view], presence[members[in_view]])
        same = pictures.same_among(index, list(scenes)[-_HOLDS_SEARCHED:])
        if is_background and same is None and view is not None and pictures.differ(view, index) < _LEAST_VISIT:
            same = view
        known = scenes[same] if same is not None else Scene(index, 0, False)
        length_s = known.length_s + float(pictures.lengths_s[first:stop].sum())
        scenes[known.index] = Scene(known.index, length_s, known.is_background or is_background)
        view = known.index if is_background else view
    return list(scenes.values())


def _divided(pictures: Pictures) -> tuple[NDArray[np.bool_], NDArray[np.bool_], NDArray[np.float64]]:
    """For each candidate: whether a scene starts there, whether it is background, and how much of a visitor it has."""
    starts = pictures.joins.cuts | pictures.joins.slides
    starts[1:] |= pictures.blank[1:] != pictures.blank[:-1]
    background = np.zeros(len(pictures), np.bool_)
    visits = []
    for before, after in _visits(pictures):
        if pictures.joins.cuts[[before.stop, after.start]].all() and _is_elsewhere(pictures, before[-1], after.start):
            continue
        background[before.start : before.stop] = background[after.start : after.stop] = True
        visits.append((before[-1], range(before.stop, after.start)))
        # What comes or goes without a cut is one visit, however it moves and pauses.
        if not starts[before.stop] or not starts[after.start]:
            starts[before.stop : after.start] = False
    if visits:
        # Someone may be there already when the video starts, or still be there when it ends.
        first, last = np.flatnonzero(background)[[0, -1]].tolist()
        edges = np.union1d(np.flatnonzero(starts), [0, len(pictures)])
        ends = [(first, range(edges[edges <= first][-1], first)), (last, range(last + 1, edges[edges > last][0]))]
        visits += [(view, stay) for view, stay in ends if (pictures.difference(view, stay) > _LEAST_VISIT).any()]
    presence = np.zeros(len(pictures))
    for view, stay in visits:
        presence[stay.start : stay.stop] = [_unexplained(pictures, view, at) for at in stay]
        starts[stay.start] = starts[stay.stop % len(pictures)] = True
    return starts, background, presence


def _visits(pictures: Pictures) -> Iterator[tuple[range, range]]:
    """Each time that a held view is disturbed and comes back: the holds before and after."""
    holds = [hold for hold in pictures.holds if not pictures.blank[hold.start]]
    middles = np.array([hold[len(hold) // 2] for hold in holds], np.int64)
    at = 0
    while at < len(holds) - 1:
        view, later = middles[at], middles[at + 1 : at + 1 + _HOLDS_SEARCHED]
        distances = pictures.distance(view, later)
        back = next(
            (i for i in np.flatnonzero(distances < 0.05) if pictures.differ(view, later[i]) < _LEAST_VISIT), None
        )
        if back is None:
            at += 1
            continue
        before, after = holds[at], holds[at + 1 + back]
        covered = pictures.difference(view, range(before.stop, after.start))
        if len(covered) and covered.max() > max(_LEAST_VISIT, pictures.differ(view, later[back]) / _LEFT_BEHIND):
            yield before, after
        at += 1 + int(back)


def _is_elsewhere(pictures: Pictures, view: int, back: int) -> bool:
    middle = (view + back) // 2
    return bool(_unexplained(pictures, view, middle) > (1 - _VIEW_REMAINS) * pictures.sketches[middle].var())


def _unexplained(pictures: Pictures, view: int, at: int) -> float:
    """How much of a candidate no change of exposure makes out of the view: the visitor, more or less."""
    (of_view, shared), (_, own) = np.cov(pictures.sketches[view], pictures.sketches[at])
    return float(own - shared**2 / max(of_view, 1))


def _best(pictures: Pictures, members: NDArray[np.int64], presence: NDArray[np.float64]) -> int:
    """The member that moves least, is most typical, is sharpest and shows most of a visitor. Of equals, the middle."""
    moving = pictures.steps[np.clip([members, members + 1], 1, len(pictures) - 1)].sum(axis=0)
    probes = members[np.linspace(0, len(members) - 1, 7).round().astype(int)]
    unlike = np.mean([pictures.distance(probe, members) for probe in probes], axis=0)
    blurred = 1 - pictures.sharpness[members] / max(pictures.sharpness[members].max(), 1)
    hidden = 1 - presence / max(presence.max(), 1)
    # Blur hides movement, so the movement that is seen counts for more in a blurred frame.
    moving /= np.maximum(1 - blurred, 0.1)
    off_middle = np.abs(np.linspace(-1, 1, len(members)))
    return int(members[(0.2 * moving + unlike + 0.6 * blurred**2 + 0.1 * hidden + 0.003 * off_middle).argmin()])
