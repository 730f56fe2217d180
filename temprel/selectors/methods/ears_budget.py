"""EARS's budget rule. The paper names it without its threshold."""

from temprel.selectors.candidates import Candidates
from temprel.selectors.methods.ears import ears
from temprel.selectors.methods.uniform import uniform
from temprel.selectors.parameters import Count
from temprel.selectors.selector import declare
from temprel.selectors.steps import Picks


@declare("motion", if_present=["audio"])
def ears_budget(candidates: Candidates, k: int, *, max_k: Count = 8) -> Picks:
    """EARS while K is at most max_k, and uniform above."""
    return ears(candidates, k) if k <= max_k else uniform(candidates, k)
