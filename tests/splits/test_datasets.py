"""The real `datasets` library on a folder."""

import shutil

import datasets
import pytest

from temprel.splits.item import ARRAYS
from temprel.splits.source import open_source
from tests.splits.folders import add_measured, generate_tiny


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    return lambda folder, *name, **options: datasets.load_dataset(
        str(folder), *name, split="test", cache_dir=str(tmp_path / "cache"), **options
    )


@pytest.mark.parametrize("streaming", [False, True])
def test_every_config_loads(tiny, load, streaming):
    add_measured(tiny)
    for tier in ("signals", "videos", "measured"):
        rows = load(tiny, tier, streaming=streaming)
        for row, item in zip(rows, open_source(tiny, tier=tier).items(), strict=True):
            assert (row["id"], row.get("video_path")) == (item.id, item.video_path)
            assert [span["end_s"] for span in row["evidence"]] == [span.end_s for span in item.evidence]
            for name in ARRAYS:
                assert row.get(name) == (None if (array := getattr(item, name)) is None else array.tolist())
    preview = load(tiny, "preview", streaming=streaming)
    (clip,) = (row["video"] for row in preview)
    assert isinstance(preview.features["video"], datasets.Video)
    assert clip["bytes"] == (tiny / "videos/test/000" / clip["path"]).read_bytes()


def test_data_dir_gives_a_video_column_of_the_listed_videos(tiny, load):
    items = list(open_source(tiny, tier="videos").items())
    shutil.copy(tiny / items[0].video_path, tiny / "videos/test/000/of-the-next-release.mp4")
    rows = load(tiny, data_dir="videos").cast_column("video", datasets.Video(decode=False))
    assert [row["video"]["path"] for row in rows] == [str(tiny / item.video_path) for item in items]


@pytest.mark.parametrize(
    ("tier", "options"), [("signals", {}), ("videos", {"name": "videos"}), ("videos", {"data_dir": "videos"})]
)
def test_rows_are_fresh_after_generating_again(tmp_path, load, tier, options):
    seen = []
    for seed in (0, 1):
        generate_tiny(tmp_path / "data", seed=seed, tiers=[tier], splits=["test"], items=1, overwrite=True)
        seen.append(list(load(tmp_path / "data", **options)["id"]))
        assert seen[-1] == [item.id for item in open_source(tmp_path / "data").items()]
    assert seen[0] != seen[1]
