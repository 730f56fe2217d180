import math

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from temprel.errors import TempRelError
from temprel.eval.metrics import PICK_METRICS, Evidence, ranking_quality, score_pick_sets, score_picks
from temprel.splits.item import Span

SPANS = (Span(0, 10, 20), Span(1, 40, 45), Span(0, 70, 80), Span(2, 90, 92))


def literal_metrics(picks_s, spans, times_s, duration_s):
    """The definitions in docs/metrics.md, one pick and one candidate at a time."""
    clues = sorted({span.clue for span in spans})

    def clues_at(time_s):
        return {span.clue for span in spans if span.start_s <= time_s < span.end_s}

    counts = np.array([sum(clue in clues_at(pick) for pick in picks_s) for clue in clues])
    hits, misses = [pick for pick in picks_s if clues_at(pick)], [pick for pick in picks_s if not clues_at(pick)]
    precision = len(hits) / max(len(picks_s), 1)
    lengths = np.array([sum(span.end_s - span.start_s for span in spans if span.clue == clue) for clue in clues])
    shares = np.minimum(lengths / lengths.sum(), 1 / len(clues))
    recall = np.mean(counts >= np.maximum(1, np.floor(np.round(len(hits) * shares, 9))))
    ideals = [lengths ** (tenth / 10) for tenth in range(11)]
    cosine = max(counts @ ideal / np.linalg.norm(counts) / np.linalg.norm(ideal) for ideal in ideals) if hits else 0
    beliefs = []
    for time_s in times_s:
        to_miss_s = min((abs(time_s - pick) for pick in misses), default=duration_s)
        beliefs.append(round(to_miss_s / (min(abs(time_s - pick) for pick in hits) + to_miss_s), 9) if hits else 0)
    labels = [bool(clues_at(time_s)) for time_s in times_s]
    return [
        np.mean(counts > 0),
        counts.any(),
        counts.all(),
        precision,
        average_precision_score(labels, beliefs) if any(labels) else math.nan,
        roc_auc_score(labels, beliefs) if 0 < sum(labels) < len(labels) else math.nan,
        (precision * recall * cosine) ** (1 / 3),
    ]


def test_worked_case():
    metrics = score_picks([75, 41, 12, 50], SPANS)
    assert (metrics["hit_rate"], metrics["any_hit"], metrics["solved"]) == (2 / 3, 1, 0)
    assert metrics["precision"] == 3 / 4
    assert math.isnan(metrics["localization_ap"])


def test_worked_localization():
    # Beliefs of candidates 0..4 are 4/5, 1, 2/3, 1/3, 0, and the evidence holds 1 and 2.
    metrics = score_picks([1, 4], [Span(0, 1, 3)], times_s=range(5))
    assert metrics["localization_ap"] == pytest.approx((1 + 2 / 3) / 2)
    assert metrics["localization_auc"] == pytest.approx(5 / 6)


def test_worked_ukss():
    # Both hits lie in one of two equal clues: precision 1/2, BSR 1/2, BDS cos 45 degrees.
    metrics = score_picks([1, 2, 50, 60], [Span(0, 0, 5), Span(1, 10, 15)])
    assert metrics["ukss"] == pytest.approx((0.25 * math.sqrt(0.5)) ** (1 / 3))


@pytest.mark.parametrize(
    ("pick_s", "tolerance_s", "hit"), [(10, 0, 1), (20, 0, 0), (9, 1, 1), (20.9, 1, 1), (21, 1, 0)]
)
def test_spans_are_half_open_and_widen(pick_s, tolerance_s, hit):
    assert score_picks([pick_s], [Span(0, 10, 20)], tolerance_s=tolerance_s)["hit_rate"] == hit


def test_empty_cases():
    assert all(map(math.isnan, score_picks([1], [], times_s=range(5)).values()))
    no_picks = score_picks([], [Span(0, 1, 3)], times_s=range(10))
    assert [no_picks[name] for name in PICK_METRICS] == pytest.approx([0, 0, 0, 0, 0.2, 0.5, 0])
    all_evidence = score_picks([1], [Span(0, 0, 10)], times_s=range(10))
    assert all_evidence["localization_ap"] == 1
    assert math.isnan(all_evidence["localization_auc"])


@pytest.mark.parametrize("seed", range(25))
def test_agrees_with_the_definitions_and_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    times_s = np.arange(60.0) if seed % 2 else np.sort(rng.uniform(0, 60, 50))
    starts_s = rng.integers(0, 58, rng.integers(1, 6))
    spans = [Span(int(rng.integers(3)), float(start), start + rng.uniform(0.2, 15)) for start in starts_s]
    pick_sets = [rng.choice(times_s, 1), rng.choice(times_s, 12), rng.uniform(0, 70, 5), np.empty(0)]
    expected = [literal_metrics(picks_s.tolist(), spans, times_s, 60) for picks_s in pick_sets]
    found = score_pick_sets(list(map(np.sort, pick_sets)), Evidence.of(spans), times_s, 60)
    np.testing.assert_allclose(np.transpose([found[name] for name in PICK_METRICS]), expected, atol=1e-12)


@pytest.mark.parametrize(
    "bad",
    [
        {"times_s": []},
        {"times_s": [3, 1, 2]},
        {"times_s": [1, math.nan]},
        {"picks_s": [math.nan]},
        {"picks_s": [[1, 2]]},
        {"picks_s": ["0:04"]},
        {"picks_s": [10**400]},
        {"evidence": [(10, 20)]},
        {"evidence": [Span(0, 5, 5)]},
        {"tolerance_s": -1},
        {"duration_s": math.nan},
    ],
)
def test_bad_input_is_named(bad):
    with pytest.raises(TempRelError, match=next(iter(bad))):
        score_picks(**{"picks_s": [1], "evidence": SPANS} | bad)


def test_long_videos_are_scored_in_blocks_with_the_same_result():
    times_s, pick_sets = np.arange(100_000.0), [np.array([12.0, 500]), np.array([41.0, 91, 95]), np.array([3.0])]
    together = score_pick_sets(pick_sets, Evidence.of(SPANS), times_s, 1e5)
    singly = [list(score_picks(picks_s, SPANS, times_s=times_s, duration_s=1e5).values()) for picks_s in pick_sets]
    np.testing.assert_allclose(np.transpose([together[name] for name in PICK_METRICS]), singly)


def test_ranking_quality_with_ties():
    rng = np.random.default_rng(0)
    scores, labels = rng.integers(-3, 4, (4, 80)).astype(float), rng.random(80) < 0.3
    precisions, areas = ranking_quality(scores, labels)
    np.testing.assert_allclose(precisions, [average_precision_score(labels, row) for row in scores])
    np.testing.assert_allclose(areas, [roc_auc_score(labels, row) for row in scores])
