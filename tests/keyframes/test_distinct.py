import av
import numpy as np
import pytest
from PIL import Image

import temprel
from temprel.keyframes.distinct import _thinned
from tests.scorers.toy import ColourScorer


def slide(seed):
    cells = np.random.default_rng(seed).integers(40, 255, (3, 4, 3), np.uint8)
    return np.array(Image.fromarray(cells).resize((192, 108), Image.Resampling.NEAREST))


def write(path, pictures):
    """One picture a second, with a little noise."""
    rng = np.random.default_rng(0)
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", 1, {"crf": "12", "preset": "ultrafast"}, width=192, height=108)
        for picture in pictures:
            noisy = np.clip(picture + rng.normal(0, 1.5, picture.shape), 0, 255).astype(np.uint8)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(noisy)))
        container.mux(stream.encode())
    return path


class Darkness(ColourScorer):
    """Likes blank frames best, as real models often do."""

    def encode_texts(self, texts):
        return -np.ones((len(texts), 48))


@pytest.fixture(scope="module")
def lecture(tmp_path_factory):
    """Slides 0, 1, 2, 0 and 3 for twelve seconds each, with an inset that never rests."""
    pictures = [slide(seed) for seed in np.repeat([0, 1, 2, 0, 3], 12)]
    for second, picture in enumerate(pictures):
        picture[-24:, -32:] = slide(100 + second)[::4, ::6][:24]
    return write(tmp_path_factory.mktemp("lecture") / "lecture.mp4", pictures)


@pytest.mark.parametrize("query", ["red", "blue", "green"])
def test_no_slide_comes_twice_while_another_remains(lecture, query):
    keyframes = temprel.select_video(lecture, 4, query, scorer=ColourScorer())
    assert sorted([0, 1, 2, 0, 3][int(time_s) // 12] for time_s in keyframes.times_s) == [0, 1, 2, 3]


def test_the_model_sees_each_picture_once_whatever_is_asked(lecture):
    scorer = ColourScorer("once")
    first = temprel.select_video(lecture, 2, "red", scorer=scorer)
    assert scorer.frames_seen == first.frames_scored == 4
    second = temprel.select_video(lecture, 7, "blue", scorer=scorer)
    assert scorer.frames_seen == 4 and len(set(second.times_s)) == 7
    exact = temprel.select_video(lecture, 2, "red", scorer=scorer, selector="topk").measurement.relevance
    assert [frame.score for frame in first] == pytest.approx(exact[[frame.frame_index for frame in first]], abs=1e-6)
    assert len(first.measurement.relevance) == 60 and len(np.unique(first.measurement.relevance)) == 4


def test_auto_gives_a_frame_for_each_slide(lecture):
    assert sorted([0, 1, 2, 0, 3][int(t) // 12] for t in temprel.select_video(lecture, "auto").times_s) == [0, 1, 2, 3]


def test_blank_and_fading_frames_come_last(tmp_path):
    brightness = [0, 0, 0.33, 0.66, 1, 1, 1, 1, 0.66, 0.33]
    video = write(tmp_path / "fades.mp4", [slide(seed) * level for seed in range(3) for level in brightness])

    def levels(k, **options):
        keyframes = temprel.select_video(video, k, "dark", scorer=Darkness("dark"), **options)
        found = sorted(brightness[frame.frame_index % 10] for frame in keyframes)
        assert options or len(keyframes.warnings) == (0 in found)
        return found

    assert levels(3, selector="topk") == [0] * 3
    assert levels(3) == [1] * 3 and levels(12) == [1] * 12 and 0 not in levels(24) and len(levels(30)) == 30


def test_a_blank_video_still_gives_frames(tmp_path):
    video = write(tmp_path / "black.mp4", [np.zeros((108, 192, 3))] * 6)
    for keyframes in temprel.select_video(video, 3, "red", scorer=ColourScorer()), temprel.select_video(video, 3):
        assert len(keyframes) == 3 and keyframes.warnings == (f"{video}: blank frames make up 3 of the 3 picked.",)


def test_moving_footage_is_thinned_but_a_brief_shot_is_kept(tmp_path):
    pictures = pan(90)
    pictures[50] = slide(1)
    scorer = ColourScorer("moving")
    scorer.encode_texts = lambda texts: [scorer.prepare(Image.fromarray(pictures[50])) - 100]
    keyframes = temprel.select_video(write(tmp_path / "pan.mp4", pictures), 1, "the brief shot", scorer=scorer)
    assert keyframes.times_s == [50] and 30 <= scorer.frames_seen < 60


@pytest.mark.parametrize("seed", range(10))
def test_thinning_spares_held_pictures_and_never_reaches_past_a_neighbour(seed):
    rng = np.random.default_rng(seed)
    lengths = rng.choice([1, 1, 1, 1, 3], 30)
    before = np.repeat(np.where(rng.random(30) < 0.1, -1, lengths.cumsum() - 1), lengths)
    brief = rng.random(len(before)) < 0.9
    after = _thinned(before, brief, np.zeros((len(before), 4, 4, 3), np.uint8))
    changed = np.flatnonzero(after != before)
    assert len(changed) and (np.repeat(lengths, lengths)[changed] == 1).all() and (before[changed] >= 0).all()
    assert brief[changed].all()
    assert (np.abs(after[changed] - changed) == 1).all() and (after[after[changed]] == after[changed]).all()


def test_a_loop_gives_each_of_its_frames_once(tmp_path):
    video = write(tmp_path / "loop.mp4", [np.roll(slide(0), 20 * (second % 5), axis=1) for second in range(30)])
    keyframes = temprel.select_video(video, 5, "red", scorer=ColourScorer())
    assert sorted(frame.frame_index % 5 for frame in keyframes) == [0, 1, 2, 3, 4]


def pan(seconds):
    landscape = np.random.default_rng(0).choice([90, 160], (18, 200, 3)).astype(np.uint8).repeat(6, 0).repeat(6, 1)
    return [landscape[:, 8 * second :][:, :192].copy() for second in range(seconds)]


class Redness(temprel.Matcher):
    name, revision = "redness", "1"

    def match(self, batch, texts):
        return [[(np.asarray(image) @ [1, -1, -1] > 150).mean()] * len(texts) for image in batch]


@pytest.mark.parametrize("second", [48, 49, 50])
def test_a_small_thing_in_a_new_colour_is_found_in_one_second_of_moving_footage(tmp_path, second):
    pictures = pan(90)
    pictures[second][40:56, 80:96] = (250, 10, 10)
    keyframes = temprel.select_video(write(tmp_path / "pan.mp4", pictures), 1, "red", scorer=Redness())
    assert keyframes.times_s == [second] and keyframes.frames_scored <= 32


@pytest.mark.parametrize(("cap", "scored"), [(None, 30), (40, 30), (20, 20)])
def test_thinned_footage_gives_frames_that_stand_for_themselves_and_keeps_a_cap(tmp_path, cap, scored):
    scorer = ColourScorer(f"thinned {cap}")
    keyframes = temprel.select_video(write(tmp_path / "pan.mp4", pan(90)), 12, "red", scorer=scorer, max_scored=cap)
    assert scorer.frames_seen == keyframes.frames_scored == scored
    assert [frame.frame_index % 3 for frame in keyframes] == [1] * 12
