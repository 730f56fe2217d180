"""The frames that selectors score, and caps on them."""

import json

import numpy as np
import pytest

from temprel.errors import TempRelError
from temprel.eval.evaluate import evaluate
from temprel.eval.merge import merge
from temprel.selectors.selector import declare


@declare("scores")
def every_fifth(candidates, k):
    asked = np.arange(0, len(candidates), 5)[: candidates.max_scored]
    return asked[np.argsort(-candidates.score(asked))[:k]]


def costs(board):
    return {row.name: (row.frames_scored, round(row.scored_share, 9)) for row in board.rows if row.regime == "all"}


def test_each_cap_gives_a_row_to_each_selector_that_scores(items_file):
    board = evaluate(items_file, ["topk", every_fifth], k=2, max_scored=["10%/100%", 30])
    assert costs(board) == {
        **{"topk": (100, 1), "topk@10%": (10, 0.1), "topk@30": (30, 0.3)},
        **{"every_fifth": (20, 0.2), "every_fifth@10%": (10, 0.1), "every_fifth@30": (20, 0.2)},
        **{"uniform": (0, 0), "oracle": (0, 0)},
    }
    assert board.difference("topk", "topk@10%", 2).low > 0
    curve = next(curve for curve in board.curves("scored") if curve.selector == "topk")
    assert [point.x for point in curve.points] == pytest.approx([0.1, 0.3, 1])
    assert curve.points[0].estimate.mean == pytest.approx(board.row("topk@10%", 2).hit_rate)
    assert next(line for line in str(board).splitlines() if line.startswith("selector")).split()[1:] == [
        "10%",
        "30",
        "100%",
    ]


@pytest.mark.parametrize(("baseline", "name"), [("topk", "topk@10%"), ("topk@100%", "topk"), ("nms@50", "nms@50")])
def test_a_baseline_shares_the_one_cap_unless_it_states_its_own(items_file, baseline, name):
    board = evaluate(items_file, "topk", k=2, max_scored="10%", baseline=baseline)
    assert board.baseline == name
    assert set(board.selectors) == {"uniform", "topk@10%", name, "oracle"}


def test_a_selector_under_one_cap_is_found_by_its_own_name(items_file):
    one, other = (evaluate(items_file, "topk", k=2, max_scored=cap) for cap in ("10%", "20%"))
    assert one.row("topk", 2).max_scored == "10%"
    with pytest.raises(TempRelError, match="topk@10%, oracle, topk@20%"):
        merge(one, other).row("topk", 2)


def test_a_sweep_of_caps_traces_a_curve_and_adds_no_row(items_file):
    board = evaluate(items_file, "topk", k=2, sweep_scored=True)
    assert list(costs(board)) == ["topk", "uniform", "oracle"]
    curve = next(curve for curve in board.curves("scored") if curve.selector == "topk")
    assert [point.x for point in curve.points] == pytest.approx([0.02, 0.05, 0.1, 0.25, 0.5, 1])


def test_caps_survive_per_item_output(cli, items_file, tmp_path):
    path, common = tmp_path / "picks.jsonl", ("eval", items_file, "-k", 2, "--json")
    first = cli(*common, "--selector", "topk", "--max-scored", "10%", "--max-scored", 25, "--per-item", path)
    rows = [json.loads(result.stdout)["rows"] for result in (first, cli(*common, "--predictions", path))]
    figures = [[(row["name"], row["hit_rate"], row["frames_scored"]) for row in each] for each in rows]
    assert figures[0] == figures[1]
    assert [cost for _, _, cost in figures[0][:2]] == [25, 10]
