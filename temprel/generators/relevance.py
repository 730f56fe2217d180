"""Scorer profiles: the kinds of model whose embeddings and relevance the tier ``signals`` imitates.

Relevance rises with the cosine between a frame and the question, so a selector learns no more of the question from one
than from the other. ``python -m benchmarks.fitting`` prints the constants; docs/validity.md has the method.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from temprel.generators.embeddings import Encoder, Vectors, embed_frames, embed_question, rounded, unit
from temprel.generators.plan import Plan
from temprel.generators.signals import Curve, Screen

# A scorer that rates whole shots takes a longer one in parts.
_LONGEST_RATED_S = 10

SIGLIP = Encoder(
    common=0.75,
    level=0.035,
    level_spread=0.01,
    chance=0.05,
    thing=0.7,
    place=0.85,
    view=0.4,
    layout=0.45,
    noise=0.45,
    named_animal=0.22,
    named_thing=0.22,
    named_mishap=0.12,
    named_place=0.2,
    named_group=0.1,
)
CAPTIONS = Encoder(
    common=0.3,
    level=0.12,
    level_spread=0.07,
    place=1.9,
    view=0.17,
    noise=0.95,
    mistaken=1.1,
    surroundings=0.54,
    flicker=1.6,
    glance_s=3.3,
    named_animal=0.7,
    named_thing=0.7,
    named_mishap=0.7,
    named_place=0.5,
    named_group=0.23,
    question_spread=0.43,
    chance=0.4,
)
SPEECH = Encoder(
    common=0.3,
    level=0.1,
    level_spread=0.04,
    place=0.87,
    view=0.62,
    noise=0.49,
    mistaken=3.1,
    surroundings=0.16,
    flicker=1.6,
    glance_s=5.5,
    named_animal=0.44,
    named_thing=0.44,
    named_mishap=0.44,
    named_place=0.4,
    named_group=0.15,
    question_spread=0.24,
    chance=0.71,
)


@dataclass(frozen=True)
class Profile:
    """One kind of scorer.

    Attributes:
        encoder: What it notices.
        score: Relevance from cosines.
        by_shot: Whether it sees each shot as a whole.
    """

    encoder: Encoder
    score: Callable[[Curve], Curve] = lambda cosines: cosines
    by_shot: bool = False


PROFILES = {
    "siglip": Profile(SIGLIP),
    "noisy": Profile(CAPTIONS),
    "weak": Profile(SPEECH),
    "probability": Profile(SIGLIP, lambda cosines: 1 / (1 + np.exp((0.085 - cosines) / 0.012))),
    "steps": Profile(CAPTIONS, lambda cosines: cosines.round(1), by_shot=True),
}


class Scored(NamedTuple):
    """What a model gives for one question, under the names of an item's fields."""

    relevance: Curve
    embeddings: Vectors
    query_embedding: Vectors


def simulate_scorer(plan: Plan, screen: Screen, profile: Profile, rng: np.random.Generator) -> Sequence[Scored]:
    """Embeddings and relevance for each of a plan's questions. They share one array of frames."""
    frames = embed_frames(plan, screen, profile.encoder, rng)
    frames = rounded(_shot_means(frames, plan, screen) if profile.by_shot else frames)
    queries = [embed_question(question, profile.encoder, rng) for question in plan.questions]
    directions = unit(frames)
    return [Scored(profile.score(np.vecdot(directions, query)), frames, query) for query in queries]


def _shot_means(frames: Vectors, plan: Plan, screen: Screen) -> Vectors:
    since_cut = np.arange(len(frames)) - np.searchsorted(screen.shot, screen.shot)
    begins = since_cut % (_LONGEST_RATED_S * plan.fps) == 0
    return unit(np.add.reduceat(frames, np.flatnonzero(begins)))[begins.cumsum() - 1]
