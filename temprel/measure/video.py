"""Measuring a video: relevance to a query, motion and sound, for each candidate frame."""

import math
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from temprel.cache import content_digest, read_entry, write_entry
from temprel.errors import TempRelError
from temprel.limits import MAX_CANDIDATES, check_limit
from temprel.measure.meters import Meter, embedding_meter, match_meter, motion_meter
from temprel.measure.scan import Timeline, scan
from temprel.media.audio import audio_curve, block_levels
from temprel.media.container import VideoPath, declared_duration_s, open_video, thread_count
from temprel.media.decode import packet_span
from temprel.media.motion import DEFAULT_ESTIMATOR
from temprel.progress import notice
from temprel.scorers.base import DualEncoder, Matcher
from temprel.scorers.registry import DEFAULT_SCORER, ScorerSpec, load_scorer
from temprel.selectors.candidates import INPUTS, MODEL_INPUTS, Candidates

ACTIVITY = frozenset({"motion", "audio"})
_GAP_WORTH_TELLING_S = 5


@dataclass(frozen=True, slots=True, eq=False)
class Measurement:
    """The curves of one video, with one value for each candidate. What was not asked for is None.

    Attributes:
        times_s: Each candidate's true time. Frames rarely fall exactly on the ticks.
        frame_indices: The displayed frame that each candidate is, from 0.
        fps: The rate of the ticks, which is above the one asked for if the clip was short.
        duration_s: The length of the readable picture.
        video_sha256: The digest of the file that was measured.
        relevance: The cosine to the query, or a matcher's score.
        motion: The mean flow since the candidate before, in pixels of the reduced picture.
        audio: The mean absolute amplitude, with full scale at 1.
        embeddings: Unit frame embeddings, if the scorer is a dual encoder.
        query_embedding: The unit embedding of the query, likewise.
        lacks_audio_track: Sound was asked for, but the file has none, so ``audio`` is all zeros.
    """

    times_s: NDArray[np.float64]
    frame_indices: NDArray[np.int64]
    fps: float
    duration_s: float
    video_sha256: str
    relevance: NDArray[np.float64] | None = None
    motion: NDArray[np.float64] | None = None
    audio: NDArray[np.float64] | None = None
    embeddings: NDArray[np.float32] | None = None
    query_embedding: NDArray[np.float32] | None = None
    lacks_audio_track: bool = False


def measure_video(
    path: VideoPath,
    *,
    fps: float,
    query: str | None = None,
    scorer: ScorerSpec = DEFAULT_SCORER,
    activity: bool | Collection[str] = True,
    min_candidates: int = 1,
    motion_estimator: str = DEFAULT_ESTIMATOR,
) -> Measurement:
    """Measure a video, through the cache.

    Args:
        path: A local video file.
        fps: A candidate is the first frame at or after each tick of this rate.
        query: The text to score frames against. Without one, no model is loaded and torch is not imported.
        scorer: The model for the query.
        activity: Whether to measure motion and audio, or the names of those to measure.
        min_candidates: The rate is doubled until there are this many candidates, or every frame is one.
        motion_estimator: ``farneback``, or one of the variants ``dis`` and ``difference``.
    """
    check_fps(fps)
    path = Path(path)
    wanted = (ACTIVITY if activity else ()) if isinstance(activity, bool) else activity
    fps = _starting_rate(path, float(fps), min_candidates)
    digest = content_digest(path)
    meters, query_embedding = ([], None) if query is None else _query_meters(query, scorer)
    threads = ThreadPoolExecutor(thread_count())
    try:
        if "motion" in wanted:
            meters.append(motion_meter(motion_estimator, threads))
        timeline, rows = scan(path, digest, fps, meters)
        while len(timeline.times_s) < min(min_candidates, timeline.frame_count):
            fps *= 2
            timeline, rows = scan(path, digest, fps, meters)
    finally:
        threads.shutdown(cancel_futures=True)
    _report_damage(path, timeline)
    _report_gap(path, timeline.times_s)

    levels = _audio_levels(path, digest, timeline) if "audio" in wanted else None
    embeddings, relevance = None, rows.get("matches")
    if query_embedding is not None:
        embeddings = rows["embeddings"].astype(np.float32)
        relevance = embeddings @ query_embedding
    return Measurement(
        times_s=timeline.times_s,
        frame_indices=timeline.frame_indices,
        fps=fps,
        duration_s=timeline.duration_s,
        video_sha256=digest,
        relevance=None if relevance is None else relevance.astype(np.float64),
        motion=rows.get("motion"),
        audio=audio_curve(levels, timeline.times_s) if "audio" in wanted else None,
        embeddings=embeddings,
        query_embedding=query_embedding,
        lacks_audio_track="audio" in wanted and levels is None,
    )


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
    """A video's candidates, with the ``inputs`` that selectors declare. The other arguments are ``measure_video``'s."""
    measured = measure_video(
        path,
        fps=fps,
        query=query if MODEL_INPUTS.intersection(inputs) else None,
        scorer=scorer or DEFAULT_SCORER,
        activity=ACTIVITY.intersection(inputs),
        min_candidates=min_candidates,
        motion_estimator=motion_estimator,
    )
    return Candidates(
        measured.fps,
        measured.times_s,
        **{name: getattr(measured, name, None) for name in (*INPUTS, "query_embedding")},
        question=query,
        duration_s=measured.duration_s,
        seed=seed,
        motion_estimator=motion_estimator,
    )


def check_fps(fps: float) -> None:
    """Refuse a sampling rate that is not a positive number."""
    if not 0 < fps < math.inf:
        raise TempRelError(f"--fps is {fps}; it must be a number above 0, such as 1 or 4.")


def check_query(query: str) -> None:
    """Refuse a query that holds no text."""
    if not isinstance(query, str) or not query.strip():
        raise TempRelError(f"The query is {query!r:.40}. Say in words what to look for, or leave the query out.")


def _starting_rate(path: Path, fps: float, min_candidates: int) -> float:
    """The rate that the packets suggest, so that a short clip is not embedded at a rate that proves too low."""
    with open_video(path) as (container, stream):
        expected = (declared_duration_s(container, stream) or 0) * min(fps, float(stream.average_rate or fps))
    check_limit(f"{path}: the number of candidates", expected, MAX_CANDIDATES, "Lower --fps.")
    enough_s = (min_candidates - 1) / fps
    span_s, packets = packet_span(path, enough_s)
    while 0 < span_s < enough_s and span_s * fps + 1 < min(min_candidates, packets):
        fps *= 2
    return fps


def _query_meters(query: str, spec: ScorerSpec) -> tuple[list[Meter], NDArray[np.float32] | None]:
    check_query(query)
    scorer = load_scorer(spec)
    if isinstance(scorer, Matcher):
        return [match_meter(scorer, query)], None
    if not isinstance(scorer, DualEncoder):
        raise TempRelError(f"The scorer {scorer.name!r} must be a DualEncoder or a Matcher.")
    key = (scorer.name, scorer.revision, query, "folded")
    entry: dict[str, NDArray[Any]] | None = read_entry("queries", key)
    if entry is None:
        entry = {"embedding": scorer.embed_text(query)}
        write_entry("queries", key, entry)
    return [embedding_meter(scorer)], entry["embedding"]


def _audio_levels(path: Path, digest: str, timeline: Timeline) -> NDArray[np.float64] | None:
    entry = read_entry("audio", (digest,))
    if entry is None:
        levels = block_levels(path, timeline.origins_s.tolist(), timeline.restarts.tolist(), timeline.duration_s)
        entry = {} if levels is None else {"levels": levels}
        write_entry("audio", (digest,), entry)
    return entry.get("levels")


def _report_damage(path: Path, timeline: Timeline) -> None:
    lost_s = timeline.declared_s - timeline.duration_s
    # Headers are often out by a frame or two, and a slow video's last frame has no known length.
    if lost_s > max(0.5, 2 * timeline.duration_s / timeline.frame_count):
        notice(
            f"{path}: only the first {timeline.duration_s:.1f} s of {timeline.declared_s:.1f} s can be read; "
            f"the last {lost_s:.1f} s ({lost_s / timeline.declared_s:.0%}) are lost. The file may be cut short."
        )
    elif timeline.damaged_packets:
        notice(f"{path}: {timeline.damaged_packets} damaged packets were passed over, so some frames are missing.")


def _report_gap(path: Path, times_s: NDArray[np.float64]) -> None:
    """Some containers skip damage without a word, and it then looks just like a picture that is held."""
    gaps_s = np.diff(times_s)
    if len(gaps_s) and gaps_s.max() > _GAP_WORTH_TELLING_S + 2 * np.median(gaps_s):
        start_s, end_s = times_s[gaps_s.argmax() :][:2]
        notice(
            f"{path}: no candidate lies between {start_s:.1f} s and {end_s:.1f} s. "
            "The picture stands still there, or the recording pauses or is damaged."
        )
