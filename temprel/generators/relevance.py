"""Relevance simulated from what is on screen and what the question mentions. It never reads the evidence.

Pairs of numbers are a mean and a standard deviation. docs/validity.md says what each profile is fitted to.
"""

import numpy as np
from numpy.typing import NDArray

from temprel.generators.cast import ANIMALS, KINDS
from temprel.generators.plan import Plan, Question
from temprel.generators.signals import Curve, Screen

Scores = NDArray[np.float64]

# SigLIP's cosines, from rendered validation videos. The last entry of a table by kind stands for nobody.
_EMPTY_SCENE = (0.023, 0.010)
_ANY_ANIMAL, _ANY_ANIMAL_WHEN_ASKED = (0.015, 0.012), (0.032, 0.008)
_NAMED = {
    ("animal", "direct"): (0.067, 0.014),
    ("animal", "indirect"): (0.040, 0.018),
    ("thing", "direct"): (0.044, 0.013),
    ("thing", "indirect"): (0.032, 0.018),
}
_NAMED_MISHAP, _OTHER_MISHAP = (0.033, 0.018), (0.005, 0.008)
_BY_ANIMAL_SD, _BY_THING_SD, _BY_PLACE_SD, _BY_SHOT_SD, _BY_FRAME_SD = 0.014, 0.006, 0.007, 0.0045, 0.0048
# Objects of this share of the height score in full, and smaller ones in proportion.
_FULL_SIZE = 0.36
# What objects score with so many props in view, as a share of that with five (benchmarks/recognition.py).
_PROPS, _SHARE_WITH_PROPS = (0, 5, 20), (1.075, 1, 0.97)
_IS_ANIMAL = np.isin(np.arange(len(KINDS) + 1), ANIMALS)

# Zero-shot curves of QVHighlights: how far a match stands out, in units of the noise, and how the noise lingers.
_CLARITY = (1.8, 1.1)
_BY_CONTENT_SHARE, _LINGERING_SHARE = 0.14, 0.33
_LINGER = 0.7 ** np.arange(12) * np.sqrt(1 - 0.7**2)


def simulate_relevance(plan: Plan, screen: Screen, question: Question, profile: str, rng: np.random.Generator) -> Curve:
    """One score for each candidate, as a scorer of the given profile might give it."""
    if profile == "noisy":
        return _noisy(plan, screen, question, rng).astype(np.float32)
    cosines = _siglip(plan, screen, question, rng)
    if profile == "probability":
        logits = (cosines - 0.085) / 0.012 + rng.normal(0, 0.5, len(cosines))
        cosines = 1 / (1 + np.exp(-logits))
    return cosines.astype(np.float32)


def _siglip(plan: Plan, screen: Screen, question: Question, rng: np.random.Generator) -> Scores:
    gains = np.zeros(len(_IS_ANIMAL))
    for kind in question.kinds:
        gains[kind] = rng.normal(*_NAMED[KINDS[kind].group, question.wording])
    asks_for_animals = not question.kinds and "animal" in question.groups
    presence = _ANY_ANIMAL_WHEN_ASKED if asks_for_animals else _ANY_ANIMAL if question.kinds else (0, 0.008)
    scores = rng.normal(*_EMPTY_SCENE) + rng.normal(*presence) * _IS_ANIMAL[screen.kind[screen.actor]].any(axis=0)
    scores += _on_screen(plan, screen, gains) + _by_content(plan, screen, question, rng)
    scores += _mishaps(plan, screen, question, rng.normal(*_NAMED_MISHAP), rng.normal(*_OTHER_MISHAP))
    return np.asarray(scores + rng.normal(0, _BY_FRAME_SD, len(scores)))


def _noisy(plan: Plan, screen: Screen, question: Question, rng: np.random.Generator) -> Scores:
    gains = np.where(_IS_ANIMAL, 0.0 if question.kinds else 0.3, 0.0)
    for kind in question.kinds:
        group = KINDS[kind].group
        gains[kind] = _NAMED[group, question.wording][0] / _NAMED[group, "direct"][0]
    match = np.sqrt(_on_screen(plan, screen, gains) + _mishaps(plan, screen, question, 1, 0))
    count = len(match)
    content = _by_content(plan, screen, question, rng)
    noise = np.sqrt(_BY_CONTENT_SHARE) * content / (content.std() or 1)
    noise += np.sqrt(_LINGERING_SHARE) * np.convolve(rng.normal(size=count + len(_LINGER) - 1), _LINGER, "valid")
    noise += np.sqrt(1 - _BY_CONTENT_SHARE - _LINGERING_SHARE) * rng.normal(size=count)
    scores = rng.normal(*_CLARITY) * match + noise
    return np.asarray((scores - scores.min()) / (np.ptp(scores) or 1))


def _on_screen(plan: Plan, screen: Screen, gains: Scores) -> Scores:
    """The sum of the gains, by kind, of the objects shown."""
    by_actor = gains[screen.kind] * np.minimum(screen.size / _FULL_SIZE, 1)
    return np.asarray(by_actor[screen.actor].sum(axis=0) * np.interp(plan.clutter, _PROPS, _SHARE_WITH_PROPS))


def _mishaps(plan: Plan, screen: Screen, question: Question, named: float, other: float) -> Scores:
    scores = np.zeros(len(screen.frame))
    for start, end, what, mishap in plan.effects:
        if what == "mishap":
            scores[screen.during(start, end)] = named if mishap in question.mishaps else other
    return scores


def _by_content(plan: Plan, screen: Screen, question: Question, rng: np.random.Generator) -> Scores:
    """A scorer's chance liking for each other kind, each place and each shot. It makes steps, not bumps."""
    # A question that names no animal tells animals apart no more than things.
    by_kind = rng.normal(0, np.where(_IS_ANIMAL & bool(question.kinds), _BY_ANIMAL_SD, _BY_THING_SD))
    by_kind[[*question.kinds, -1]] = 0
    places = np.array([shot.place for shot in plan.shots])
    by_shot = rng.normal(0, _BY_PLACE_SD, places.max() + 1)[places] + rng.normal(0, _BY_SHOT_SD, len(places))
    return np.asarray(by_kind[screen.kind][screen.actor].sum(axis=0) + by_shot[screen.shot])
