import os
import subprocess
import sys

import cv2
import numpy as np
import pytest

from temprel.measure.video import measure_video
from temprel.media.change import change_curve
from temprel.media.decode import sample_frames
from temprel.media.farneback import expand, flow_between
from tests.media.clips import Clip


def opencv_flow(before, after):
    return cv2.calcOpticalFlowFarneback(before, after, None, 0.5, 3, 15, 3, 5, 1.2, 0)


@pytest.mark.parametrize("shape", [(16, 16), (27, 48), (90, 160), (135, 75), (270, 480)])
def test_farneback_gives_opencvs_flow(shape):
    rng = np.random.default_rng(shape)
    before = cv2.resize(rng.integers(0, 256, (shape[0] // 5, shape[1] // 5), np.uint8), shape[::-1])
    before[: shape[0] // 3] = 0
    after = np.roll(before, (1, -2), (0, 1))
    flow = np.moveaxis(flow_between(expand(before), expand(after)), 0, -1)
    assert np.abs(flow - opencv_flow(before, after)).mean() < 1e-3
    assert np.abs(flow).mean() > 0.3


def test_flow_has_the_same_bits_however_it_was_compiled(tmp_path):
    """The other process compiles afresh, for a processor with no vector extensions."""
    script = """
import sys, numpy as np
from temprel.media.farneback import expand, flow_between
sys.stdout.buffer.write(flow_between(*map(expand, np.load(sys.argv[1]))).tobytes())
"""
    pair = np.random.default_rng(0).integers(0, 256, (2, 70, 90), np.uint8)
    np.save(tmp_path / "pair.npy", pair)
    fresh = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "NUMBA_CPU_NAME": "generic"}
    other = subprocess.check_output([sys.executable, "-c", script, tmp_path / "pair.npy"], env=fresh)
    np.testing.assert_array_equal(np.frombuffer(other, np.float32), flow_between(*map(expand, pair)).ravel())


def test_motion_is_the_mean_flow_since_the_sample_before(tmp_path):
    path = Clip(size=(320, 192)).write(tmp_path / "clip.mp4")
    greys = [frame.grey((80, 48)) for frame in sample_frames(path, 4)]
    expected = [0, *(np.linalg.norm(flow, axis=-1).mean() for flow in map(opencv_flow, greys, greys[1:]))]
    assert measure_video(path, fps=4).motion == pytest.approx(expected, abs=5e-3)


@pytest.mark.parametrize("size", [(160, 96), (32, 32), (640, 64), (64, 640)])
def test_each_estimator_has_its_own_curve(tmp_path, size):
    path = Clip(size=size).write(tmp_path / "clip.mp4")
    curves = [measure_video(path, fps=4, motion_estimator=name) for name in ("farneback", "dis", "difference")]
    assert all(2 < curve.times_s[curve.motion.argmax()] <= 3 for curve in curves)
    assert len({curve.motion.max() for curve in curves}) == 3


def test_audio_blocks_sit_at_their_centres(tmp_path):
    path = Clip(sound="pcm_s16le").write(tmp_path / "clip.mov")
    peak = 0.5 * 2 / np.pi
    assert measure_video(path, fps=2).audio == pytest.approx([0, 0, 0, 0, peak / 2, peak, peak / 2, 0], abs=1e-3)


def test_a_short_last_block_is_as_loud_as_a_whole_one(tmp_path):
    clip = Clip(times_s=[index / 10 for index in range(33)], event_s=(0, 9), sound="pcm_s16le", sound_until_s=3.3)
    assert measure_video(clip.write(tmp_path / "clip.mov"), fps=10).audio == pytest.approx(1 / np.pi, rel=0.02)


def test_a_silent_track_adds_no_noise(tmp_path):
    hissing = measure_video(Clip(loudness=0, hiss=1e-4).write(tmp_path / "hiss.mp4"), fps=4)
    absent = measure_video(Clip(sound=None).write(tmp_path / "absent.mp4"), fps=4)
    quiet = measure_video(Clip(loudness=0.003).write(tmp_path / "quiet.mp4"), fps=4)
    assert not hissing.audio.any() and not absent.audio.any() and quiet.audio.any()
    assert absent.lacks_audio_track and not hissing.lacks_audio_track


@pytest.mark.parametrize(("sound", "right_gain"), [("pcm_s16le", -1), ("alac", -1), ("alac", -0.8), ("alac", 0)])
def test_a_channel_wired_in_reverse_does_not_cancel_the_other(tmp_path, sound, right_gain):
    measured = measure_video(Clip(sound=sound, right_gain=right_gain).write(tmp_path / "clip.mov"), fps=2)
    assert measured.audio[5] == pytest.approx((1 + abs(right_gain)) / 2 / np.pi, rel=0.05)


def test_change_is_the_mean_difference_from_the_thumbnail_before():
    thumbnails = np.zeros((4, 54, 96, 3), np.uint8)
    thumbnails[1:3] = 255
    thumbnails[3, :27, :, 0] = 255
    assert change_curve(thumbnails) == pytest.approx([0, 1, 0, 5 / 6])
