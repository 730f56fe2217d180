"""What every registered selector promises, on awkward curves."""

import numpy as np
import pytest

from temprel.selectors.candidates import Candidates
from temprel.selectors.registry import registered, resolve

INPUTS = ("relevance", "motion", "audio", "change", "embeddings")
VARIANTS = ["uniform:centered=false", "crest:curvature=false,decay=false", "nms:gap_s=0", "mdp3:segment=3"]
SHAPES = {
    "noise": lambda rng, count: rng.random(count),
    "constant": lambda rng, count: np.full(count, 0.3),
    "zero": lambda rng, count: np.zeros(count),
    "negative": lambda rng, count: -1 - rng.random(count),
    "tied": lambda rng, count: rng.integers(-1, 2, count) / 2,
    "spike": lambda rng, count: np.arange(count) == rng.integers(count),
    "steps": lambda rng, count: rng.normal(size=count).repeat(9)[:count],
    "huge": lambda rng, count: 1e90 * rng.normal(size=count),
}
SIZES = [(1, 1), (1, 5), (2, 1), (2, 2), (3, 2), (7, 7), (13, 12), (14, 3), (33, 48), (65, 64), (150, 16), (400, 33)]


def awkward_cases():
    rng = np.random.default_rng(0)
    for shape in SHAPES.values():
        for count, k in [*SIZES, *rng.integers(1, (200, 70), (4, 2)).tolist()]:
            curves = {name: shape(rng, count) for name in ("relevance", "motion", "audio")}
            curves["change"] = np.abs(curves["motion"] * 1.0)
            clock = (
                {"fps": 4} if rng.random() < 0.6 else {"times_s": (rng.exponential(size=count) ** 3 + 0.01).cumsum()}
            )
            embeddings = np.stack([shape(rng, count) for _ in range(5)], axis=1)
            yield Candidates(**clock, **curves, embeddings=embeddings, query_embedding=rng.normal(size=5), seed=k), k


@pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")
@pytest.mark.parametrize("selector", [*registered(), *map(resolve, VARIANTS)], ids=lambda selector: selector.spec)
def test_every_selector_keeps_the_contract(selector):
    for candidates, k in awkward_cases():
        before = [getattr(candidates, name).copy() for name in INPUTS]
        picks = selector(candidates, k)
        assert picks.dtype == np.int64
        assert len(picks) == min(k, len(candidates))
        assert (np.diff(picks) > 0).all() and picks[0] >= 0 and picks[-1] < len(candidates)
        assert selector(candidates, k).tolist() == picks.tolist()
        assert all(np.array_equal(getattr(candidates, name), old) for name, old in zip(INPUTS, before, strict=True))


@pytest.mark.parametrize("selector", registered(), ids=lambda selector: selector.spec)
def test_a_selector_reads_only_what_it_declares(selector):
    rng = np.random.default_rng(1)
    inputs = {name: rng.random((90, 6) if name == "embeddings" else 90) for name in INPUTS}

    def picks(names):
        names = {*names, *(["relevance", "embeddings"] if "scores" in names else [])}
        given = {name: inputs[name] for name in INPUTS if name in names}
        return selector(Candidates(fps=1, count=90, query_embedding=np.arange(6), **given), 6).tolist()

    assert len(picks(selector.reads)) == 6
    assert picks(selector.reads | selector.reads_if_present) == picks(INPUTS)


def test_adaptive_ears_keeps_between_one_and_k_of_the_plain_picks():
    shortened = 0
    for candidates, k in awkward_cases():
        adaptive, plain = resolve("ears:theta=0.8")(candidates, k), resolve("ears")(candidates, k)
        assert len(adaptive) >= 1 and set(adaptive) <= set(plain)
        shortened += len(adaptive) < len(plain)
    assert shortened > 20


@pytest.mark.parametrize("name", ["random", "qframe"])
def test_random_selectors_follow_the_seed(name):
    picks = {tuple(resolve(name)(Candidates(fps=1, relevance=np.zeros(500), seed=seed), 4)) for seed in (0, 0, 1, 2)}
    assert len(picks) == 3
