"""FOCUS: frame-optimistic confidence upper-bound selection, as its authors' code has it."""

import math

import numpy as np

from temprel.selectors.candidates import Candidates, Curve
from temprel.selectors.parameters import Positive, Share
from temprel.selectors.selector import declare
from temprel.selectors.steps import Picks, best, evenly_spaced, fill, ranking, scaled

_SAMPLES = 3


@declare("scores")
def focus(
    candidates: Candidates,
    k: int,
    *,
    arm_s: Positive = 16.0,
    zoom: Share = 0.25,
    top: Share = 0.2,
    temperature: Positive = 0.06,
) -> Picks:
    """Score three frames in each arm of the video and many in the most promising arms, then draw from those arms."""
    count, cap, rng = len(candidates), candidates.max_scored, np.random.default_rng(candidates.seed)
    if cap < _SAMPLES:
        return evenly_spaced(count, k)
    arms = max(8, math.ceil(candidates.duration_s / arm_s))
    if cap < count:  # Both stages shrink by the same factor.
        cost = _SAMPLES * arms + zoom * max(0, min(count - _SAMPLES * arms, candidates.duration_s))
        arms = max(1, int(arms * min(1, cap / cost)))
    arms = min(arms, cap // _SAMPLES)
    edges = np.arange(arms + 1) * count // arms

    samples = _coarse_samples(edges, rng)
    rewards = scaled(candidates.score(samples))
    # Every arm has as many samples, so the bound's last term, 3 ln N / m, changes no ranking.
    spread = np.sqrt(2 * math.log(samples.size) * np.maximum(rewards.var(axis=1), 1e-6) / _SAMPLES)
    promising = ranking(rewards.sum(axis=1) / _SAMPLES + spread)[: max(4, math.ceil(zoom * arms))]

    scored = _with_fine_samples(candidates, edges, promising, samples, rng)
    scores = candidates.score(scored)
    picks = scored[best(scores, round(top * min(k, len(scored))))]
    final = promising[:32]
    drawn = _draw(
        candidates, edges[final], edges[final + 1], samples[final], rewards[final], picks, k, temperature, rng
    )
    picks = np.concatenate((picks, drawn))
    return picks if len(picks) == k else fill(picks, np.interp(np.arange(count), scored, scores), k)


def _coarse_samples(edges: Picks, rng: np.random.Generator) -> Picks:
    """A row for each arm: its centre and two other frames."""
    lengths = edges[1:] - edges[:-1]
    draws = (rng.random((len(lengths), 2)) * (lengths[:, None] - (1, 2))).astype(np.int64)
    draws[:, 1] += draws[:, 1] >= draws[:, 0]
    centres = (lengths[:, None] - 1) // 2
    samples: Picks = edges[:-1, None] + np.concatenate((centres, draws + (draws >= centres)), axis=1)
    return samples


def _with_fine_samples(
    candidates: Candidates, edges: Picks, arms: Picks, samples: Picks, rng: np.random.Generator
) -> Picks:
    """The coarse samples and a frame for each second of ``arms``, half evenly spaced and half at random; ascending."""
    is_zoomed, is_scored = np.zeros(len(samples), np.bool_), np.zeros(len(candidates), np.bool_)
    is_zoomed[arms] = is_scored[samples] = True
    frames = is_zoomed.repeat(edges[1:] - edges[:-1]).nonzero()[0]
    free = frames[~is_scored[frames]]
    wanted = min(int(len(frames) / candidates.fps), candidates.max_scored - samples.size)
    if wanted < len(free):
        is_scored[frames[evenly_spaced(len(frames), round(wanted / 2))]] = True
        free = rng.permutation(frames[~is_scored[frames]])[: wanted - round(wanted / 2)]
    is_scored[free] = True
    return is_scored.nonzero()[0]


def _draw(
    candidates: Candidates,
    starts: Picks,
    stops: Picks,
    samples: Picks,
    rewards: Curve,
    picks: Picks,
    k: int,
    temperature: float,
    rng: np.random.Generator,
) -> Picks:
    """Share what is left of ``k`` evenly among arms, and draw by softmax of each frame's nearest coarse sample."""
    frames = starts[:, None] + np.arange((stops - starts).max())
    nearest = np.abs(frames[:, :, None] - samples[:, None]).argmin(axis=2)
    low, high = rewards.min(axis=1, keepdims=True), rewards.max(axis=1, keepdims=True)
    logits = np.take_along_axis((rewards - low) / np.where(high > low, high - low, 1), nearest, axis=1) / temperature
    gap = max(1, round(min(1, candidates.duration_s / k / 4) * candidates.fps))
    is_free = np.ones(len(candidates) + frames.shape[1] + gap, np.bool_)
    is_free[(picks[:, None] + np.arange(1 - gap, gap)).clip(0)] = False
    is_free = is_free[frames] & (frames < stops[:, None])
    # The largest logits after Gumbel noise are a draw without replacement.
    order = np.where(is_free, -logits - rng.gumbel(size=frames.shape), np.inf).argsort(axis=1)
    each, extra = divmod(k - len(picks), len(starts))
    quotas = np.minimum(each + (np.arange(len(starts)) < extra), is_free.sum(axis=1))
    drawn: Picks = (starts[:, None] + order)[np.arange(frames.shape[1]) < quotas[:, None]]
    return drawn
