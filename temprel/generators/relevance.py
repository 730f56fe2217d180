"""Relevance simulated from what is on screen and what the question mentions. It never reads the evidence."""

import numpy as np

from temprel.generators.plan import Plan, Question
from temprel.generators.signals import Curve, Screen


def simulate_relevance(plan: Plan, screen: Screen, question: Question, profile: str, rng: np.random.Generator) -> Curve:
    named = np.isin(screen.kind, question.kinds) * screen.size
    return (0.2 * named[screen.actor].sum(axis=0) + rng.normal(0, 0.01, len(screen.frame))).astype(np.float32)
