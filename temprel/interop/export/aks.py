"""Scores and picks in the files of AKS: lists of lists that join by row position and count a video's own frames."""

import json
import math
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from temprel.errors import TempRelError
from temprel.eval.metrics import Floats
from temprel.eval.picking import pick_frames, resolve_one
from temprel.generators.item_frames import video_of
from temprel.generators.plan import Plan
from temprel.measure.source import CandidateSource
from temprel.media.decode import frames_at
from temprel.outputs import Output
from temprel.progress import notice, progress_bar
from temprel.selectors.registry import SelectorLike
from temprel.splits.item import Item
from temprel.splits.source import open_source

if TYPE_CHECKING:
    from temprel.scorers.registry import ScorerSpec


def export_aks(
    data: str | Path,
    out: str | Path,
    selector: SelectorLike = "crest",
    k: int = 32,
    *,
    tier: str | None = None,
    split: str | None = None,
    scorer: "ScorerSpec | None" = None,
    fps: float | None = None,
) -> Path:
    """Write ``scores.json``, ``frames.json``, ``selected_frames.json`` and ``questions.json``, a row for each item.

    Args:
        data: A dataset folder, ``org/name[@tag]`` on the Hub, or a JSONL file of items.
        out: A new folder, or an earlier export.
        selector: A SPEC, a function or ``oracle``.
        k: The budget.
        tier: ``signals`` by default, where there is one.
        split: ``test`` by default.
        scorer: The model that measures relevance from videos.
        fps: The videos' own frame rate, for items that have no video or plan and did not come from AKS's files.
    """
    if fps is not None and not 0 < fps < math.inf:
        raise TempRelError(f"fps is {fps}; it must be a number above 0, such as 25 or 29.97.")
    source = open_source(data, tier=tier, split=split)
    candidate_source, chosen = CandidateSource(source, scorer), resolve_one(selector)
    inputs = candidate_source.inputs(chosen)
    if inputs.measured:
        source.check_videos()
    names = ["frames", "selected_frames", "questions"]
    if "relevance" in inputs.names | candidate_source.stored:
        names.append("scores")
    else:
        notice("There is no relevance curve, so scores.json is left out.")
    with Output("AKS export").folder(out) as folder, source.unchanged(), ExitStack() as stack:
        streams = {name: stack.enter_context((folder / f"{name}.json").open("w", encoding="utf-8")) for name in names}
        for row, item in enumerate(progress_bar("Exporting", source.count, "items", source.items(plans=True))):
            candidates, picks = pick_frames(candidate_source, item, chosen, k)
            frames, native_fps = _frame_numbers(item, source.root, candidates.times_s, fps)
            rows = {
                "frames": frames,
                "selected_frames": [frames[pick] for pick in picks],
                "questions": _question(item, native_fps),
                "scores": None if candidates.relevance is None else candidates.relevance.tolist(),
            }
            for name, stream in streams.items():
                stream.write((",\n" if row else "[") + json.dumps(rows[name]))
        for stream in streams.values():
            stream.write("]\n")
    return Path(out)


def _frame_numbers(item: Item, root: Path, times_s: Floats, fps: float | None) -> tuple[list[int], float | None]:
    """Each candidate's frame number, and the video's frame rate if it is known to be steady."""
    if isinstance(step := item.factors.get("frame_step"), int | float) and item.fps:
        fps = item.fps * step
    elif item.plan is not None:
        fps = Plan.from_json(item.plan).video_fps
    elif video := video_of(item, root):
        return [frame.frame_index for frame in frames_at(video, times_s.tolist())], None
    elif fps is None:
        raise TempRelError(f"Item {item.id!r} has no video to count frames in. Give the videos' frame rate as fps.")
    # A candidate is the frame on screen at its time.
    return np.floor(times_s * fps + 1e-3).astype(np.int64).tolist(), round(fps, 9)


def _question(item: Item, native_fps: float | None) -> dict[str, Any]:
    fields = {"question": item.question, "video_path": item.video_path, "duration": item.duration_s, "fps": native_fps}
    return {"id": item.id, **{name: value for name, value in fields.items() if value is not None}}
