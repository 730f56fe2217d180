"""EARS's hybrid of relevance and activity. The paper names it without a formula."""

from temprel.selectors.candidates import Candidates
from temprel.selectors.methods.ears import activity
from temprel.selectors.parameters import NonNegative
from temprel.selectors.selector import declare
from temprel.selectors.steps import Picks, scaled, spaced_in_time


@declare("relevance", "motion", if_present=["audio"])
def hybrid(candidates: Candidates, k: int, *, weight: NonNegative = 1.0, gap_s: NonNegative = 0.5) -> Picks:
    """Relevance plus EARS's activity, then suppression."""
    scores = scaled(candidates.require("relevance")) + weight * scaled(activity(candidates))
    return spaced_in_time(scores, candidates, k, gap_s)
