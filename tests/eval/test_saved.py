"""``results_1`` holds results that TempRel 0.1.0 saved, the JSON that it printed for them, and their input."""

import json
import resource
import tempfile
from pathlib import Path

import pytest

from temprel.errors import TempRelError
from temprel.eval import results
from temprel.eval.evaluate import evaluate
from temprel.eval.merge import merge
from temprel.eval.metrics import METRICS

FOLDER = Path(__file__).with_name("results_1")
PRINTED = json.loads((FOLDER / "board.json").read_text())


def run_again(**options):
    data, picks = FOLDER / "items.jsonl", FOLDER / "mine.jsonl"
    return evaluate(data, ["crest", "topk"], 2, predictions=picks, baseline="topk", sweep_k=True, **options)


@pytest.mark.parametrize("board_of", [lambda: merge(FOLDER / "saved.parquet", baseline="topk"), run_again])
def test_format_1_opens_with_the_figures_that_it_printed_and_a_new_run_gives_the_same(board_of):
    board = board_of()
    names = ("selector", "k", "regime", "n", "difference", *METRICS, *(f"{name}_n" for name in METRICS))
    for ours, theirs in zip(board.to_dict()["rows"], PRINTED["rows"], strict=True):
        assert [ours[name] for name in names] == pytest.approx([theirs[name] for name in names])
    assert [(need.selector, need.k) for need in board.frames_needed(0.8)] == [
        (need["selector"], need["k"]) for need in PRINTED["frames_needed"]
    ]
    assert (board.row("mine", 2).missing, board.provenance.digest) == (1, PRINTED["provenance"]["digest"])


def test_format_1_merges_with_new_results_and_is_saved_anew(tmp_path):
    merge(FOLDER / "saved.parquet", run_again(max_scored=["50%", "100%"])).save(tmp_path / "new.parquet")
    board = merge(tmp_path / "new.parquet")
    assert set(board.selectors) == {"mine", "uniform", "crest", "topk", "oracle", "crest@50%", "topk@50%"}
    assert board.row("crest", 2).frames_scored == 100
    assert merge(FOLDER / "saved.parquet").row("crest", 2).frames_scored is None


@pytest.mark.parametrize("spooled", [False, True])
def test_a_full_disk_names_the_place(board, tmp_path, monkeypatch, spooled):
    monkeypatch.setattr(results, "_BYTES_IN_MEMORY", 1)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limits[1]))
    try:
        with pytest.raises(TempRelError) as caught:
            merge(board, board) if spooled else board.save(tmp_path / "out.parquet")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert str(caught.value).startswith(tempfile.gettempdir() if spooled else str(tmp_path / "out.parquet"))
    assert ("TMPDIR" in str(caught.value)) == spooled
    assert not list(tmp_path.iterdir())
