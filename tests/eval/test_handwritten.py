"""Items with only the required fields, and the slips that people make in them."""

import math

import pytest

from temprel.errors import TempRelError
from temprel.eval.evaluate import evaluate
from tests.eval.toy_items import write_lines

SPANS = [{"start_s": 2, "end_s": 4}]
ITEM = {"id": "a", "evidence": SPANS, "fps": 1, "relevance": [0, 0, 1, 1, 0]}


@pytest.fixture
def write(tmp_path):
    return lambda *records, name="items": write_lines(tmp_path / f"{name}.jsonl", records)


@pytest.mark.parametrize("slip", [{"fps": 30}, {"evidence": [{"start_s": 2000, "end_s": 4000}]}])
def test_evidence_that_no_candidate_reaches_is_counted(write, caplog, slip):
    evaluate(write(ITEM, {**ITEM, "id": "none", "evidence": []}), "topk", 1)
    assert not caplog.text
    evaluate(write(ITEM, {**ITEM, "id": "b", **slip}), "topk", 1)
    assert "In 1 of 2 items, such as 'b', no candidate" in caplog.text


def test_a_rare_unreachable_item_is_a_note_and_no_warning(write, caplog):
    board = evaluate(write(*({**ITEM, "id": n} for n in range(60)), {**ITEM, "id": "b", "fps": 30}), "topk", 1)
    assert not caplog.text and "1 clue holds no candidate" in str(board) and "leaves out 1 item with" in str(board)


def test_curves_give_the_duration(write, caplog):
    board = evaluate(write(ITEM), predictions=write({"id": "a", "picks_s": [3, 90]}, name="picks"))
    assert "found 1 pick past" in caplog.text
    assert board.levels("duration_s").names == ("5",)


def test_embeddings_without_a_query_leave_out_only_the_methods_that_need_one(write, caplog):
    board = evaluate(write({**ITEM, "embeddings": [[1, at] for at in range(5)]}), k=1)
    assert "crest" in board.selectors
    assert "mmr, omp: not every item has a query_embedding" in caplog.text


def test_a_factor_of_nan_is_missing_and_infinity_is_refused(write):
    items = write({**ITEM, "factors": {"x": math.nan}}, {**ITEM, "id": "b", "factors": {"x": "red"}})
    assert evaluate(items, "topk", 1).levels("x").names == ("red",)
    with pytest.raises(TempRelError, match=r"line 1.*factors\.x is inf"):
        evaluate(write({**ITEM, "factors": {"x": math.inf}}))


def test_a_mix_of_curves_and_videos_gets_one_true_message(write, caplog):
    with pytest.raises(TempRelError, match="must all have the same curve"):
        evaluate(write(ITEM, {"id": "b", "evidence": SPANS, "video_path": "b.mp4"}))
    assert not caplog.text


def test_unusable_candidates_name_their_item(write):
    with pytest.raises(TempRelError, match=r"Item 'a': relevance\[0\]"):
        evaluate(write({**ITEM, "relevance": [1e200, 0, 0]}), "topk")
