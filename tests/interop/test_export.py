import glob
import json
import os
import runpy
import subprocess
import sys
from pathlib import Path

import av
import numpy as np
import pytest
import yaml

from temprel.errors import TempRelError
from temprel.eval.evaluate import evaluate
from temprel.interop.export.aks import export_aks
from temprel.interop.export.lmms_eval import export_lmms_eval
from temprel.interop.importing import import_dataset
from temprel.media.decode import frames_at
from temprel.splits.manifest import read_manifest
from temprel.splits.source import open_source
from tests.eval.toy_items import write_lines
from tests.splits.folders import add_measured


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
    with pytest.raises(TempRelError, match="as fps"):
        export_aks(write_lines(tmp_path / "a.jsonl", [item]), tmp_path / "out", k=1)
    assert read(tmp_path / "out", "selected_frames") == [[16]]
    export_aks(tmp_path / "a.jsonl", tmp_path / "out", k=1, fps=29.97)
    assert read(tmp_path / "out", "selected_frames") == [[59]]


def test_files_that_the_export_did_not_write_are_safe(items_file, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    export_aks(items_file, tmp_path, "uniform", fps=25)
    (tmp_path / "scores.json").write_text("mine")
    with pytest.raises(TempRelError, match=r"scores\.json"):
        export_aks(items_file, tmp_path, "uniform", fps=25)
    assert (tmp_path / "scores.json").read_text() == (tmp_path / "notes.txt").read_text() == "mine"


def load_task(folder, name):
    """A task as lmms-eval loads it: each !function is read from a file beside the YAML."""

    class Loader(yaml.SafeLoader):
        pass

    def function(_, node):
        module, name = node.value.split(".")
        return runpy.run_path(str(folder / f"{module}.py"))[name]

    Loader.add_constructor("!function", function)
    task = yaml.load((folder / f"temprel_{name}.yaml").read_text(), Loader)
    (questions,) = glob.glob(task["dataset_kwargs"]["data_files"]["test"])  # noqa: PTH207
    return task, [json.loads(line) for line in Path(questions).read_text().splitlines()]


def test_the_tasks_show_the_picked_frames_and_state_their_times(smoke, tasks):
    (whole, docs), (frames, _), (clip, _) = (load_task(tasks, name) for name in ("video", "frames", "clip"))
    doc = docs[0]
    results = evaluate(smoke, "oracle", k=2, tier="videos", regimes=doc["regime"], workers=1).per_item()
    picks_s = next(result.picks_s for result in results if (result.id, result.selector) == (doc["id"], "oracle"))
    picked = [frame.rgb() for frame in frames_at(*whole["doc_to_visual"](doc), picks_s)]
    assert np.array_equal(frames["doc_to_visual"](doc, frames["lmms_eval_specific_kwargs"]), picked)
    (path,) = frames["doc_to_visual"](doc, frames["lmms_eval_specific_kwargs"]["llava_vid"])
    assert [path] == clip["doc_to_visual"](doc)
    with av.open(path) as container:
        assert container.streams.video[0].average_rate == 1
        assert np.array_equal([frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)], picked)
    assert all(f"0:{picks_s[0]:05.2f}" in task["doc_to_text"](doc) for task in (frames, clip))
    assert f"\nD. {doc['options'][3]}\n" in whole["doc_to_text"](doc)


@pytest.mark.parametrize("name", ["video", "frames", "clip"])
def test_only_a_reply_that_names_the_right_option_earns_credit(tasks, name):
    task, docs = load_task(tasks, name)
    listed = {entry["metric"] for entry in task["metric_list"]}
    for doc in docs:
        letter, option = doc["answer"], doc["options"]["ABCD".index(doc["answer"])]
        for reply in (letter, f"The answer is {letter}.", option, f"Perhaps A or B.</think> ({letter})"):
            scores = task["process_results"](doc, [reply])
            assert scores == {"accuracy": 1, f"accuracy_{doc['regime']}": 1} and scores.keys() <= listed
        for reply in (
            "Cannot tell from these frames",
            "A dog",
            "Both",
            "Don't know",
            "",
            "B" if letter == "A" else "A",
        ):
            assert task["process_results"](doc, [reply])["accuracy"] == 0


def test_the_hooks_need_no_temprel(tasks):
    script = "import runpy, sys; sys.modules['temprel'] = None; runpy.run_path(sys.argv[1])"
    assert subprocess.run([sys.executable, "-c", script, tasks / "temprel_hooks.py"]).returncode == 0


@pytest.mark.parametrize("tier", ["videos", "measured"])
def test_a_changed_video_is_not_exported(tiny, tmp_path, tier):
    add_measured(tiny)
    first, second = read_manifest(tiny).videos("test")
    (tiny / first).write_bytes((tiny / second).read_bytes())
    for export in (export_lmms_eval, *([export_aks] if tier == "videos" else [])):
        with pytest.raises(TempRelError, match="has changed"):
            export(tiny, tmp_path / "out", "uniform", tier=tier)


def test_items_without_videos_are_refused(items_file, tmp_path):
    with pytest.raises(TempRelError, match="video"):
        export_lmms_eval(items_file, tmp_path / "out")


@pytest.mark.skipif(
    "TEMPREL_LMMS_PYTHON" not in os.environ, reason="TEMPREL_LMMS_PYTHON names no Python with lmms-eval"
)
def test_the_tasks_run_in_lmms_eval(smoke, tasks, tmp_path):
    command = [os.environ["TEMPREL_LMMS_PYTHON"], "-m", "lmms_eval", "--include_path", tasks, "--output_path", tmp_path]
    command += ["--tasks", "temprel_video,temprel_frames,temprel_clip", "--model", "dummy"]
    offline = {"HF_HOME": str(tmp_path / "hf"), "HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
    subprocess.run([*command, "--model_args", "response=B,decode_num_frames=2"], env=os.environ | offline, check=True)
    # lmms-eval exits with 0 after errors, so only its results show that it ran.
    results = json.loads(next(tmp_path.rglob("*results.json")).read_text())["results"]
    expected = np.mean([item.answer == "B" for item in open_source(smoke, tier="videos").items()])
    assert [task["accuracy,none"] for task in results.values()] == pytest.approx([expected] * 3)
