import hashlib

import numpy as np
import pytest

from temprel.generators.picture import pictures
from temprel.generators.plan import GENERATOR_VERSION
from temprel.generators.recipe import make_recipe
from temprel.generators.regimes import REGIMES
from temprel.generators.signals import Screen, simulate_change
from temprel.generators.sound import sound_seconds
from temprel.generators.video import render_video
from temprel.generators.views import signal_items, video_items
from temprel.measure.video import measure_video
from temprel.splits.item import ARRAYS
from tests.generators.plans import plans, signals

# For each generator version: a digest of the plans, then sums over the curves, the pixels and the sound.
FINGERPRINTS = {
    2: {
        "dense": ("4affecd021efb3da", 29373.6, 26534096.7, 4596.05),
        "extended": ("5348da6219b77a2d", 20334.76, 26484649.26, 5122.55),
        "hierarchical": ("f1cf23b08dc425e9", 20640.47, 25868473.74, 4386.57),
        "moment": ("a7f6d7da030e2e3f", 25200.28, 27993320.12, 5749.58),
        "sparse": ("52b3902b1ba7bd3c", 3352.5, 27243975.88, 4637.33),
    }
}


def weighted_sum(values):
    values = np.ravel(values).astype(float)
    return float(values @ np.random.default_rng(0).random(len(values)))


def fingerprint(regime):
    items, (plan,) = signals(regime, 12, seed=0), plans(regime, 1, 40, seed=0)
    curves = np.concatenate([getattr(item, name).ravel() for item in items for name in ARRAYS])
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
    assert all(np.array_equal(getattr(third, name), getattr(again, name)) for name in ARRAYS)
    assert len({(item.id, item.plan, item.evidence) for item in (third, again, filmed)}) == 1


def test_neighbouring_seeds_share_no_plan():
    assert len({item.video_id for seed in (0, 1, 2) for item in signals("sparse", 20, seed=seed)}) == 60


@pytest.mark.parametrize("regime", ["moment", "sparse"])
def test_simulated_change_follows_that_of_the_rendered_video(regime, tmp_path):
    (plan,) = plans(regime, 1, 60, width=320, height=180, video_fps=4)
    render_video(plan, tmp_path / "video.mp4")
    measured = measure_video(tmp_path / "video.mp4", ["change"], fps=plan.fps).change
    simulated = np.mean([simulate_change(plan, Screen.of(plan), np.random.default_rng(n)) for n in range(20)], axis=0)
    assert simulated[0] == measured[0] == 0
    assert np.corrcoef(simulated, measured)[0, 1] > 0.5
    assert simulated.mean() == pytest.approx(measured.mean(), rel=0.35)
