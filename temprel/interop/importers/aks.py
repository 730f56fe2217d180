"""The format ``aks``: lists of lists that join by row position and count the video's own frames."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from temprel.errors import TempRelError
from temprel.interop.importers.request import Imported, Request
from temprel.progress import notice
from temprel.splits.checks import check_item
from temprel.splits.item import Floats, Item
from temprel.splits.records import at, label, number, numbers, optional_text, read_json, wrong_value
from temprel.splits.source import open_source

_USAGE = "Give scores.json and frames.json, and optionally the list of questions and selected_frames.json."


def read_aks(request: Request) -> Imported:
    """One item for each row, in order. The factors ``row`` and ``frame_step`` lead back to AKS's frame numbers."""
    files = _sort_files(request.files)
    count = len(files["scores"][1])
    for path, rows in files.values():
        if len(rows) != count:
            raise TempRelError(
                f"{path} has {len(rows):,} rows and {files['scores'][0]} has {count:,}. Use one run's files."
            )
    imported = Imported()
    names = ", ".join(path.name for path in request.files)
    for row in range(count):
        question = files["questions"][1][row] if "questions" in files else {}
        lists = {}
        for name in files.keys() - {"questions"}:
            with at(f"{files[name][0]}, row {row}"):
                lists[name] = numbers(name, files[name][1][row])
        with at(f"Row {row} of {names}"):
            item, native_fps = _item(row, lists["scores"], lists["frames"], question, request.fps)
            imported.add(item)
        if "selected" in lists:
            with at(f"{files['selected'][0]}, row {row}"):
                imported.picks_s[item.id] = [number("a frame", frame) / native_fps for frame in lists["selected"]]
    if request.evidence is not None:
        _add_evidence(imported, request.evidence)
    return imported


def _sort_files(paths: tuple[Path, ...]) -> dict[str, tuple[Path, list[Any]]]:
    files: dict[str, tuple[Path, list[Any]]] = {}
    for path in paths:
        rows = read_json(path)
        if not isinstance(rows, list):
            raise TempRelError(f"{path}: not a JSON list with a row for each question. {_USAGE}")
        if rows and all(isinstance(row, dict) for row in rows):
            kinds = ["questions"]
        else:
            named = [kind for kind in ("selected", "scores", "frames") if kind.rstrip("s") in path.name.lower()]
            kinds = named[:1] or ["scores", "frames", "selected"]
        if not (free := [kind for kind in kinds if kind not in files]):
            raise TempRelError(f"{path}: a second file of {kinds[0]}. {_USAGE}")
        files[free[0]] = path, rows
    if missing := [kind for kind in ("scores", "frames") if kind not in files]:
        raise TempRelError(f"No file of {missing[0]} was given. {_USAGE}")
    return files


def _item(
    row: int, scores: Floats, frames: Floats, question: Mapping[str, Any], fps: float | None
) -> tuple[Item, float]:
    if len(scores) != len(frames):
        raise TempRelError(f"{len(frames):,} frames for {len(scores):,} scores. Use one run's files.")
    own_fps = None if question.get("fps") is None else number("fps", question["fps"])
    step = frames[1] if len(frames) > 1 else max(1, int(own_fps or fps or 1))
    if not (step >= 1 and float(step).is_integer() and np.array_equal(frames, step * np.arange(len(frames)))):
        raise wrong_value("the row", frames.tolist(), "frame numbers from 0 in equal steps, such as 0, 29, 58")
    # Video-MME's "duration" is a word, such as "short".
    duration_s = number("duration", question["duration"]) if isinstance(question.get("duration"), int | float) else None
    # A row's own rate holds whatever its step: only AKS itself always takes about one frame a second.
    native_fps = own_fps or _native_fps(int(step), len(frames), fps, duration_s)
    video = next((question[key] for key in ("video_path", "videoID", "video_id") if question.get(key)), None)
    item = Item(
        id=label("id", question.get("id", question.get("question_id", row))),
        evidence=(),
        duration_s=duration_s,
        question=optional_text(question, "question"),
        factors={"row": row, "frame_step": int(step)},
        fps=native_fps / int(step),
        relevance=scores,
        video_path=None if video is None else label("video", video),
    )
    check_item(item)
    return item, native_fps


def _native_fps(step: int, count: int, stated_fps: float | None, duration_s: float | None) -> float:
    """The video's frame rate, of which AKS's files keep only the whole part, as their step."""
    if stated_fps is not None:
        if int(stated_fps) != step:
            raise TempRelError(
                f"the frames step by {step}, which does not fit {stated_fps:g} fps. Where the videos' rates differ, "
                "leave out --fps and add a list of questions with fps or duration."
            )
        return stated_fps
    if not duration_s:
        raise TempRelError(
            f"a step of {step} frames may mean {step} or {(step + 1) / 1.001:.2f} fps, and times would drift. "
            "Pass --fps, or add a list of questions with fps or duration."
        )
    # The video has between count and count + 1 steps, so the middle is off by at most half a second at its end.
    estimate = (count + 0.5) * step / duration_s
    usual = min((step, (step + 1) / 1.001), key=lambda rate: abs(rate - estimate))
    for rate in (usual, min(max(estimate, step), step + 1)):
        if abs(rate - estimate) * duration_s <= 1.5 * step:
            return rate
    raise TempRelError(f"{count:,} frames {step} apart do not fit a duration of {duration_s:g} s. Check the row order.")


def _add_evidence(imported: Imported, data: str | Path) -> None:
    found = 0
    for labelled in open_source(data).items():
        if item := imported.items.get(labelled.id):
            found += 1
            imported.items[item.id] = replace(item, evidence=labelled.evidence)
            with at(f"{data}, item {item.id!r}"):
                check_item(imported.items[item.id])
    if not found:
        raise TempRelError(
            f"{data} has none of the rows' ids. Add the list of questions, which gives the rows their ids."
        )
    if found < len(imported.items):
        notice(f"{len(imported.items) - found:,} of {len(imported.items):,} rows have no evidence in {data}.")
