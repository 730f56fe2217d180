import numpy as np
import pytest

from benchmarks.recognition import meeting
from temprel.generators.cast import ANIMALS, KINDS, THINGS
from temprel.scorers.registry import load_scorer


@pytest.mark.models
def test_siglip_finds_each_of_a_sample_of_kinds_in_its_own_frame():
    rng = np.random.default_rng(0)
    pairs = np.c_[rng.permutation(ANIMALS)[:6], rng.permutation(THINGS)[:6]].tolist()
    scorer = load_scorer()
    frames = scorer.embed_images([meeting(pair, 37, rng) for pair in pairs])
    found = [[int(np.argmax(frames @ scorer.embed_text(f"the {KINDS[kind].name}"))) for kind in pair] for pair in pairs]
    assert found == [[frame, frame] for frame in range(6)]
