"""Judgements of a video's candidates, made without a query: which are blank, mid-transition or a repeat."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from temprel.media.likeness import Likeness
from temprel.media.transitions import Joins, find_joins

# A picture that comes back is looked for among this many earlier ones.
_REMEMBERED = 500


class Pictures(Likeness):
    """``Pictures(thumbnails, times_s)`` judges each candidate against the whole video."""

    @cached_property
    def stand_in(self) -> NDArray[np.int64]:
        """For each candidate, the one that stands for its picture: the middle of the first run that showed it."""
        result = np.empty(len(self), np.int64)
        earlier: list[int] = []
        holds = set(self.holds)
        for run in self.runs:
            middle = run[len(run) // 2]
            same = self.same_among(middle, earlier[-_REMEMBERED:])
            result[run.start : run.stop] = middle if same is None else same
            if same is None and (run in holds or self.blank[middle]):
                earlier.append(middle)
        return result

    @cached_property
    def joins(self) -> Joins:
        """Where one slide or shot gives way to the next."""
        return find_joins(self)

    @property
    def in_transition(self) -> NDArray[np.bool_]:
        """Whether each candidate is part of a fade, a dissolve or a wipe."""
        return self.joins.in_transition
