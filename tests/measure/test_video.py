import av
import numpy as np
import pytest

import temprel
from temprel.errors import TempRelError
from temprel.measure.video import measure_video, video_candidates
from temprel.media.decode import Decoder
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


def test_times_alone_need_no_decoding(tmp_path, monkeypatch):
    video = Clip(first_index=7).write(tmp_path / "clip.mp4")
    with monkeypatch.context() as patch:
        patch.delattr(Decoder, "samples")
        listed = measure_video(video, (), fps=3)
    decoded = measure_video(video, ["change"], fps=3)
    assert np.array_equal(listed.times_s, decoded.times_s) and listed.duration_s == decoded.duration_s == 4
    assert np.array_equal(listed.frame_indices, decoded.frame_indices)


@pytest.mark.parametrize("name", ["seekable.mp4", "in_order.ts"])
def test_a_part_has_the_whole_files_times_and_curves(tmp_path, name):
    video = Clip().write(tmp_path / name)
    whole, part = (measure_video(video, fps=2, **times) for times in ({}, {"start_s": 1.5, "end_s": 3}))
    assert (part.times_s.tolist(), part.frame_indices.tolist()) == ([1.5, 2, 2.5], [15, 20, 25])
    assert part.motion[1:] == pytest.approx(whole.motion[4:6])
    assert part.audio == pytest.approx(whole.audio[3:6], abs=0.02)
    assert part.warnings == ()
    assert part.candidates().times_s.tolist() == [0, 0.5, 1] and part.candidates().duration_s == 1.5
    assert len(measure_video(video, (), fps=1, start_s=1, end_s=1.35, min_candidates=8).times_s) == 4
    with pytest.raises(TempRelError, match=r"ends at 4\.0 s, and the start is 9 s"):
        measure_video(video, (), fps=2, start_s=9)


def test_a_recording_that_starts_between_keyframes_has_lost_its_start(tmp_path):
    def keyframes(stream):
        stream.cctx.gop_size, stream.cctx.max_b_frames = 20, 0

    whole = Clip(sound=None).write(tmp_path / "whole.ts", adjust=keyframes)
    with av.open(whole) as container:
        start = [packet.pos for packet in container.demux(video=0)][5]
    (tmp_path / "cut.ts").write_bytes(whole.read_bytes()[start:])
    (warning,) = measure_video(tmp_path / "cut.ts", (), fps=1).warnings
    assert "the first 1.5 s are lost" in warning
