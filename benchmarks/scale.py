"""Time and peak memory at a usual size and at ten times that, on one worker, whose peak is then the whole job's.

Usage: python -m benchmarks.scale
"""

from tempfile import TemporaryDirectory

from benchmarks.timing import Cost, command_cost, print_row


def costs(folder: str, times: int) -> dict[str, Cost]:
    generate = ("generate", "--split", "test", "--workers", 1, "--out")
    video = ("--tier", "videos", "--regime", "extended", "--items", 1, "--duration", 360 * times)
    return {
        "`generate`, 20,000 signal items beside 2,000": command_cost(
            *generate, f"{folder}/signals", "--tier", "signals", "--items", 400 * times
        ),
        "`eval --selector crest` on those": command_cost(
            "eval", f"{folder}/signals", "--selector", "crest", "--workers", 1
        ),
        "`generate`, a video of 60 min beside 6": command_cost(*generate, f"{folder}/video", *video),
    }


def main() -> None:
    with TemporaryDirectory() as folder:
        usual, large = (costs(f"{folder}/{times}", times) for times in (1, 10))
    for work in usual:
        ours, baseline = (f"{cost.seconds:.1f} s, {cost.peak_mb:.0f} MB" for cost in (large[work], usual[work]))
        print_row(work, ours, baseline, large[work].seconds / usual[work].seconds, "at most 12x; flat memory")


if __name__ == "__main__":
    main()
