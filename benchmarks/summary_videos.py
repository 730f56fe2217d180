"""Videos whose slides, visits and shots are known, built from a seed and the footage under ``TEMPREL_SAMPLES``.

``python -m benchmarks.summary_videos FOLDER SEED`` writes each beside a JSON file of its parts. ``summary`` was tuned
on even seeds. Odd seeds draw their shots from other footage.
"""

import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass
from itertools import cycle, islice
from pathlib import Path

import av
import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from temprel.files import atomic_path
from temprel.media.decode import frames_at

Pixels = NDArray[np.uint8]

ROOM = "videos/intel_one_by_one.mp4"
FILM = "long/big_buck_bunny.mp4"
# Model-labelled: each visit's clip starts, the person is in view from and until, and the clip ends.
VISITS_S = [(4, 6.5, 19.5, 21.5), (21.5, 22.8, 44.6, 47), (47, 50.5, 69.5, 72)]
VISITS_S += [(72, 74.6, 86.5, 90), (90, 92.6, 119.6, 122), (122, 123.6, 135.6, 139)]
# Model-labelled stretches without a cut.
SHOTS_S = [("videos/mdn_flower.webm", 0, 5), ("videos/mdn_friday.mp4", 0, 6), ("videos/intel_bottles.mp4", 2, 12)]
SHOTS_S += [("videos/intel_cars.mp4", 14, 19), (ROOM, 25, 35), ("long/tears_of_steel_clip.webm", 13, 21)]
SHOTS_S += [(FILM, *span) for span in [(16, 21), (48, 56), (80.2, 89.6), (104.2, 112.5), (127, 135), (149.2, 155.8)]]
SHOTS_S += [(FILM, *span) for span in [(156.1, 160.8), (169.7, 176), (214, 220.4), (232.6, 242), (243.6, 250.6)]]
SHOTS_S += [(FILM, *span) for span in [(270.5, 275.9), (285, 292), (340, 347), (381.3, 390.6), (452, 458.2)]]
SHOTS_S += [(FILM, 473, 480), (FILM, 581.1, 590)]
WORDS = (
    "index query table join cache lock commit replica shard schema page buffer latency cost plan scan hash tree log "
    "recovery cursor column storage throughput isolation snapshot write read memory disk network failure key value"
)


@dataclass(frozen=True)
class Part:
    """A time when the slide, visit or shot of this name is in full view. A name may come back."""

    name: str
    start_s: float
    end_s: float


def folder() -> Path:
    """Where the videos are kept between runs: ``TEMPREL_BENCHMARK_VIDEOS``, or else a temporary folder."""
    return Path(os.environ.get("TEMPREL_BENCHMARK_VIDEOS") or Path(tempfile.gettempdir(), "temprel-benchmark-videos"))


def build(kind: str, folder: Path, seed: int, *, draft: bool = False) -> tuple[Path, list[Part]]:
    """A ``lecture``, ``camera`` or ``edit`` video and its parts, built unless the folder has it. A draft has 2 fps."""
    path = folder / f"{kind}-{seed}{'-draft' * draft}.mp4"
    if not path.exists():
        script, fps = KINDS[kind]
        parts: list[Part] = []
        with atomic_path(path) as partial:
            _encode(partial, script(seed, 2 if draft else fps, parts), 2 if draft else fps)
            path.with_suffix(".json").write_text(json.dumps([asdict(part) for part in parts], indent=1))
    return path, [Part(**part) for part in json.loads(path.with_suffix(".json").read_text())]


def lecture(seed: int, fps: int, parts: list[Part]) -> Iterator[Pixels]:
    """Ten minutes at 1080p: 15 slides, three of them only one bullet more, with a cursor and people in an inset."""
    rng = np.random.default_rng([seed, 0])
    lengths_s = 6 + rng.dirichlet(np.ones(15)) * (600 - 6 * 15)
    width, height = [(320, 180), (384, 288), (480, 272)][rng.integers(3)]
    left, top = 1896 - width, int(rng.choice([184, 1056 - height]))
    people = [_yuv(rgb) for rgb in _footage("videos/mdn_friday.mp4", 0, 6, fps, (width, height))]
    inset = cycle(people + people[::-1])
    cursor, goal = np.array([900.0, 700.0]), np.array([900.0, 700.0])
    arrow = np.array([(0, 0), (0, 30), (8, 23), (13, 34), (17, 32), (13, 22), (22, 22)])
    count = 0
    for number, (slide, end_s) in enumerate(zip(_slides(rng), lengths_s.cumsum(), strict=True)):
        parts.append(Part(f"slide {number + 1}", count / fps, round(end_s * fps) / fps))
        while count < round(end_s * fps):
            picture, corner = slide.copy(), next(inset)
            for whole, small, scale in zip(_planes(picture), _planes(corner), (1, 2, 2), strict=True):
                whole[top // scale : (top + height) // scale, left // scale : (left + width) // scale] = small
            if rng.random() < 1 / (6 * fps):
                goal = rng.uniform((100, 200), (1400, 1000))
            cursor += (goal - cursor) * min(1, 3 / fps)
            cv2.fillPoly(picture[:1080], [(arrow + cursor).astype(np.int32)], (16,))
            count += 1
            yield picture


def _slides(rng: np.random.Generator) -> Iterator[Pixels]:
    themes = [("white", "black", "navy"), ("#20242c", "#e8e8e8", "#704020"), ("#f4efe0", "#404040", "#407050")]
    paper, ink, band = themes[rng.integers(3)]
    extended, charts = np.split(rng.choice(np.arange(1, 15, 2), 6, replace=False), 2)
    font, bullets, title = ImageFont.load_default(int(rng.integers(40, 56))), [], ""

    def phrase(most: int) -> str:
        return " ".join(rng.choice(WORDS.split(), rng.integers(2, most + 1))).capitalize()

    for number in range(15):
        if number in extended:
            bullets.append(phrase(4))
        else:
            title, bullets = phrase(3), [phrase(6) for _ in range(0 if number in charts else rng.integers(1, 5))]
        slide = Image.new("RGB", (1920, 1080), paper)
        draw = ImageDraw.Draw(slide)
        draw.rectangle((0, 0, 1920, 160), band)
        draw.text((80, 40), title, "white", ImageFont.load_default(72))
        for line, text in enumerate(bullets):
            draw.ellipse((120, 280 + 110 * line, 136, 296 + 110 * line), ink)
            draw.text((160, 260 + 110 * line), text, ink, font)
        for bar in range(5 * (number in charts)):
            draw.rectangle((200 + 220 * bar, rng.integers(280, 850), 350 + 220 * bar, 950), "#3070c0")
        yield _yuv(np.asarray(slide))


def camera(seed: int, fps: int, parts: list[Part]) -> Iterator[Pixels]:
    """Half an hour of an empty room, with sensor noise and light that drifts, and six people who visit it."""
    rng = np.random.default_rng([seed, 1])
    size = (768, 432)
    empty = [_yuv(rgb) for rgb in _footage(ROOM, 0, 4, fps, size)]
    idle = cycle(empty + empty[::-1])
    noise = rng.normal(0, 3, (16, *empty[0].shape)).round().astype(np.int16)
    waits_s = 10 + rng.dirichlet(np.ones(7)) * (1800 - 135 - 70)
    period_s, count = rng.uniform(900, 2400), 0

    def filmed(pictures: Iterable[Pixels]) -> Iterator[Pixels]:
        nonlocal count
        for picture in pictures:
            noisy = cv2.add(picture, noise[rng.integers(len(noise))], dtype=cv2.CV_8U)
            noisy[:432] = cv2.convertScaleAbs(noisy[:432], alpha=1 + 0.05 * np.sin(2 * np.pi * count / fps / period_s))
            count += 1
            yield noisy

    for visit, wait_s in zip(rng.permutation(6), waits_s, strict=False):
        yield from filmed(islice(idle, round(wait_s * fps)))
        start_s, comes_s, goes_s, end_s = VISITS_S[visit]
        parts.append(Part(f"visit {visit + 1}", count / fps + comes_s - start_s, count / fps + goes_s - start_s))
        yield from filmed(map(_yuv, _footage(ROOM, start_s, end_s, fps, size)))
    yield from filmed(islice(idle, 1800 * fps - count))


def edit(seed: int, fps: int, parts: list[Part]) -> Iterator[Pixels]:
    """Twelve shots, joined by cuts, dissolves, wipes, and fades through black and through white."""
    rng = np.random.default_rng([seed, 2])
    joins = ["black", *rng.permutation(["cut", *["dissolve", "wipe", "black"] * 3, "white"])]
    tail: list[Pixels] = []
    count = 0
    for join, shot in zip(joins, rng.permutation(np.arange(seed % 2, len(SHOTS_S), 2)), strict=True):
        pictures = list(_footage(*SHOTS_S[shot], fps, (640, 360)))
        overlap = len(tail) or fps
        head = [] if join == "cut" else pictures[:overlap]
        joined = list(_joined(join, tail, head, round(rng.uniform(0.3, 2) * fps)))
        body, tail = np.split(np.array(pictures[len(head) :]), [-round(rng.uniform(0.6, 1.4) * fps)])
        tail, count = list(tail), count + len(joined)
        if join == "cut":
            parts[-1] = Part(parts[-1].name, parts[-1].start_s, count / fps)
        parts.append(Part(f"shot {shot + 1}", count / fps, (count + len(body)) / fps))
        count += len(body)
        yield from map(_yuv, [*joined, *body])
    yield from map(_yuv, _joined("black", tail, [], fps))


def _joined(join: str, tail: list[Pixels], head: list[Pixels], pause: int) -> Iterator[Pixels]:
    if join == "cut":
        yield from tail
    elif join in ("black", "white"):
        plain = [np.full((360, 640, 3), 255 * (join == "white"), np.uint8)]
        yield from _joined("dissolve", tail, plain * len(tail), 0)
        yield from plain * pause
        yield from _joined("dissolve", plain * len(head), head, 0)
    else:
        for step, (going, coming) in enumerate(zip(tail, head, strict=True)):
            share = (step + 1) / (len(tail) + 1)
            wiped = np.hstack([coming[:, : round(640 * share)], going[:, round(640 * share) :]])
            yield wiped if join == "wipe" else cv2.addWeighted(going, 1 - share, coming, share, 0)


def _footage(name: str, start_s: float, end_s: float, fps: int, size: tuple[int, int]) -> Iterator[Pixels]:
    path = Path(os.environ["TEMPREL_SAMPLES"], name)
    return (frame.rgb(size) for frame in frames_at(path, np.arange(start_s, end_s, 1 / fps)))


def _yuv(rgb: Pixels) -> Pixels:
    return cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_I420)


def _planes(yuv: Pixels) -> tuple[Pixels, ...]:
    height, width = len(yuv) * 2 // 3, yuv.shape[1]
    return yuv[:height], *yuv[height:].reshape(2, height // 2, width // 2)


def _encode(path: Path, pictures: Iterable[Pixels], fps: int) -> None:
    """Ordinary H.264: x264's own keyframe interval, B-frames and quality."""
    with av.open(path, "w", format="mp4") as container:
        stream = container.add_stream("libx264", fps, {"preset": "veryfast"})
        for number, yuv in enumerate(pictures):
            frame = av.VideoFrame.from_numpy_buffer(yuv, "yuv420p")
            if number == 0:
                stream.cctx.width, stream.cctx.height = frame.width, frame.height
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


KINDS: dict[str, tuple[Callable[[int, int, list[Part]], Iterator[Pixels]], int]] = {
    "edit": (edit, 24),
    "camera": (camera, 10),
    "lecture": (lecture, 15),
}

if __name__ == "__main__":
    for name in KINDS:
        print(build(name, Path(sys.argv[1]), int(sys.argv[2]))[0])
