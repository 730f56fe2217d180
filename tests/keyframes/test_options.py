import gc
import io
import json
import pickle
import tempfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import temprel
from temprel.errors import TempRelError
from temprel.measure.video import measure_video
from tests.media.clips import Clip, index_in
from tests.scorers.toy import ColourScorer


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return Clip().write(tmp_path_factory.mktemp("video") / "clip.mp4")


@pytest.mark.parametrize("start", ["1.5", "0:01.5", "0:00:01.50"])
def test_a_part_keeps_the_files_times(video, cli, tmp_path, start):
    words = ["--start", start, "--end", 3.5, "-k", 2, "--selector", "uniform", "--json", "--out", tmp_path]
    frames = json.loads(cli("select", video, *words).stdout)["frames"]
    assert [frame["time_s"] for frame in frames] == [2, 3]
    assert [index_in(Image.open(frame["path"])) for frame in frames] == [20, 30]


@pytest.mark.parametrize("words", [["--start", "1:75"], ["--end", "1,5"], ["--start", "-3"], ["-k", "2.5"]])
def test_unclear_numbers_are_refused(video, cli, words):
    result = cli("select", video, *words)
    assert result.exit_code == 2 and repr(words[1]) in result.stderr


def test_each_query_gets_the_result_that_it_gets_alone(video):
    scorer = ColourScorer("several")
    red, blue = temprel.select_videos(video, 2, ["red", "blue", "red"], scorer=scorer, selector="topk", fps=5)
    assert scorer.frames_seen == 20 and (red.query, blue.query) == ("red", "blue")
    assert blue.to_dict() == temprel.select_video(video, 2, "blue", scorer=scorer, selector="topk", fps=5).to_dict()
    with pytest.raises(TempRelError, match="select_videos"):
        temprel.select_video(video, 2, ["red", "blue"])


def test_the_command_prints_a_line_for_each_query(video, cli):
    lines = cli("select", video, "--query", "a", "--query", "b", "--selector", "uniform", "--json").stdout.splitlines()
    assert [json.loads(line)["query"] for line in lines] == ["a", "b"]
    assert "query is not used" in json.loads(lines[1])["warnings"][0]


@pytest.mark.parametrize("selector", [None, "summit", "crest", "mmr", "focus"])
def test_a_cap_holds_for_the_model(video, selector):
    scorer = ColourScorer(f"capped {selector}")
    keyframes = temprel.select_video(video, 2, "red", selector=selector, scorer=scorer, fps=10, max_scored="20%")
    assert len(keyframes) == 2 and 0 < scorer.frames_seen == keyframes.frames_scored <= 8


@pytest.mark.parametrize("selector", ["summit", "crest", "nms", "mmr"])
def test_a_named_selector_sees_every_frames_own_score(video, selector):
    whole = measure_video(video, (), fps=10, query="red", scorer=ColourScorer())
    picks = temprel.select(whole.candidates(), 4, selector)
    keyframes = temprel.select_video(video, 4, "red", selector=selector, scorer=ColourScorer(), fps=10)
    assert keyframes.times_s == whole.times_s[picks].tolist() and keyframes.frames_scored == 40
    assert [frame.score for frame in keyframes] == pytest.approx(whole.relevance[picks], abs=1e-6)
    assert np.array_equal(keyframes.measurement.embeddings, whole.embeddings)


def test_a_poor_match_is_told(video):
    scorer = ColourScorer()
    best = temprel.select_video(video, 1, "red", scorer=scorer)[0].score
    for scorer.poor_score, count in ((best - 0.01, 0), (best + 0.01, 1)):
        warnings = temprel.select_video(video, 1, "red", scorer=scorer).to_dict()["warnings"]
        assert ["nothing matches 'red' well" in warning for warning in warnings] == [True] * count


def test_small_jpegs_are_saved_beside_the_full_frames(video, cli, tmp_path):
    cli("select", video, "-k", 2, "--out", tmp_path)
    cli("select", video, "-k", 2, "--out", tmp_path, "--format", "JPG", "--max-side", 80)
    saved = [(path.suffix, (image := Image.open(path)).format, image.size) for path in tmp_path.glob("*/frame-*")]
    assert sorted(saved) == [(".jpg", "JPEG", (80, 48))] * 2 + [(".png", "PNG", (160, 96))] * 2


def test_an_uploads_pictures_outlive_it(video, tmp_path):
    expected = temprel.select_video(video, 3).times_s
    with tempfile.SpooledTemporaryFile() as upload:
        upload.write(video.read_bytes())
        keyframes = temprel.select_video(upload, 3, out=tmp_path)
    assert keyframes.times_s == expected == temprel.select_video(video.read_bytes(), 3).times_s
    assert [index_in(image) for image in keyframes.images()] == [frame.frame_index for frame in keyframes]
    assert keyframes.to_dict()["video"] == "upload" and keyframes.folder.name.startswith("upload-")
    copy, sent = Path(keyframes.source), pickle.loads(pickle.dumps(keyframes))
    del keyframes
    gc.collect()
    assert not copy.exists()
    assert [index_in(image) for image in sent.images()] == [frame.frame_index for frame in sent]


def test_a_batch_takes_uploads(video):
    good, bad = temprel.select_videos([io.BytesIO(video.read_bytes()), b"no video"], 1)
    assert len(good) == 1 and bad.message.startswith("upload: not a video")
    assert len(list(temprel.select_videos(video.read_bytes()))) == 1


def test_no_output_holds_the_path_of_a_selector(video, cli, tmp_path):
    (tmp_path / "private").mkdir()
    (tmp_path / "private/my.py").write_text("def pick(candidates, k):\n    return [0]\n")
    words = ["select", video, "--selector", f"{tmp_path}/private/my.py:pick", "--out", tmp_path / "out"]
    texts = [cli(*words).output, cli(*words, "--json").output, next(tmp_path.glob("out/*/*.json")).read_text()]
    assert all("my.py:pick" in text and "private" not in text for text in texts)


def test_kept_results_hold_no_file_open_and_pickle_small(video):
    temprel.select_video(video, 2)
    gc.collect()
    before = len(list(Path("/dev/fd").iterdir()))
    kept = [temprel.select_video(video, 2, query, scorer=ColourScorer()) for query in (None, "red") * 3]
    gc.collect()
    assert len(list(Path("/dev/fd").iterdir())) <= before and len(pickle.dumps(kept[0])) < 10_000


def test_numpy_numbers_are_saved_as_plain_ones(video, tmp_path):
    plain = temprel.select_video(video, 2, start_s=1, end_s=3, max_side=32, out=tmp_path)
    numbers = {"start_s": np.float32(1), "end_s": np.int64(3), "max_side": np.int64(32)}
    assert temprel.select_video(video, 2, out=tmp_path, **numbers).to_dict() == plain.to_dict()


class OneColumnShort(temprel.Matcher):
    name, revision = "flat", "1"

    def match(self, batch, texts):
        return np.ones(len(batch))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"video": ["a.mp4"]}, "select_videos takes several"),
        ({"start_s": "0:05"}, "start_s is '0:05'; it must be a number"),
        ({"query": "red", "scorer": ColourScorer}, "an instance"),
        ({"query": "red", "scorer": OneColumnShort()}, "a column for each text"),
    ],
)
def test_a_slip_in_python_is_named(video, arguments, message):
    with pytest.raises(TempRelError, match=message):
        temprel.select_video(**{"video": video, "k": 1} | arguments)


def test_a_cap_that_changes_nothing_or_everything_is_reported(video):
    assert "max_scored is not used" in temprel.select_video(video, 1, max_scored=3).warnings[0]
    keyframes = temprel.select_video(video, 3, "red", scorer=ColourScorer(), selector="topk", max_scored=2)
    assert "the query had no say" in keyframes.warnings[0]


def test_a_short_part_is_not_called_a_short_video(video):
    assert "that part of it has only 1 frame," in temprel.select_video(video, 2, start_s=1, end_s=1.05).warnings[0]


def test_a_start_in_the_lost_end_of_a_file_says_that_it_is_lost(tmp_path):
    whole = Clip().write(tmp_path / "clip.mkv").read_bytes()
    with pytest.raises(
        TempRelError, match=r"only the first [0-3]\.\d s of 4\.0 s can be read, and the start is 3\.8 s"
    ):
        temprel.select_video(whole[: len(whole) * 3 // 4], 1, start_s=3.8)
