import numpy as np
import pytest

from temprel.errors import TempRelError
from temprel.eval.factors import levels_of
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


def test_frames_needed(board):
    curve = board.hit_rate_by_k()["uniform"]
    assert list(curve) == [1, 2, 4, 8, 16, 32, 64]
    need = next(need for need in board.frames_needed((curve[8] + curve[16]) / 2) if need.selector == "uniform")
    assert (need.k, need.interpolated_k) == (16, pytest.approx(8 * 2**0.5))
    assert {need.k for need in board.frames_needed(1.01)} == {None}
