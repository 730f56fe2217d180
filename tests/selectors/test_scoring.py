"""What a selector can see, and what it is charged."""

import sys

import numpy as np
import pytest

import temprel
from temprel import Candidates, TempRelError, declare
from temprel.selectors.candidates import DECLARABLE
from temprel.selectors.registry import resolve
from temprel.selectors.scoring import ScoreCap

RNG = np.random.default_rng(0)
CURVE, ROWS = RNG.random(100), np.eye(4)[RNG.integers(4, size=100)]
STORED = Candidates(
    fps=1,
    relevance=CURVE,
    motion=CURVE,
    audio=CURVE,
    change=np.arange(100) == 7,
    embeddings=ROWS,
    query_embedding=ROWS[0],
    thumbnails=np.zeros((100, 2, 2), np.uint8),
    question="Why?",
)


class Model:
    def __init__(self):
        self.seen = set()

    def relevance(self, indices, text=None):
        self.seen.update(indices.tolist())
        return CURVE[indices] if text is None else -CURVE[indices]

    def embeddings(self, indices):
        self.seen.update(indices.tolist())
        return ROWS[indices]


def seen_by(*names, cap=None):
    seen = []
    resolve(declare(*names)(lambda candidates, k: seen.append(candidates) or [0])).run(STORED, 1, cap)
    return seen[0]


@pytest.mark.parametrize("name", DECLARABLE)
def test_a_selector_gets_only_what_it_declares(name):
    seen = seen_by(name)
    assert seen.inputs == {name}
    assert (seen.query_embedding is not None) == (name in ("embeddings", "scores"))
    if name != "scores":
        with pytest.raises(TempRelError, match="declare"):
            seen.score([0])


def test_each_distinct_frame_is_charged_once_for_each_run():
    @declare("scores")
    def ask(candidates, k):
        assert candidates.score([3, 3, 9]).tolist() == CURVE[[3, 3, 9]].tolist()
        assert candidates.score(9) == CURVE[9] and candidates.score([]).shape == (0,)
        assert candidates.embed([9, 20]).tolist() == ROWS[[9, 20]].tolist()
        return [3]

    assert [resolve(ask).run(STORED, 1).frames_scored for _ in range(2)] == [3, 3]


@pytest.mark.parametrize(("spec", "charged"), [("uniform", 0), ("ears", 0), ("topk", 100), ("mmr", 100)])
def test_a_whole_curve_is_charged_whole(spec, charged):
    assert resolve(spec).run(STORED, 4).frames_scored == charged


@pytest.mark.parametrize("spec", ["topk", "crest", "mmr", "wfs"])
def test_under_a_cap_a_whole_curve_selector_gets_evenly_spaced_candidates(spec):
    model = Model()
    on_demand = Candidates(fps=1, count=100, model=model, query_embedding=ROWS[0])
    thinned = Candidates(fps=0.1, relevance=CURVE[5::10], embeddings=ROWS[5::10], query_embedding=ROWS[0])
    for candidates in (STORED, on_demand):
        selection = resolve(spec).run(candidates, 3, ScoreCap.parse("10%"))
        assert selection.picks.tolist() == (5 + 10 * temprel.select(thinned, 3, spec)).tolist()
        assert selection.frames_scored == 10
    assert model.seen == set(range(5, 100, 10))


def test_a_cut_between_the_candidates_offered_is_kept():
    assert seen_by("relevance", "change", cap=ScoreCap.parse(10)).change.tolist() == [0, 1, *[0] * 8]


def test_a_cap_below_k_still_gives_k_frames():
    assert temprel.select(STORED, 8, "topk", max_scored=3).tolist() == temprel.select(STORED, 8, "uniform").tolist()


@pytest.mark.parametrize(
    ("asked", "message"),
    [(range(11), "11 frames in all, and may score 10"), ([-1], "out of range"), ([100], "range"), ([0.5], "integer")],
)
def test_a_bad_request_never_reaches_the_model(asked, message):
    model = Model()
    ask = declare("scores")(lambda candidates, k: candidates.score(asked))
    with pytest.raises(TempRelError, match=message):
        temprel.select(Candidates(fps=1, count=100, model=model), 1, ask, max_scored=10)
    assert not model.seen


def test_a_text_of_its_own_needs_a_model():
    worst = declare("scores", "question")(lambda c, k: [c.score(range(100), text=f"Not {c.question}").argmax()])
    assert temprel.select(Candidates(fps=1, count=100, model=Model(), question="?"), 1, worst) == [CURVE.argmin()]
    with pytest.raises(TempRelError, match="stored curves have no model"):
        temprel.select(STORED, 1, worst)


@pytest.mark.parametrize(("text", "frames"), [("10%", 35), (" 7 %", 24), ("0.01%", 1), (64, 64), ("999", 350)])
def test_caps(text, frames):
    assert ScoreCap.parse(ScoreCap.parse(text)).of(350) == frames


@pytest.mark.parametrize("text", ["0", "0%", "101%", 0.1, "nan%", "ten", -3, True, "9" * 400])
def test_bad_caps_are_refused(text):
    with pytest.raises(TempRelError, match="max_scored"):
        ScoreCap.parse(text)


def test_a_users_parameter_called_flow_is_their_own():
    def mine(candidates, k, flow="steady"):
        return [len(flow)]

    assert temprel.select(STORED, 1, declare("motion")(mine)) == [6]


def test_a_built_in_leaves_the_standard_output_of_other_threads_alone():
    class Watching(Model):
        def relevance(self, indices, text=None):
            streams.append(sys.stdout)
            return CURVE[indices]

    streams = []
    temprel.select(Candidates(fps=1, count=100, model=Watching()), 2, "summit")
    assert set(streams) == {sys.stdout}
