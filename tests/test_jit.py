import os
import subprocess
import sys

import pytest

SCRIPT = "from temprel.jit import compiled\n\n@compiled\ndef twice(x):\n    return 2 * x\n\nprint(twice(21))\n"
FULL_DISK = "import resource, signal\nsignal.signal(signal.SIGXFSZ, signal.SIG_IGN)\n"
FULL_DISK += "resource.setrlimit(resource.RLIMIT_FSIZE, (8, 8))\n"


def run(folder):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.run([sys.executable, folder / "loop.py"], env=environment, capture_output=True, text=True).stdout


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_a_truncated_cache_is_compiled_again_and_mended(tmp_path, pattern):
    (tmp_path / "loop.py").write_text(SCRIPT)
    assert run(tmp_path) == "42\n"
    (entry,) = tmp_path.rglob(pattern)
    os.truncate(entry, 10)
    assert run(tmp_path) == "42\n"
    assert entry.stat().st_size > 100


def test_a_cache_that_cannot_be_written_costs_only_time(tmp_path):
    (tmp_path / "loop.py").write_text(FULL_DISK + SCRIPT)
    assert run(tmp_path) == "42\n"
    assert not list(tmp_path.rglob("*.nbc"))
