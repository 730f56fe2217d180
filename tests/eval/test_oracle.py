import numpy as np
import pytest

from temprel.eval.metrics import score_picks
from temprel.eval.oracle import oracle_picks
from temprel.splits.item import Span

TIMES_S = np.arange(100.0)


def test_middles_first_then_evenly_inside():
    spans = [Span(0, 10, 15), Span(1, 50, 53)]
    assert oracle_picks(spans, TIMES_S, 2).tolist() == [12, 51]
    assert oracle_picks(spans, TIMES_S, 4).tolist() == [11, 12, 50, 51]


def test_a_small_budget_goes_where_clues_overlap():
    spans = [Span(0, 0, 10), Span(1, 20, 31), Span(2, 30, 40)]
    assert oracle_picks(spans, TIMES_S, 1).tolist() == [30]


def test_without_evidence_it_is_uniform():
    assert oracle_picks([], TIMES_S, 2).tolist() == [25, 75]


@pytest.mark.parametrize("seed", range(20))
def test_it_gives_k_distinct_picks_and_solves_what_the_budget_allows(seed):
    rng = np.random.default_rng(seed)
    spans = [Span(int(rng.integers(5)), start, start + rng.uniform(1, 9)) for start in rng.uniform(0, 90, 6)]
    clue_count = len({span.clue for span in spans})
    for k in (1, 3, 8, 64, 200):
        picks = oracle_picks(spans, TIMES_S, k)
        assert len(picks) == min(k, 100)
        assert (np.diff(picks) > 0).all()
        assert score_picks(TIMES_S[picks], spans)["hit_rate"] >= min(1, k / clue_count)
