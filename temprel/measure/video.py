"""From a video file to candidates: only the inputs asked for are measured, and the cache keeps them."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from temprel.cache import content_digest, read_entry, write_entry
from temprel.errors import TempRelError
from temprel.limits import MAX_CANDIDATES, check_limit
from temprel.measure.model import QueryModel, VideoScorer
from temprel.measure.scan import MEASUREMENT_VERSION, Ticks, Timeline, scan
from temprel.media.audio import audio_curve, block_levels
from temprel.media.container import VideoPath, declared_duration_s, open_video
from temprel.media.decode import packet_span
from temprel.media.motion import DEFAULT_ESTIMATOR
from temprel.progress import notice
from temprel.scorers.registry import DEFAULT_SCORER, ScorerSpec, load_scorer
from temprel.selectors.candidates import ACTIVITY_INPUTS, INPUTS, MODEL_INPUTS, Candidates

_GAP_WORTH_TELLING_S = 5
_DENSEST_FPS = 1000


@dataclass(frozen=True, slots=True, eq=False)
class Measurement:
    """The curves of one video, with one value for each candidate. What was not asked for is None.

    Attributes:
        times_s: Each candidate's true time. Frames rarely fall exactly on the ticks.
        frame_indices: The displayed frame that each candidate is, from 0.
        fps: The rate of the ticks, which is above the one asked for if the clip was short.
        duration_s: Where the readable picture ends, or the part that was asked for.
        video_sha256: The digest of the file that was measured.
        start_s: The first tick.
        relevance: The cosine to the query, or a matcher's score; NaN for a frame that was not scored.
        motion: The mean flow since the candidate before, in pixels of the reduced picture.
        audio: The mean absolute amplitude, with full scale at 1.
        change: How much the thumbnail differs from the one before, from 0 to 1.
        thumbnails: Small RGB pictures.
        embeddings: Unit frame embeddings, if the scorer is a dual encoder; NaN likewise.
        query_embedding: The unit embedding of the query, if the scorer is a dual encoder.
        motion_estimator: How motion was measured.
        lacks_audio_track: Sound was asked for, but the file has none, so ``audio`` is all zeros.
        warnings: What is wrong with the file.
    """

    times_s: NDArray[np.float64]
    frame_indices: NDArray[np.int64]
    fps: float
    duration_s: float
    video_sha256: str
    start_s: float = 0.0
    relevance: NDArray[np.float64] | None = None
    motion: NDArray[np.float64] | None = None
    audio: NDArray[np.float64] | None = None
    change: NDArray[np.float64] | None = None
    thumbnails: NDArray[np.uint8] | None = field(default=None, repr=False)
    embeddings: NDArray[np.float32] | None = None
    query_embedding: NDArray[np.float32] | None = None
    motion_estimator: str = DEFAULT_ESTIMATOR
    lacks_audio_track: bool = False
    warnings: tuple[str, ...] = ()

    def candidates(
        self,
        question: str | None = None,
        model: QueryModel | None = None,
        seed: int = 0,
        only: NDArray[np.int64] | None = None,
    ) -> Candidates:
        """What a selector is given: all candidates, or ``only`` some. A part of a video starts at zero for it."""
        kept = slice(None) if only is None else only
        times_s = np.maximum(self.times_s[kept] - self.start_s, 0)
        return Candidates(
            self.fps * (len(times_s) / len(self.times_s)),
            times_s,
            **{name: values[kept] for name in INPUTS if (values := getattr(self, name)) is not None},
            query_embedding=self.query_embedding if model is None else model.query_embedding,
            question=question,
            duration_s=self.duration_s - self.start_s,
            seed=seed,
            motion_estimator=self.motion_estimator,
            model=model,
        )

    def with_scores(self, model: QueryModel, stand_ins: NDArray[np.int64] | None = None) -> "Measurement":
        """With all that ``model`` has scored so far. ``stand_ins`` gives its frame for each candidate, or -1."""
        rows = np.arange(len(self.times_s)) if stand_ins is None else stand_ins
        relevance = np.where(rows >= 0, model.scores[rows], np.nan)
        embeddings = None
        if model.query_embedding is not None:
            embeddings = np.full((len(rows), len(model.query_embedding)), np.nan, np.float32)
            embeddings[~np.isnan(relevance)] = model.embeddings(rows[~np.isnan(relevance)])
        return replace(self, relevance=relevance, embeddings=embeddings, query_embedding=model.query_embedding)


def video_candidates(
    path: VideoPath,
    inputs: Collection[str],
    *,
    fps: float,
    query: str | None = None,
    scorer: ScorerSpec | None = None,
    min_candidates: int = 1,
    motion_estimator: str = DEFAULT_ESTIMATOR,
    seed: int = 0,
) -> Candidates:
    """A video's candidates, with the ``inputs`` that selectors declare. The other arguments are ``measure_video``'s.

    ``relevance`` and ``embeddings`` are scored at once. With ``scores``, a frame is scored only when it is asked about.
    """
    scored = not MODEL_INPUTS.isdisjoint(inputs)
    if scored and query is None:
        raise TempRelError(f"{path}: there is no question to score its frames against. Give one.")
    measured = measure_video(path, inputs, fps=fps, min_candidates=min_candidates, motion_estimator=motion_estimator)
    model = _model(path, measured, scorer or DEFAULT_SCORER, query) if scored and query is not None else None
    return measured.candidates(query, model, seed).scored(inputs)


def measure_video(
    path: VideoPath,
    inputs: Collection[str] = ACTIVITY_INPUTS,
    *,
    fps: float,
    query: str | None = None,
    scorer: ScorerSpec = DEFAULT_SCORER,
    min_candidates: int = 1,
    motion_estimator: str = DEFAULT_ESTIMATOR,
    start_s: float = 0.0,
    end_s: float = math.inf,
) -> Measurement:
    """Measure a video, through the cache.

    Args:
        path: A local video file.
        inputs: Which of motion, audio, change and thumbnails to measure. Other names are passed over.
        fps: A candidate is the frame on screen at each tick of this rate.
        query: The text to score every candidate against. Without one, torch is not imported.
        scorer: The model for the query.
        min_candidates: The rate is doubled until there are this many candidates, or every frame is one.
        motion_estimator: ``farneback``, or one of the variants ``dis`` and ``difference``.
        start_s: The first tick.
        end_s: The time before which the ticks end.
    """
    ticks = _starting_ticks(path, Ticks(float(fps), start_s, end_s), min_candidates)
    digest = content_digest(Path(path))
    while True:
        timeline, curves = scan(path, digest, ticks, inputs, motion_estimator)
        enough = min(min_candidates, timeline.frame_count - timeline.frame_indices[0])
        if len(timeline.times_s) >= enough or ticks.fps >= _DENSEST_FPS:
            break
        ticks = replace(ticks, fps=2 * ticks.fps)
    levels = _audio_levels(path, digest, timeline) if "audio" in inputs else None
    measured = Measurement(
        times_s=timeline.times_s,
        frame_indices=timeline.frame_indices,
        fps=ticks.fps,
        duration_s=min(timeline.duration_s, end_s),
        video_sha256=digest,
        start_s=start_s,
        motion=curves.get("motion"),
        audio=audio_curve(levels, timeline.times_s) if "audio" in inputs else None,
        change=curves.get("change"),
        thumbnails=curves.get("thumbnails"),
        motion_estimator=motion_estimator,
        lacks_audio_track="audio" in inputs and levels is None,
        warnings=tuple(f"{path}: {fault}" for fault in _faults(timeline, end_s)),
    )
    for warning in measured.warnings:
        notice(warning)
    if query is None:
        return measured
    model = _model(path, measured, scorer, query)
    model.relevance(np.arange(len(measured.times_s)))
    return measured.with_scores(model)


def _model(path: VideoPath, measured: Measurement, scorer: ScorerSpec, query: str) -> QueryModel:
    return QueryModel(VideoScorer(path, measured.video_sha256, load_scorer(scorer)), measured.times_s, query)


def _starting_ticks(path: VideoPath, ticks: Ticks, min_candidates: int) -> Ticks:
    """The rate that the packets suggest, so that a short clip is not decoded at rates that must prove too low."""
    with open_video(path) as (container, stream):
        span_s = min(declared_duration_s(container, stream) or 0, ticks.end_s) - ticks.start_s
        frame_rate = float(stream.average_rate or ticks.fps)
    check_limit(f"{path}: the number of candidates", span_s * min(ticks.fps, frame_rate), MAX_CANDIDATES, "Lower fps.")
    enough_s = (min_candidates - 1) / ticks.fps
    last_s, packets = packet_span(path, ticks.start_s + enough_s)
    span_s = min(last_s, ticks.end_s) - ticks.start_s
    while 0 < span_s < enough_s and span_s * ticks.fps + 1 < min(min_candidates, packets * span_s / last_s):
        ticks = replace(ticks, fps=2 * ticks.fps)
    return ticks


def _audio_levels(path: VideoPath, digest: str, timeline: Timeline) -> NDArray[np.float64] | None:
    key = (MEASUREMENT_VERSION, digest, timeline.duration_s)
    entry = read_entry("audio", key)
    if entry is None:
        levels = block_levels(path, timeline.origins_s.tolist(), timeline.restarts.tolist(), timeline.duration_s)
        entry = {} if levels is None else {"levels": levels}
        write_entry("audio", key, entry)
    return entry.get("levels")


def _faults(timeline: Timeline, end_s: float) -> Iterator[str]:
    # Headers are often out by a frame or two, and a slow video's last frame has no known length.
    slack_s = max(0.5, 2 * timeline.duration_s / timeline.frame_count)
    if timeline.lost_start_s > slack_s:
        yield (
            f"the first {timeline.lost_start_s:.1f} s are lost, because the recording starts between keyframes. "
            "Times count from the first frame that can be shown."
        )
    lost_s = timeline.declared_s - timeline.lost_start_s - timeline.duration_s
    if lost_s > slack_s and timeline.duration_s < end_s:
        yield (
            f"only the first {timeline.duration_s:.1f} s of {timeline.declared_s:.1f} s can be read; "
            f"the last {lost_s:.1f} s ({lost_s / timeline.declared_s:.0%}) are lost. The file may be cut short."
        )
    elif timeline.damaged_packets:
        yield f"{timeline.damaged_packets} damaged packets were passed over, so some frames are missing."
    # Some containers skip damage without a word, and it then looks just like a picture that is held.
    gaps_s = np.diff(timeline.times_s)
    if len(gaps_s) and gaps_s.max() > _GAP_WORTH_TELLING_S + 2 * np.median(gaps_s):
        from_s, to_s = timeline.times_s[gaps_s.argmax() :][:2]
        yield (
            f"no candidate lies between {from_s:.1f} s and {to_s:.1f} s. "
            "The picture stands still there, or the recording pauses or is damaged."
        )
