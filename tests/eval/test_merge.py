import json
from dataclasses import replace
from fractions import Fraction

import av
import numpy as np
import pytest

from temprel.errors import TempRelError
from temprel.eval import saved
from temprel.eval.evaluate import evaluate
from temprel.eval.leaderboard import Leaderboard
from temprel.eval.merge import merge
from temprel.eval.results import Results
from temprel.selectors.selector import declare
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


def first_frames(version):
    return {"mine": declare("relevance", version=version)(lambda candidates, k: range(k))}


def test_two_versions_never_share_a_row_even_with_the_same_picks(items_file):
    old, new, newer = (evaluate(items_file, first_frames(version), k=k) for version, k in ((1, 1), (2, 1), (2, 2)))
    assert merge(new, newer).selectors == ("uniform", "mine", "oracle")
    merged = merge(merge(old, new), newer)
    names = {(row.name, row.k, row.version) for row in merged.rows if row.name.startswith("mine")}
    assert names == {("mine (version 1)", 1, 1), ("mine (version 2)", 1, 2), ("mine (version 2)", 2, 2)}


def test_one_name_cannot_stand_for_other_settings_at_another_budget(items_file):
    with pytest.raises(TempRelError, match="Ours has other code or parameters"):
        merge(evaluate(items_file, "Ours=nms:gap_s=2", k=1), evaluate(items_file, "Ours=nms:gap_s=9", k=2))


def test_predictions_join_a_run_on_video_whose_frames_miss_the_ticks(tmp_path):
    with av.open(tmp_path / "ntsc.mp4", "w") as container:
        stream = container.add_stream("libx264", Fraction(30000, 1001), width=64, height=48)
        for level in range(180):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.full((48, 64, 3), level, np.uint8))))
        container.mux(stream.encode())
    item = {"id": "a", "duration_s": 6, "video_path": "ntsc.mp4", "evidence": [{"start_s": 2, "end_s": 4}]}
    data = write_lines(tmp_path / "items.jsonl", [item])
    run = evaluate(data, "motion", k=2)
    supplied = evaluate(data, predictions=write_lines(tmp_path / "mine.jsonl", [{"id": "a", "picks_s": [1, 3]}]))
    picks_s = [{result.selector: result.picks_s for result in board.per_item()} for board in (run, supplied)]
    assert picks_s[0]["uniform"] != picks_s[1]["uniform"]
    for boards in ((run, supplied), (supplied, run)):
        assert {result.selector: result.picks_s for result in merge(boards).per_item()} == picks_s[1] | picks_s[0]


def test_newer_and_foreign_files_are_refused(board, items_file, tmp_path, monkeypatch):
    board.save(tmp_path / "saved")
    (tmp_path / "cut").write_bytes((tmp_path / "saved").read_bytes()[:5000])
    for path in (items_file, tmp_path / "cut"):
        with pytest.raises(TempRelError, match="--save"):
            merge(path)
    monkeypatch.setattr(saved, "RESULTS_VERSION", 1)
    with pytest.raises(TempRelError, match="Upgrade"):
        merge(tmp_path / "saved")
