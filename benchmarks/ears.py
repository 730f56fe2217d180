"""EARS's curves beside a single-pass OpenCV baseline, and the memory that a two-hour 720p file takes.

Usage: ``python -m benchmarks.ears [VIDEO...]``. The two-hour run takes minutes, so it needs ``--two-hours``;
without that flag the same check runs on five minutes.
"""

import argparse
import os
import tempfile
from itertools import islice
from pathlib import Path

import av
import cv2
import numpy as np

from benchmarks.timing import best_seconds, command_cost, print_row
from temprel.cache import clear_cache
from temprel.measure.video import measure_video
from temprel.media.container import find_videos
from temprel.media.decode import sample_frames

FPS = 4
# Frames that are not sampled are dropped at once, so a higher rate would cost time but not memory.
LONG_FPS = 5


def baseline_curves(path: Path, frame_indices: set[int]) -> tuple[list[float], list[float]]:
    """One pass with OpenCV, which converts only the sampled frames, and one over the sound."""
    capture = cv2.VideoCapture(str(path))
    motion, previous, index = [], None, 0
    while capture.grab():
        if index in frame_indices:
            grey = cv2.resize(cv2.cvtColor(capture.retrieve()[1], cv2.COLOR_BGR2GRAY), None, fx=0.25, fy=0.25)
            if previous is None:
                motion.append(0.0)
            else:
                flow = cv2.calcOpticalFlowFarneback(previous, grey, None, 0.5, 3, 15, 3, 5, 1.2, 0)
                motion.append(float(np.hypot(flow[..., 0], flow[..., 1]).mean()))
            previous = grey
        index += 1
    capture.release()
    with av.open(path) as container:
        if not container.streams.audio:
            return motion, []
        rate = container.streams.audio[0].cctx.rate
        mono = np.concatenate([sound.to_ndarray().mean(axis=0) for sound in container.decode(audio=0)])
    return motion, [float(np.abs(mono[start : start + rate]).mean()) for start in range(0, len(mono), rate)]


def compare_speed(videos: list[Path]) -> None:
    def ours() -> list:
        clear_cache()
        return [measure_video(video, fps=FPS) for video in videos]

    measured = ours()

    def baseline() -> list:
        return [baseline_curves(video, set(m.frame_indices)) for video, m in zip(videos, measured, strict=True)]

    worst = min(np.corrcoef(m.motion, motion)[0, 1] for m, (motion, _) in zip(measured, baseline(), strict=True))
    ours_s, baseline_s = best_seconds(ours, 3), best_seconds(baseline, 3)
    footage_s = sum(m.duration_s for m in measured)
    work = f"EARS's curves, {len(videos)} videos, {footage_s:.0f} s in all"
    print_row(work, f"{ours_s:.2f} s", f"{baseline_s:.2f} s (OpenCV, one pass)", baseline_s / ours_s, "2x")
    print_row("Lowest correlation of a motion curve with the baseline's", f"{worst:.3f}", target="0.98")


def write_long_video(source: Path, path: Path, minutes: int) -> None:
    """Repeat ten seconds of footage at 720p, with sound, encoding them only once."""
    piece = path.with_name("piece.mp4")
    with av.open(piece, "w") as container:
        video = container.add_stream("libx264", LONG_FPS, {"preset": "veryfast", "bf": "0"}, width=1280, height=720)
        audio = container.add_stream("aac", 48_000, layout="mono")
        for frame in islice(sample_frames(source, LONG_FPS), 10 * LONG_FPS):
            container.mux(video.encode(av.VideoFrame.from_ndarray(frame.rgb((1280, 720)))))
        noise = np.random.default_rng(0).normal(0, 0.1, (1, 480_000)).astype(np.float32)
        sound = av.AudioFrame.from_ndarray(noise, "fltp", "mono")
        sound.sample_rate = 48_000
        container.mux([*video.encode(), *audio.encode(sound), *audio.encode()])
    with av.open(piece) as container, av.open(path, "w") as long:
        streams = [long.add_stream_from_template(stream) for stream in container.streams]
        for repeat in range(minutes * 6):
            container.seek(0)
            for packet in container.demux():
                if packet.dts is not None and 0 <= packet.dts * packet.time_base < 10:
                    packet.pts = packet.dts = packet.dts + int(10 * repeat / packet.time_base)
                    packet.stream = streams[packet.stream.index]
                    long.mux(packet)


def measure_memory(source: Path, folder: Path, minutes: int) -> None:
    path = folder / "long.mp4"
    write_long_video(source, path, minutes)
    cost = command_cost("select", path, "--selector", "ears", "--out", folder / "picks")
    work = f"Peak memory of `select --selector ears --out`, {minutes} minutes of 720p at {LONG_FPS} fps"
    print_row(work, f"{cost.peak_mb:.0f} MB, in {cost.seconds:.0f} s", target="500 MB for two hours")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", nargs="*", type=Path)
    parser.add_argument("--two-hours", action="store_true")
    arguments = parser.parse_args()
    if not arguments.videos and "TEMPREL_SAMPLES" not in os.environ:
        parser.error("name some videos, or set TEMPREL_SAMPLES")
    videos = find_videos(arguments.videos or [Path(os.environ["TEMPREL_SAMPLES"], "videos")])
    with tempfile.TemporaryDirectory() as folder:
        os.environ["TEMPREL_CACHE"] = str(Path(folder, "cache"))
        compare_speed(videos)
        measure_memory(videos[0], Path(folder), 120 if arguments.two_hours else 5)


if __name__ == "__main__":
    main()
