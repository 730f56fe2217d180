import numpy as np

from temprel.measure.items import CandidateLoader, Inputs
from temprel.splits.item import Item, Span


def test_a_regimes_label_never_changes_the_candidates(tmp_path):
    items = [Item("a", (Span(0, 2.2, 2.6),), regime=regime, duration_s=10) for regime in ("sparse", "brief", None)]
    for item in items:
        assert CandidateLoader(tmp_path).load(item, Inputs(frozenset(), False)).times_s.tolist() == list(range(10))


def test_requests_share_candidates_and_embeddings_are_prepared_only_if_read(tmp_path):
    item = Item("a", (), fps=2, relevance=np.arange(7.0), embeddings=np.ones((7, 3)), question="Why?")
    scores, rows = Inputs(frozenset({"relevance"}), False), Inputs(frozenset({"embeddings"}), False)
    first, second = CandidateLoader(tmp_path).load_many(item, [(scores, 32), (rows, 1)])
    assert first is second and first.embeddings.shape == (7, 3) and first.duration_s == 3.5
    assert CandidateLoader(tmp_path).load(item, scores).embeddings is None
