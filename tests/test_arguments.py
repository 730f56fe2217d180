import pytest

import temprel
from temprel.generators.recipe import make_recipe
from tests.eval.toy_items import toy_items, write_lines


@pytest.fixture
def items(tmp_path):
    return write_lines(tmp_path / "items.jsonl", ({**item, "id": at} for at, item in enumerate(toy_items(8))))


def test_one_name_stands_for_a_list_of_one(items):
    board = temprel.evaluate(items, "topk", [1, 2])
    assert temprel.format_board(board, by="clues") == temprel.format_board(board, by=["clues"])
    assert board.difference("topk", "uniform", [1, 2]) == board.difference("topk", "uniform", (1, 2))
    assert [item.id for item in temprel.open_source(items).items("far")] == ["2", "3", "6", "7"]
    assert make_recipe(tiers={"signals"}) == make_recipe(tiers="signals")


def test_a_numeric_id_is_found_as_text(items):
    assert temprel.show(items, 3, "topk").axes


def test_arguments_that_cannot_take_effect_are_refused(items):
    with pytest.raises(temprel.TempRelError, match="already open"):
        temprel.evaluate(temprel.open_source(items), "topk", split="validation")
    with pytest.raises(temprel.TempRelError, match="name of a row"):
        temprel.evaluate(items, "topk", baseline=lambda candidates, k: [0])
