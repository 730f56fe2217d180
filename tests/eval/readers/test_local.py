"""The real SmolVLM2, on two frames in all, since each takes seconds on a processor."""

import pytest

from temprel.errors import TempRelError
from temprel.eval.readers.answer import answer
from temprel.eval.readers.judge import judge
from temprel.eval.readers.local import LocalModel

pytestmark = pytest.mark.models


def test_the_real_model_answers_from_the_frame(items):
    board = answer(items, "topk", 1, limit=1, max_tokens=6)
    assert (board.answers[0].selector, board.answers[0].choice) == ("topk", "B")
    assert len(board.provenance["model"]["revision"]) == 40


def test_the_real_model_describes_each_selectors_own_frame_and_judges(items):
    board = judge(items, ["topk", "uniform:centered=false"], 1, limit=1, runs=1, max_tokens=16)
    of_red, of_blue = board.comparisons[0].descriptions.values()
    assert of_red and of_blue and of_red != of_blue
    assert len(board.comparisons[0].ballots[board.judges[0]]) == 1


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(TempRelError, match=r"no config\.json"):
        LocalModel(tmp_path)
