import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

import temprel
from temprel.errors import TempRelError
from temprel.keyframes.sheet import ContactSheet
from tests.media.clips import Clip, index_in
from tests.scorers.toy import ColourScorer


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return Clip().write(tmp_path_factory.mktemp("video") / "clip.mp4")


def files_under(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_out_holds_the_very_frames_a_sheet_and_json(video, tmp_path, cli):
    line = json.loads(cli("select", video, "-k", 3, "--out", tmp_path, "--json").stdout)
    assert (line["video"], line["selector"], len(line["frames"])) == (str(video), "summary", 3)
    for frame in line["frames"]:
        image = Image.open(frame["path"])
        assert image.size == (160, 96) and index_in(image) == frame["frame_index"] == round(frame["time_s"] * 10)
    (folder,) = tmp_path.iterdir()
    assert json.loads((folder / "keyframes.json").read_text())["frames"] == line["frames"]
    assert Image.open(folder / "contact-sheet.jpg").width == 1600
    unsaved = json.loads(cli("select", video, "-k", 1, "--selector", "audio", "--json").stdout)
    assert unsaved["frames"] == [{"time_s": 2.5, "frame_index": 25, "path": None, "score": None}]


def test_namesakes_stay_apart_even_across_runs(video, tmp_path):
    for place in "ab":
        (tmp_path / place).mkdir()
        temprel.select_video(shutil.copy(video, tmp_path / place), 1, out=tmp_path / "out")
    temprel.select_video(Clip(event_s=(0, 1)).write(tmp_path / "a/clip.mp4"), 1, out=tmp_path / "out")
    assert len(list(tmp_path.glob("out/clip-*/*.png"))) == 3


def test_every_selection_is_kept_and_the_same_one_can_be_repeated(video, tmp_path):
    settings = [{}, {"k": 2}, {"selector": "random"}, {"query": "red"}, {"query": "Red!"}, {"fps": 3}]
    for setting in settings:
        before = files_under(tmp_path)
        temprel.select_video(video, **{"k": 3} | setting, scorer=ColourScorer(), out=tmp_path)
        assert files_under(tmp_path).items() > before.items()
    assert len(list(tmp_path.iterdir())) == len(settings) and len(list(tmp_path.glob("clip-red-*"))) == 2
    before = files_under(tmp_path)
    temprel.select_video(video, 3, "red", scorer=ColourScorer(), out=tmp_path)
    assert files_under(tmp_path) == before


@pytest.mark.parametrize("pattern", ["*.png", "keyframes.json"])
def test_an_edited_file_is_never_replaced(video, tmp_path, pattern):
    next(temprel.select_video(video, 1, out=tmp_path).folder.glob(pattern)).write_text("retouched")
    before = files_under(tmp_path)
    with pytest.raises(TempRelError, match="changed since"):
        temprel.select_video(video, 1, out=tmp_path)
    assert files_under(tmp_path) == before


def test_an_interrupted_save_leaves_nothing(video, tmp_path, monkeypatch):
    def interrupt(self):
        raise KeyboardInterrupt

    monkeypatch.setattr(ContactSheet, "render", interrupt)
    with pytest.raises(KeyboardInterrupt):
        temprel.select_video(video, out=tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_batch_goes_on_past_bad_files(video, tmp_path, cli):
    (tmp_path / "empty").mkdir()
    (tmp_path / "a.mp4").write_text("not a video")
    shutil.copy(video, tmp_path / "b.mp4")
    result = cli("select", tmp_path / "empty", tmp_path, tmp_path / "gone.mp4", tmp_path / "b.mp4", video, "--json")
    assert result.exit_code == 1
    assert [Path(json.loads(line)["video"]).name for line in result.stdout.splitlines()] == ["b.mp4", "clip.mp4"]
    assert all(text in result.stderr for text in ("a.mp4: not a video", "gone.mp4: no such", "3 of 5 videos failed"))


def test_names_and_queries_stay_text(video, tmp_path):
    odd = shutil.copy(video, tmp_path / os.fsdecode("$\\frac 動画 ".encode() + b"\xff$.mp4"))
    keyframes = temprel.select_video(odd, 2, "$\\oops{ costs $5\n", scorer=ColourScorer(), out=tmp_path)
    assert json.loads((keyframes.folder / "keyframes.json").read_text())["query"] == "$\\oops{ costs $5\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-k", 0], "K is 0"),
        (["-k", 5000], "past the limit"),
        (["--fps", 0], "fps is 0"),
        (["--fps", "nan"], "fps is nan"),
        (["--selector", "eras"], "Did you mean 'ears'"),
        (["--selector", "crest"], "needs a query"),
        (["--query", " "], "Say in words"),
        (["--query", "x", "--scorer", "sigip"], "Did you mean 'siglip'"),
        (["--out", __file__], "is a file"),
        (["--start", "1:00", "--end", 59.5], "start is 60 s and the end 59.5 s"),
        (["-k", "auto", "--query", "x"], "auto only for summary"),
        (["--max-scored", "0.1"], "such as 10%"),
        (["--format", "jepg", "--out", "picks"], "Did you mean 'jpeg'"),
        (["--max-side", 0, "--out", "picks"], "max_side is 0"),
        (["--max-side", 100], "apply to saved frames"),
    ],
)
def test_bad_settings_are_refused_once(video, cli, arguments, message):
    result = cli("select", video, "other.mp4", *arguments)
    assert result.exit_code == 1 and result.stderr.count("Error") == 1 and message in result.stderr


def test_only_what_the_selector_reads_is_measured(video):
    scorer = ColourScorer("unused")
    assert temprel.select_video(video, 2, "red", selector="ears", scorer=scorer).measurement.relevance is None
    assert scorer.frames_seen == 0
    assert temprel.select_video(video, 2, "red", selector="crest", scorer=scorer).measurement.motion is None

    def stillest(candidates, k):
        assert candidates.inputs == {"relevance", "motion", "audio", "embeddings", "change"}
        return [int(candidates.motion.argmin())]

    assert temprel.select_video(video, 1, "red", selector=stillest, scorer=scorer).times_s == [0]
    assert 2 < temprel.select_video(video, 1, selector="ears:flow=dis")[0].time_s <= 3


def test_few_frames_and_no_sound_get_notices(tmp_path, caplog):
    keyframes = temprel.select_video(
        Clip(times_s=[0, 0.1, 0.2], sound=None).write(tmp_path / "three.mp4"), selector="ears"
    )
    assert [frame.frame_index for frame in keyframes] == [0, 1, 2]
    assert "only 3 frames" in caplog.text and "no sound track" in caplog.text
    assert keyframes.to_dict()["warnings"] == caplog.messages


def test_without_torch_a_summary_runs_and_a_query_names_the_extra(video):
    program = "import sys; sys.modules['torch'] = None; from temprel.cli.main import main; main()"
    command = [sys.executable, "-c", program, "select", video, "-k", "1"]
    assert "(summary)" in subprocess.run(command, capture_output=True, text=True, check=True).stdout
    refused = subprocess.run([*command, "--query", "a car"], capture_output=True, text=True)
    assert refused.returncode == 1 and "[models]" in refused.stderr and "Traceback" not in refused.stderr


def test_pictures_never_come_from_a_changed_file(tmp_path):
    keyframes = temprel.select_video(Clip().write(tmp_path / "clip.mp4"), 1)
    Clip(first_index=100).write(tmp_path / "clip.mp4")
    with pytest.raises(TempRelError, match="changed"):
        keyframes.images()


AWKWARD = ["plain.mp4", "ntsc.mp4", "variable_rate.mp4", "late_start.ts", "no_duration.webm", "no_audio.mp4"]


@pytest.mark.parametrize("name", [*AWKWARD, "rotated.mp4"])
def test_the_awkward_samples(samples, name):
    path, start_s = samples / "awkward" / name, 110.01 if name == "ntsc.mp4" else 7
    keyframes = temprel.select_video(path, 1, selector="ears")
    assert start_s - 0.5 <= keyframes[0].time_s <= start_s + 1.5
    with av.open(path) as container:
        frames = list(container.decode(video=0))
    shown = frames[keyframes[0].frame_index]
    assert keyframes[0].time_s == pytest.approx(shown.time - frames[0].time, abs=1e-5)
    expected = np.rot90(shown.to_ndarray(format="rgb24"), name == "rotated.mp4")
    assert np.abs(expected.astype(float) - keyframes.images()[0]).mean() < 1


def test_the_broken_samples(samples, caplog):
    assert temprel.select_video(samples / "awkward/cut_short.mp4").times_s[-1] <= 7.1
    assert "5.0 s (41%) are lost" in caplog.text
    with pytest.raises(TempRelError, match="no video track"):
        temprel.select_video(samples / "awkward/sound_only.m4a")


def test_ears_picks_show_cars(samples):
    for time_s in temprel.select_video(samples / "videos/intel_cars.mp4", selector="ears").times_s:
        assert 4 <= time_s <= 8.5 or 14 <= time_s <= 19 or 25 <= time_s <= 28


def test_a_batch_outlives_an_unforeseen_fault(video, tmp_path, monkeypatch):
    monkeypatch.setattr(ContactSheet, "render", lambda self: 1 / 0)
    results = list(temprel.select_videos([video, shutil.copy(video, tmp_path)], 1, out=tmp_path))
    assert ["ZeroDivisionError" in failure.message for failure in results] == [True, True]


def test_a_sliver_of_a_picture_gets_its_sheet(tmp_path):
    keyframes = temprel.select_video(Clip(size=(2000, 2)).write(tmp_path / "thin.mp4"), 2, out=tmp_path)
    assert [Image.open(frame.path).size for frame in keyframes] == [(2000, 2)] * 2
