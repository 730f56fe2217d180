"""The highest scores, wherever they are."""

from temprel.selectors.candidates import Candidates
from temprel.selectors.selector import declare
from temprel.selectors.steps import Picks, best


@declare("relevance")
def topk(candidates: Candidates, k: int) -> Picks:
    """The K most relevant frames."""
    return best(candidates.require("relevance"), k)
