"""Non-maximum suppression in time."""

from temprel.selectors.candidates import Candidates
from temprel.selectors.parameters import NonNegative
from temprel.selectors.selector import declare
from temprel.selectors.steps import Picks, spaced_in_time


@declare("relevance")
def nms(candidates: Candidates, k: int, *, gap_s: NonNegative = 5.0) -> Picks:
    """The most relevant frames that are more than gap_s apart."""
    return spaced_in_time(candidates.require("relevance"), candidates, k, gap_s)
