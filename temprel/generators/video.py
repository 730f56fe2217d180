"""A plan as an H.264 MP4 with AAC sound."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import av

from temprel.generators.canvas import Pixels
from temprel.generators.footage import FootageSource
from temprel.generators.picture import pictures
from temprel.generators.plan import Plan
from temprel.generators.sound import SAMPLE_RATE_HZ, Samples, sound_seconds

# On flat art that only slides, this matches the SSIM of `veryfast` at CRF 23 in half the time (benchmarks/render.py).
X264_OPTIONS = {"preset": "superfast", "crf": "26.5", "x264-params": "bframes=0"}
_AAC_OPTIONS = {"aac_coder": "fast", "cutoff": "4000"}
# FFmpeg's number for BT.601 (SMPTE 170M), the matrix that the canvas uses. Untagged, players would guess by size.
_BT601 = 6


def render_video(plan: Plan, path: Path, footage: Sequence[FootageSource] = ()) -> None:
    """Write a plan's video to ``path``, on one core and in memory that does not grow with its length."""
    encode(plan, pictures(plan, footage), sound_seconds(plan), path)


def encode(
    plan: Plan, frames: Iterable[Pixels], sound: Iterable[Samples], path: Path, x264: Mapping[str, str] = X264_OPTIONS
) -> None:
    """Encode packed I420 frames, and sound given a second at a time."""
    with av.open(str(path), "w", format="mp4", options={"movflags": "+faststart"}) as container:
        video = container.add_stream("libx264", plan.video_fps, dict(x264))
        assert isinstance(video, av.VideoStream)
        codec = video.codec_context
        codec.width, codec.height, codec.pix_fmt, codec.colorspace = plan.width, plan.height, "yuv420p", _BT601
        # One thread gives the same bytes on any number of cores.
        codec.thread_count = 1
        audio = container.add_stream("aac", SAMPLE_RATE_HZ, dict(_AAC_OPTIONS), layout="mono", bit_rate=16_000)
        seconds = iter(sound)
        for index, packed in enumerate(frames):
            if index % plan.video_fps == 0:
                block = av.AudioFrame.from_ndarray(next(seconds)[None], format="fltp", layout="mono")
                block.sample_rate, block.pts = SAMPLE_RATE_HZ, index // plan.video_fps * SAMPLE_RATE_HZ
                container.mux(audio.encode(block))
            frame = av.VideoFrame.from_numpy_buffer(packed, format="yuv420p")
            frame.pts = index
            container.mux(video.encode(frame))
        container.mux(video.encode(None))
        container.mux(audio.encode(None))
