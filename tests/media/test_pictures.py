import subprocess
import sys

import numpy as np
import pytest

from temprel.media.pictures import Pictures
from tests.media import films
from tests.media.films import SLIDES, times_of

seeds = pytest.mark.parametrize("seed", range(4))


def judged(thumbnails):
    return Pictures(np.asarray(thumbnails), times_of(thumbnails))


@seeds
def test_a_bullet_is_a_change_and_an_inset_a_cursor_and_noise_are_not(seed):
    thumbnails, slides = films.lecture(np.random.default_rng(seed))
    pictures = judged(thumbnails)
    assert len(set(pictures.stand_in)) == 5
    assert (slides[pictures.stand_in] == slides).all()
    assert not pictures.blank.any() and not pictures.in_transition.any()


@seeds
def test_an_empty_room_is_one_picture_while_its_light_drifts(seed):
    thumbnails, visits = films.camera(np.random.default_rng(seed))
    stand_in = judged(thumbnails).stand_in
    assert len(set(stand_in[visits == -1])) == 1
    assert (visits[stand_in] == visits).all()


@seeds
def test_blank_frames_and_transitions_are_told_from_shots(seed):
    thumbnails, shots = films.edit(np.random.default_rng(seed))
    pictures = judged(thumbnails)
    assert (pictures.blank == (shots == -2)).all()
    assert (pictures.in_transition == (shots == -1)).all()


def test_a_slide_that_flies_in_is_in_transition():
    pushed = np.hstack([SLIDES[0][:, 40:], SLIDES[3][:, :40]])
    assert np.flatnonzero(judged([SLIDES[0]] * 6 + [pushed] + [SLIDES[3]] * 6).in_transition).tolist() == [6]


def test_a_few_words_on_black_are_not_blank_and_a_flash_between_bars_is():
    card = np.zeros((54, 96, 3), np.uint8)
    card[26:28, 40:56] = 60
    assert judged([card, card * 0]).blank.tolist() == [False, True]
    boxed = np.zeros((2, 54, 96, 3), np.uint8)
    boxed[0, :, 12:84], boxed[1, :, 12:84] = films.texture(np.random.default_rng(0), (72, 54)), 255
    assert judged(boxed).blank.tolist() == [False, True]


def test_a_restless_corner_counts_where_nothing_else_happens():
    thumbnails, _ = films.lecture(np.random.default_rng(0), order=(0, 0))
    assert len(set(judged(thumbnails).stand_in)) == len(thumbnails)


def test_something_seen_once_is_a_picture_of_its_own():
    thumbnails = np.array([SLIDES[4]] * 20)
    thumbnails[9, 30:35, 40:45] = (200, 30, 30)
    pictures = judged(thumbnails)
    assert pictures.stand_in[9] == 9 and len(set(pictures.stand_in)) == 2
    assert not pictures.in_transition.any()


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_thumbnails_in_a_file_do_not_stay_in_memory(tmp_path):
    script = """
import re, sys, numpy as np
from temprel.media.change import change_curve
def mapped_kb(): return int(re.search(r"VmRSS:\\s+(\\d+)", open("/proc/self/status").read())[1])
thumbnails, before = np.load(sys.argv[1], mmap_mode="r"), mapped_kb()
change_curve(thumbnails)
print(mapped_kb() - before)
"""
    np.save(tmp_path / "thumbnails.npy", np.ones((3000, 54, 96, 3), np.uint8))
    assert int(subprocess.check_output([sys.executable, "-c", script, tmp_path / "thumbnails.npy"])) < 15_000
