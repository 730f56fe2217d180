import csv
import json
from dataclasses import replace

import pytest

from temprel.errors import TempRelError
from temprel.eval.evaluate import evaluate
from temprel.eval.formats import FORMATS, format_board
from temprel.eval.merge import merge
from temprel.eval.predictions import read_predictions
from temprel.interop.importing import import_dataset
from tests.eval.toy_items import write_lines


def test_per_item_output_scores_the_same_in_any_order(board, items_file, tmp_path):
    board.write_per_item(tmp_path / "picks.jsonl")
    lines = (tmp_path / "picks.jsonl").read_text().splitlines()
    (tmp_path / "picks.jsonl").write_text("\n".join(reversed(lines)))
    again = evaluate(items_file, predictions=tmp_path / "picks.jsonl", baseline="topk")
    assert [replace(row, version=None) for row in again.rows] == [replace(row, version=None) for row in board.rows]


def test_a_methods_caps_make_one_curve(items_file, tmp_path):
    costs = {"2.5%": 1, "10.0%": 5, 20: 20, "100%": 40}
    lines = [line for cap, n in costs.items() for line in lines_for(140, max_scored=cap, frames_scored=n)]
    board = evaluate(items_file, predictions=write_lines(tmp_path / "mine.jsonl", lines), baseline="mine")
    assert board.selectors[:4] == ("mine@2.5%", "mine@10%", "mine@20", "mine") and board.baseline == "mine"
    (curve,) = (curve for curve in board.curves("scored") if curve.selector.startswith("mine"))
    assert [point.label for point in curve.points][:3] == ["2.5%", "10%", "20"] and len(curve.points) == 4
    named = evaluate(items_file, predictions=write_lines(tmp_path / "named.jsonl", lines_for(140, selector="vlm@32")))
    assert (named.runs[0].selector, named.runs[0].max_scored) == ("vlm@32", None)


def test_missing_and_unknown_ids_are_counted(items_file, tmp_path, caplog):
    path = write_lines(tmp_path / "mine.jsonl", [{"id": "item-0", "picks_s": [1, 2, 3000]}, {"id": 7, "picks_s": []}])
    board = evaluate(items_file, predictions=path)
    assert (board.ks, board.selectors) == ((3,), ("mine", "uniform", "oracle"))
    assert board.values("mine", 3)[1] == 0
    assert "139 of 140 items are missing" in caplog.text
    assert "skipped 1 id " in caplog.text
    assert "found 1 pick past" in caplog.text


def lines_for(count, picks=8, **fields):
    return [{"id": f"item-{at}", "picks_s": list(range(picks)), **fields} for at in range(count)]


def test_every_format_says_how_many_items_are_missing(items_file, tmp_path):
    run = evaluate(items_file, predictions=write_lines(tmp_path / "mine.jsonl", lines_for(133)))
    run.write_per_item(tmp_path / "again.jsonl")
    for board in (
        merge(run, evaluate(items_file, "topk", 8)),
        evaluate(items_file, predictions=tmp_path / "again.jsonl"),
    ):
        assert (board.row("mine", 8).missing, board.row("mine", 8).frames) == (7, 8)
        texts = {format: format_board(board, format) for format in FORMATS}
        assert all("7 of 140 items are missing" in texts[format] for format in ("table", "markdown", "latex"))
        for rows in (json.loads(texts["json"])["rows"], csv.DictReader(texts["csv"].splitlines())):
            assert [int(row["missing"]) for row in rows if (row["name"], row["regime"]) == ("mine", "all")] == [7]


def test_one_long_line_does_not_move_a_method_to_another_budget(tmp_path, caplog):
    lines = lines_for(400)
    lines[41]["picks_s"].append(50)
    with pytest.raises(TempRelError, match=r"line 42.*9 picks for K = 8"):
        read_predictions(write_lines(tmp_path / "p.jsonl", lines), [8, 32])
    read_predictions(tmp_path / "p.jsonl")
    assert "line 42 has 9 picks where most lines have 8" in caplog.text


def test_predictions_may_state_their_cost(items_file, tmp_path):
    lines = lines_for(140, selector="costed", frames_scored=20) + lines_for(140, selector="silent")
    board = evaluate(items_file, predictions=write_lines(tmp_path / "p.jsonl", lines))
    costs = [(row.frames_scored, row.scored_share) for row in (board.row("costed", 8), board.row("silent", 8))]
    assert costs == [(20, pytest.approx(0.2)), (None, None)]


@pytest.mark.parametrize("rate", [1, 25])
def test_frame_numbers_are_noticed_without_durations(tmp_path, caplog, rate):
    items = [{"id": start, "evidence": [{"start_s": start, "end_s": start + 4}]} for start in (10, 130, 250)]
    lines = [{"id": item["id"], "picks_s": [(item["id"] + 2) * rate, 300 * rate]} for item in items]
    evaluate(items, predictions=write_lines(tmp_path / "p.jsonl", lines))
    assert ("look like frame numbers" in caplog.text and "at 25 frames a second in 3" in caplog.text) == (rate == 25)


def test_clues_between_candidates_are_counted_and_no_bound_is_claimed(tmp_path):
    spans = [{"start_s": 4.2, "end_s": 4.8}, {"start_s": 20, "end_s": 30}]
    picks = write_lines(tmp_path / "mine.jsonl", [{"id": name, "picks_s": [4.5, 25]} for name in "ab"])
    board = evaluate([{"id": name, "duration_s": 60, "evidence": spans} for name in "ab"], predictions=picks)
    assert (board.row("mine", 2).hit_rate, board.row("oracle", 2).hit_rate) == (1, 0.5)
    assert "2 clues hold no candidate" in str(board)
    assert "bound" not in str(board)


def test_picks_for_other_data_are_refused(items_file, tmp_path):
    with pytest.raises(TempRelError, match="none of its ids"):
        evaluate(items_file, predictions=write_lines(tmp_path / "mine.jsonl", [{"id": "x", "picks_s": [1]}]))


def test_namesakes_stay_apart(items_file, tmp_path):
    paths = [write_lines(tmp_path / name, [{"id": "item-0", "selector": "topk", "picks_s": [1]}]) for name in "ab"]
    board = evaluate(items_file, "topk", predictions=paths)
    assert board.selectors == ("topk (a)", "topk (b)", "uniform", "topk", "oracle")


def test_kfs_bench_results_need_no_durations(tmp_path):
    (tmp_path / "kfs.csv").write_text(
        "id,segment_id,scene_id,start,end\n1,0,0a,0:10,0:12\n1,1,1,1:00,1:00\n2,0,0,0:05,0:06\n"
    )
    import_dataset("kfs-bench", tmp_path / "kfs.csv", tmp_path / "data")
    results = [{"id": 1, "frame_timestamps": [13, 13, 30, 61.5]}, {"id": "2", "frame_timestamps": [5.5]}]
    (tmp_path / "method.json").write_text(json.dumps(results, indent=2))
    board = evaluate(tmp_path / "data", predictions=tmp_path / "method.json")
    (row,) = board.to_dict()["rows"]
    assert (row["selector"], row["k"], row["hit_rate"], row["precision"]) == ("method", 4, 0.75, 0.75)
    assert row["localization_ap"] is row["signal_ap"] is row["ms_per_item"] is None


def test_videos_are_not_opened(tmp_path):
    item = {"id": "a", "duration_s": 10, "video_path": "gone.mp4", "evidence": [{"clue": 0, "start_s": 2, "end_s": 4}]}
    picks = write_lines(tmp_path / "mine.jsonl", [{"id": "a", "picks_s": [3]}])
    board = evaluate(write_lines(tmp_path / "items.jsonl", [item]), predictions=picks)
    assert (board.row("mine", 1).hit_rate, board.row("uniform", 1).hit_rate) == (1, 0)
    assert "localization_ap" in board.row("mine", 1).metrics


def test_budgets(tmp_path):
    path = write_lines(tmp_path / "p.jsonl", [{"id": 1, "picks_s": [1, 2, 3]}, {"id": 1, "k": 16, "picks_s": [1]}])
    assert [group.k for group in read_predictions(path)] == [3, 16]
    assert [group.k for group in read_predictions(path, [2, 4, 8])] == [4]
    with pytest.raises(TempRelError, match=r"line 1.*3 picks for K = 2"):
        read_predictions(path, [2])


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "holds no picks"),
        ('{"id": 1}', "line 1: picks_s is missing"),
        ('{"id": 1, "picks_s": [NaN]}', r"picks_s\[0\] is nan"),
        ('{"id": 1, "picks_s": [1, -2]}', r"picks_s\[1\] is -2"),
        ('{"id": 1, "picks_s": ["0:04"]}', "finite number"),
        ('{"id": 1, "k": 0.5, "picks_s": []}', "k is 0.5"),
        ('{"id": 1, "picks_s": []}\n{"id": "1", "picks_s": []}', "line 2.*twice"),
        ('{"id": 1, "selector": "a", "picks_s": []}\n{"id": 2, "selector": "A ", "picks_s": []}', "spelled both"),
        ('{"id": 1, "picks_s": [], "frames_scored": 2.5}', "frames_scored is 2.5"),
        ('{"id": 1, "picks_s": [], "frames_scored": 2}\n{"id": 2, "picks_s": []}', "line 2: frames_scored is missing"),
        ('{"id": 1, "selector": "a", "picks_s": []}\n{"id": 2, "picks_s": []}', "line 2: selector is missing"),
        ("[[0, 29, 58]]", "entry 1.*an object with id"),
    ],
)
def test_bad_files(tmp_path, text, complaint):
    (tmp_path / "p.jsonl").write_text(text)
    with pytest.raises(TempRelError, match=complaint):
        read_predictions(tmp_path / "p.jsonl")


def test_predictions_never_stand_in_for_the_reference_rows(items_file, tmp_path):
    paths = [
        write_lines(tmp_path / f"{name}.jsonl", [{"id": "item-0", "picks_s": [1]}]) for name in ("oracle", "uniform")
    ]
    board, alone = evaluate(items_file, predictions=paths), evaluate(items_file, "uniform", 1)
    assert board.selectors == ("oracle (oracle.jsonl)", "uniform (uniform.jsonl)", "uniform", "oracle")
    assert [board.row(name, 1).hit_rate for name in alone.selectors] == [
        row.hit_rate for row in map(alone.row, alone.selectors, (1, 1))
    ]


def test_an_earlier_runs_oracle_is_worked_out_again(tmp_path):
    spans = [{"start_s": 2, "end_s": 3}, {"start_s": 8, "end_s": 9}]
    items = write_lines(tmp_path / "items.jsonl", [{"id": "a", "duration_s": 20, "evidence": spans}])
    evaluate(items, "uniform", 1).write_per_item(tmp_path / "run.jsonl")
    board = evaluate(items, predictions=tmp_path / "run.jsonl", tolerance_s=3)
    assert (board.selectors, board.row("oracle", 1).hit_rate) == (("uniform", "oracle"), 1)


def test_an_output_never_replaces_the_predictions(board, items_file, tmp_path, cli):
    board.write_per_item(path := tmp_path / "run.jsonl")
    before = path.read_bytes()
    assert "cannot be an output" in cli("eval", items_file, "--predictions", path, "--per-item", path).stderr
    assert path.read_bytes() == before
