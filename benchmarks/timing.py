"""Timing and printing shared by the benchmarks."""

import subprocess
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

HEADER = "| Work | TempRel | Baseline | Ratio | Target |\n|---|---|---|---|---|"

# A child's peak memory starts at the size of its parent, so a small process in between runs the command and reports.
_REPORTER = """
import resource, subprocess, sys, time
start_s = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start_s, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Cost(NamedTuple):
    """Wall time, and the peak resident memory of the largest process."""

    seconds: float
    peak_mb: float


def command_cost(*words: object) -> Cost:
    """Run ``temprel`` with these arguments."""
    command = [sys.executable, "-c", _REPORTER, sys.executable, "-m", "temprel", *map(str, words)]
    seconds, peak = map(float, subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.split())
    return Cost(seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6)


def best_seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The shortest wall time of ``repeats`` calls."""
    times_s = []
    for _ in range(repeats):
        start_s = time.perf_counter()
        work()
        times_s.append(time.perf_counter() - start_s)
    return min(times_s)


def print_row(work: str, ours: str, baseline: str = "", ratio: float | None = None, target: str = "") -> None:
    """Print one row of the table under ``HEADER``."""
    print(f"| {work} | {ours} | {baseline} | {'' if ratio is None else f'{ratio:.2f}x'} | {target} |", flush=True)
