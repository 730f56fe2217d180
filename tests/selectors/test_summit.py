import numpy as np
import pytest

import temprel


def picks(k, scores, max_scored=None, **more):
    return temprel.select(temprel.Candidates(fps=1, relevance=scores, **more), k, "summit", max_scored=max_scored)


def noise(count=600, seed=0):
    return np.random.default_rng(seed).normal(0, 0.1, count)


def test_a_flat_curve_leaves_no_long_gap():
    assert np.diff(picks(8, np.zeros(800)), prepend=0, append=800).max() < 170


def test_each_brief_peak_gets_one_frame_however_close_or_wide():
    scores, peaks = noise(), [(100, 110, 1.2), (126, 129, 1.0), (136, 139, 1.0), (500, 504, 0.8)]
    for start, end, height in peaks:
        scores[start:end] += height
    assert all(start <= pick < end for pick, (start, end, _) in zip(picks(4, scores), peaks, strict=True))


def test_a_relevant_stretch_is_covered_from_end_to_end():
    scores = noise()
    scores[200:380] += 0.5
    assert np.histogram(picks(8, scores), np.linspace(200, 380, 5))[0].min() >= 1


@pytest.mark.parametrize("k", [1, 2, 8])
def test_the_best_frame_is_always_picked(k):
    for seed in range(20):
        scores = noise(seed=seed).cumsum() + noise(seed=seed + 1)
        assert scores.argmax() in picks(k, scores)


def test_tied_shots_get_one_frame_each_away_from_their_cuts():
    shots = np.zeros(30)
    shots[[4, 11, 25]] = 1
    chosen = picks(3, shots.repeat(20))
    assert (chosen // 20).tolist() == [4, 11, 25]
    assert all(3 <= pick % 20 <= 16 for pick in chosen)


def test_the_scale_of_the_scores_does_not_matter():
    assert picks(8, 1000 * noise() - 7).tolist() == picks(8, noise()).tolist()


def test_under_a_cap_it_climbs_to_a_summit_that_even_steps_pass_by():
    frames = np.arange(2000)
    scores = np.exp(-np.abs(frames - 1217) / 30) + noise(2000) / 10
    by_stride = temprel.select(temprel.Candidates(fps=1, relevance=scores), 1, "topk", max_scored=100)
    assert abs(picks(1, scores, 100)[0] - 1217) <= 3 < abs(by_stride[0] - 1217)
