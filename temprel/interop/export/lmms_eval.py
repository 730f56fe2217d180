"""Tasks for lmms-eval, which show a model whole videos or a selector's frames."""

import glob
import json
import re
import string
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

import av
import numpy as np

from temprel.errors import TempRelError
from temprel.eval.picking import pick_frames, resolve_one
from temprel.keyframes.chat import time_label
from temprel.measure.source import CandidateSource
from temprel.media.decode import frames_at
from temprel.outputs import Output
from temprel.progress import progress_bar
from temprel.selectors.registry import SelectorLike
from temprel.splits.item import Item
from temprel.splits.source import open_source

if TYPE_CHECKING:
    from temprel.scorers.registry import ScorerSpec

_HOOKS = "temprel_hooks"
_QUESTIONS = "questions.jsonl"
_TASKS = Output("lmms-eval export")


def export_lmms_eval(
    data: str | Path,
    out: str | Path,
    selector: SelectorLike = "crest",
    k: int = 8,
    *,
    tier: str | None = None,
    split: str | None = None,
    scorer: "ScorerSpec | None" = None,
) -> Path:
    """Write the tasks ``temprel_video``, ``temprel_frames`` and ``temprel_clip``, for lmms-eval's ``--include_path``.

    The tasks need no TempRel. They hold absolute paths, so export again after moving the videos or the folder.

    Args:
        data: A dataset folder, ``org/name[@tag]`` on the Hub, or a JSONL file of multiple-choice items with videos.
        out: A new folder, or an earlier export.
        selector: A SPEC, a function or ``oracle``.
        k: The budget.
        tier: ``videos`` by default; ``measured`` needs no model.
        split: ``test`` by default.
        scorer: The model that measures relevance from videos.
    """
    source = open_source(data, tier=tier or (None if Path(data).is_file() else "videos"), split=split)
    if "video_path" not in source.inputs:
        raise TempRelError(f"{data}: not every item has a video. Use the tier videos, or give each a video_path.")
    for item in source.items():
        if not item.question or item.answer not in list(string.ascii_uppercase[: len(item.options)]):
            raise TempRelError(
                f"Item {item.id!r} is not multiple choice. Give it question, options and answer (a letter)."
            )
    candidate_source, chosen = CandidateSource(source, scorer), resolve_one(selector)
    candidate_source.inputs(chosen)
    source.check_videos()
    about = {"digest": source.provenance.digest, "tier": source.tier, "split": source.split}
    with _TASKS.folder(out) as folder, source.unchanged():
        with (folder / _QUESTIONS).open("w", encoding="utf-8") as stream:
            for row, item in enumerate(progress_bar("Exporting", source.count, "items", source.items())):
                candidates, picks = pick_frames(candidate_source, item, chosen, k)
                video = (source.root / str(item.video_path)).resolve()
                stream.write(json.dumps(_document(item, row, video, candidates.times_s[picks].tolist(), folder)) + "\n")
        (folder / f"{_HOOKS}.py").write_bytes((files(__package__) / "lmms_hooks.py").read_bytes())
        (folder / "temprel_replies.py").write_bytes((files("temprel.eval.readers") / "replies.py").read_bytes())
        metrics = ["accuracy", *dict.fromkeys(map(_metric, source.regimes))]
        picked = {**about, "selector": chosen.spec, "k": k}
        for kind, details in (("video", about), ("frames", picked), ("clip", picked)):
            task = _task(kind, Path(out).resolve() / _QUESTIONS, metrics, details)
            (folder / f"temprel_{kind}.yaml").write_text(task, encoding="utf-8")
    return Path(out)


def _metric(regime: str) -> str:
    return "accuracy_" + re.sub(r"\W", "_", regime, flags=re.ASCII)


def _document(item: Item, row: int, video: Path, picks_s: list[float], folder: Path) -> dict[str, Any]:
    """Save the item's frames in the folder, and describe it for the hooks."""
    stem = f"frames/{row // 100:04d}/{row}"
    names = [f"{stem}-{at}.png" for at in range(len(picks_s))]
    (folder / stem).parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(folder / f"{stem}.mp4"), "w") as clip:
        # Lossless RGB, so that a model sees the same pixels either way, at any width and height.
        track = clip.add_stream("libx264rgb", 1, {"qp": "0", "preset": "ultrafast"}, pix_fmt="rgb24")
        assert isinstance(track, av.VideoStream)
        for name, frame in zip(names, frames_at(video, picks_s), strict=True):
            image = frame.image()
            image.save(folder / name, compress_level=1)
            if name == names[0]:
                track.codec_context.width, track.codec_context.height = image.size
            clip.mux(track.encode(av.VideoFrame.from_ndarray(np.asarray(image), "rgb24")))
        clip.mux(track.encode())
    return {
        "id": item.id,
        "regime": item.regime or "",
        "metrics": ["accuracy", *([_metric(item.regime)] if item.regime else [])],
        "question": item.question,
        "options": item.options,
        "answer": item.answer,
        "video_file": str(video),
        "frame_files": names,
        "clip_file": f"{stem}.mp4",
        "frame_times": ", ".join(map(time_label, picks_s)),
    }


def _task(kind: str, questions: Path, metrics: list[str], details: dict[str, Any]) -> str:
    """A task's YAML. Values that come from users are written as JSON, which YAML reads as plain data."""
    lines = [
        f"task: temprel_{kind}",
        "dataset_path: json",
        f"dataset_kwargs: {json.dumps({'data_files': {'test': glob.escape(str(questions))}}, ensure_ascii=False)}",
        "test_split: test",
        "output_type: generate_until",
        f"doc_to_visual: !function {_HOOKS}.{kind}_visual",
        f"doc_to_text: !function {_HOOKS}.{'video' if kind == 'video' else 'frames'}_prompt",
        "doc_to_target: answer",
        f"process_results: !function {_HOOKS}.process_results",
        "generation_kwargs: {max_new_tokens: 16, temperature: 0, do_sample: false}",
        "lmms_eval_specific_kwargs: {llava_vid: {videos_only: true}}",
        "metric_list:",
        *(f"  - {{metric: {name}, aggregation: mean, higher_is_better: true}}" for name in metrics),
        f"metadata: {json.dumps({'version': 1, **details}, ensure_ascii=False)}",
    ]
    return "\n".join(lines) + "\n"
