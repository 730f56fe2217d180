"""Time and peak memory at the default number of signal items and at ten times that.

Each command runs in a process of its own, on one worker, so that its peak is that of the whole job.
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import print_row
from temprel.generators.presets import PRESETS
from temprel.generators.regimes import REGIMES

_TIMES = 10


def cost(*words: str) -> tuple[float, float]:
    """The CPU seconds and peak resident megabytes of a ``temprel`` command."""
    with subprocess.Popen([sys.executable, "-m", "temprel", *words], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"temprel {' '.join(words)} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def costs(folder: Path, items: int) -> dict[str, tuple[float, float]]:
    """Generate and evaluate ``items`` test signal items of each regime."""
    sizes = ("--tier", "signals", "--split", "test", "--items", str(items))
    return {
        "generate": cost("generate", "--out", str(folder), *sizes, "--workers", "1"),
        "eval --selector crest": cost("eval", str(folder), "--selector", "crest", "--workers", "1"),
    }


def main() -> None:
    """Print two rows for each command."""
    items = PRESETS["default"].signal_items["test"]
    with TemporaryDirectory() as scratch:
        usual, large = (costs(Path(scratch) / str(times), times * items) for times in (1, _TIMES))
    total = items * len(REGIMES)
    for command, (usual_s, usual_mb) in usual.items():
        large_s, large_mb = large[command]
        work, baseline = f"`{command}`, {_TIMES * total:,} signal items", f"for {total:,}"
        print_row(
            f"{work}: CPU time", f"{large_s:.1f} s", f"{usual_s:.1f} s {baseline}", large_s / usual_s, "12x at most"
        )
        print_row(
            f"{work}: peak memory", f"{large_mb:.0f} MB", f"{usual_mb:.0f} MB {baseline}", large_mb / usual_mb, "flat"
        )


if __name__ == "__main__":
    main()
