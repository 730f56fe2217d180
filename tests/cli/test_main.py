import json
import subprocess
import sys

import pytest

SELECTORS = """
import ctypes, subprocess, sys

def chatty(candidates, k):
    subprocess.run([sys.executable, "-S", "-c", "print('chatter')"])
    return [0]

def crash(candidates, k):
    return ctypes.string_at(0)
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "my.py").write_text(SELECTORS)
    item = {"id": "a", "evidence": [{"clue": 0, "start_s": 0, "end_s": 1}], "fps": 1, "relevance": [1, 0]}
    (tmp_path / "items.jsonl").write_text(json.dumps(item))
    command = [sys.executable, "-m", "temprel", "eval", tmp_path / "items.jsonl", "-k", "1", "--json"]
    return lambda name, workers: subprocess.run(
        [*command, "--selector", f"{tmp_path}/my.py:{name}", "--workers", workers], capture_output=True, text=True
    )


@pytest.mark.parametrize("workers", "12")
def test_what_a_selectors_subprocess_prints_stays_out_of_the_result(run, workers, tmp_path):
    result = run("chatty", workers)
    assert "my.py:chatty" in {row["selector"] for row in json.loads(result.stdout)["rows"]}
    assert "chatter" in result.stderr
    assert str(tmp_path) not in result.stdout


@pytest.mark.parametrize("workers", "12")
def test_a_selector_that_crashes_is_named(run, workers):
    result = run("crash", workers)
    assert result.returncode != 0
    assert "Segmentation fault" in result.stderr and 'my.py", line 9 in crash' in result.stderr
    assert "memory" not in result.stderr
