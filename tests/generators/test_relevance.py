from dataclasses import replace

import numpy as np
import pytest

from benchmarks.curves import spreads
from temprel.generators.embeddings import DIMENSIONS, unit
from temprel.generators.relevance import PROFILES, simulate_scorer
from temprel.generators.signals import Screen
from tests.generators.plans import plans, signals


def inside(item, role=None):
    times_s = np.arange(len(item.relevance)) / item.fps
    spans = [span for span in item.evidence if role in (None, span.role)]
    return np.any([(times_s >= span.start_s) & (times_s < span.end_s) for span in spans], axis=0)


def lift(items):
    return np.mean([item.relevance[inside(item)].mean() - item.relevance[~inside(item)].mean() for item in items])


@pytest.mark.parametrize("profile", PROFILES)
def test_relevance_follows_the_screen_and_not_the_labels(profile):
    def curve(plan):
        return simulate_scorer(plan, Screen.of(plan), PROFILES[profile], np.random.default_rng(0))[0].relevance

    (plan,) = plans("hierarchical", 1)
    first, second = plan.questions
    unlabelled = first._replace(sightings=(), options=(), answer="", answer_text="", factors={})
    assert np.array_equal(curve(plan), curve(replace(plan, questions=(unlabelled,))))
    assert not np.allclose(curve(plan), curve(replace(plan, questions=(first._replace(kinds=second.kinds),))))
    assert not np.allclose(curve(plan), curve(replace(plan, actors=())))


@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize("regime", ["moment", "sparse"])
def test_relevance_rises_with_the_cosine_of_the_stored_embeddings(profile, regime):
    for item in signals(regime, 4, 120, scorer_profile=profile):
        assert item.embeddings.shape == (len(item.relevance), DIMENSIONS)
        assert np.linalg.norm(item.embeddings, axis=1) == pytest.approx(1, abs=0.05)
        assert np.linalg.norm(item.query_embedding) == pytest.approx(1, abs=1e-5)
        order = np.argsort(unit(item.embeddings) @ item.query_embedding)
        assert np.diff(item.relevance[order]).min() > -1e-5


def test_the_questions_of_a_video_share_its_scorer_and_frames():
    items = signals("moment", 60, 120)
    assert {item.factors["scorer_profile"] for item in items} == set(PROFILES)
    for first, second in zip(items[::2], items[1::2], strict=True):
        assert first.video_id == second.video_id
        assert np.array_equal(first.embeddings, second.embeddings)
        assert not np.allclose(first.query_embedding, second.query_embedding)


def test_scenes_with_one_character_look_alike_however_far_apart():
    (plan,) = plans("moment", 1, 900)
    screen = Screen.of(plan)
    frames = unit(simulate_scorer(plan, screen, PROFILES["siglip"], np.random.default_rng(0))[0].embeddings)
    kinds = np.sort(screen.kind[screen.actor], axis=0)
    shared = ((kinds[:, :, None] == kinds[:, None]) & (kinds[:, None] >= 0)).any(axis=0)
    far = np.abs(np.subtract.outer(*[np.arange(len(frames))] * 2)) > 120
    cosines = frames @ frames.T
    assert cosines[far & shared].mean() > cosines[far & ~shared].mean() + 0.03


def test_the_noisy_profile_has_the_statistics_of_long_qvhighlights_curves():
    found = spreads(signals("moment", 300, scorer_profile="noisy"))
    assert found["AUC"] == pytest.approx([0.60, 0.87, 0.98], abs=0.06)
    assert found["Highest false peak"] == pytest.approx([2.0, 2.8, 4.0], abs=0.4)
    assert [found[f"Autocorrelation at {lag_s} s"][1] for lag_s in (2, 16, 64)] == pytest.approx(
        [0.6, 0.28, 0.07], abs=0.08
    )


def test_the_weak_profile_has_the_auc_and_memory_of_qmsum():
    found = spreads(signals("moment", 200, scorer_profile="weak"))
    assert found["AUC"][1] == pytest.approx(0.60, abs=0.07)
    assert [found[f"Autocorrelation at {lag_s} s"][1] for lag_s in (4, 32)] == pytest.approx([0.55, 0.08], abs=0.05)


def test_the_siglip_profile_has_the_measured_levels():
    items = signals("hierarchical", 100, 400, scorer_profile="siglip")
    assert 0.015 < np.median([item.relevance[~inside(item)].mean() for item in items]) < 0.055
    assert 0.09 < np.median([item.relevance[inside(item, "dominant")].mean() for item in items]) < 0.16
    outscored = [
        item.relevance[~inside(item)].max() > item.relevance[inside(item, "secondary")].max() for item in items
    ]
    assert np.mean(outscored) > 0.7


def test_the_probability_profile_is_squashed():
    scores = np.concatenate([item.relevance for item in signals("extended", 60, 400, scorer_profile="probability")])
    assert scores.min() > 0 and scores.max() < 1
    assert np.mean((scores < 0.2) | (scores > 0.8)) > 0.7


def test_the_steps_profile_has_ties_and_rates_whole_shots():
    (plan,) = plans("moment", 1, 600, shot_s="4..8")
    screen = Screen.of(plan)
    scores = simulate_scorer(plan, screen, PROFILES["steps"], np.random.default_rng(0))[0].relevance
    assert 3 <= len(np.unique(scores)) <= 12
    assert not np.diff(scores)[np.diff(screen.shot) == 0].any()


def test_a_video_of_one_shot_is_still_rated_in_parts():
    assert np.mean([len(np.unique(item.relevance)) for item in signals("sparse", 10, 90, scorer_profile="steps")]) > 2


def test_smaller_objects_score_less():
    lifts = [lift(signals("extended", 40, 200, scorer_profile="siglip", object_size=size)) for size in (0.1, 0.25, 0.4)]
    assert lifts[0] < 0.7 * lifts[1] < 0.7 * lifts[2]


@pytest.mark.parametrize("profile", ["siglip", "noisy"])
def test_clutter_and_indirect_wording_weaken_the_evidence(profile):
    cases = [(0, "direct"), (20, "direct"), (20, "indirect")]
    a, b, c = (lift(signals("extended", 60, 200, scorer_profile=profile, clutter=n, wording=w)) for n, w in cases)
    assert a > b > c
