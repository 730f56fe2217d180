"""Plans as items. An item depends only on the seed, settings, regime, split and its index."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from temprel.generators.plan import Plan
from temprel.generators.planner import make_plan
from temprel.generators.recipe import Part, Recipe
from temprel.generators.relevance import PROFILES, simulate_scorer
from temprel.generators.signals import Screen, simulate_audio, simulate_change, simulate_motion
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
    each = part.items_per_video
    videos = (video_items(recipe, part, video_index) for video_index in range(start // each, -(-stop // each)))
    made = [item for plan, items in videos for item in _with_signals(plan, items, part.settings.scorer_profile)]
    return made[start % each :][: stop - start]


def _with_signals(plan: Plan, items: Sequence[Item], profiles: Sequence[str]) -> Iterator[Item]:
    """One scorer sees the whole video, so its items differ only in the query and the relevance."""
    screen = Screen.of(plan)
    rng, scorer_rng = np.random.default_rng(plan.seed).spawn(2)
    profile = profiles[int(rng.random() * len(profiles))]
    shared: dict[str, Any] = {
        "motion": simulate_motion(plan, screen, rng),
        "audio": simulate_audio(plan, screen, rng),
        "change": simulate_change(plan, screen, rng),
    }
    for item, scored in zip(items, simulate_scorer(plan, screen, PROFILES[profile], scorer_rng), strict=False):
        yield replace(item, factors={**item.factors, "scorer_profile": profile}, **shared, **scored._asdict())
