"""The real SmolVLM2, on small pictures to keep it quick."""

import pytest

from temprel.errors import TempRelError
from temprel.eval.readers.answer import answer
from temprel.eval.readers.judge import judge
from temprel.eval.readers.local import LocalModel

pytestmark = pytest.mark.models


def test_the_real_model_answers_from_the_frame(items):
    board = answer(items, "topk", 1, limit=1, max_side=256, max_tokens=6)
    assert (board.answers[0].selector, board.answers[0].choice) == ("topk", "B")
    assert len(board.provenance["model"]["revision"]) == 40


def test_the_real_model_describes_and_judges(items):
    board = judge(items, ["topk", "uniform:centered=false"], 1, limit=1, runs=1, max_side=128, max_tokens=24)
    assert all(board.comparisons[0].descriptions.values())
    assert len(board.comparisons[0].ballots[board.judges[0]]) == 1


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(TempRelError, match=r"no config\.json"):
        LocalModel(tmp_path)
