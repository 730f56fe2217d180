"""The slides, visits and shots that ``summary`` finds, beside PySceneDetect and FFmpeg's filters, and its speed.

Usage: ``python -m benchmarks.summary [--seed N] [--only NAME]``. It needs ``TEMPREL_SAMPLES``, the program ``ffmpeg``
and ``pip install --no-deps scenedetect``. The first run also builds the videos, which takes a few minutes.
"""

import argparse
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import TypeVar

import numpy as np
import scenedetect

from benchmarks.summary_videos import FILM, KINDS, Part, build, folder
from benchmarks.timing import command_cost, print_row
from temprel import select_video
from temprel.cache import clear_cache
from temprel.media.decode import frames_at
from temprel.media.index import read_index

SLIDE_EDGES_S = [0, 20, 45, 115, 160, 190, 202, 292, 347, 382, 390, 450, 525, 565, 580, 600]
# Model-labelled: the first frame of each of the film's shots, by hard cuts alone, and then its end.
FILM_EDGES = """0
286 379 554 1146 1347 1457 1532 1667 1712 1764 1814 1920 2155 2195 2395 2495 2705 2832 2902 2964 3046 3514 3579 3745
3861 3896 3920 3990 4033 4070 4228 4267 4333 4464 4545 4613 4673 4698 4727 4797 4901 4943 4980 5014 5080 5132 5293
5308 5372 5431 5519 5580 5810 5845 6019 6049 6089 6129 6169 6209 6229 6269 6309 6349 6389 6489 6624 6671 6714 6754
6834 7014 7094 7132 7326 7501 7547 7614 7662 7733 7770 8025 8092 8155 8946 9010 9081 9149 9380 9421 9469 9508 9576
9585 9594 9720 9796 9851 9892 9988 10017 10082 10098 10126 10185 10235 10261 10304 10340 10410 10454 10469 10575 10613
10638 10843 11000 11313 11350 11525 11561 11613 11672 11729 13943 14315"""

Result = TypeVar("Result")


def videos(seed: int) -> Iterator[tuple[Path, list[Part]]]:
    samples = Path(os.environ["TEMPREL_SAMPLES"])
    yield from (build(kind, folder(), seed) for kind in KINDS)
    for name, edges_s in (("long/lecture.mkv", SLIDE_EDGES_S), (FILM, [int(at) / 24 for at in FILM_EDGES.split()])):
        yield samples / name, [Part(str(number), *span) for number, span in enumerate(pairwise(edges_s))]


def timed(work: Callable[..., Result], *arguments: object) -> tuple[Result, float]:
    start_s = time.perf_counter()
    return work(*arguments), time.perf_counter() - start_s


def described(path: Path, parts: list[Part], times_s: list[float]) -> str:
    """How many parts hold a pick, with how many frames, and how many of those are of one colour."""
    found = {part.name for part in parts for time_s in times_s if part.start_s <= time_s + 1e-3 < part.end_s}
    blank = sum(frame.grey((160, 90)).std() < 2 for frame in frames_at(path, times_s))
    return f"{len(found)} with {len(times_s)} frames" + (f", {blank} blank" if blank else "")


def pyscenedetect(path: Path, detector: scenedetect.SceneDetector) -> list[float]:
    """The middle of every scene that it finds at its default settings, however many that is."""
    scenes = scenedetect.detect(str(path), detector, start_in_scene=True)
    return [(start.seconds + end.seconds) / 2 for start, end in scenes]


def ffmpeg_filters(path: Path, k: int) -> tuple[list[float], list[float]]:
    """``thumbnail`` over K equal parts; and the middles between the K - 1 highest scores of ``scene``."""
    index = read_index(path)
    assert index is not None
    graph = (
        f"[0:v]scale=320:-2,split[a][b];[a]thumbnail={-(-len(index.times_s) // k)},showinfo[thumbnails];"
        "[b]select='gte(scene,0)',metadata=print:file=-[scores]"
    )
    outputs = [word for name in ("[thumbnails]", "[scores]") for word in ("-map", name, "-f", "null", os.devnull)]
    command = ["ffmpeg", "-nostdin", "-i", str(path), "-filter_complex", graph, *outputs]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    times_s, scores = np.array(re.findall(r"pts_time:(\S+)\s+lavfi.scene_score=(\S+)", run.stdout), float).T
    edges_s = np.sort([0, *times_s[np.argsort(-scores)[: k - 1]], index.duration_s])
    thumbnails_s = [float(time_s) for time_s in re.findall(r"showinfo.* pts_time:(\S+)", run.stderr)]
    return thumbnails_s, ((edges_s[1:] + edges_s[:-1]) / 2).tolist()


def compare(path: Path, parts: list[Part]) -> None:
    k = len(parts)
    clear_cache()
    ours, ours_s = timed(select_video, path, k)
    content, content_s = timed(pyscenedetect, path, scenedetect.ContentDetector())
    adaptive, adaptive_s = timed(pyscenedetect, path, scenedetect.AdaptiveDetector())
    thumbnail, scene = ffmpeg_filters(path, k)
    peers = {
        "PySceneDetect content": content,
        "adaptive": adaptive,
        "FFmpeg thumbnail": thumbnail,
        "scene": scene,
        "`uniform`": select_video(path, k, selector="uniform").times_s,
    }
    baselines = "; ".join(f"{name} {described(path, parts, times_s)}" for name, times_s in peers.items())
    automatic = described(path, parts, select_video(path, "auto").times_s)
    found = f"{described(path, parts, ours.times_s)}; `-k auto` {automatic}"
    print_row(f"`summary`, parts found of {k}, {path.name}", found, baselines, target="all, none blank")
    peer_s = min(content_s, adaptive_s)
    print_row(f"`summary`, {path.name}", f"{ours_s:.1f} s", f"{peer_s:.1f} s (PySceneDetect)", peer_s / ours_s, "2x")


def compare_memory(path: Path) -> None:
    clear_cache()
    short, whole = (command_cost("select", path, "--end", end_s).peak_mb for end_s in (180, 1800))
    print_row("Peak memory of `select`, 30 minutes", f"{whole:.0f} MB", f"{short:.0f} MB (3 minutes)", target="flat")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="Only the videos with this in their name.")
    arguments = parser.parse_args()
    if "TEMPREL_SAMPLES" not in os.environ:
        parser.error("set TEMPREL_SAMPLES")
    with tempfile.TemporaryDirectory() as cache:
        os.environ["TEMPREL_CACHE"] = cache
        for path, parts in videos(arguments.seed):
            if arguments.only in path.name:
                compare(path, parts)
                if path.name.startswith("camera"):
                    compare_memory(path)


if __name__ == "__main__":
    main()
