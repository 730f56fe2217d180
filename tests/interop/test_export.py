import json
import os
import runpy
import subprocess

import numpy as np
import pytest

from temprel.errors import TempRelError
from temprel.eval.evaluate import evaluate
from temprel.interop.export.aks import export_aks
from temprel.interop.export.lmms_eval import export_lmms_eval
from temprel.interop.importing import import_dataset
from temprel.media.decode import frames_at
from temprel.splits.source import open_source
from tests.eval.toy_items import write_lines


def read(folder, name):
    return json.loads((folder / f"{name}.json").read_text())


@pytest.fixture(scope="module")
def tasks(smoke, tmp_path_factory):
    return export_lmms_eval(smoke, tmp_path_factory.mktemp("export") / "my [tasks]", "oracle", k=2)


def test_aks_files_survive_a_round_trip(cli, tmp_path):
    scores = np.random.default_rng(0).random((2, 3600)).round(3).tolist()
    frames = [list(range(0, 29 * 3600, 29))] * 2
    for name, rows in (("scores", scores), ("frames", frames)):
        (tmp_path / f"{name}.json").write_text(json.dumps(rows))
    import_dataset("aks", [tmp_path / "scores.json", tmp_path / "frames.json"], tmp_path / "data", fps=30000 / 1001)
    assert (
        cli("export", "aks", tmp_path / "data", "--out", tmp_path / "out", "--selector", "topk", "-k", 1).exit_code == 0
    )
    assert read(tmp_path / "out", "frames") == frames
    assert read(tmp_path / "out", "selected_frames") == [[29 * int(np.argmax(row))] for row in scores]
    np.testing.assert_allclose(read(tmp_path / "out", "scores"), scores, atol=1e-6)


def test_aks_frame_numbers_are_the_videos_own(smoke, tmp_path):
    video = smoke / next(open_source(smoke, tier="videos").items()).video_path
    item = {"id": "a", "evidence": [], "fps": 1, "relevance": [0, 0, 9, 0]}
    export_aks(write_lines(tmp_path / "a.jsonl", [{**item, "video_path": str(video)}]), tmp_path / "out", k=1)
    assert read(tmp_path / "out", "selected_frames") == [[16]]
    with pytest.raises(TempRelError, match="--fps"):
        export_aks(write_lines(tmp_path / "a.jsonl", [item]), tmp_path / "out", k=1)
    assert read(tmp_path / "out", "selected_frames") == [[16]]
    export_aks(tmp_path / "a.jsonl", tmp_path / "out", k=1, fps=29.97)
    assert read(tmp_path / "out", "selected_frames") == [[60]]


@pytest.mark.parametrize("name", ["scores.json", "notes.txt"])
def test_files_that_the_export_did_not_write_are_safe(smoke, tmp_path, name):
    export_aks(smoke, tmp_path / "out", "uniform")
    (tmp_path / "out" / name).write_text("mine")
    with pytest.raises(TempRelError, match=name):
        export_aks(smoke, tmp_path / "out", "uniform")
    assert (tmp_path / "out" / name).read_text() == "mine"


def test_the_frames_task_shows_the_picked_frames_and_states_their_times(smoke, tasks):
    hooks = runpy.run_path(str(tasks / "temprel_hooks.py"))
    doc = json.loads((tasks / "questions.jsonl").read_text().splitlines()[0])
    results = evaluate(smoke, "oracle", k=2, tier="videos").per_item()
    picks_s = next(result.picks_s for result in results if (result.id, result.selector) == (doc["id"], "oracle"))
    (video,) = hooks["video_visual"](doc)
    for image, frame in zip(hooks["frames_visual"](doc), frames_at(video, picks_s), strict=True):
        assert np.array_equal(image, frame.rgb())
    assert f"0:{picks_s[0]:05.2f}" in hooks["frames_prompt"](doc)
    assert "\nD. " in hooks["video_prompt"](doc)


def test_items_without_videos_are_refused(items_file, tmp_path):
    with pytest.raises(TempRelError, match="video"):
        export_lmms_eval(items_file, tmp_path / "out")


@pytest.mark.skipif(
    "TEMPREL_LMMS_PYTHON" not in os.environ, reason="TEMPREL_LMMS_PYTHON names no Python with lmms-eval"
)
def test_both_tasks_run_in_lmms_eval(smoke, tasks, tmp_path):
    command = [os.environ["TEMPREL_LMMS_PYTHON"], "-m", "lmms_eval", "--include_path", tasks, "--output_path", tmp_path]
    command += ["--tasks", "temprel_video,temprel_frames", "--model", "dummy"]
    offline = {"HF_HOME": str(tmp_path / "hf"), "HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
    subprocess.run([*command, "--model_args", "response=B,decode_num_frames=2"], env=os.environ | offline, check=True)
    # lmms-eval exits with 0 after errors, so only its results show that it ran.
    results = json.loads(next(tmp_path.rglob("*results.json")).read_text())["results"]
    expected = np.mean([item.answer == "B" for item in open_source(smoke, tier="videos").items()])
    assert [results[task]["accuracy,none"] for task in ("temprel_video", "temprel_frames")] == pytest.approx(
        [expected] * 2
    )
