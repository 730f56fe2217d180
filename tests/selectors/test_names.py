"""What rows are called."""

import functools
import hashlib
from pathlib import Path

import numpy as np
import pytest

import temprel
from temprel.selectors.registry import resolve, resolve_sweep
from temprel.selectors.spec import without_local_paths

SOURCE = b"def pick(candidates, k, weights='', step=1):\n    return [step]\n"


@pytest.mark.parametrize(
    ("text", "shared"),
    [
        ("/home/me/my.py:pick", "my.py:pick"),
        ("~/my code/lr=0.1/my.py:pick:a=1/2", "my.py:pick:a=1/2"),
        ("/home/o'neil/my.py:pick", "my.py:pick"),
        (r"C:\Users\me\my.py:pick", "my.py:pick"),
        ("/a/my.py:pick:weights='/home/me/w.npz',b='runs/a.npz'", "my.py:pick:weights='w.npz',b='runs/a.npz'"),
        ("a/my.py:pick", "a/my.py:pick"),
        ("nms:gap_s=2/5", "nms:gap_s=2/5"),
    ],
)
def test_absolute_paths_are_cut(text, shared):
    assert without_local_paths(text) == shared


def test_a_file_is_recorded_by_name_and_digest(tmp_path):
    (tmp_path / "my.py").write_bytes(SOURCE)
    selector = resolve(f"{tmp_path}/my.py:pick:weights='{tmp_path}/w.npz'")
    assert (selector.spec, selector.name) == ("my.py:pick:weights='w.npz'", "my.py:pick")
    assert selector.recorded_parameters == {"weights": "w.npz", "step": 1}
    assert selector.source_sha256 == hashlib.sha256(SOURCE).hexdigest()
    assert resolve("crest").source_sha256 is None
    assert resolve(lambda candidates, k: []).source_sha256 == hashlib.sha256(Path(__file__).read_bytes()).hexdigest()


def test_names_for_rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("lr=0.1").mkdir()
    Path("lr=0.1/my.py").write_bytes(SOURCE)
    assert resolve("lr=0.1/my.py:pick").spec == "lr=0.1/my.py:pick"
    assert resolve("Ours (fast)=lr=0.1/my.py:pick:step=2").spec == "Ours (fast)"
    assert [s.spec for s in resolve_sweep("Ours=crest:rho=0.3/1,decay=false")] == ["Ours:rho=0.3", "Ours:rho=1"]
    assert [s.spec for s in resolve_sweep({"A": "topk", "B": lambda candidates, k: []})] == ["A", "B"]


def test_different_functions_never_share_a_row(items_file):
    def uniform(candidates, k, note=""):
        return [len(note) % 2]

    partials = [functools.partial(uniform, note="x" * length) for length in (50, 51)]
    board = temprel.evaluate(items_file, [uniform, *partials, {"crest": "topk"}, "crest"], 1)
    long_name = "uniform:note=" + "x" * 40
    assert set(board.selectors) == {"uniform", "uniform#2", long_name, f"{long_name}#2", "crest", "crest#2", "oracle"}
    alone = temprel.evaluate(items_file, "crest", 1)
    np.testing.assert_array_equal(board.values("uniform", 1), alone.values("uniform", 1))
