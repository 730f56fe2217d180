"""Exact picks from literal implementations of the published rules."""

import json
from pathlib import Path

import pytest

from temprel.selectors.candidates import Candidates
from temprel.selectors.registry import select

CASES = [json.loads(line) for line in Path(__file__).with_name("selector_vectors.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("spec", CASES[0]["picks"])
def test_picks_match_the_vectors(spec):
    for case in CASES:
        candidates = Candidates(**{name: case[name] for name in ("fps", "relevance", "motion", "audio")})
        assert select(candidates, case["k"], spec).tolist() == case["picks"][spec]
