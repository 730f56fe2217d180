"""The main commands and their Python functions, at the default size.

Usage: python -m benchmarks.commands
"""

import subprocess
import sys
import tempfile
from functools import partial

import temprel
from benchmarks.timing import best_seconds, command_cost, print_row
from temprel.generators.regimes import REGIMES

ITEMS = 1200


def both_ways(work: str, cli_s: float, python_s: float, target: str) -> None:
    print_row(work, f"{cli_s:.1f} s; {python_s:.1f} s in Python", target=target)


def main() -> None:
    for name, words in (("temprel --help", ["-m", "temprel", "--help"]), ("import temprel", ["-c", "import temprel"])):
        seconds = best_seconds(partial(subprocess.run, [sys.executable, *words], check=True, capture_output=True), 3)
        print_row(f"`{name}`", f"{seconds:.2f} s", target="0.3 s")
    with tempfile.TemporaryDirectory() as folder:
        options = ["--tier", "signals", "--split", "test", "--items", ITEMS, "--duration", 900, "--seed", 41]
        arguments = {"tiers": ["signals"], "splits": ["test"], "items": ITEMS, "duration_s": 900, "seed": 42}
        cli = len(REGIMES) * ITEMS / command_cost("generate", "--out", f"{folder}/cli", *options).seconds
        python = len(REGIMES) * ITEMS / best_seconds(lambda: temprel.generate(f"{folder}/python", **arguments))
        print_row(
            f"{len(REGIMES) * ITEMS:,} signal items of 15 min",
            f"{cli:.0f} a second; {python:.0f} in Python",
            target="500",
        )

        data = f"{folder}/default"
        seconds = command_cost("generate", "--out", data, "--seed", 43).seconds
        print_row("`temprel generate`", f"{seconds:.0f} s", target="1.5x release 0.1.0's")
        # The first run after an install compiles Numba's loops and caches them.
        temprel.evaluate(data, split="validation", regimes="sparse")
        every_s = best_seconds(lambda: temprel.evaluate(data).rows)
        both_ways(
            "`temprel eval`: all selectors, 2,500 items",
            command_cost("eval", data).seconds,
            every_s,
            "1.5x release 0.1.0's",
        )
        crest_s = best_seconds(lambda: temprel.evaluate(data, "crest").rows)
        both_ways("`eval --selector crest`", command_cost("eval", data, "--selector", "crest").seconds, crest_s, "3 s")
        for name in ("validate", "audit"):
            python_s = best_seconds(partial(getattr(temprel, name), data))
            both_ways(f"`temprel {name}`", command_cost(name, data).seconds, python_s, "")


if __name__ == "__main__":
    main()
