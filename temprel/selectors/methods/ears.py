"""EARS: evidence-aware retrieval via sound and motion (Lin 2026)."""

from typing import Literal

import numpy as np

from temprel.selectors.candidates import Candidates, Curve
from temprel.selectors.parameters import NonNegative, Share
from temprel.selectors.selector import declare
from temprel.selectors.steps import Picks, scaled, spaced_in_time

Flow = Literal["farneback", "dis", "difference"]


@declare("motion", if_present=["audio"], estimator_parameter="flow")
def ears(
    candidates: Candidates,
    k: int,
    *,
    alpha: NonNegative = 1.0,
    beta: NonNegative = 1.0,
    gap_s: NonNegative = 0.5,
    theta: Share = 0.0,
    flow: Flow = "farneback",
) -> Picks:
    """The loudest and fastest moments; needs no query. theta above 0.5 may stop short of K.

    ``flow`` takes effect where the motion curve is measured: see ``Selector.motion_estimator``.
    """
    evidence = activity(candidates, alpha, beta)
    picks = spaced_in_time(evidence, candidates, k, gap_s)
    # The first pick is the best frame, and adaptive K always keeps it.
    return picks[evidence[picks] >= theta] if evidence[picks[0]] >= theta else picks[:1]


def activity(candidates: Candidates, alpha: float = 1.0, beta: float = 1.0) -> Curve:
    """The paper's evidence score A, from 0.5 upwards. No audio curve is silence."""
    drive = beta * scaled(candidates.require("motion"))
    if candidates.audio is not None:
        drive += alpha * scaled(candidates.audio)
    evidence: Curve = 1 / (1 + np.exp(-drive))
    return evidence
