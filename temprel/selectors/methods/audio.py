"""EARS's ablation without motion."""

from temprel.selectors.candidates import Candidates
from temprel.selectors.parameters import NonNegative
from temprel.selectors.selector import declare
from temprel.selectors.steps import Picks, spaced_in_time


@declare("audio")
def audio(candidates: Candidates, k: int, *, gap_s: NonNegative = 0.5) -> Picks:
    """EARS on sound alone."""
    return spaced_in_time(candidates.require("audio"), candidates, k, gap_s)
