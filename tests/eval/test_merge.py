import json
from dataclasses import replace

import pytest

from temprel.errors import TempRelError
from temprel.eval import results as results_module
from temprel.eval.evaluate import evaluate
from temprel.eval.leaderboard import Leaderboard
from temprel.eval.merge import merge
from temprel.eval.results import Results
from tests.eval.toy_items import toy_items, write_lines


def with_scorer(board, scorer, revision):
    provenance = replace(board.provenance, scorer=scorer, scorer_revision=revision)
    return Leaderboard(Results.collect(board.results.batches(), board.runs, provenance))


def test_merged_files_equal_one_joint_run(cli, items_file, tmp_path):
    for name in ("crest", "topk"):
        cli("eval", items_file, "--selector", name, "-k", 4, "--save", tmp_path / name)
    merged = json.loads(cli("merge", tmp_path / "crest", tmp_path / "topk", "--baseline", "topk", "--json").stdout)
    joint = evaluate(items_file, ["crest", "topk"], k=4, baseline="topk").to_dict()
    assert merged["provenance"]["digest"] == joint["provenance"]["digest"]
    for ours, theirs in zip(merged["rows"], joint["rows"], strict=True):
        for name in theirs.keys() - {"ms_per_item"}:
            assert ours[name] == pytest.approx(theirs[name])


@pytest.mark.parametrize(("options", "field"), [({"tolerance_s": 1}, "tolerance_s"), ({"regimes": "far"}, "regimes")])
def test_other_settings_are_refused(board, items_file, options, field):
    with pytest.raises(TempRelError, match=f"Cannot merge: {field}"):
        merge(board, evaluate(items_file, "topk", k=2, **options))


def test_other_data_is_refused(board, tmp_path):
    with pytest.raises(TempRelError, match="digest"):
        merge(board, evaluate(write_lines(tmp_path / "items.jsonl", toy_items(8)), "topk"))


def test_scorers_must_agree_where_one_was_used(board):
    assert merge(board, with_scorer(board, "a", "1")).provenance.scorer == "a"
    for other, field in ((("b", "1"), "scorer is"), (("a", "2"), "scorer_revision")):
        with pytest.raises(TempRelError, match=field):
            merge(board, with_scorer(board, "a", "1"), with_scorer(board, *other))


def test_one_name_cannot_stand_for_different_picks(items_file):
    with pytest.raises(TempRelError, match="different picks"):
        merge(evaluate(items_file, lambda c, k: [0], k=1), evaluate(items_file, lambda c, k: [1], k=1))


def test_newer_and_foreign_files_are_refused(board, items_file, tmp_path, monkeypatch):
    board.save(tmp_path / "saved")
    (tmp_path / "cut").write_bytes((tmp_path / "saved").read_bytes()[:5000])
    for path in (items_file, tmp_path / "cut"):
        with pytest.raises(TempRelError, match="--save"):
            merge(path)
    monkeypatch.setattr(results_module, "RESULTS_VERSION", 0)
    with pytest.raises(TempRelError, match="Upgrade"):
        merge(tmp_path / "saved")
