"""Frames and questions as vectors in one space, as an image-text model would give them.

Each kind of object, place and mishap has a direction. A frame is the sum of what it shows, and a question the sum of
what it mentions, so scenes that share a character look alike. The evidence is never read.

A vector's first axis is common to all frames. The second is the gap between pictures and text, which only questions
have. The other axes hold the content.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from temprel.generators.cast import KINDS, MISHAPS
from temprel.generators.places import PLACES
from temprel.generators.plan import Plan, Question
from temprel.generators.signals import Screen

Vectors = NDArray[np.float32]

# With fewer axes, unrelated things would match by chance more than they do for SigLIP.
DIMENSIONS = 48
_CONTENT = DIMENSIONS - 2
# Frames are rounded to multiples of this, which parquet stores in about three bits a number.
_STEP = 1 / 32
_SURROUNDINGS_S = 60
# Objects of this share of the height count in full, and smaller ones in proportion.
_FULL_SIZE = 0.36
# What objects count with so many props in view, as a share of that with five (benchmarks/recognition.py).
_PROPS, _SHARE_WITH_PROPS = (0, 5, 20), (1.075, 1, 0.97)


@dataclass(frozen=True)
class Encoder:
    """What a simulated model notices in a frame, and how well it reads a question.

    Attributes:
        common: The cosine between frames that share nothing.
        animal: The weight of an animal in a frame. The next eight weights are relative to it.
        thing: Of a thing.
        mishap: Of a mishap.
        place: Of the place.
        view: Of what is peculiar to one shot.
        layout: Of what is peculiar to one appearance of an object.
        noise: Of what is peculiar to one frame.
        mistaken: Of an object from elsewhere in the video, seen where it is not. This makes false peaks.
        surroundings: Of the mean content within a minute, since real scenes resemble their neighbours.
        attention: How much an object's weight varies between glances, as the deviation of its logarithm.
        flicker: The same between the frames of one glance.
        glance_s: How long a mistake and that attention last, on average.
        level: The mean score of a frame that shows nothing of the question.
        level_spread: Its standard deviation between questions.
        named_animal: The weight in a question of an animal that it names. The next four are likewise.
        named_thing: Of a thing.
        named_mishap: Of a mishap.
        named_place: Of a place.
        named_group: Of a general word such as "animal".
        indirect: What an object counts when it is only described, as a share of that when it is named.
        mention_spread: How much the weight of each mention varies, as a share of its mean.
        question_spread: The same for all of a question's mentions together.
        chance: The weight of a random direction in each question: likings that have no reason.
    """

    common: float
    level: float
    level_spread: float
    chance: float
    animal: float = 1
    thing: float = 1
    mishap: float = 1
    place: float = 1
    view: float = 0.5
    layout: float = 0.5
    noise: float = 1
    mistaken: float = 0
    surroundings: float = 0
    attention: float = 0
    flicker: float = 0
    glance_s: float = 1
    named_animal: float = 0.3
    named_thing: float = 0.3
    named_mishap: float = 0.3
    named_place: float = 0.3
    named_group: float = 0.1
    indirect: float = 0.7
    mention_spread: float = 0.3
    question_spread: float = 0


def unit(vectors: Vectors) -> Vectors:
    """Each vector at a length of one."""
    return np.asarray(vectors / np.sqrt(np.vecdot(vectors, vectors))[..., None])


def _directions(count: int, rng: np.random.Generator) -> Vectors:
    """Random vectors of about unit length. Uniform numbers are quicker to draw, and their sums are normal too."""
    return np.asarray((rng.random((count, _CONTENT), np.float32) - 0.5) * (12 / _CONTENT) ** 0.5)


# The same in every video, as a model's concepts are.
_OWN, _PLACES, _MISHAPS, _GROUPS = (
    unit(_directions(count, np.random.default_rng(seed)))
    for seed, count in enumerate((len(KINDS), len(PLACES), len(MISHAPS), 2))
)
_GROUP_OF = dict(zip(("animal", "thing"), _GROUPS, strict=True))
_KINDS = unit(_OWN + 0.4 * np.array([_GROUP_OF[kind.group] for kind in KINDS]))
_IS_ANIMAL = np.array([kind.group == "animal" for kind in KINDS])


def embed_frames(plan: Plan, screen: Screen, encoder: Encoder, rng: np.random.Generator) -> Vectors:
    """One unit vector for each candidate."""
    content = _on_screen(plan, screen, encoder, rng) + encoder.noise * _directions(len(screen.frame), rng)
    if encoder.surroundings:
        content += encoder.surroundings * _means_within(content, _SURROUNDINGS_S * plan.fps)
    frames = np.zeros((len(content), DIMENSIONS), np.float32)
    frames[:, 0], frames[:, 2:] = encoder.common**0.5, (1 - encoder.common) ** 0.5 * unit(content)
    return frames


def embed_question(question: Question, encoder: Encoder, rng: np.random.Generator) -> Vectors:
    """A unit vector made of what the question's text mentions."""
    wording = encoder.indirect if question.wording == "indirect" else 1
    mentions = [
        *(
            wording * (encoder.named_animal if _IS_ANIMAL[k] else encoder.named_thing) * _KINDS[k]
            for k in question.kinds
        ),
        *(encoder.named_mishap * _MISHAPS[mishap] for mishap in question.mishaps),
        *(encoder.named_place * _PLACES[place] for place in question.places),
        *(encoder.named_group * _GROUP_OF[group] for group in question.groups if group in _GROUP_OF),
    ]
    weights = rng.normal(1, encoder.question_spread) * rng.normal(1, encoder.mention_spread, len(mentions))
    content = weights @ np.reshape(mentions, (-1, _CONTENT)) + encoder.chance * _directions(1, rng)[0]
    common = rng.normal(encoder.level, encoder.level_spread) / encoder.common**0.5
    gap = max(0, 1 - common**2 - content @ content) ** 0.5
    return unit(np.array([common, gap, *content], np.float32))


def rounded(frames: Vectors) -> Vectors:
    """Frames as they are stored. Their lengths stay within a few percent of one."""
    # Adding zero turns -0 into 0, which would otherwise cost a bit.
    return np.asarray(np.rint(frames / _STEP) * _STEP + 0)


def _on_screen(plan: Plan, screen: Screen, encoder: Encoder, rng: np.random.Generator) -> Vectors:
    places = np.array([shot.place for shot in plan.shots]) % len(PLACES)
    content: Vectors = (encoder.place * _PLACES[places] + encoder.view * _directions(len(places), rng))[screen.shot]
    # The last actor stands for nobody, and has a size of zero.
    actors = np.where(_IS_ANIMAL, encoder.animal, encoder.thing)[screen.kind, None] * _KINDS[screen.kind]
    actors += encoder.layout * _directions(len(actors), rng)
    seen = np.minimum(screen.size / _FULL_SIZE, 1) * np.interp(plan.clutter, _PROPS, _SHARE_WITH_PROPS)
    actors = (actors * seen[:, None]).astype(np.float32)
    count = len(content)
    glance = np.maximum.accumulate(np.arange(count) * (rng.random(count) * encoder.glance_s * plan.fps < 1))
    slow, quick = rng.standard_normal((2, 4, count, 1), np.float32)
    noticed = np.exp(encoder.attention * slow[:, glance] + encoder.flicker * quick)
    content += noticed[0] * actors[screen.actor[0]] + noticed[1] * actors[screen.actor[1]]
    if encoder.mistaken:
        content += encoder.mistaken * noticed[2] * actors[rng.integers(len(actors), size=count)[glance]]
    for effect in plan.effects:
        if effect.what == "mishap":
            during = screen.during(effect.start_frame, effect.end_frame)
            content[during] += encoder.mishap * noticed[3, during] * _MISHAPS[effect.value]
    return content


def _means_within(vectors: Vectors, reach: int) -> Vectors:
    """For each vector, the mean of those that lie within ``reach`` places of it."""
    totals, at = np.zeros((len(vectors) + 1, _CONTENT)), np.arange(len(vectors))
    np.cumsum(vectors, axis=0, out=totals[1:])
    start, stop = np.maximum(at - reach, 0), np.minimum(at + reach + 1, len(at))
    return np.asarray((totals[stop] - totals[start]) / (stop - start)[:, None], np.float32)
