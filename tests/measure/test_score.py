import shutil

import numpy as np
import pytest

import temprel
from temprel.errors import TempRelError
from temprel.measure.score import _with_curves, score
from temprel.measure.video import Measurement, measure_video
from temprel.splits.item import Item
from temprel.splits.manifest import read_manifest
from temprel.splits.source import open_source
from tests.scorers.toy import ColourScorer


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("score") / "data"
    temprel.generate(folder, preset="smoke", tiers=["videos"], regimes=["sparse"], items=2, workers=1)
    return folder


@pytest.fixture
def data(original, tmp_path, monkeypatch):
    monkeypatch.setenv("TEMPREL_CACHE", str(tmp_path / "cache"))
    return shutil.copytree(original, tmp_path / "data")


def test_the_tier_holds_the_curves_of_the_files(data, cli):
    manifest = score(data, scorer=ColourScorer(), workers=2)
    assert (manifest.scorer, manifest.scorer_revision) == ("colours", "1")
    assert manifest.splits("measured") == manifest.splits("videos")
    pairs = zip(*(open_source(data, tier=tier).items(plans=True) for tier in ("videos", "measured")), strict=True)
    for video, stored in pairs:
        assert (stored.id, stored.evidence, stored.plan) == (video.id, video.evidence, video.plan)
        fresh = measure_video(data / video.video_path, fps=video.fps, query=video.question, scorer=ColourScorer())
        for name in ("relevance", "motion", "audio", "embeddings", "query_embedding"):
            assert np.array_equal(getattr(stored, name), getattr(fresh, name))
    assert "crest" in cli("eval", data, "--tier", "measured", "--selector", "crest", "-k", 2).stdout


def test_an_interrupted_run_changes_nothing_and_resumes(data):
    before = read_manifest(data)
    with pytest.raises(KeyboardInterrupt):
        score(data, scorer=ColourScorer(stop_after=32), workers=1)
    assert read_manifest(data) == before
    scorer = ColourScorer()
    splits = score(data, scorer=scorer, workers=1).splits("measured")
    items = [item for split in splits for item in open_source(data, tier="measured", split=split).items()]
    assert scorer.frames_seen == sum({item.video_path: len(item.motion) for item in items}.values()) - 32


def test_splits_can_be_scored_one_at_a_time(data):
    assert score(data, scorer=ColourScorer(), splits=["test"], workers=1).splits("measured") == ("test",)
    both = score(data, scorer=ColourScorer(), splits=["validation"], workers=1)
    assert both.splits("measured") == ("test", "validation")
    with pytest.raises(TempRelError, match="tset"):
        score(data, scorer=ColourScorer(), splits=["tset"], workers=1)


def test_a_slow_video_is_stored_with_one_value_for_each_tick():
    times_s = np.array([0, 2.5, 3.0])
    measured = Measurement(times_s, np.arange(3), 1.0, 4.0, "", relevance=np.array([1.0, 2.0, 3.0]))
    assert _with_curves(Item("a", ()), measured).relevance.tolist() == [1, 1, 1, 3]


def test_a_folder_that_is_no_dataset_is_refused(tmp_path, cli):
    result = cli("score", tmp_path)
    assert result.exit_code == 1 and "manifest.json" in result.stderr
