"""EARS's ablation without sound."""

from temprel.selectors.candidates import Candidates
from temprel.selectors.methods.ears import Flow
from temprel.selectors.parameters import NonNegative
from temprel.selectors.selector import declare
from temprel.selectors.steps import Picks, spaced_in_time


@declare("motion", estimator_parameter="flow")
def motion(candidates: Candidates, k: int, *, gap_s: NonNegative = 0.5, flow: Flow = "farneback") -> Picks:
    """EARS on motion alone."""
    return spaced_in_time(candidates.require("motion"), candidates, k, gap_s)
