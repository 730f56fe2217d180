"""The ranking metric at each level of each factor, and the factor that hurts each selector most."""

import math
from contextlib import suppress
from typing import Any

import numpy as np

from temprel.errors import TempRelError
from temprel.eval.leaderboard import Leaderboard
from temprel.eval.rows import video_sums
from temprel.eval.statistics import LEVEL, Estimate

_MOST_FACTORS = 40


class Breakdown:
    """Every factor that varies within one regime, with the levels and means that ``Leaderboard.by`` gives."""

    def __init__(self, board: Leaderboard, regime: str, factors: list[str]) -> None:
        self._board = board
        masks = {}
        for factor in factors[:_MOST_FACTORS]:
            # These items may lack the factor, or it may be text with too many values to show.
            with suppress(TempRelError):
                masks[factor] = [(name, chosen) for name, chosen in board.levels(factor, regime) if chosen.any()]
        comparisons = sum(math.comb(len(levels), 2) for levels in masks.values())
        # Bonferroni's correction, since the largest of many falls is large by chance alone.
        level = 1 - (1 - LEVEL) / max(1, comparisons * max(1, len(board.regimes)))
        self._levels: dict[str, list[tuple[str, int, dict[int, Estimate]]]] = {}
        for factor, levels in masks.items():
            for name, chosen in levels if len(levels) > 1 else ():
                estimates = video_sums(board.results, board.metric, board.shown, chosen).estimates(level)
                entry = (name, int(chosen.sum()), dict(zip(board.shown, estimates, strict=True)))
                self._levels.setdefault(factor, []).append(entry)

    def means(self, runs: list[int]) -> list[dict[str, Any]]:
        """For each factor and level, the number of items and the mean of each of these runs."""
        return [
            {
                "name": factor,
                "levels": [{"name": name, "n": n, "means": [of[run].mean for run in runs]} for name, n, of in levels],
            }
            for factor, levels in self._levels.items()
        ]

    def largest_drop(self, run: int) -> dict[str, Any] | None:
        """The two levels of one factor whose difference has the highest lower bound, if that is above zero."""
        best, largest = None, 0.0
        for factor, levels in self._levels.items():
            mean, low, high = np.array([[of[run].mean, of[run].low, of[run].high] for _, _, of in levels]).T
            # Newcombe's bound for the difference of two independent means.
            at_least = np.nan_to_num(mean[:, None] - mean - np.hypot((mean - low)[:, None], high - mean))
            if at_least.max() > largest:
                easy, hard = ((levels[at][0], mean[at]) for at in divmod(int(at_least.argmax()), len(levels)))
                largest, name = float(at_least.max()), self._board.runs[run].name
                best = {"name": name, "factor": factor, "easy": easy, "hard": hard, "at_least": largest}
        return best
