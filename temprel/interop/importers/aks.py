"""The format ``aks``: lists of lists that join by row position and count the video's own frames."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from temprel.errors import TempRelError
from temprel.interop.importers.frame_rate import STANDARD_RATES, rate_from_duration, rate_from_video
from temprel.interop.importers.request import Imported, ImportRequest
from temprel.interop.importers.videos import find_videos
from temprel.progress import notice, progress_bar
from temprel.splits.checks import check_item
from temprel.splits.item import Floats, Item
from temprel.splits.records import at, label, number, numbers, optional_text, read_json, wrong_value
from temprel.splits.source import open_source

_USAGE = "Give scores.json and frames.json, and optionally the list of questions and selected_frames.json."


@dataclass(frozen=True, slots=True)
class _Row:
    """An item that lacks its rate, with the frames between its scores, the rate that it states, and its picks."""

    item: Item
    step: int
    fps: float | None
    selected: Floats | None


def read_aks(request: ImportRequest) -> Imported:
    """One item for each row, in order. The factors ``row`` and ``frame_step`` lead back to AKS's frame numbers."""
    files = _sort_files(request.files)
    count = len(files["scores"][1])
    for path, rows in files.values():
        if len(rows) != count:
            raise TempRelError(
                f"{path} has {len(rows):,} rows and {files['scores'][0]} has {count:,}. Use one run's files."
            )
    rows = [_read_row(files, position) for position in range(count)]
    if request.fps is not None and rows and not any(row.fps or row.step == int(request.fps) for row in rows):
        raise TempRelError(f"The frames step by {rows[0].step}, which does not fit {request.fps:g} fps. Check fps.")
    found = find_videos(list(dict.fromkeys(filter(None, (row.item.video_path for row in rows)))), [], request.videos)
    imported, assumed = Imported(videos=found), list[int]()
    names = ", ".join(path.name for path in request.files)
    for position, row in enumerate(progress_bar("Importing", count, "rows", rows)):
        with at(f"Row {position} of {names}"):
            if not (native_fps := _known_fps(row, found.get(row.item.video_path or ""), request.fps)):
                native_fps = _standard_fps(row.step)
                assumed.append(row.step)
            factors = {"row": position, "frame_step": row.step}
            item = replace(row.item, factors=factors, fps=native_fps / row.step)
            check_item(item)
            imported.add(item)
        if row.selected is not None:
            imported.picks_s[item.id] = (row.selected / native_fps).tolist()
    if assumed:
        rates = ", ".join(f"{STANDARD_RATES[step]:.4g}" for step in sorted(set(assumed)))
        notice(f"{len(assumed):,} rows state no frame rate, so each has the standard one for its step: {rates} fps.")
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


def _read_row(files: Mapping[str, tuple[Path, list[Any]]], row: int) -> _Row:
    lists = {}
    for name in files.keys() - {"questions"}:
        with at(f"{files[name][0]}, row {row}"):
            lists[name] = numbers(name, files[name][1][row])
            if not np.isfinite(lists[name]).all():
                raise wrong_value(name, files[name][1][row], "a list of finite numbers")
    scores, frames = lists["scores"], lists["frames"]
    with at(f"{files['frames'][0]}, row {row}"):
        if len(scores) != len(frames):
            raise TempRelError(f"{len(frames):,} frames for {len(scores):,} scores. Use one run's files.")
        step = frames[1] if len(frames) > 1 else 1.0
        if not (step >= 1 and float(step).is_integer() and np.array_equal(frames, step * np.arange(len(frames)))):
            raise wrong_value("the row", frames.tolist(), "frame numbers from 0 in equal steps, such as 0, 29, 58")
    path, questions = files.get("questions", files["scores"])
    question = questions[row] if "questions" in files else {}
    with at(f"{path}, row {row}"):
        video = next((question[key] for key in ("video_path", "videoID", "video_id") if question.get(key)), None)
        duration = question.get("duration")
        item = Item(
            id=label("id", question.get("id", question.get("question_id", row))),
            evidence=(),
            # Video-MME's "duration" is a word, such as "short".
            duration_s=number("duration", duration) if isinstance(duration, int | float) else None,
            question=optional_text(question, "question"),
            relevance=scores,
            video_path=None if video is None else label("video", video),
        )
        fps = None if question.get("fps") is None else number("fps", question["fps"])
    # A lone frame is at 0 s whatever the rate.
    return _Row(item, int(step), fps if len(frames) > 1 else 1.0, lists.get("selected"))


def _known_fps(row: _Row, video: Path | None, stated_fps: float | None) -> float | None:
    count = 0 if row.item.relevance is None else len(row.item.relevance)
    # A row's own rate holds whatever its step: only AKS itself always takes about one frame a second.
    if row.fps:
        return row.fps
    if video:
        return rate_from_video(video, row.step, count)
    if stated_fps and int(stated_fps) == row.step:
        return stated_fps
    return rate_from_duration(row.item.duration_s, row.step, count) if row.item.duration_s else None


def _standard_fps(step: int) -> float:
    if step not in STANDARD_RATES:
        raise TempRelError(
            f"a step of {step} frames may mean any rate from {step} to {step + 1} fps, and times would drift.\n"
            "Give fps, the videos, or a list of questions with fps or duration."
        )
    return STANDARD_RATES[step]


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
