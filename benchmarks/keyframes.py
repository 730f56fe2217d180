"""``select`` on long videos in which little happens: a first answer, a second, the pictures, and memory.

Usage: ``python -m benchmarks.keyframes [--earlier COMMAND]``, with ``TEMPREL_SAMPLES`` set.
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import temprel
from benchmarks import summary_videos
from benchmarks.timing import best_seconds, command_cost, print_row
from benchmarks.usual_loop import UsualLoop
from temprel.cache import clear_cache
from temprel.media.decode import Decoder
from temprel.scorers.registry import load_scorer

SEED = 1


def pictures(video: Path) -> None:
    keyframes = temprel.select_video(video, 8, selector="uniform")
    wanted = {frame.frame_index for frame in keyframes}

    def in_order() -> None:
        for frame in Decoder(video).frames():
            if frame.frame_index in wanted:
                frame.image()
            if frame.frame_index == max(wanted):
                return

    ours_s, in_order_s = best_seconds(keyframes.images, 3), best_seconds(in_order)
    baseline = f"{in_order_s:.1f} s (decoding in order, as 0.1.0 does)"
    print_row("`images()`: 8 frames of half an hour of H.264", f"{ours_s:.2f} s", baseline, in_order_s / ours_s, "20x")


def second_question(video: Path, out: Path, earlier: str | None) -> None:
    def seconds(*command: str) -> float:
        def ask(query: str) -> None:
            words = [*command, "select", video, "--query", query, "--out", out / Path(command[0]).name]
            subprocess.run(words, check=True, capture_output=True)

        ask("a bar chart")
        return min(best_seconds(lambda query=query: ask(query)) for query in ("a list", "a title"))

    work, ours_s = "A second question about `lecture.mkv`, with `--out`", seconds(sys.executable, "-m", "temprel")
    if earlier is None:
        print_row(work, f"{ours_s:.1f} s", target="half of 0.1.0's time")
    else:
        earlier_s = seconds(*shlex.split(earlier))
        print_row(work, f"{ours_s:.1f} s", f"{earlier_s:.1f} s (0.1.0)", earlier_s / ours_s, "2x")


def memory(video: Path) -> None:
    def peak_mb(*words: str) -> float:
        clear_cache()
        return command_cost("select", video, *words).peak_mb

    for what, words in (("a summary", ()), ("a query", ("--query", "a person"))):
        short, whole = peak_mb(*words, "--end", "3:00"), peak_mb(*words)
        print_row(f"Peak memory of {what}, 30 minutes", f"{whole:.0f} MB", f"{short:.0f} MB (3 minutes)", target="flat")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--earlier", metavar="COMMAND", help="The temprel command of release 0.1.0, to compare with.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["TEMPREL_CACHE"] = f"{folder}/cache"
        lecture, camera = (
            summary_videos.build(kind, summary_videos.folder(), SEED)[0] for kind in ("lecture", "camera")
        )
        scorer = load_scorer()
        usual = UsualLoop(scorer.name)
        usual.compare("a 1080p lecture with an inset", lecture, "a bar chart", scorer, "10x")
        usual.compare("half an hour of a still camera", camera, "a woman", scorer, "10x")
        pictures(camera)
        memory(camera)
        second_question(Path(os.environ["TEMPREL_SAMPLES"], "long/lecture.mkv"), Path(folder), options.earlier)


if __name__ == "__main__":
    main()
