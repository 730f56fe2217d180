import pickle
from dataclasses import astuple

import numpy as np
import pytest

from temprel.errors import TempRelError
from temprel.eval.curves import frames_needed
from temprel.eval.evaluate import evaluate
from temprel.eval.factors import levels_of
from temprel.eval.merge import merge
from temprel.eval.statistics import paired_interval


def test_rows_average_the_items_that_have_evidence(board):
    row, values = board.row("crest", 2, "near"), board.values("crest", 2, regimes="near")
    assert (row.n, row.metrics["hit_rate"].n) == (70, 63)
    assert row.hit_rate == pytest.approx(np.nanmean(values))
    assert board.ids("near")[:3] == ["item-0", "item-1", "item-4"]


def test_ukss_combines_as_a_floored_geometric_mean(board):
    values = board.values("random", 2, "ukss")
    assert (values == 0).any()
    assert board.row("random", 2).metrics["ukss"].mean == pytest.approx(np.exp(np.nanmean(np.log(values.clip(0.01)))))


def test_rows_are_ranked_within_their_budget_and_the_oracle_is_not(board):
    rows = [row for row in board.rows if (row.k, row.regime) == (8, "all")]
    assert board.ks == (2, 8)
    assert (rows[-1].selector, rows[-1].rank, rows[0].rank) == ("oracle", None, 1)
    assert [row.hit_rate for row in rows[:-1]] == sorted((row.hit_rate for row in rows[:-1]), reverse=True)
    assert board.row("random", 8).rank >= 3


def test_differences_agree_wherever_they_are_asked_for(board):
    asked, in_row = board.difference("crest", "topk", 2, regimes="far"), board.row("crest", 2, "far").difference
    by_hand = paired_interval(
        *(board.values(name, 2, regimes="far") for name in ("crest", "topk")), board.videos("far")
    )
    for other in (in_row, by_hand):
        assert (other.mean, other.low, other.high) == pytest.approx((asked.mean, asked.low, asked.high))
    assert board.difference("crest", "crest", (8, 2)).low > 0
    assert board.pooled(["near", "far"], 2)[0].metrics == board.rows[0].metrics


def test_by_factor(board):
    def levels(factor):
        return [(row.regime, row.n) for row in board.by(factor) if (row.selector, row.k) == ("crest", 2)]

    assert levels("clues") == [("0", 14), ("1", 42), ("2", 42), ("3", 42)]
    assert levels("loud") == [("false", 70), ("true", 70)]
    assert levels("regime") == [("near", 70), ("far", 70)]
    assert levels("duration_s") == [("100", 140)]
    assert levels("gap_s")[:2] == [("0-40.5", 28), ("42-82.5", 28)]
    with pytest.raises(TempRelError, match="Did you mean 'clues'"):
        board.by("clue")


def test_close_values_keep_distinct_names_and_missing_ones_have_no_level():
    levels = levels_of("size", [0.10001, None, 0.10002, 1500])
    assert (levels.names, levels.of_item.tolist()) == (("0.10001", "0.10002", "1500"), [0, -1, 1, 2])


def test_levels_within_a_regime_are_those_of_that_regime_alone(board, items_file):
    alone = evaluate(items_file, "crest", k=2, regimes="far")
    assert board.levels("gap_s", "far").names == alone.levels("gap_s").names != board.levels("gap_s").names


def test_curves_hold_the_rows_figures(board):
    by_k = next(curve for curve in board.curves("k", "near") if curve.selector == "crest")
    assert [point.x for point in by_k.points] == [1, 2, 4, 8, 16, 32, 64]
    assert astuple(by_k.points[3].estimate) == pytest.approx(astuple(board.row("crest", 8, "near").metrics["hit_rate"]))
    by_clues = next(curve for curve in board.curves("clues", k=2) if curve.selector == "oracle")
    assert [(point.x, point.estimate.mean) for point in by_clues.points] == [(1, 1), (2, 1), (3, pytest.approx(2 / 3))]


def test_another_metric_can_rank(board):
    rows = merge(board, metric="precision").pooled(None, 8)[:-1]
    assert [row.metrics["precision"].mean for row in rows] == sorted(r.metrics["precision"].mean for r in rows)[::-1]
    assert rows[0].name == "topk" != board.pooled(None, 8)[0].name


def test_a_board_can_be_pickled(board):
    copy = pickle.loads(pickle.dumps(board))
    assert (copy.to_dict(), list(copy.per_item())) == (board.to_dict(), list(board.per_item()))


def test_data_frames(board):
    rows, items = board.to_pandas(), board.to_pandas(per_item=True)
    assert rows.hit_rate_low.tolist() == [row.metrics["hit_rate"].low for row in board.rows]
    assert [list(picks_s) for picks_s in items.picks_s] == [result.picks_s for result in board.per_item()]
    by_level = items.groupby(["selector", "k", "clues"]).hit_rate.mean().dropna().to_dict()
    expected = {
        (row.selector, row.k, int(row.regime)): row.hit_rate for row in board.by("clues") if row.rank or row.hit_rate
    }
    assert by_level == pytest.approx(expected)


def test_frames_needed(board):
    curve = board.hit_rate_by_k()["uniform"]
    assert list(curve) == [1, 2, 4, 8, 16, 32, 64]
    need = next(need for need in board.frames_needed((curve[8] + curve[16]) / 2) if need.selector == "uniform")
    assert (need.k, need.interpolated_k) == (16, pytest.approx(8 * 2**0.5))
    assert frames_needed({"weak": {1: 0.1, 2: 0.7}}, 0.8)[0].k is None
    with pytest.raises(TempRelError, match="at most 1"):
        board.frames_needed(80)
