"""Each method against a literal version, or on a case worked by hand."""

import numpy as np
import pytest

from benchmarks.selectors import literal_aks, literal_crest
from temprel.errors import TempRelError
from temprel.selectors import steps
from temprel.selectors.candidates import Candidates
from temprel.selectors.registry import resolve, select
from tests.selectors import literal


def cases(number):
    rng = np.random.default_rng(2)
    for _ in range(number):
        count, k = int(rng.integers(50, 200)), int(rng.integers(1, 25))
        shots = rng.random(count).repeat(rng.integers(1, 15))[:count] ** rng.choice([1, 4, 30])
        relevance = shots + rng.normal(0, 0.01, count) - rng.choice([-1, 0.5])
        embeddings = rng.normal(0.4, 1, (count, 40)).repeat(5, axis=0)[:count] + rng.normal(0, 0.3, (count, 40))
        yield Candidates(fps=1, relevance=relevance, embeddings=embeddings, query_embedding=rng.normal(0.4, 1, 40)), k


@pytest.mark.parametrize(
    ("name", "reference"),
    [("aks", literal_aks), ("crest", literal_crest), ("ridge", literal.ridge), ("wfs", literal.wfs)],
)
def test_score_methods_match_literal_versions(name, reference):
    for candidates, k in cases(80):
        relevance = candidates.relevance.copy()
        assert select(Candidates(fps=1, relevance=relevance), k, name).tolist() == reference(relevance, k)


@pytest.mark.parametrize(("name", "reference"), [("aks", literal_aks), ("crest", literal_crest)])
def test_ties_and_constant_curves_match_literal_versions(name, reference):
    rng = np.random.default_rng(3)
    for levels in [1, 2, 3] * 20:
        count = int(rng.integers(1, 120))
        relevance, k = rng.integers(levels, size=count) * (rng.random(count) < 0.1), int(rng.integers(1, count + 1))
        assert select(Candidates(fps=1, relevance=relevance), k, name).tolist() == reference(relevance, k)


@pytest.mark.parametrize("name", ["omp", "mmr", "mdp3"])
def test_embedding_methods_match_literal_versions(name):
    for candidates, k in cases(4):
        expected = getattr(literal, name)(candidates.embeddings, candidates.query_embedding, k)
        assert select(candidates, k, name).tolist() == expected


def test_wfs_uses_embeddings_where_there_are_some():
    for candidates, k in cases(10):
        assert select(candidates, k, "wfs").tolist() == literal.wfs(
            candidates.relevance.copy(), k, candidates.embeddings
        )


def test_wfs_without_a_cut_spreads_half_and_fills():
    assert select(Candidates(fps=1, relevance=np.ones(100)), 4, "wfs").tolist() == [0, 1, 25, 75]


def test_aks_stops_splitting_at_a_clear_peak():
    candidates = Candidates(fps=1, relevance=np.isin(np.arange(200), [10, 11, 12, 13]))
    assert select(candidates, 4, "aks").tolist() == [10, 11, 12, 13]
    assert select(candidates, 4, "aks:threshold=1").tolist() == [10, 50, 100, 150]


def test_ridge_keeps_two_picks_on_one_side_apart():
    hill = np.exp(-(((np.arange(200) - 100) / 12) ** 2))
    rising = [pick for pick in select(Candidates(fps=1, relevance=hill), 8, "ridge") if 85 < pick < 98]
    assert rising == [95, 97]


def test_uniform_with_ends():
    assert select(Candidates(fps=1, count=10), 4, "uniform:centered=false").tolist() == [0, 3, 6, 9]
    assert select(Candidates(fps=1, count=10), 1, "uniform:centered=false").tolist() == [0]


def test_qframe_draws_from_a_softmax():
    relevance = np.log([1, 3]) * 0.8 / 100
    draws = [select(Candidates(fps=1, relevance=relevance, seed=seed), 1, "qframe")[0] for seed in range(1000)]
    assert np.mean(draws) == pytest.approx(0.75, abs=0.04)


@pytest.mark.parametrize(
    ("spec", "k", "expected"),
    [
        ("motion", 1, [1]),
        ("audio", 1, [9]),
        ("ears", 1, [5]),
        ("ears:alpha=0", 1, [1]),
        ("ears:gap_s=0", 2, [5, 6]),
        ("ears", 2, [1, 5]),
        ("ears:theta=0.75", 3, [5]),
        ("ears:theta=1", 3, [5]),
        ("hybrid", 1, [9]),
        ("hybrid:weight=0", 1, [11]),
        ("ears-budget:max_k=2", 2, [1, 5]),
        ("ears-budget:max_k=2", 3, [2, 6, 10]),
    ],
)
def test_ears_variants(spec, k, expected):
    candidates = Candidates(
        fps=4,
        motion=[0, 1, 0, 0, 0, 0.8, 0.7, 0, 0, 0, 0, 0],
        audio=[0, 0, 0, 0, 0, 0.8, 0.7, 0, 0, 1, 0, 0],
        relevance=[0, 0, 0, 0, 0, 0, 0, 0, 0, 0.9, 0, 1],
    )
    assert select(candidates, k, spec).tolist() == expected


def test_a_motion_estimator_is_never_silently_replaced():
    assert resolve("ears:flow=dis").motion_estimator == "dis"
    assert select(Candidates(fps=1, motion=[0, 1], motion_estimator="dis"), 1, "ears:flow=dis").tolist() == [1]
    with pytest.raises(TempRelError, match="measured by dis"):
        select(Candidates(fps=1, motion=[0, 1]), 1, "ears:flow=dis")


def test_irregular_times_are_spaced_in_seconds():
    times_s = [0, 0.1, 0.2, 0.3, 0.4, 0.5, 30, 60, 90]
    candidates = Candidates(times_s=times_s, relevance=[9, 8, 7, 6, 5, 4, 3, 2, 1])
    assert select(candidates, 3, "nms").tolist() == [0, 6, 7]
    assert select(candidates, 4, "uniform:centered=false").tolist() == [0, 6, 7, 8]


def test_frames_that_lag_their_ticks_count_as_regular():
    relevance = np.random.default_rng(4).random(100)
    lagging = Candidates(fps=4, times_s=np.ceil(np.arange(100) / 4 * 12.5) / 12.5, relevance=relevance)
    for spec in ("nms:gap_s=0.5", "uniform"):
        assert select(lagging, 20, spec).tolist() == select(Candidates(fps=4, relevance=relevance), 20, spec).tolist()


def test_shared_steps_agree_with_numpy():
    rng = np.random.default_rng(5)
    for count in range(2, 80):
        values = rng.normal(size=count).round(rng.integers(3))
        assert steps.ranking(values).tolist() == np.argsort(-values, kind="stable").tolist()
        assert steps.best(values, count // 3).tolist() == steps.ranking(values)[: count // 3].tolist()


def test_uniform_reaches_every_burst_of_a_recording_that_idles():
    times_s = np.concatenate([start_s + np.arange(40) / 4 for start_s in (0, 20, 40, 590)])
    picked_s = times_s[select(Candidates(times_s=times_s), 8, "uniform")]
    assert set(picked_s // 20) == {0, 1, 2, 29} and np.diff(picked_s).min() > 9
