import numpy as np
import pytest

import temprel


def picks(k, **curves):
    return temprel.select(temprel.Candidates(fps=1, **curves), k, "summit")


def noise(count=600, seed=0):
    return np.random.default_rng(seed).normal(0, 0.1, count)


def test_a_flat_curve_gives_even_steps():
    gaps = np.diff(picks(8, relevance=np.zeros(800)), prepend=-50, append=850)
    assert gaps == pytest.approx([100] * 9, abs=10)


def test_each_brief_peak_gets_one_frame_however_close_or_wide():
    scores, peaks = noise(), [(100, 120, 3.0), (126, 129, 1.0), (136, 139, 1.0), (500, 504, 0.8)]
    for start, end, height in peaks:
        scores[start:end] += height
    assert [start <= pick < end for pick, (start, end, _) in zip(picks(4, relevance=scores), peaks, strict=True)] == [
        1
    ] * 4


def test_a_relevant_stretch_is_covered_from_end_to_end():
    scores = noise()
    scores[200:380] += 0.5
    assert np.histogram(picks(8, relevance=scores), np.linspace(200, 380, 5))[0].min() >= 1


@pytest.mark.parametrize("relevant", [np.s_[:20], np.s_[-150:], np.r_[:200, 400:600]])
def test_a_single_frame_is_a_relevant_one(relevant):
    scores = noise()
    scores[relevant] += 1
    assert scores[picks(1, relevance=scores)[0]] > 0.5


def test_probabilities_are_read_as_their_logits():
    logits = 20 * noise() - 4
    assert picks(8, relevance=1 / (1 + np.exp(-logits))).tolist() == picks(8, relevance=logits).tolist()


def test_embeddings_move_frames_to_where_the_picture_changes():
    shots = np.r_[np.zeros(500, int), np.repeat(np.arange(1, 6), 20)]
    blind, seeing = picks(8, relevance=np.zeros(600)), picks(8, relevance=np.zeros(600), embeddings=np.eye(6)[shots])
    assert len(set(shots[blind])) <= 3
    assert len(set(shots[seeing])) >= 5


@pytest.mark.parametrize("channel", ["motion", "audio"])
def test_a_burst_breaks_a_tie_between_peaks(channel):
    scores, activity = noise(), np.ones(600)
    scores[100:104] += 1.05
    scores[400:404] += 1
    activity[400:404] = 10
    assert 100 <= picks(1, relevance=scores)[0] < 104
    assert 400 <= picks(1, relevance=scores, **{channel: activity})[0] < 404


@pytest.mark.parametrize("k", [1, 2, 4])
def test_a_burst_never_draws_frames_away_from_the_query(k):
    scores, activity = noise(), np.ones(600)
    scores[100:400] += 1
    activity[450:520] = 30
    assert picks(k, relevance=scores, motion=activity, audio=activity).tolist() == picks(k, relevance=scores).tolist()
