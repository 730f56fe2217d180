"""Plans as items. An item depends only on the seed, settings, regime, split and its index."""

import zlib
from dataclasses import replace

import numpy as np

from temprel.generators.plan import Plan
from temprel.generators.planner import make_plan
from temprel.generators.recipe import Part, Recipe
from temprel.generators.relevance import simulate_relevance
from temprel.generators.signals import Screen, simulate_audio, simulate_motion
from temprel.splits.item import Item


def video_items(recipe: Recipe, part: Part, video_index: int) -> tuple[Plan, list[Item]]:
    """One video's plan, and its items without curves or a path."""
    key = (zlib.crc32(part.regime.encode()), zlib.crc32(part.split.encode()), video_index)
    footage = [source.sha256 for source in recipe.footage if source.split == part.split]
    plan = make_plan(
        recipe.regimes[part.regime], part.settings, np.random.SeedSequence(recipe.seed, spawn_key=key), footage
    )
    wanted = part.items - video_index * part.items_per_video
    return plan, [
        Item(
            id=f"{plan.video_id}-{number}",
            evidence=plan.evidence(question),
            video_id=plan.video_id,
            regime=plan.regime,
            duration_s=plan.duration_s,
            question=question.text,
            options=question.options,
            answer=question.answer,
            answer_text=question.answer_text,
            factors=dict.fromkeys(recipe.factor_types) | question.factors,
            fps=float(plan.fps),
            plan=plan.text,
        )
        for number, question in enumerate(plan.questions[:wanted])
    ]


def signal_items(recipe: Recipe, part: Part, start: int, stop: int) -> list[Item]:
    """Items ``start`` to ``stop - 1`` of a part, with simulated curves."""
    each, profiles = part.items_per_video, part.settings.scorer_profile
    made = []
    for video_index in range(start // each, -(-stop // each)):
        plan, items = video_items(recipe, part, video_index)
        screen = Screen.of(plan)
        activity_rng, *rngs = np.random.default_rng(plan.seed).spawn(1 + len(items))
        motion, audio = simulate_motion(plan, screen, activity_rng), simulate_audio(plan, screen, activity_rng)
        for item, question, rng in zip(items, plan.questions, rngs, strict=False):
            profile = profiles[int(rng.random() * len(profiles))]
            relevance = simulate_relevance(plan, screen, question, profile, rng)
            factors = {**item.factors, "scorer_profile": profile}
            made.append(replace(item, factors=factors, relevance=relevance, motion=motion, audio=audio))
    return made[start % each :][: stop - start]
