"""Signal generation, and the start-up of the package and its command.

Usage: python -m benchmarks.signals
"""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import temprel
from benchmarks.timing import best_seconds, print_row

ITEMS = 1500


def main() -> None:
    command = str(Path(sys.executable).with_name("temprel"))
    run = partial(subprocess.run, check=True, capture_output=True)
    with tempfile.TemporaryDirectory() as folder:
        options = ["--tier", "signals", "--split", "test", "--items", str(ITEMS), "--duration", "900", "--seed", "41"]
        ways = {
            "CLI": lambda: run([command, "generate", "--out", f"{folder}/cli", *options]),
            "Python": lambda: temprel.generate(
                f"{folder}/api", tiers=["signals"], splits=["test"], items=ITEMS, duration_s=900, seed=42
            ),
        }
        for way, work in ways.items():
            rate = 4 * ITEMS / best_seconds(work)
            print_row(f"Generating {4 * ITEMS:,} signal items of 15 min, {way}", f"{rate:.0f} items/s", target="500")
        seconds = best_seconds(lambda: run([command, "generate", "--out", f"{folder}/default"]))
        print_row("`temprel generate`, both tiers", f"{seconds:.0f} s", target="about 60 s")
    starts = {"`temprel --help`": [command, "--help"], "`import temprel`": [sys.executable, "-c", "import temprel"]}
    for name, words in starts.items():
        print_row(name, f"{best_seconds(partial(run, words), repeats=3):.2f} s", target="0.3 s")


if __name__ == "__main__":
    main()
