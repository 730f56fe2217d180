"""Time ``temprel eval`` as a user runs it, at the default size and at ten times the items."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import temprel
from benchmarks.timing import HEADER, print_row

ITEMS_IN_A_REGIME = 500
REGIMES = 4


def run_eval(*arguments: object) -> tuple[float, float]:
    """The wall seconds of one command, and the peak megabytes of its largest process."""
    command = [sys.executable, "-m", "temprel", "eval", *map(str, arguments)]
    start_s = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - start_s, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def main() -> None:
    count = REGIMES * ITEMS_IN_A_REGIME
    with tempfile.TemporaryDirectory() as folder:
        tiny, usual, tenfold = (Path(folder, name) for name in ("tiny", "usual", "tenfold"))
        for out, items in ((tiny, 2), (usual, ITEMS_IN_A_REGIME), (tenfold, 10 * ITEMS_IN_A_REGIME)):
            temprel.generate(out, tiers=["signals"], splits=["test"], items=items)
        # The first run after an install compiles Numba's loops and caches them.
        run_eval(tiny)

        print(HEADER)
        every_s, _ = run_eval(usual)
        print_row(f"Leaderboard: {count:,} items, every selector, K = 8 and 32", f"{every_s:.1f} s", target="20 s")
        usual_s, usual_mb = run_eval(usual, "--selector", "crest")
        print_row("`eval --selector crest`", f"{usual_s:.1f} s", target="3 s")
        large_s, large_mb = run_eval(tenfold, "--selector", "crest")
        work = f"The same on {10 * count:,} items"
        print_row(f"{work}: time", f"{large_s:.1f} s", f"{usual_s:.1f} s", large_s / usual_s, "at most 12x")
        print_row(f"{work}: memory", f"{large_mb:.0f} MB", f"{usual_mb:.0f} MB", large_mb / usual_mb, "flat")


if __name__ == "__main__":
    main()
