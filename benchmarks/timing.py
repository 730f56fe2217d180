"""Timing and printing shared by the benchmarks."""

import time
from collections.abc import Callable

HEADER = "| Work | TempRel | Baseline | Ratio | Target |\n|---|---|---|---|---|"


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
