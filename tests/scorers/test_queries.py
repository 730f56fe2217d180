import numpy as np
import pytest

from temprel.errors import TempRelError
from temprel.scorers.base import split_query
from temprel.scorers.registry import load_scorer


@pytest.mark.parametrize("seed", range(20))
def test_pieces_fit_and_lose_nothing(seed):
    rng = np.random.default_rng(seed)
    text, limit = "".join(rng.choice(list("abc動画  .\n"), rng.integers(1, 400))) + "z", rng.integers(1, 60)
    pieces = split_query(text, lambda piece: len(piece) <= limit)
    assert all(0 < len(piece) <= limit for piece in pieces)
    assert "".join("".join(pieces).split()) == "".join(text.split())


def test_cuts_prefer_the_end_of_a_sentence():
    pieces = split_query("A dog runs far. Then it meets a red tractor.", lambda piece: len(piece) < 30)
    assert pieces == ["A dog runs far.", "Then it meets a red tractor."]


def test_wrong_names_get_a_remedy(tmp_path):
    for name, message in [("siglp", "Did you mean 'siglip'"), (tmp_path / "gone", "no such folder")]:
        with pytest.raises(TempRelError, match=message):
            load_scorer(name)
    with pytest.raises(TempRelError, match=r"no config\.json"):
        load_scorer(tmp_path)
    (tmp_path / "config.json").write_text('{"model_type": "bert"}')
    with pytest.raises(TempRelError, match="of type 'bert'"):
        load_scorer(tmp_path)
