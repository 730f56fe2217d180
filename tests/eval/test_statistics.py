import math

import numpy as np
import pytest
from scipy import stats

from temprel.eval.statistics import MAX_UNITS, bootstrap, mean_interval, paired_interval, rank_ranges


def ranks_of(table):
    return rank_ranges(bootstrap([table], np.arange(len(table)), table.shape[1]))


def test_agrees_with_scipy():
    values = np.random.default_rng(0).exponential(size=200)
    theirs = stats.bootstrap((values,), np.mean, method="percentile", rng=1).confidence_interval
    ours = mean_interval(values, np.arange(200))
    assert (ours.mean, ours.n) == (pytest.approx(values.mean()), 200)
    assert (ours.low, ours.high) == pytest.approx(theirs, abs=0.01)
    assert ours == mean_interval(values, np.arange(200))


def test_repeating_questions_about_one_video_adds_no_confidence():
    values = np.random.default_rng(0).random(40)
    once, tenfold = mean_interval(values, np.arange(40)), mean_interval(values.repeat(10), np.arange(40).repeat(10))
    assert (tenfold.low, tenfold.high) == pytest.approx((once.low, once.high))


def test_nan_is_left_out_and_one_video_has_no_interval():
    assert mean_interval([1, math.nan, 0], ["a", "b", "c"]) == mean_interval([1, 0], ["a", "c"])
    assert math.isnan(mean_interval([1, 0], ["a", "a"]).low)
    assert mean_interval([math.nan], ["a"]).n == 0


def test_pairing_removes_what_the_items_share():
    rng = np.random.default_rng(0)
    shared = rng.normal(size=100)
    difference = paired_interval(shared + 0.1 + rng.normal(0, 0.01, 100), shared, np.arange(100))
    assert 0.09 < difference.low < difference.high < 0.11


def test_bundles_keep_the_width_of_the_interval():
    count = 50 * MAX_UNITS
    estimate = mean_interval(np.random.default_rng(0).normal(size=count), np.arange(count))
    assert estimate.high - estimate.low == pytest.approx(2 * 1.96 / math.sqrt(count), rel=0.06)


def test_ranks_separate_what_differs_and_tie_the_rest():
    table = np.random.default_rng(1).normal(size=(300, 4)) + np.array([0, 2, 0, -2])
    assert ranks_of(table) == [(2, 3), (1, 1), (2, 3), (4, 4)]


def test_equal_selectors_are_rarely_separated_however_many_pairs_there_are():
    tables = np.random.default_rng(0).normal(size=(40, 30, 10))
    assert sum(ranks_of(table) != [(1, 10)] * 10 for table in tables) <= 4


def test_three_videos_that_agree_prove_nothing():
    assert ranks_of(np.array([[1.0, 0.0]] * 3)) == [(1, 2), (1, 2)]
