import numpy as np
import pytest

from temprel.selectors.intervals import cover, segments, windows


def totals(curve):
    return np.r_[0.0, np.cumsum(curve)]


def test_the_steps_of_a_clean_curve_are_its_scenes():
    starts, stops, chances = segments(totals(np.repeat([0, 5, 1, 9], [7, 3, 12, 1])), 0.1)
    assert sorted(zip(starts[chances > 0.01], stops[chances > 0.01], strict=True)) == [
        (0, 7),
        (7, 10),
        (10, 22),
        (22, 23),
    ]


def test_each_frame_lies_in_one_scene_in_all():
    rng = np.random.default_rng(0)
    for count in range(2, 60):
        starts, stops, chances = segments(totals(rng.normal(size=count).round(1) + np.arange(count) * 9), 1e-3)
        assert len(starts) == 2 * count - 2 and chances.min() >= 0
        assert [chances[(starts <= t) & (t < stops)].sum() for t in range(count)] == pytest.approx([1] * count)


def test_cover_is_the_plain_greedy_rule():
    rng = np.random.default_rng(1)
    for count in range(1, 80):
        starts, stops, _ = windows(count)
        weights, first = rng.integers(0, 9, len(starts)) ** 3.0, rng.integers(0, 3, count) * 1.0
        holds, left, expected = (starts <= np.c_[:count]) & (np.c_[:count] < stops), weights.copy(), []
        for _ in range(count):
            gains = np.where(bool(expected) | (first == first.max()), holds @ left, -1)
            gains[expected] = -1
            expected.append(gains.argmax())
            left[holds[expected[-1]]] = 0
        assert cover(starts, stops, weights, first, count).tolist() == expected
