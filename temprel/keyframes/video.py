"""Choosing the keyframes of a user's own videos."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import av

from temprel.arguments import several
from temprel.errors import TempRelError
from temprel.keyframes.result import Keyframe, Keyframes
from temprel.limits import MAX_K, check_limit
from temprel.measure.model import QueryModel, VideoScorer, check_query
from temprel.measure.scan import Ticks
from temprel.measure.video import measure_video
from temprel.media.container import VideoPath, find_videos
from temprel.progress import notice
from temprel.scorers.base import DualEncoder
from temprel.scorers.registry import DEFAULT_SCORER, ScorerSpec, load_scorer
from temprel.selectors.candidates import ACTIVITY_INPUTS, MODEL_INPUTS, whole_number
from temprel.selectors.registry import SelectorLike, resolve
from temprel.selectors.selector import Selector

SELECTOR_WITH_QUERY = "summit"
SELECTOR_WITHOUT_QUERY = "ears"
FPS_WITH_QUERY = 1.0
FPS_WITHOUT_QUERY = 4.0


@dataclass(frozen=True, slots=True)
class Failure:
    """A file of a batch that gave no keyframes, and a message that names it and says why."""

    video: Path
    message: str


@dataclass(frozen=True, slots=True)
class _Request:
    """Checked settings. ``scored`` says whether frames are scored against the query."""

    k: int
    query: str | None
    scored: bool
    selector: Selector
    scorer: ScorerSpec
    fps: float
    out: Path | None


def select_video(
    video: VideoPath,
    k: int = 8,
    query: str | None = None,
    *,
    selector: SelectorLike | None = None,
    scorer: ScorerSpec = DEFAULT_SCORER,
    fps: float | None = None,
    out: str | os.PathLike[str] | None = None,
) -> Keyframes:
    """Choose up to ``k`` frames of a video file.

    Args:
        video: A local file.
        k: The budget.
        query: What to look for. Without it, frames are chosen by motion and sound, and no model is needed.
        selector: A SPEC or a function; by default ``SELECTOR_WITH_QUERY`` or ``SELECTOR_WITHOUT_QUERY``.
        scorer: The model that scores frames against the query.
        fps: Candidates a second; by default 1 with a query and 4 without. A short clip is sampled more densely.
        out: A folder in which to save the frames, a contact sheet and JSON.
    """
    return _select(Path(video), _checked(k, query, selector, scorer, fps, out))


def select_videos(
    paths: VideoPath | Iterable[VideoPath],
    k: int = 8,
    query: str | None = None,
    *,
    selector: SelectorLike | None = None,
    scorer: ScorerSpec = DEFAULT_SCORER,
    fps: float | None = None,
    out: str | os.PathLike[str] | None = None,
) -> Iterator[Keyframes | Failure]:
    """Run ``select_video`` on files and folders. A bad file yields a ``Failure``, and the rest are finished."""
    request = _checked(k, query, selector, scorer, fps, out)
    seen: set[Path] = set()
    for path in map(Path, several(paths)):
        try:
            videos = find_videos([path])
        except TempRelError as error:
            yield Failure(path, str(error))
            continue
        for video in videos:
            if video.resolve() not in seen:
                seen.add(video.resolve())
                yield _attempt(video, request)


def _checked(
    k: int,
    query: str | None,
    spec: SelectorLike | None,
    scorer: ScorerSpec,
    fps: float | None,
    out: str | os.PathLike[str] | None,
) -> _Request:
    check_limit("K", whole_number("K", k, least=1), MAX_K, "Ask for fewer frames.")
    default_spec, default_fps = (
        (SELECTOR_WITHOUT_QUERY, FPS_WITHOUT_QUERY) if query is None else (SELECTOR_WITH_QUERY, FPS_WITH_QUERY)
    )
    selector = resolve(default_spec if spec is None else spec)
    fps = default_fps if fps is None else fps
    Ticks(fps)
    if out is not None and Path(out).exists() and not Path(out).is_dir():
        raise TempRelError(f"{out} is a file. Give --out a folder.")
    if query is None:
        if selector.reads & MODEL_INPUTS:
            raise TempRelError(f"The selector {selector.spec!r} needs a query. Add --query TEXT, or choose ears.")
        if scorer != DEFAULT_SCORER:
            notice("The scorer is not used, because there is no query.")
    else:
        check_query(query)
    scored = query is not None and bool((selector.reads | selector.reads_if_present) & MODEL_INPUTS)
    if query is not None and not scored:
        notice(f"The query is not used to choose, because the selector {selector.spec!r} does not read relevance.")
    if scored:
        scorer = load_scorer(scorer)
        if "embeddings" in selector.reads and not isinstance(scorer, DualEncoder):
            raise TempRelError(f"The selector {selector.spec!r} reads embeddings, and {scorer.name} gives none.")
    return _Request(int(k), query, scored, selector, scorer, fps, None if out is None else Path(out))


def _attempt(video: Path, request: _Request) -> Keyframes | Failure:
    try:
        return _select(video, request)
    except (TempRelError, OSError, av.FFmpegError) as error:
        return Failure(video, str(error) if str(error).startswith(str(video)) else f"{video}: {error}")
    except Exception as error:  # Whatever one odd file does, the rest of a long batch is worth finishing.
        return Failure(video, f"{video}: {error!r:.200}. temprel.select_video shows where this was raised.")


def _select(video: Path, request: _Request) -> Keyframes:
    selector = request.selector
    measured = measure_video(
        video, selector.inputs, fps=request.fps, min_candidates=request.k, motion_estimator=selector.motion_estimator
    )
    if measured.lacks_audio_track and selector.reads & ACTIVITY_INPUTS:
        notice(f"{video}: no sound track, so it counts as silent.")
    if len(measured.times_s) < request.k:
        notice(f"{video}: it has only {len(measured.times_s)} frames, fewer than the {request.k} asked for.")
    model = None
    if request.scored and request.query is not None:
        scorer = VideoScorer(video, measured.video_sha256, load_scorer(request.scorer))
        model = QueryModel(scorer, measured.times_s, request.query)
    picks = selector(measured.candidates(request.query, model), request.k)
    measured = measured.with_scores(model) if model else measured
    frames = tuple(Keyframe(float(measured.times_s[pick]), int(measured.frame_indices[pick])) for pick in picks)
    keyframes = Keyframes(video, selector.spec, request.query, frames, measured)
    if request.out is None:
        return keyframes
    # Matplotlib takes longer to import than a short video takes to scan.
    from temprel.keyframes.export import save_keyframes

    return save_keyframes(keyframes, request.out)
