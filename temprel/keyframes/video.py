"""Choosing the keyframes of a user's own videos."""

import math
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO, Literal, TypeAlias

import av
import numpy as np

from temprel.arguments import several
from temprel.errors import TempRelError
from temprel.keyframes.distinct import DistinctFrames
from temprel.keyframes.request import Request, checked_request
from temprel.keyframes.result import Keyframe, Keyframes
from temprel.limits import MAX_K
from temprel.measure.model import QueryModel, VideoScorer
from temprel.measure.video import Measurement, measure_video
from temprel.media.container import VideoPath, find_videos
from temprel.media.likeness import Likeness
from temprel.media.spool import Spool
from temprel.progress import notice
from temprel.scorers.registry import DEFAULT_SCORER, ScorerSpec
from temprel.selectors.candidates import ACTIVITY_INPUTS
from temprel.selectors.methods.summary import count_distinct
from temprel.selectors.registry import SelectorLike
from temprel.selectors.selector import Selection

Video: TypeAlias = VideoPath | bytes | BinaryIO


@dataclass(frozen=True, slots=True)
class Failure:
    """A file of a batch that gave no keyframes, and a message that names it and says why."""

    video: Path
    message: str


def select_video(
    video: Video,
    k: int | Literal["auto"] = 8,
    query: str | None = None,
    *,
    selector: SelectorLike | None = None,
    scorer: ScorerSpec = DEFAULT_SCORER,
    fps: float | None = None,
    start_s: float = 0.0,
    end_s: float | None = None,
    max_scored: str | int | None = None,
    out: str | os.PathLike[str] | None = None,
    image_format: str = "png",
    max_side: int | None = None,
) -> Keyframes:
    """Choose up to ``k`` frames of a video.

    Args:
        video: A local file, its bytes, or an open binary file, which may be closed once this returns.
        k: The number of frames; without a query, ``"auto"`` gives one for each distinct picture.
        query: What to look for. Without it, the frames summarise the video, and no model is needed.
        selector: A SPEC or a function, which sees every candidate and whose picks are returned as they are. By default
            ``summary``, or with a query ``summit`` among the settled pictures that differ.
        scorer: The model that scores frames against the query.
        fps: Candidates a second; by default 2 for ``summary``, else 1 with a query and 4 without.
        start_s: Where to start. The picks' times still count from the start of the file.
        end_s: Where to stop.
        max_scored: The most frames to score: a count, or a share of the candidates such as ``"10%"``.
        out: A folder in which to save the frames, a contact sheet and JSON.
        image_format: ``png`` or ``jpeg``, for the saved frames.
        max_side: Saved frames are shrunk to at most this many pixels.
    """
    if not isinstance(video, str | os.PathLike) and not _is_content(video):
        raise TempRelError(
            f"The video is {video!r:.40}. Give a path, bytes or an open binary file; select_videos takes several."
        )
    if isinstance(query, list | tuple):
        raise TempRelError(
            "select_video takes one query. Give several to select_videos, which yields a result for each."
        )
    request = checked_request(
        k,
        [] if query is None else [query],
        selector=selector,
        scorer=scorer,
        fps=fps,
        start_s=start_s,
        end_s=end_s,
        max_scored=max_scored,
        out=out,
        image_format=image_format,
        max_side=max_side,
    )
    (keyframes,) = _select(Path(video) if isinstance(video, str | os.PathLike) else Spool(video), request)
    return keyframes


def select_videos(
    paths: Video | Iterable[Video],
    k: int | Literal["auto"] = 8,
    query: str | Iterable[str] | None = None,
    **options: Any,
) -> Iterator[Keyframes | Failure]:
    """Run ``select_video``, with its options, on files and folders, and yield a result for each video and query.

    A bad file yields a ``Failure``, and the rest are finished.
    """
    request = checked_request(k, several(query), **options)
    seen: set[Path] = set()
    given: list[Any] = [paths] if _is_content(paths) else several(paths)
    for path in given:
        if _is_content(path):
            yield from _attempt(Spool(path), request)
            continue
        try:
            videos = find_videos([path])
        except TempRelError as error:
            yield Failure(Path(path), str(error))
            continue
        for video in videos:
            if video.resolve() not in seen:
                seen.add(video.resolve())
                yield from _attempt(video, request)


def _is_content(value: object) -> bool:
    return isinstance(value, bytes | bytearray | memoryview) or hasattr(value, "read")


def _attempt(source: VideoPath, request: Request) -> Iterator[Keyframes | Failure]:
    video = Path(str(source))
    try:
        yield from _select(source, request)
    except (TempRelError, OSError, av.FFmpegError) as error:
        yield Failure(video, str(error) if str(error).startswith(str(video)) else f"{video}: {error}")
    except Exception as error:  # Whatever one odd file does, the rest of a long batch is worth finishing.
        yield Failure(video, f"{video}: {error!r:.200}. temprel.select_video shows where this was raised.")


def _select(source: VideoPath, request: Request) -> Iterator[Keyframes]:
    """The keyframes for each query, from one reading of the video."""
    selector, ticks = request.selector, request.ticks
    measured = measure_video(
        source,
        selector.inputs | ({"thumbnails"} if request.distinct_only else set()),
        fps=ticks.fps,
        start_s=ticks.start_s,
        end_s=ticks.end_s,
        min_candidates=request.k or 1,
        motion_estimator=selector.motion_estimator,
    )
    k = request.k or min(count_distinct(measured.candidates()), MAX_K)
    warnings = (*request.warnings, *measured.warnings, *_logged(source, _shortcomings(measured, request, k)))
    scorer = None if request.scorer is None else VideoScorer(source, measured.video_sha256, request.scorer)
    distinct = DistinctFrames(measured, k) if request.distinct_only else None
    for query in request.queries:
        if scorer is None or query is None:
            selection, scored = selector.run(measured.candidates(query), k), measured
        elif distinct is None:
            model = QueryModel(scorer, measured.times_s, query)
            selection = selector.run(measured.candidates(query, model), k, request.max_scored)
            scored = measured.with_scores(model)
        else:
            selection, scored = distinct.select(selector, scorer, query, request.max_scored)
        frames = tuple(_keyframe(scored, pick) for pick in selection.picks)
        about_picks = _logged(source, _doubts(scored, selection, request, query))
        keyframes = Keyframes(
            Path(str(source)),
            selector.spec,
            query,
            frames,
            # Thumbnails hold a temporary file open, and a program may keep thousands of results.
            replace(scored, thumbnails=None),
            source,
            selection.frames_scored,
            warnings + about_picks,
        )
        if request.out is not None:
            # Matplotlib takes longer to import than a short video takes to scan.
            from temprel.keyframes.export import save_keyframes

            keyframes = save_keyframes(keyframes, request.out, request.image_format, request.max_side)
        yield keyframes


def _keyframe(measured: Measurement, pick: int) -> Keyframe:
    score = np.nan if measured.relevance is None else float(measured.relevance[pick])
    time_s, frame_index = float(measured.times_s[pick]), int(measured.frame_indices[pick])
    return Keyframe(time_s, frame_index, score=None if np.isnan(score) else round(score, 6))


def _shortcomings(measured: Measurement, request: Request, k: int) -> Iterator[str]:
    if measured.lacks_audio_track and request.selector.reads & ACTIVITY_INPUTS:
        yield "no sound track, so it counts as silent."
    if (count := len(measured.times_s)) < k:
        part = "it" if request.ticks.start_s == 0 and request.ticks.end_s == math.inf else "that part of it"
        yield f"{part} has only {count} frame{'s' * (count > 1)}, fewer than the {k} asked for."


def _doubts(scored: Measurement, selection: Selection, request: Request, query: str | None) -> Iterator[str]:
    if scored.thumbnails is not None:
        blank = sum(Likeness(scored.thumbnails[pick : pick + 1], [0]).blank[0] for pick in selection.picks)
        if blank:
            yield f"blank frames make up {blank} of the {len(selection.picks)} picked."
    if request.scorer is None or scored.relevance is None:
        return
    best, usual = np.fmax.reduce(scored.relevance), request.scorer.poor_score
    if request.max_scored is not None and not selection.frames_scored:
        yield f"the query had no say, since {request.selector.spec!r} scored nothing. Raise max_scored above K."
    elif best < usual:
        among = "" if request.max_scored is None else f" among the {selection.frames_scored:,} scored"
        scores = f"the best score is {math.floor(1000 * best) / 1000:.3f}, and most matches pass {usual:g}"
        yield f"nothing{among} matches {query!r:.60} well: {scores}."


def _logged(source: VideoPath, faults: Iterable[str]) -> tuple[str, ...]:
    warnings = tuple(f"{source}: {fault}" for fault in faults)
    for warning in warnings:
        notice(warning)
    return warnings
