"""Where one slide or shot gives way to the next, and which candidates are caught between the two."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from temprel.media.change import levels_apart, patches
from temprel.media.likeness import Likeness
from temprel.media.ticks import on_screen

_LONGEST_TRANSITION_S = 3.0
# Whatever passes this quickly between two slides is their transition, even if it flies in or spins.
_ANIMATION_S = 1.1
# A cut changes this share of the picture, this much on average, and this many times more than the moments beside it.
_CUT_SHARE = 0.4
_CUT_DISTANCE = 0.06
_CUT_RATIO = 2
# Someone who walks in front of the camera changes half the picture in a second, so a dissolve must change more.
_GRADUAL_SHARE = 0.65
# A new slide or bullet stands out this many times from the trembling of the same cells before and after.
_SETTLED_RATIO = 15
# A frame of a fade has less than this share of the contrast of its neighbour.
_FADED = 0.9
# A frame between two others is this far from both, and strays at most this far outside them, as shares of their gap.
_MIXED, _STRAY = 0.1, 0.12


@dataclass(frozen=True, slots=True, eq=False)
class Joins:
    """For each candidate, whether a shot starts with it, whether a slide does, and whether it lies between two."""

    cuts: NDArray[np.bool_]
    slides: NDArray[np.bool_]
    in_transition: NDArray[np.bool_]


def find_joins(pictures: Likeness) -> Joins:
    """Find the cuts, fades, dissolves and wipes between shots, and the changes between still pictures."""
    cuts, slides = np.zeros((2, len(pictures)), np.bool_)
    held = np.zeros(len(pictures), np.bool_)
    for hold in pictures.holds:
        held[hold.start : hold.stop] = True
    in_transition = _faded(pictures)
    for starts, spans, any_s in ((cuts, _shot_changes(pictures), 0), (slides, _slide_changes(pictures), _ANIMATION_S)):
        for before, after in spans:
            from_before = pictures.distance(before, slice(before, after + 1))
            starts[before + max(1, int((from_before >= from_before[-1] / 2).argmax()))] = True
            length_s = pictures.times_s[after] - pictures.times_s[before + 1]
            for at in range(before + 1, after if length_s <= _LONGEST_TRANSITION_S else 0):
                in_transition[at] |= not held[at] and (length_s < any_s or _lies_between(pictures, before, at, after))
    return Joins(cuts, slides, in_transition & ~pictures.blank)


def _faded(pictures: Likeness) -> NDArray[np.bool_]:
    """The candidates that are a paler or darker copy of a neighbour, or on their way from a blank one."""
    faded = np.zeros(len(pictures), np.bool_)
    contrast = pictures.contrast
    for step in (1, -1):
        for at in np.flatnonzero(~pictures.blank)[::step].tolist():
            stronger, weaker = at + step, at - step
            if not 0 <= stronger < len(pictures) or contrast[at] >= _FADED * contrast[stronger]:
                continue
            has_weaker = 0 <= weaker < len(pictures)
            stays = pictures.lengths_s[at] > 1.5 or (has_weaker and abs(contrast[weaker] / contrast[at] - 1) < 0.05)
            # Movement hides the likeness, so less of it is asked for where there are other signs of a fade.
            is_deep = 2 * contrast[at] < contrast[stronger] or (
                has_weaker and (pictures.blank[weaker] or faded[weaker])
            )
            faded[at] |= not stays and _is_faded_copy(pictures, at, stronger, 0.4 if is_deep else 0.85)
    return faded


def _is_faded_copy(pictures: Likeness, at: int, whole: int, least_correlation: float) -> bool:
    """Whether one picture is the other mixed with black or with white."""
    faint, full = (pictures.thumbnails[index][pictures.watched].astype(np.float32).ravel() for index in (at, whole))
    kept = pictures.contrast[at] / pictures.contrast[whole]
    plain = (faint.mean() - kept * full.mean()) / (1 - kept)
    return bool(abs(plain - 128) > 80 and np.corrcoef(faint, full)[0, 1] > least_correlation)


def _shot_changes(pictures: Likeness) -> Iterator[tuple[int, int]]:
    """Pairs of candidates, a few seconds apart at most, that differ far more than as long a time on either side."""
    count = len(pictures)
    longest = int(np.clip(_LONGEST_TRANSITION_S / np.median(pictures.lengths_s), 1, 12))
    scale = 255 * pictures.sketches.shape[1] * pictures.watched.mean()
    found: list[tuple[float, int, int]] = []
    for span in range(1, min(longest, count - 1) + 1):
        across = cv2.absdiff(pictures.sketches[span:], pictures.sketches[:-span]).sum(axis=1, dtype=np.uint32) / scale
        padded = np.pad(across, span)
        sides = np.array([padded[: len(across)], padded[2 * span :]])
        # Over several steps, a movement that starts or stops would pass for a cut if one calm side counted.
        beside = sides.max(axis=0) if span > 1 else sides.mean(axis=0)
        for before in np.flatnonzero((across > _CUT_DISTANCE) & (across > _CUT_RATIO * beside)).tolist():
            # Of the spans that hold a whole transition, the shortest is the best.
            found.append((across[before] * 0.95**span, before, before + span))
    taken = np.zeros(count, np.bool_)
    for _, before, after in sorted(found, reverse=True):
        least_share = _CUT_SHARE if after == before + 1 else _GRADUAL_SHARE
        if not taken[before:after].any() and pictures.differ(before, after) > least_share:
            taken[before:after] = True
            yield before, after


def _slide_changes(pictures: Likeness) -> Iterator[tuple[int, int]]:
    """Pairs of candidates between which a patch of the picture went from one stillness to another."""
    times_s = pictures.times_s
    pairs = {(at - 1, at) for at in np.flatnonzero(pictures.steps).tolist()}
    pairs |= {(one[-1], other[0]) for one, other in pairwise(pictures.holds)}
    taken = np.zeros(len(pictures), np.bool_)
    for before, after in sorted(pairs):
        if _settles(pictures, before, after):
            taken[before:after] = True
            yield before, after
    # A slow fade of a few words hides in the ends of the holds beside it, so look from further inside them.
    long_holds = [hold for hold in pictures.holds if times_s[hold[-1]] - times_s[hold[0]] >= _LONGEST_TRANSITION_S]
    for one, other in pairwise(long_holds):
        before, after = on_screen(times_s, [times_s[one[-1]] - 1.5, times_s[other[0]] + 1.5]).tolist()
        if not taken[before:after].any() and _settles(pictures, before, after):
            yield before, after


def _settles(pictures: Likeness, before: int, after: int) -> bool:
    """Whether most of what differs between two candidates was still before the one, and is still after the other."""
    times_s, thumbnails = pictures.times_s, pictures.thumbnails
    earlier, later = on_screen(times_s, [times_s[before + 1] - 1.4, times_s[after] + 1]).tolist()
    if earlier >= before and later == after and pictures.lengths_s[before] < 1:
        return False
    change = levels_apart(thumbnails[before], thumbnails[after])
    labels, large, area = patches((change > pictures.level) & pictures.watched)
    trembling = np.maximum(
        levels_apart(thumbnails[min(earlier, before)], thumbnails[before]),
        levels_apart(thumbnails[after], thumbnails[later]),
    )
    noise = min(_tremor(trembling.ravel()), pictures.level / 2)
    # People pause too, so the longer the change took, the stiller its ends must be.
    ratio = _SETTLED_RATIO * (1 + times_s[after] - times_s[before + 1])
    settled = 0
    for label in large:
        patch = labels == label
        if change[patch].mean() > ratio * (_tremor(trembling[patch]) - noise):
            settled += int(patch.sum())
    return 2 * settled > area and pictures.differ(before, after) > 0


def _tremor(levels: NDArray[np.uint8]) -> float:
    """The level that two thirds of the cells stay under, since a cursor may pass over the rest."""
    return float(np.sort(levels, kind="stable")[2 * len(levels) // 3])


def _lies_between(pictures: Likeness, before: int, at: int, after: int) -> bool:
    """Whether each cell lies between those of two other pictures, as in a dissolve or a wipe, while it is neither."""
    one, picture, other = (pictures.thumbnails[i][pictures.watched].astype(np.int16) for i in (before, at, after))
    gap = np.abs(one - other).mean()
    stray = np.abs(picture - picture.clip(np.minimum(one, other), np.maximum(one, other))).mean()
    return bool(
        stray < _STRAY * gap and min(np.abs(picture - one).mean(), np.abs(picture - other).mean()) > _MIXED * gap
    )
