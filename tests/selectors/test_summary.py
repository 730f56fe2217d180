import cv2
import numpy as np
import pytest

from temprel import Candidates, select, select_video
from temprel.media.change import change_curve
from temprel.selectors.methods.summary import count_distinct
from tests.media import films

seeds = pytest.mark.parametrize("seed", range(4))


def candidates_of(thumbnails, *, with_thumbnails=True):
    thumbnails = np.asarray(thumbnails)
    change = change_curve(thumbnails)
    return Candidates(fps=films.FPS, change=change, thumbnails=thumbnails if with_thumbnails else None)


@seeds
@pytest.mark.parametrize(("film", "count"), [(films.lecture, 5), (films.edit, 7)])
def test_each_slide_and_shot_is_found_once(seed, film, count):
    thumbnails, labels = film(np.random.default_rng(seed))
    candidates = candidates_of(thumbnails)
    assert count_distinct(candidates) == count
    assert sorted(labels[select(candidates, count, "summary")]) == list(range(count))
    assert (labels[select(candidates, 4 * count, "summary")] >= 0).all()


@seeds
def test_visits_come_before_the_empty_room(seed):
    thumbnails, visits = films.camera(np.random.default_rng(seed))
    candidates = candidates_of(thumbnails)
    assert count_distinct(candidates) == 5
    assert sorted(visits[select(candidates, 4, "summary")]) == [0, 1, 2, 3]
    assert sorted(visits[select(candidates, 5, "summary")]) == [-1, 0, 1, 2, 3]


@seeds
def test_a_visit_may_begin_before_the_video_or_outlast_it(seed):
    thumbnails, visits = films.camera(np.random.default_rng(seed))
    first, last = np.flatnonzero(visits >= 0)[[3, -3]]
    assert sorted(visits[first + select(candidates_of(thumbnails[first:last]), 4, "summary")]) == [0, 1, 2, 3]


def test_a_view_that_cuts_away_and_back_is_no_empty_room():
    speaker, *cutaways = (films.texture(np.random.default_rng(seed)) for seed in range(3))
    thumbnails = np.repeat([speaker, cutaways[0], speaker, cutaways[1], speaker], [40, 6, 40, 6, 40], axis=0)
    assert (thumbnails[select(candidates_of(thumbnails), 1, "summary")[0]] == speaker).all()


def test_a_slide_that_differs_by_one_bullet_comes_last():
    thumbnails = np.repeat(films.SLIDES, 20, axis=0)
    assert set(select(candidates_of(thumbnails), 4, "summary") // 20) in ({0, 1, 3, 4}, {0, 2, 3, 4})


def test_a_bullet_that_fades_in_slowly_is_found_whole():
    fade = films.mixes(films.SLIDES[1], films.SLIDES[2], np.arange(1, 6) / 6)
    candidates = candidates_of([films.SLIDES[1]] * 20 + fade + [films.SLIDES[2]] * 20)
    assert count_distinct(candidates) == 2
    before, after = select(candidates, 2, "summary")
    assert before < 20 and after >= 25


def test_the_sharp_part_of_a_shot_is_chosen():
    scenery = films.texture(np.random.default_rng(0), (140, 54), (50, 20))
    pan = [scenery[:, step : step + 96] for step in range(20)]
    assert select(candidates_of([cv2.blur(frame, (3, 3)) for frame in pan[:13]] + pan[13:]), 1, "summary")[0] >= 13


def test_one_long_shot_among_many_short_ones_leaves_no_long_gap():
    rng = np.random.default_rng(0)
    scenery = films.texture(rng, (500, 54), (40, 5))
    titles = np.repeat([films.texture(rng) for _ in range(10)], 6, axis=0)
    picks = select(candidates_of([*titles, *(scenery[:, step : step + 96] for step in range(400))]), 6, "summary")
    assert np.diff([0, *picks, 460]).max() < 2.5 * 460 / 6


@pytest.mark.parametrize("with_thumbnails", [False, True])
@pytest.mark.parametrize("count", [1, 2, 3, 40])
def test_a_video_that_is_blank_throughout_gives_spread_frames(count, with_thumbnails):
    candidates = candidates_of(np.zeros((count, 54, 96, 3), np.uint8), with_thumbnails=with_thumbnails)
    picks = select(candidates, 4, "summary")
    assert count_distinct(candidates) == 1 and len(picks) == min(count, 4)
    assert np.diff([0, *picks, count]).max() <= max(1, count / 2)


def test_change_alone_gives_the_middle_of_each_stretch_between_jumps():
    change = np.random.default_rng(0).uniform(0.002, 0.004, 200)
    change[[10, 20, 21, 22, 150]] = 0.2
    candidates = Candidates(fps=1, change=change)
    assert count_distinct(candidates) == 4
    assert select(candidates, 4, "summary") == pytest.approx([5, 15, 86, 175], abs=1)


def test_grey_thumbnails_of_another_size_serve_too():
    grey = np.repeat([cv2.resize(slide[..., 1], (128, 72)) for slide in films.SLIDES], 8, axis=0)
    assert (select(candidates_of(grey), 5, "summary") // 8).tolist() == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(
    ("name", "edges_s"),
    [
        ("long/lecture.mkv", [0, 20, 45, 115, 160, 190, 202, 292, 347, 382, 390, 450, 525, 565, 580, 600]),
        ("videos/intel_one_by_one.mp4", [6, 21, 47, 72, 90, 122, 136]),
    ],
)
def test_real_slides_and_visits(samples, name, edges_s):
    times_s = select_video(samples / name, len(edges_s) - 1).times_s
    assert np.histogram(times_s, edges_s)[0].tolist() == [1] * len(times_s)
