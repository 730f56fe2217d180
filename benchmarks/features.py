"""Caps, tables, plots, reports and summaries, by command and in Python, at a usual size and at ten times that.

Usage: ``python -m benchmarks.features``, with ``TEMPREL_SAMPLES`` set.
"""

import os
from collections.abc import Iterator
from tempfile import TemporaryDirectory

import temprel
from benchmarks import summary_videos
from benchmarks.timing import best_seconds, command_cost, print_row
from temprel.cache import clear_cache

CAPS = ["5%", "10%", "25%", "100%"]


def times_s(folder: str, times: int) -> Iterator[tuple[str, float, float]]:
    """Each piece of work, with its seconds by command and in Python."""
    data, saved = f"{folder}/data", f"{folder}/saved.parquet"
    temprel.generate(data, tiers="signals", splits="test", regimes="moment", items=500 * times, seed=44)
    capped = ["--selector", "summit", "--selector", "crest", "-k", 8, "--max-scored", "/".join(CAPS)]
    works = {
        "Two selectors under four caps, 500 items": (
            ["eval", data, *capped, "--save", saved],
            lambda: temprel.evaluate(data, ["summit", "crest"], 8, max_scored=CAPS).rows,
        ),
        "A LaTeX table of those results": (
            ["merge", saved, "--format", "latex"],
            lambda: temprel.format_board(temprel.merge(saved), "latex"),
        ),
        "A plot of them": (
            ["merge", saved, "--plot", f"{folder}/a.pdf"],
            lambda: temprel.plot(temprel.merge(saved), "scored", f"{folder}/b.pdf"),
        ),
        "Their report": (
            ["merge", saved, "--data", data, "--report", f"{folder}/a.html"],
            lambda: temprel.write_report(temprel.merge(saved), f"{folder}/b.html", data),
        ),
        "`--per-item`; `to_pandas(per_item=True)`": (
            ["merge", saved, "--per-item", f"{folder}/a.jsonl"],
            lambda: temprel.merge(saved).to_pandas(per_item=True),
        ),
    }
    for work, (words, call) in works.items():
        yield work, command_cost(*words).seconds, best_seconds(call, 2 if times == 1 else 1)

    video, end_s = summary_videos.build("camera", summary_videos.folder(), 1)[0], 180 * times
    clear_cache()
    cli_s = command_cost("select", video, "--end", end_s).seconds
    clear_cache()
    yield "`select` without a query, 3 minutes", cli_s, best_seconds(lambda: temprel.select_video(video, end_s=end_s))


def main() -> None:
    with TemporaryDirectory() as folder:
        os.environ["TEMPREL_CACHE"] = f"{folder}/cache"
        usual, large = (list(times_s(f"{folder}/{times}", times)) for times in (1, 10))
    for (work, *small_s), (_, *large_s) in zip(usual, large, strict=True):
        ours, baseline = (f"{cli_s:.1f} s; {python_s:.2f} s in Python" for cli_s, python_s in (large_s, small_s))
        print_row(f"{work}: ten times that", ours, baseline, large_s[0] / small_s[0], "at most 12x")


if __name__ == "__main__":
    main()
