import numpy as np
import pytest

import temprel
from temprel.errors import TempRelError
from temprel.measure.video import measure_video, video_candidates
from temprel.selectors.registry import resolve
from tests.media.clips import Clip, index_in
from tests.scorers.toy import ColourScorer


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return Clip().write(tmp_path_factory.mktemp("video") / "clip.mp4")


@pytest.mark.parametrize("name", ["relevance", "motion", "audio", "embeddings", "change", "thumbnails"])
def test_only_the_inputs_asked_for_are_measured(video, name):
    scorer = ColourScorer(f"only {name}")
    candidates = video_candidates(video, [name], fps=2, query="red", scorer=scorer)
    assert candidates.inputs - {"scores", "question"} == {name}
    assert scorer.frames_seen == (8 if name in ("relevance", "embeddings") else 0)


def test_change_and_thumbnails_follow_the_picture(video):
    candidates = video_candidates(video, ["change", "thumbnails"], fps=2)
    assert [index_in(thumbnail) for thumbnail in candidates.thumbnails] == list(range(0, 40, 5))
    assert np.flatnonzero(candidates.change > 0.01).tolist() == [5, 6]


@pytest.mark.parametrize("seed", range(3))
def test_only_the_frames_asked_about_reach_the_model_and_each_once(video, seed):
    rng, scorer, seen = np.random.default_rng(seed), ColourScorer(f"on demand {seed}"), set()
    whole = measure_video(video, (), fps=10, query="red", scorer=ColourScorer())
    for _ in range(4):
        candidates = video_candidates(video, ["scores"], fps=10, query="red", scorer=scorer)
        asked = rng.integers(0, 40, rng.integers(0, 12))
        seen.update(asked)
        assert np.array_equal(candidates.score(asked), whole.relevance[asked])
        assert np.array_equal(candidates.embed(asked), whole.embeddings[asked])
        assert scorer.frames_seen == len(seen)


def test_a_selector_scores_frames_against_its_own_text(video):
    @temprel.declare("scores", "question")
    def reworded(candidates, k):
        return [int(candidates.score(range(10, 30), text=f"very {candidates.question}").argmax()) + 10]

    scorer = ColourScorer("own text")
    selection = resolve(reworded).run(video_candidates(video, ["scores"], fps=10, query="red", scorer=scorer), 1)
    assert selection.frames_scored == scorer.frames_seen == 20
    expected = measure_video(video, (), fps=10, query="very red", scorer=scorer).relevance
    assert selection.picks.tolist() == [expected[10:30].argmax() + 10]


def test_scores_need_a_question(video):
    with pytest.raises(TempRelError, match="no question"):
        video_candidates(video, ["scores"], fps=1)
