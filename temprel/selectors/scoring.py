"""Scores on demand: where they come from, how they are counted, and the cap on that count."""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from temprel.errors import TempRelError


class FrameModel(Protocol):
    """Scores candidates when asked. ``indices`` are in range, in any order, and may repeat."""

    def relevance(self, indices: NDArray[np.int64], text: str | None = None) -> NDArray[np.float64]:
        """How well each frame matches the query, or ``text`` if one is given."""

    def embeddings(self, indices: NDArray[np.int64]) -> NDArray[np.float64]:
        """A unit row for each frame. Asked for only where the candidates have a ``query_embedding``."""


@dataclass(frozen=True, slots=True)
class ScoreCap:
    """The most frames that a selector may score: ``amount`` frames, or that percentage of a video's candidates."""

    amount: float
    is_percent: bool

    @classmethod
    def parse(cls, value: "str | int | ScoreCap") -> "ScoreCap":
        """Read ``"10%"``, or a count."""
        text = str(value).strip()
        is_percent = text.endswith("%")
        try:
            amount = float(text[:-1]) if is_percent else int(text)
        except ValueError:
            amount = 0
        if not 0 < amount <= (100 if is_percent else 1e12):
            raise TempRelError(
                f"max_scored is {value!r:.40}. Give a share of the candidates up to 100%, such as 10%, "
                "or a whole number of frames, such as 64."
            )
        return cls(amount, is_percent)

    def of(self, count: int) -> int:
        """The cap among ``count`` candidates. A percentage is rounded down, but never to none."""
        allowed = math.floor(count * self.amount / 100 + 1e-9) if self.is_percent else int(self.amount)
        return min(count, max(1, allowed))

    def __str__(self) -> str:
        return f"{self.amount:g}%" if self.is_percent else str(int(self.amount))


class ScoreCounter:
    """The distinct frames that one run of a selector has asked about."""

    def __init__(self, count: int, max_scored: int) -> None:
        self.max_scored = max_scored
        self.frames_scored = 0
        self._is_scored = np.zeros(count, np.bool_)

    def charge(self, indices: ArrayLike) -> NDArray[np.int64]:
        """Check and count a request before it is served, and return it as an array of the same shape."""
        asked = np.asarray(indices)
        if asked.size and asked.dtype.kind not in "iu":
            raise TempRelError(f"it asked for the scores of {asked.dtype} values. Give integer indices.")
        asked = asked.astype(np.int64, copy=False)
        if asked.size and not (asked.min() >= 0 and asked.max() < len(self._is_scored)):
            raise TempRelError(f"it asked for a score out of range. Ask for indices 0 to {len(self._is_scored) - 1}.")
        after = self._is_scored.copy()
        after[asked] = True
        total = int(np.count_nonzero(after))
        if total > self.max_scored:
            raise TempRelError(
                f"it asked for {total:,} frames in all, and may score {self.max_scored:,}. "
                "Keep within candidates.max_scored."
            )
        self._is_scored, self.frames_scored = after, total
        return asked
