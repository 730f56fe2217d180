import shutil
from functools import partial

import av
import numpy as np
import pytest

from temprel.cache import cache_usage, read_entry, write_entry
from temprel.errors import TempRelError
from temprel.measure.video import measure_video
from temprel.media.decode import Decoder
from temprel.parallel import run_tasks
from temprel.selectors.candidates import INPUTS
from tests.media.clips import Clip, picture
from tests.scorers.toy import ColourScorer


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TEMPREL_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    clip = Clip(times_s=[index / 10 for index in range(300)], event_s=(25, 26), sound_until_s=30)
    return clip.write(tmp_path_factory.mktemp("video") / "clip.mp4")


def measure(video, scorer=None, query="red", fps=10):
    return measure_video(video, INPUTS, fps=fps, query=query, scorer=scorer or ColourScorer())


def assert_same(one, other):
    for name in ("times_s", "frame_indices", "duration_s", *INPUTS):
        assert np.array_equal(getattr(one, name), getattr(other, name)), name


def test_a_second_question_decodes_and_embeds_nothing(video, tmp_path, monkeypatch):
    scorer = ColourScorer()
    first = measure(video, scorer)
    monkeypatch.delattr(Decoder, "samples")
    monkeypatch.delattr("temprel.measure.model.frames_at")
    monkeypatch.delattr("temprel.measure.video.block_levels")
    assert_same(first, measure(shutil.copy(video, tmp_path / "renamed.mp4"), scorer))
    second = measure(video, scorer, "blue")
    assert scorer.frames_seen == 300
    assert not np.allclose(first.relevance, second.relevance)


def test_a_frame_is_embedded_once_for_each_content_and_revision_at_any_rate(tmp_path):
    path, scorer = Clip().write(tmp_path / "clip.mp4"), ColourScorer()
    before = measure(path, scorer)
    measure(path, scorer, fps=1)
    scorer.revision = "2"
    measure(path, scorer)
    after = measure(Clip(event_s=(0, 1)).write(path), scorer)
    assert scorer.frames_seen == 40 + 0 + 40 + 40
    assert after.motion.argmax() <= 10 < before.motion.argmax()


def test_an_interrupted_run_resumes(video, cache):
    with pytest.raises(KeyboardInterrupt):
        measure(video, ColourScorer(stop_after=264))
    scorer = ColourScorer()
    resumed = measure(video, scorer)
    assert scorer.frames_seen == 300 - 256
    shutil.rmtree(cache)
    assert_same(resumed, measure(video))


@pytest.mark.parametrize("damage", ["empty", "cut", "flipped", "swapped"])
def test_damaged_entries_are_recomputed(video, cache, damage):
    whole = measure(video, fps=2)
    entries = {path: path.read_bytes() for path in cache.rglob("*.entry")}
    for (path, content), other in zip(entries.items(), np.roll(list(entries), 1), strict=True):
        flipped = content[:200] + bytes([content[200] ^ 1]) + content[201:]
        path.write_bytes({"empty": b"", "cut": content[:-9], "flipped": flipped, "swapped": entries[other]}[damage])
    scorer = ColourScorer()
    assert_same(whole, measure(video, scorer, fps=2))
    assert scorer.frames_seen == 60


def test_two_processes_share_it(video, cache):
    task = partial(measure_video, inputs=INPUTS, fps=10, query="red", scorer=ColourScorer())
    one, other = run_tasks(task, [video, video], workers=2)
    scorer = ColourScorer()
    assert_same(one, other)
    assert_same(one, measure(video, scorer))
    assert scorer.frames_seen == 0
    assert not list(cache.rglob("*.partial"))


def test_nothing_is_pickled():
    with pytest.raises(ValueError, match="allow_pickle"):
        write_entry("motion", ("key",), {"rows": np.array([object()])})
    assert read_entry("motion", ("key",)) is None


def test_an_unwritable_cache_does_not_stop_the_work(video, cache, caplog):
    cache.write_text("a file where the folder should be")
    assert len(measure(video, fps=1).relevance) == 30
    assert caplog.text.count("cannot be written") == 1


def test_users_can_see_and_clear_it_and_keep_their_own_files(video, cache, cli):
    measure(video, fps=1)
    theirs = next(cache.iterdir()) / "diary.entry"
    theirs.write_text("mine")
    shown = cli("cache").stdout
    assert str(cache) in shown and "7 entries" in shown and "embeddings" in shown
    assert "Removed 7 entries" in cli("cache", "clear").stdout
    assert cache_usage() == [] and theirs.read_text() == "mine"


def test_a_short_clip_is_sampled_more_densely_and_embedded_once(tmp_path):
    scorer = ColourScorer()
    measured = measure_video(Clip().write(tmp_path / "clip.mp4"), fps=1, query="red", scorer=scorer, min_candidates=12)
    assert (measured.fps, len(measured.times_s), scorer.frames_seen) == (4, 16, 16)


def test_a_held_picture_is_embedded_once(tmp_path):
    slides = [0] * 30 + [40] * 5 + [0] * 5
    with av.open(tmp_path / "slides.mkv", "w") as container:
        stream = container.add_stream("ffv1", 10, width=160, height=96)
        for shift in slides:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture(0, shift))))
        container.mux(stream.encode())
    scorer = ColourScorer()
    relevance = measure(tmp_path / "slides.mkv", scorer).relevance
    assert np.isclose(relevance, relevance[0]).tolist() == [shift == 0 for shift in slides]
    assert scorer.frames_seen == 4


def test_scores_that_are_not_numbers_are_refused_and_not_stored(video):
    scorer = ColourScorer()
    scorer.prepare = lambda image: np.full(48, np.nan)
    with pytest.raises(TempRelError, match="finite"):
        measure(video, scorer, fps=1)
    assert np.isfinite(measure(video, fps=1).relevance).all()


def test_only_the_newest_thumbnails_are_kept(video, monkeypatch):
    monkeypatch.setattr("temprel.measure.scan._CACHED_THUMBNAIL_BYTES", 70 * 54 * 96 * 3)
    older, newer = (measure(video, fps=fps) for fps in (1, 2))
    assert {usage.kind: usage.entries for usage in cache_usage()}["thumbnails"] == 1
    with monkeypatch.context() as patch:
        patch.delattr(Decoder, "samples")
        assert_same(newer, measure(video, fps=2))
    assert_same(older, measure(video, fps=1))
