"""CREST: curvature-regulated event-centric sampling (Miraj et al.), Algorithm 1."""

import numpy as np

from temprel.jit import compiled
from temprel.selectors.candidates import Candidates, Curve
from temprel.selectors.parameters import Positive
from temprel.selectors.selector import declare
from temprel.selectors.steps import Picks, ranking, scaled


@declare("relevance")
def crest(candidates: Candidates, k: int, *, rho: Positive = 0.5, curvature: bool = True, decay: bool = True) -> Picks:
    """Suppression that narrows at sharp peaks and fades with each later pick."""
    s = candidates.require("relevance")
    s = s / s.max() if s.min() >= 0 and s.max() > 0 else scaled(s)
    kappa = np.zeros(len(s))
    if curvature and len(s) >= 3:
        kappa[1:-1] = np.abs(s[2:] - 2 * s[1:-1] + s[:-2])
        kappa[0], kappa[-1] = kappa[1], kappa[-2]
    radii = (len(s) / k) / (1 + kappa)
    fade_by_age = 2.0 ** (-np.arange(k) / (rho * k)) if decay else np.ones(k)
    return _greedy(ranking(s), radii, fade_by_age)


@compiled
def _greedy(order: Picks, radii: Curve, fade_by_age: Curve) -> Picks:
    count, k = len(order), len(fade_by_age)
    picks, reach = np.zeros(k, np.int64), np.zeros(k, np.int64)
    covers, taken = np.zeros(count, np.int64), np.zeros(count, np.int64)  # How many picks cover, or are, each frame.
    for n in range(k):
        # The best free frame, or else the best unpicked one. A pick always covers itself.
        pick = -1
        for t in order:
            if covers[t] == 0:
                pick = t
                break
            if pick < 0 and not taken[t]:
                pick = t
        picks[n], reach[n], taken[pick] = pick, int(radii[pick]), 1
        for t in range(max(pick - reach[n], 0), min(pick + reach[n] + 1, count)):
            covers[t] += 1
        # Earlier picks age, and release the frames that fall outside their radius.
        for j in range(n):
            while reach[j] > radii[picks[j]] * fade_by_age[n - j]:
                for t in (picks[j] - reach[j], picks[j] + reach[j]):
                    if 0 <= t < count:
                        covers[t] -= 1
                reach[j] -= 1
    return picks
