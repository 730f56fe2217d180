import hashlib
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from temprel.eval.metrics import Evidence
from temprel.generators.picture import pictures
from temprel.generators.plan import GENERATOR_VERSION
from temprel.generators.recipe import make_recipe
from temprel.generators.regimes import REGIMES
from temprel.generators.relevance import simulate_relevance
from temprel.generators.settings import PROFILES
from temprel.generators.signals import Screen
from temprel.generators.sound import sound_seconds
from temprel.generators.views import signal_items, video_items
from tests.generators.plans import plans, signals

# For each generator version: a digest of the plans, then sums over the curves, the pixels and the sound.
FINGERPRINTS = {
    1: {
        "dense": ("a2ae289176067746", 23196.92, 26702138.52, 4488.69),
        "extended": ("dfcb682b75d10b2e", 16565.37, 26822391.31, 4969.52),
        "hierarchical": ("ec54548c2fe010e4", 15564.68, 20801315.82, 4670.98),
        "sparse": ("a9ce9c369eb3eb54", 2092.06, 27368521.31, 4637.33),
    }
}


def labels(item, role=None):
    spans = [span for span in item.evidence if role in (None, span.role)]
    return Evidence.of(spans).labels(np.arange(len(item.relevance)) / item.fps)


def weighted_sum(values):
    values = np.ravel(values).astype(float)
    return float(values @ np.random.default_rng(0).random(len(values)))


def fingerprint(regime):
    items, (plan,) = signals(regime, 12, seed=0), plans(regime, 1, 40, seed=0)
    curves = np.concatenate([curve for item in items for curve in (item.relevance, item.motion, item.audio)])
    frames = [next(pictures(plan, start_frame=frame))[::3, ::3] for frame in range(0, plan.frames, 37)]
    sound = np.abs(np.concatenate(list(sound_seconds(plan))))
    digest = hashlib.sha256("".join(item.plan for item in items).encode()).hexdigest()[:16]
    return digest, *(round(weighted_sum(values), 2) for values in (curves, frames, sound))


@pytest.mark.parametrize("regime", REGIMES)
def test_output_changes_only_with_the_generator_version(regime):
    (digest, *sums), (expected_digest, *expected) = fingerprint(regime), FINGERPRINTS[GENERATOR_VERSION][regime]
    assert digest == expected_digest
    assert sums == pytest.approx(expected, rel=2e-5)


@pytest.mark.parametrize("regime", REGIMES)
def test_an_item_depends_on_neither_the_tier_nor_the_number_of_items(regime):
    few, many = (make_recipe(seed=5, regimes=[regime], splits=["test"], items=n, duration_s=90) for n in (3, 9))
    third, again = signal_items(few, few.parts[0], 2, 3)[0], signal_items(many, many.parts[0], 0, 9)[2]
    filmed = video_items(many, many.parts[1], 2 // many.parts[1].items_per_video)[1][0]
    assert np.array_equal(third.relevance, again.relevance)
    assert np.array_equal(third.motion, again.motion)
    assert len({(item.id, item.plan, item.evidence) for item in (third, again, filmed)}) == 1


def test_neighbouring_seeds_share_no_plan():
    assert len({item.video_id for seed in (0, 1, 2) for item in signals("sparse", 20, seed=seed)}) == 60


@pytest.mark.parametrize("profile", PROFILES)
def test_relevance_follows_the_screen_and_not_the_labels(profile):
    (plan,) = plans("hierarchical", 1)
    question, screen = plan.questions[0], Screen.of(plan)
    curve, unlabelled, of_the_other = (
        simulate_relevance(plan, screen, asked, profile, np.random.default_rng(0))
        for asked in (question, question._replace(sightings=()), question._replace(kinds=plan.questions[1].kinds))
    )
    assert np.array_equal(curve, unlabelled)
    assert not np.allclose(curve, of_the_other)
    empty = replace(plan, actors=())
    assert not np.allclose(
        curve, simulate_relevance(empty, Screen.of(empty), question, profile, np.random.default_rng(0))
    )


def test_the_noisy_profile_matches_qvhighlights():
    # With 400 items a regime, the tenth percentile varies between samples by as much as the tolerance.
    items = [
        item for regime in ("extended", "hierarchical") for item in signals(regime, 1200, 400, scorer_profile="noisy")
    ]
    aucs, lags = [], []
    for item in items:
        inside, scores = labels(item), item.relevance
        residual = scores - np.where(inside, scores[inside].mean(), scores[~inside].mean())
        aucs.append(roc_auc_score(inside, scores))
        lags.append(residual[1:] @ residual[:-1] / (residual @ residual))
    assert np.percentile(aucs, [10, 50, 90]) == pytest.approx([0.59, 0.87, 0.99], abs=0.03)
    assert np.mean(np.less(aucs, 0.5)) == pytest.approx(1 / 18, abs=0.02)
    assert np.mean(lags) == pytest.approx(0.36, abs=0.03)


def test_the_siglip_profile_has_the_measured_levels():
    def level(items, role):
        return np.median([item.relevance[labels(item, role) if role else ~labels(item)].mean() for item in items])

    extended, hierarchical = (signals(r, 100, 400, scorer_profile="siglip") for r in ("extended", "hierarchical"))
    assert 0.015 < level(extended, None) < 0.047
    assert 0.07 < level(extended, "stage") < 0.13
    assert 0.11 < level(hierarchical, "dominant") < 0.16
    assert 0.02 < level(hierarchical, "secondary") < 0.08
    assert min(item.relevance.min() for item in hierarchical) < 0
    outscored = [
        item.relevance[~labels(item)].max() > item.relevance[labels(item, "secondary")].max() for item in hierarchical
    ]
    assert np.mean(outscored) > 0.8


def test_the_probability_profile_is_squashed():
    scores = np.concatenate([item.relevance for item in signals("extended", 60, 400, scorer_profile="probability")])
    assert scores.min() > 0 and scores.max() < 1
    assert np.mean((scores < 0.2) | (scores > 0.8)) > 0.7


def test_smaller_objects_score_less():
    def lift(size):
        items = signals("extended", 40, 200, scorer_profile="siglip", object_size=size)
        return np.mean([item.relevance[labels(item)].mean() - item.relevance[~labels(item)].mean() for item in items])

    assert lift(0.1) < 0.6 * lift(0.25) < 0.6 * lift(0.4)


@pytest.mark.parametrize("profile", PROFILES)
def test_clutter_and_indirect_wording_weaken_the_evidence(profile):
    def lift(clutter, wording):
        items = signals("extended", 100, 200, scorer_profile=profile, clutter=clutter, wording=wording)
        return np.mean([item.relevance[labels(item)].mean() - item.relevance[~labels(item)].mean() for item in items])

    assert lift(0, "direct") > lift(20, "direct") > lift(20, "indirect")
