import math
from dataclasses import astuple
from itertools import product

import numpy as np
import pytest
from scipy import stats

from temprel.eval.cells import with_margin
from temprel.eval.statistics import MAX_UNITS, VideoSums, mean_interval, paired_interval


def sums_of(table, groups=None, limits=(0, 1)):
    return VideoSums.of([(table, 1.0)], np.arange(len(table)) if groups is None else groups, limits)


def hit_rates(rng, sizes, mean, correlation, clues, trials):
    """A column for each trial. Each video has its own chance of a hit, and an item's clues share it."""
    spread = 1 / correlation - 1
    chances = rng.beta(mean * spread, (1 - mean) * spread, (len(sizes), trials)).repeat(sizes, axis=0)
    return rng.binomial(clues, chances) / clues


@pytest.mark.parametrize("videos", [5, 6, 10, 30])
@pytest.mark.parametrize("paired", [False, True])
def test_intervals_cover_at_least_92_percent_from_five_videos(videos, paired):
    rng, coverages = np.random.default_rng(videos), []
    layouts = [np.full(videos, 1), np.full(videos, 4), np.full(videos, 12), np.resize([1, 3, 12, 5, 2], videos)]
    for sizes, mean, correlation, clues in product(layouts, (0.5, 0.8, 0.97), (0.01, 0.3, 0.9), (1, 3)):
        found = []
        for _ in range(10):
            table = hit_rates(rng, sizes, mean, correlation, clues, 100)
            table -= paired * hit_rates(rng, sizes, 0.6, correlation, clues, 100)
            found += sums_of(table, np.arange(videos).repeat(sizes), (-paired, 1)).estimates()
        assert min(estimate.high - estimate.low for estimate in found) > 0
        coverages.append(np.mean([estimate.low <= mean - 0.6 * paired <= estimate.high for estimate in found]))
    assert min(coverages) >= 0.92


def test_with_many_videos_it_is_the_bootstraps_interval():
    values = np.random.default_rng(0).binomial(3, 0.6, 1000) / 3
    theirs = stats.bootstrap((values,), np.mean, n_resamples=2000, method="percentile", rng=1).confidence_interval
    ours = mean_interval(values, np.arange(1000))
    assert (ours.mean, ours.n) == (pytest.approx(values.mean()), 1000)
    assert (ours.low, ours.high) == pytest.approx(theirs, abs=0.001)


@pytest.mark.parametrize("questions", [1, 10])
def test_videos_that_all_agree_get_the_exact_binomial_interval(questions):
    found = mean_interval(np.ones(4 * questions), np.arange(4).repeat(questions))
    assert (found.low, found.high) == pytest.approx(stats.binomtest(4, 4).proportion_ci())


def test_a_margin_is_never_printed_as_nothing():
    assert with_margin(mean_interval(np.ones(5000), np.arange(5000))) == "1.00 ±.01"


def test_repeating_questions_about_one_video_adds_no_confidence():
    values = np.random.default_rng(0).random(40)
    once, tenfold = mean_interval(values, np.arange(40)), mean_interval(values.repeat(10), np.arange(40).repeat(10))
    assert (tenfold.low, tenfold.high) == pytest.approx((once.low, once.high), abs=0.001)


def test_nan_is_left_out_and_one_video_has_no_interval():
    assert mean_interval([1, math.nan, 0], ["a", "b", "c"]) == mean_interval([1, 0], ["a", "c"])
    assert math.isnan(mean_interval([1, 0], ["a", "a"]).low)
    assert mean_interval([math.nan], ["a"]).n == mean_interval([], []).n == 0


def test_weights_give_a_ratio_of_sums():
    assert mean_interval([1, 0, 0.5], list("abc"), weights=[3, 1, 0]).mean == 0.75


def test_pairing_removes_what_the_items_share():
    rng = np.random.default_rng(0)
    shared = rng.uniform(0, 0.8, 1000)
    difference = paired_interval(shared + 0.1 + rng.normal(0, 0.01, 1000), shared, np.arange(1000))
    assert 0.095 < difference.low < 0.1 < difference.high < 0.105


def test_bundles_keep_the_width_of_the_interval():
    count = 50 * MAX_UNITS
    estimate = mean_interval(np.random.default_rng(0).normal(size=count), np.arange(count))
    assert estimate.high - estimate.low == pytest.approx(2 * 1.96 / math.sqrt(count), rel=0.06)


def test_ranks_separate_what_differs_and_tie_the_rest():
    table = np.random.default_rng(1).random((300, 4)) < [0.5, 0.8, 0.5, 0.2]
    assert sums_of(table.astype(float)).rank_ranges() == [(2, 3), (1, 1), (2, 3), (4, 4)]


def test_ranks_tie_exactly_when_the_difference_includes_zero():
    rng, outcomes = np.random.default_rng(0), set()
    for videos in range(2, 40):
        groups = np.arange(videos).repeat(3)
        table = (rng.random((len(groups), 2)) < [0.75, 0.45]).astype(float)
        sums, gap = sums_of(table, groups), paired_interval(*table.T, groups)
        assert astuple(sums.differences(1)[0]) == pytest.approx(astuple(gap))
        assert (sums.rank_ranges() == [(1, 2), (1, 2)]) == (gap.low <= 0 <= gap.high)
        outcomes.add(gap.low > 0)
    assert outcomes == {False, True}


def test_three_videos_that_agree_prove_nothing():
    assert sums_of(np.array([[1.0, 0.0]] * 3)).rank_ranges() == [(1, 2), (1, 2)]
