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

# Fitted to SigLIP's embeddings of generated videos and questions.
SIGLIP = Encoder(
    common=0.73,
    thing=1.1,
    place=1.1,
    view=0.37,
    layout=0.33,
    noise=0.37,
    level=0.021,
    level_spread=0.013,
    chance=0.002,
    indirect=0.69,
    mention_spread=0.23,
    named_animal=0.22,
    named_thing=0.24,
    named_mishap=0.19,
    named_place=0.15,
    named_group=0.13,
)
# Fitted to long QVHighlights curves, which compare a query with a caption of each frame.
CAPTIONS = Encoder(
    common=0.3,
    level=0.088,
    level_spread=0.068,
    place=1.5,
    view=0.059,
    noise=1.0,
    mistaken=1.0,
    surroundings=0.39,
    attention=1.4,
    flicker=1.3,
    glance_s=6.2,
    named_place=0.78,
    question_spread=0.22,
    chance=0.54,
    named_animal=0.75,
    named_thing=0.75,
    named_mishap=0.75,
    named_group=0.25,
)
# Fitted to QMSum's curves, which compare a query with what is said in a meeting.
SPEECH = Encoder(
    common=0.3,
    level=0.099,
    level_spread=0.019,
    place=1.4,
    view=0.76,
    noise=1.3,
    mistaken=3.3,
    surroundings=0.25,
    attention=0.66,
    flicker=0.072,
    glance_s=7.0,
    named_place=0.002,
    question_spread=0.39,
    chance=0.93,
    named_animal=0.26,
    named_thing=0.26,
    named_mishap=0.26,
    named_group=0.09,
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
    return np.asarray(unit(np.add.reduceat(frames, np.flatnonzero(begins)))[begins.cumsum() - 1])
