"""The methods that choose which frames to score."""

import numpy as np
import pytest

from temprel.selectors.candidates import Candidates
from temprel.selectors.registry import registered, resolve
from temprel.selectors.scoring import ScoreCap
from tests.selectors import literal


class Recorder:
    def __init__(self, scores):
        self.scores, self.requests = scores, []

    def relevance(self, indices, text=None):
        self.requests.append(indices.tolist())
        return self.scores[indices]


def run(name, scores, k, *, fps=1, seed=0, cap=None):
    model = Recorder(np.asarray(scores, float))
    candidates = Candidates(fps=fps, count=len(scores), model=model, seed=seed)
    return resolve(name).run(candidates, k, cap and ScoreCap.parse(cap)), model.requests


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", [selector.spec for selector in registered() if "scores" in selector.reads])
def test_any_cap_is_kept_and_still_gives_k_frames(name):
    rng = np.random.default_rng(0)
    for _ in range(300):
        count = int(np.exp(rng.uniform(0, 6.5)))
        k, cap = int(rng.integers(1, 40)), int(np.exp(rng.uniform(0, 6)))
        scores = rng.normal(size=count).round(rng.integers(-1, 3))
        selection, requests = run(name, scores, k, fps=rng.choice([0.1, 1, 30]), cap=cap)
        assert len(selection.picks) == min(k, count)
        assert selection.frames_scored == len({t for request in requests for t in request}) <= cap


def test_focus_scores_as_many_native_frames_as_its_authors_code():
    selection, (coarse, _) = run("focus", np.random.default_rng(0).random(36_000), 64, fps=30)
    # Twenty minutes are 75 arms of three samples, and 19 of them get 16 more, less those that coincide.
    assert np.bincount(np.array(coarse) // 480).tolist() == [3] * 75
    assert set(range(239, 36_000, 480)) <= set(coarse)
    assert 75 * 3 + 19 * 16 - 5 <= selection.frames_scored <= 75 * 3 + 19 * 16


@pytest.mark.parametrize("seed", range(5))
def test_focus_keeps_the_best_frames_and_shares_the_rest_among_the_arms_of_highest_bound(seed):
    scores = np.random.default_rng(seed).random(640)
    selection, (coarse, scored) = run("focus", scores, 16, seed=seed)
    rewards = scores[coarse].reshape(40, 3)
    bounds = rewards.mean(axis=1) + np.sqrt(2 * np.log(120) * rewards.var(axis=1) / 3) + np.log(120)
    arms = np.argsort(-bounds)[:10]
    assert set(scored) == {*coarse, *(16 * arm + t for arm in arms for t in range(16))}
    top = sorted(scored, key=lambda t: -scores[t])[:3]
    drawn = np.setdiff1d(selection.picks, top)
    assert np.bincount(drawn // 16, minlength=40)[arms].tolist() == [2] * 3 + [1] * 7


def test_focus_draws_near_an_arms_best_coarse_sample():
    scores = np.tile(np.arange(16) == 7, 40)
    for seed in range(5):
        selection, (coarse, _) = run("focus:top=0", scores, 8, seed=seed)
        for pick in selection.picks:
            own = [t for t in coarse if t // 16 == pick // 16]
            assert min(own, key=lambda t: abs(t - pick)) % 16 == 7


@pytest.mark.parametrize(("count", "k"), [(300, 3), (500, 8), (700, 12), (2400, 32)])
def test_the_growing_pool_matches_a_literal_version(count, k):
    scores = np.random.default_rng(k).random(count).cumsum() % 7
    selection, requests = run("growing-pool", scores, k)
    assert (selection.picks.tolist(), requests[-1]) == literal.growing_pool(scores, k)
