import json
import shutil
from collections import Counter

import av
import numpy as np
import pytest

import temprel
from temprel.generators.plan import Plan
from temprel.generators.recipe import make_recipe
from temprel.splits.source import open_source
from tests.generators.test_video import assert_labels_match_pixels, decoded

GREYS = {"dark.mp4": 60, "light.mp4": 190}


@pytest.fixture
def footage(tmp_path):
    folder = tmp_path / "footage"
    folder.mkdir()
    for (name, grey), rate in zip(GREYS.items(), (2, 30), strict=True):
        with av.open(str(folder / name), "w") as container:
            stream = container.add_stream("libx264", rate, width=64, height=96)
            for _ in range(3 * rate):
                container.mux(stream.encode(av.VideoFrame.from_ndarray(np.full((96, 64, 3), grey, np.uint8), "rgb24")))
            container.mux(stream.encode(None))
    return folder


def test_stories_play_over_footage_and_each_file_serves_one_split(footage, tmp_path):
    shutil.copy(footage / "dark.mp4", footage / "dark2.mp4")
    out = tmp_path / "data"
    temprel.generate(out, tiers=["videos"], regimes=["dense"], items=2, duration_s=16, footage=footage, workers=1)
    manifest = (out / "manifest.json").read_text()
    sources = {source["split"]: source["name"] for source in json.loads(manifest)["origin"]["footage"]}
    assert sorted(sources.values()) == sorted(GREYS)
    assert str(tmp_path) not in manifest + (out / "README.md").read_text()
    for split, name in sources.items():
        items = list(open_source(out, split=split).items(plans=True))
        assert {(item.factors["footage"], item.factors["family"]) for item in items} == {
            (True, "animals"),
            (True, "mats"),
        }
        frames = decoded(out / items[0].video_path)
        assert all(abs(frame[:40].mean() - GREYS[name]) < 4 for frame in frames)
        assert assert_labels_match_pixels(Plan.from_json(items[0].plan), frames) >= 4
    with pytest.raises(temprel.TempRelError, match="Pass the folder"):
        temprel.plan_clip(items[0].plan)


def test_one_file_cannot_serve_two_splits(footage, tmp_path):
    (footage / "dark.mp4").unlink()
    with pytest.raises(temprel.TempRelError, match="none for the split validation"):
        temprel.generate(tmp_path / "data", footage=footage)
    assert not (tmp_path / "data").exists()


def test_a_file_keeps_its_split_whichever_splits_are_asked_for(footage, caplog):
    for number in range(6):
        (footage / f"{number}.mp4").write_bytes((footage / "dark.mp4").read_bytes() + bytes(8 * number + 8))
    whole = make_recipe("full", regimes=["sparse"], footage=footage).footage
    assert Counter(source.split for source in whole) == {"test": 4, "validation": 2, "train": 2}
    for splits in (["test"], ["train"], ["validation", "test"]):
        recipe = make_recipe("smoke", regimes=["sparse"], splits=splits, items=1, footage=footage)
        assert recipe.footage == tuple(source for source in whole if source.split in splits)
    assert "2 of the 8 videos" in caplog.messages[-1] and "kept for train" in caplog.messages[-1]


def test_generated_videos_inside_the_folder_are_not_footage(footage):
    out = footage / "data"
    options = {"tiers": ["videos"], "regimes": ["sparse"], "items": 1, "duration_s": 8, "workers": 1}
    first = temprel.generate(out, footage=footage, **options)
    assert temprel.generate(out, footage=footage, **options).origin == first.origin
    with pytest.raises(temprel.TempRelError, match="only videos that TempRel generated"):
        temprel.generate(out, footage=out / "videos", **options)
