"""The default search for a query: the model and the selector see each settled picture once.

Which frames those are is judged from thumbnails and never from the query, so a second question embeds nothing.
"""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from temprel.measure.model import QueryModel, VideoScorer
from temprel.measure.video import Measurement
from temprel.media.change import Pixels, Thumbnails
from temprel.media.pictures import Pictures
from temprel.selectors.scoring import ScoreCap
from temprel.selectors.selector import Selection, Selector

Indices = NDArray[np.int64]

# So few pictures take seconds to score, which is not worth the risk of passing over a brief event.
_ALWAYS_SCORED = 64
# About as far as a picture's colours move when a tenth of it takes a new one.
_ALIKE_DISTANCE = 0.3
# The least share of a picture, in a colour that its neighbour lacks, that is taken for a thing that has appeared.
_NEW_COLOUR_SHARE = 0.004


class DistinctFrames:
    """The frames of a video that are worth scoring, and the search among them for ``k`` frames."""

    def __init__(self, measured: Measurement, k: int) -> None:
        assert measured.thumbnails is not None
        self._measured, self._k = measured, k
        pictures = self._pictures = Pictures(measured.thumbnails, measured.times_s)
        self._flaws = pictures.in_transition + 2 * pictures.blank
        # A video that is blank throughout still has a best frame.
        usable = self._flaws == self._flaws.min()
        # For each candidate, the one whose score it takes, or -1.
        self._stand_ins = np.where(usable[pictures.stand_in], pictures.stand_in, np.arange(len(usable)))
        self._stand_ins[~usable] = -1
        self._distinct = np.unique(self._stand_ins[usable])
        if len(self._distinct) > max(_ALWAYS_SCORED, 3 * k):
            # A recording that writes frames only on change gives a held picture as one long candidate.
            brief = pictures.lengths_s < 1.5 / measured.fps
            self._stand_ins = _thinned(self._stand_ins, brief, pictures.thumbnails)
        self._offered = np.unique(self._stand_ins[usable])

    def select(
        self, selector: Selector, scorer: VideoScorer, query: str, max_scored: ScoreCap | None
    ) -> tuple[Selection, Measurement]:
        """The picks among all candidates, and the measurement with every score that is known."""
        measured, stand_ins = self._measured, self._stand_ins
        cap = len(self._offered) if max_scored is None else max_scored.of(len(measured.times_s))
        is_capped = cap < len(self._offered)
        # A thinned frame keeps its place in the curve, since the selector weighs a stretch by its length.
        shown = self._offered if is_capped else self._distinct
        model = QueryModel(scorer, measured.times_s[stand_ins[shown]], query)
        candidates = replace(measured, thumbnails=None).candidates(query, model, only=shown)
        selection = selector.run(candidates, self._k, ScoreCap.parse(cap) if is_capped else None)
        picked = np.isin(np.arange(len(shown)), selection.picks)
        ranked = stand_ins[shown[np.lexsort((-model.scores, ~picked))]]
        picks = self._filled(self._unlike(np.append(ranked, self._distinct)))
        frames_scored = len(np.unique(stand_ins[shown[np.isfinite(model.scores)]]))
        rows = np.where(stand_ins < 0, -1, np.searchsorted(shown, stand_ins))
        return Selection(picks, frames_scored), measured.with_scores(model, rows)

    def _unlike(self, ranked: Indices) -> list[int]:
        """The first K that repeat none before them. A picture that never stays has no stand-in when it comes back."""
        picks: list[int] = []
        for index in dict.fromkeys(ranked.tolist()):
            if len(picks) < self._k and self._pictures.same_among(index, picks) is None:
                picks.append(index)
        return picks

    def _filled(self, picks: list[int]) -> Indices:
        """Make up K from the longest gaps: with repeats, then frames of transitions, and last blank ones."""
        times_s, flaws = self._measured.times_s, self._flaws.astype(float)
        gaps_s = np.full(len(times_s), np.inf)
        for count in range(min(self._k, len(times_s))):
            pick = picks[count] if count < len(picks) else np.where(flaws == flaws.min(), gaps_s, -1).argmax()
            flaws[pick], gaps_s = np.inf, np.minimum(gaps_s, np.abs(times_s - times_s[pick]))
        return np.flatnonzero(flaws == np.inf)


def _thinned(stand_ins: Indices, brief: NDArray[np.bool_], thumbnails: Thumbnails) -> Indices:
    """Let a frame of moving footage stand for the one before and the one after it, where they show nothing new.

    A picture that is held, such as a slide, always stands for itself, however little it differs from the last.
    """
    count = len(stand_ins)
    moving = brief & (stand_ins == np.arange(count))
    moving &= np.bincount(stand_ins[stand_ins >= 0], minlength=count) == 1

    def can_stand_for(at: int, other: int) -> bool:
        return max(at, other) < count and moving[at] and moving[other] and _covers(thumbnails[at], thumbnails[other])

    thinned, first = stand_ins.copy(), 0
    while first < count:
        middle = first + 1 if can_stand_for(first + 1, first) else first
        stop = middle + 2 if can_stand_for(middle, middle + 1) else middle + 1
        thinned[first:stop] = stand_ins[middle]
        first = stop
    return thinned


def _covers(thumbnail: Pixels, other: Pixels) -> bool:
    """Whether two pictures' colours are alike, and ``other`` shows nothing in a colour that ``thumbnail`` lacks."""
    if math.dist(_colours(thumbnail), _colours(other)) >= _ALIKE_DISTANCE:
        return False
    # 16 levels a channel, with an empty border. A colour counts as present if one next to it is.
    present = np.zeros((18, 18, 18), np.bool_)
    present[*(1 + (thumbnail >> 4)).T] = True
    for axis in range(3):
        present |= np.roll(present, 1, axis) | np.roll(present, -1, axis)
    return bool(1 - present[*(1 + (other >> 4)).T].mean() < _NEW_COLOUR_SHARE)


def _colours(thumbnail: Pixels) -> NDArray[np.float64]:
    """The roots of the shares of 64 colours in each quarter of a picture, whose distances are Hellinger's."""
    height, width, _ = thumbnail.shape
    quarters = np.add.outer(np.arange(height) * 2 // height * 2, np.arange(width) * 2 // width)
    counts = np.bincount((64 * quarters + (thumbnail >> 6) @ [16, 4, 1]).ravel(), minlength=256)
    return np.asarray(np.sqrt(counts / quarters.size))
