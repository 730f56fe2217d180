import pickle

import numpy as np
import pytest

from temprel.errors import TempRelError
from temprel.selectors.candidates import Candidates
from temprel.selectors.registry import select


def test_times_and_rate_fill_each_other_in():
    assert Candidates(fps=4, count=3).times_s.tolist() == [0, 0.25, 0.5]
    assert Candidates(times_s=7 + 0.1 * np.arange(50)).fps == 10


def test_arrays_are_read_only_copies_even_after_pickling():
    scores = np.arange(3.0)
    candidates = Candidates(fps=1, relevance=scores, embeddings=[[3, 4], [0, 0], [0, 2]])
    scores[0] = 9
    assert candidates.relevance[0] == 0
    assert candidates.embeddings.tolist() == [[0.6, 0.8], [0, 0], [0, 1]]
    assert candidates.inputs == {"relevance", "embeddings", "scores"}
    assert not pickle.loads(pickle.dumps(candidates)).relevance.flags.writeable


def test_no_candidates_give_no_picks():
    assert select(Candidates(fps=1, relevance=[]), 4).tolist() == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"fps": 1, "relevance": [0, np.nan]}, r"relevance\[1\] is nan"),
        ({"fps": 1, "motion": [np.inf]}, r"motion\[0\] is inf"),
        ({"fps": 1, "relevance": [[0, 1]]}, "flat list"),
        ({"fps": 1, "relevance": ["high"]}, "'high'"),
        ({"fps": 1, "relevance": [0, 1], "audio": [0]}, "relevance 2, audio 1"),
        ({"fps": 0, "count": 2}, "fps is 0"),
        ({"relevance": [0]}, "Give fps="),
        ({"fps": 1}, "need a length"),
        ({"times_s": [0, 2, 1]}, r"times_s\[2\] is 1"),
        ({"fps": 1, "count": 10**12}, "past the limit"),
        ({"fps": 1, "count": 1, "seed": -1}, "seed is -1"),
        ({"fps": 1, "embeddings": [[1, 0]], "query_embedding": [1]}, "same model"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(TempRelError, match=message):
        Candidates(**arguments)
