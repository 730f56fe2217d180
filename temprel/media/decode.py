"""The one decoder. It holds one frame at a time.

Times are seconds from the first displayed frame, taken from timestamps. Frames are reached by seeking only where the
packets prove that this gives the same picture; every other file is decoded in order.
"""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

import av
import numpy as np

from temprel.errors import TempRelError
from temprel.media.container import (
    VideoPath,
    check_duration,
    check_frame_size,
    declared_duration_s,
    main_audio,
    open_video,
    usual_length_s,
)
from temprel.media.container import find_videos as find_videos
from temprel.media.display import Display
from temprel.media.frame import Frame as Frame
from temprel.media.index import read_index
from temprel.media.packets import Clock, Track
from temprel.media.seek import IndexMismatchError, seek_frames
from temprel.media.ticks import TIME_TOLERANCE_S, at_ticks, on_screen


@dataclass(frozen=True, slots=True)
class VideoInfo:
    """What a file says about itself. ``width`` and ``height`` are those of the upright first frame."""

    duration_s: float
    width: int
    height: int
    has_audio: bool


class Decoder:
    """One pass over a video. Once it has ended, the attributes describe what was really there, as far as it read.

    Attributes:
        frame_count: Frames displayed so far.
        damaged_packets: Packets that could not be decoded.
        restarts: The bytes at which joined recordings start, after the first.
        declared_s: The length that the header claims, if it claims one.
        lost_start_s: What comes before the first frame that can be decoded, as in a recording begun mid-stream.
    """

    def __init__(self, path: VideoPath) -> None:
        self.path = path
        self.clock = Clock()
        self.frame_count = 0
        self.damaged_packets = 0
        self.restarts: list[int] = []
        self.declared_s: float | None = None
        self.lost_start_s = 0.0

    def frames(self, start_s: float = 0.0) -> Iterator[Frame]:
        """Every displayed frame. With ``start_s``, it seeks to the keyframe before that time, with no proof."""
        with open_video(self.path) as (container, stream):
            self.declared_s = declared_duration_s(container, stream)
            tick_s = float(stream.time_base or 0)
            usual_s = usual_length_s(stream)
            # AVI stores no display times. Its decoding times rise in display order, and FFmpeg's guesses do not.
            by_decoding_time = container.format.name == "avi"

            def place(picture: av.VideoFrame) -> float:
                stamp = picture.dts if by_decoding_time else picture.pts
                length_s = usual_s if by_decoding_time else picture.duration * tick_s or usual_s
                return round(self.clock.place(None if stamp is None else stamp * tick_s, length_s), 6)

            track = Track(container, stream)
            display = None
            if start_s > 0:
                first = next(track.frames(), None)
                if first is not None:
                    display = Display(stream, first)
                    place(first)
                    self.clock = Clock(self.clock.origins_s)
                    container.seek(int((self.clock.origins_s[0] + start_s) / tick_s), stream=stream)
            self.restarts = track.restarts
            for picture in track.frames():
                display = display or Display(stream, picture)
                frame = Frame(place(picture), -1 if start_s > 0 else self.frame_count, picture, display)
                check_frame_size(self.path, *frame.size)
                check_duration(self.path, frame.time_s)
                self.frame_count += 1
                self.damaged_packets = track.damaged_packets
                if self.frame_count == 1 and track.first_stamp_s is not None and not by_decoding_time:
                    self.lost_start_s = max(0.0, round(self.clock.origins_s[0] - track.first_stamp_s, 6))
                yield frame
            self.damaged_packets = track.damaged_packets
        if display is None:
            raise TempRelError(f"{self.path}: no frame of it can be decoded. Check that it plays in a video player.")

    def samples(self, fps: float, start_s: float = 0.0, end_s: float = math.inf) -> Iterator[Frame]:
        """The frame on screen at each tick of ``fps``, from ``start_s`` and before ``end_s``, each frame once."""
        given_s = -math.inf
        if index := read_index(self.path):
            self.declared_s = index.declared_s
            with suppress(IndexMismatchError):
                for frame in seek_frames(self.path, index, index.sample(fps, start_s, end_s)):
                    given_s = frame.time_s
                    yield frame
                self.frame_count, self.clock = len(index.times_s), Clock([index.origin_s], index.duration_s)
                return
        for frame in at_ticks(_timed(self), fps, start_s, end_s):
            if frame.time_s > given_s + TIME_TOLERANCE_S:
                yield frame


def _timed(decoder: Decoder, start_s: float = 0.0) -> Iterator[tuple[float, float, Frame]]:
    return ((frame.time_s, decoder.clock.end_s, frame) for frame in decoder.frames(start_s))


def sample_frames(path: VideoPath, fps: float, *, start_s: float = 0.0) -> Iterator[Frame]:
    """The frame on screen at each tick of ``fps``, each frame at most once.

    Args:
        path: A local video file.
        fps: Ticks a second.
        start_s: The first tick. It is reached by seeking in any file, so use it for backgrounds and never for scoring.
    """
    return at_ticks(_timed(Decoder(path), start_s), fps, start_s)


def frames_at(path: VideoPath, times_s: Iterable[float]) -> Iterator[Frame]:
    """The frame on screen at each time, in order of time. Only what those frames need is decoded, where it can be."""
    times_s, given = sorted(times_s), 0
    if index := read_index(path):
        frame_indices, repeats = np.unique(on_screen(index.times_s, times_s), return_counts=True)
        with suppress(IndexMismatchError):
            for frame, times in zip(seek_frames(path, index, frame_indices), repeats, strict=True):
                given += times
                yield from [frame] * times
            return
    frames = Decoder(path).frames()
    frame, later = next(frames), next(frames, None)
    for time_s in times_s[given:]:
        while later is not None and later.time_s <= time_s + TIME_TOLERANCE_S:
            frame, later = later, next(frames, None)
        yield frame


def probe(path: VideoPath) -> VideoInfo:
    """Describe a video from its header and first frame. Without a length in the header, its packets are counted."""
    with open_video(path) as (container, stream):
        declared_s, has_audio = declared_duration_s(container, stream), main_audio(container) is not None
    width, height = next(Decoder(path).frames()).size
    return VideoInfo(declared_s or packet_span(path)[0], width, height, has_audio)


def packet_span(path: VideoPath, enough_s: float = math.inf) -> tuple[float, int]:
    """The seconds from the first video packet to the last, and their number, without decoding.

    Reading stops once the span passes ``enough_s``.
    """
    first_s, last_s, count = math.inf, -math.inf, 0
    with open_video(path) as (container, stream):
        for packet in Track(container, stream).packets():
            if packet.pts is None or packet.is_discard:
                continue
            time_s = float(packet.pts * packet.time_base)
            first_s, last_s, count = min(first_s, time_s), max(last_s, time_s), count + 1
            if last_s - first_s > enough_s:
                break
    return max(0.0, last_s - first_s), count
