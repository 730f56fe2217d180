"""Fit the constants of the simulation, and print them. No selector is run.

Usage:
    python -m benchmarks.fitting curves REAL.jsonl   an Encoder for real curves, from the fitting half of the videos
    python -m benchmarks.fitting siglip DATA...      an Encoder for the measured validation split of generated videos
    python -m benchmarks.fitting change DATA...      the weights of what causes change, from the same
"""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares, nnls

import temprel
from benchmarks.curves import half_of, spreads
from temprel.generators.cast import ANIMALS, KINDS
from temprel.generators.embeddings import Encoder, unit
from temprel.generators.plan import Plan
from temprel.generators.recipe import make_recipe
from temprel.generators.relevance import Profile, simulate_scorer
from temprel.generators.signals import Screen, change_causes
from temprel.generators.views import video_items
from temprel.splits.item import Item

_FITTED_ITEMS = 300
# AUC is one statistic beside seven autocorrelations. The other depends much on the length of the evidence.
_WEIGHTS = {"AUC": 3, "False peaks over the evidence's best, in 10 minutes": 0}
# The mean cosine between the captions of one QVHighlights video.
_CAPTION_COSINE = 0.3


class Video(NamedTuple):
    plan: Plan
    screen: Screen
    items: list[Item]


def measured_videos(folders: Sequence[str], split: str) -> list[Video]:
    sources = (temprel.open_source(folder, tier="measured", split=split) for folder in folders)
    items = (item for source in sources for item in source.items(plans=True))
    plans = ((Plan.from_json(text), list(its)) for text, its in groupby(items, lambda item: item.plan))
    return [Video(plan, Screen.of(plan), its) for plan, its in plans]


def simulated(videos: Sequence[Video], profile: Profile, draws: int = 1) -> Iterator[Video]:
    """The same videos with a simulated scorer. Each call makes the same random draws, so a fit sees no noise."""
    for draw in range(draws):
        for plan, screen, items in videos:
            scored = simulate_scorer(plan, screen, profile, np.random.default_rng([plan.seed, draw]))
            yield Video(plan, screen, [replace(i, **s._asdict()) for i, s in zip(items, scored, strict=False)])


def fit(start: dict[str, float], misfit: Callable[[dict[str, float]], np.ndarray]) -> dict[str, float]:
    """Least squares over non-negative values. Steps are wide, because percentiles and counts move in jumps."""
    sizes = np.array(list(start.values()))

    def values(x: np.ndarray) -> dict[str, float]:
        return dict(zip(start, ((x - 1) * sizes).tolist(), strict=True))

    ones = np.ones(len(start))
    result = least_squares(lambda x: misfit(values(x)), 2 * ones, bounds=(1, np.inf), diff_step=0.04, max_nfev=6)
    return {name: float(f"{value:.2g}") for name, value in values(result.x).items()}


def curves(real: str) -> None:
    """Match the percentiles of each statistic, on `moment`. Misfits count in units of the statistic's real range."""
    target = spreads(half_of(temprel.open_source(real).items(), "fitting"))
    recipe = make_recipe(tiers=["signals"], regimes=["moment"], splits=["validation"], items=_FITTED_ITEMS)
    (part,) = recipe.parts
    planned = (video_items(recipe, part, index) for index in range(_FITTED_ITEMS // part.items_per_video))
    videos = [Video(plan, Screen.of(plan), items) for plan, items in planned]

    def encoder(values: dict[str, float]) -> Encoder:
        others = {name: value for name, value in values.items() if name != "named"}
        named = {f"named_{what}": values["named"] for what in ("animal", "thing", "mishap")}
        return Encoder(common=_CAPTION_COSINE, named_group=values["named"] / 3, **others, **named)

    def statistics(values: dict[str, float]) -> dict[str, np.ndarray]:
        return spreads(item for video in simulated(videos, Profile(encoder(values))) for item in video.items)

    def misfit(values: dict[str, float]) -> np.ndarray:
        found = statistics(values)
        return np.ravel([_WEIGHTS.get(name, 1) * (found[name] - want) / np.ptp(want) for name, want in target.items()])

    frames = {"place": 1.5, "view": 0.4, "noise": 1.5, "mistaken": 1.5, "surroundings": 0.5}
    frames |= {"attention": 1.2, "flicker": 1, "glance_s": 5}
    named = round(2 * target["AUC"][1] - 1, 1)
    questions = {"named": named, "named_place": named * 4 / 7, "question_spread": 0.4, "chance": 1.1 - named}
    values = fit({"level": 0.1, "level_spread": 0.08} | frames | questions, misfit)
    found = statistics(values)
    for name, want in target.items():
        print(f"{name:55}{want.round(2)!s:24}{found[name].round(2)}")
    print(values)


def encoder_statistics(videos: Sequence[Video]) -> dict[str, float]:
    """What sharing each part adds to the cosine of two frames, and what showing each mention adds to relevance."""
    found = defaultdict(list)
    pairs = [_pairs(video) for video in videos if video.plan.fps == 1]
    shared, cosines = np.concatenate([p[0] for p in pairs]), np.concatenate([p[1] for p in pairs])
    names = ("nothing", "place", "shot", "animal", "thing", "appearance")
    for name, weight in zip(names, np.linalg.lstsq(shared, cosines)[0], strict=True):
        found[f"Cosine from sharing: {name}"] = [weight]
    for video in videos:
        for question, item in zip(video.plan.questions, video.items, strict=False):
            shown = {name: where for name, where in _mentions(video, question) if 2 <= where.sum() <= len(where) - 2}
            causes = np.column_stack([np.ones(len(item.relevance)), *shown.values()])
            level, *gains = weights = np.linalg.lstsq(causes, item.relevance)[0]
            found["Score: level"].append(level)
            found["Score: unexplained"].append(np.std(item.relevance - causes @ weights))
            for (name, _), gain in zip(shown, gains, strict=True):
                found[f"Score from showing: {name}"].append(gain)
    means = {name: float(np.mean(values)) for name, values in found.items()}
    deviations = [np.subtract(values, means[name]) for name, values in found.items() if "showing" in name]
    return means | {
        "Score: level's spread": np.std(found["Score: level"]),
        "Score: gains' spread": np.concatenate(deviations).std(),
    }


def _pairs(video: Video) -> tuple[np.ndarray, np.ndarray]:
    """What pairs of frames share, and their cosines. Neighbours are drawn as often as distant frames."""
    plan, screen, items = video
    frames, kinds = unit(items[0].embeddings), screen.kind[screen.actor]
    is_animal = np.isin(kinds, ANIMALS)
    places = np.array([shot.place for shot in plan.shots])[screen.shot]
    animals, things = np.where(is_animal, kinds, -1).max(axis=0), np.where(is_animal, -1, kinds).max(axis=0)
    parts = np.column_stack([np.zeros(len(frames)), places, screen.shot, animals, things, screen.actor.max(axis=0)])
    first = np.arange(len(frames)).repeat(10)
    second = (first + np.power(len(frames), np.random.default_rng(0).random(len(first))).astype(int)) % len(frames)
    return (parts[first] == parts[second]) & (parts[first] >= 0), np.vecdot(frames[first], frames[second])


def _mentions(video: Video, question) -> Iterator[tuple[tuple[str, int], np.ndarray]]:
    """Each thing that a question mentions, and the frames that show it."""
    plan, screen, _ = video
    kinds = screen.kind[screen.actor]
    for kind in question.kinds:
        name = f"named {KINDS[kind].group}" if question.wording == "direct" else "described object"
        yield (name, kind), (kinds == kind).any(axis=0)
    for place in question.places:
        yield ("place", place), np.array([shot.place == place for shot in plan.shots])[screen.shot]
    for mishap in question.mishaps:
        where = np.zeros(len(screen.frame), bool)
        for effect in plan.effects:
            where[screen.during(effect.start_frame, effect.end_frame)] |= (effect.what, effect.value) == (
                "mishap",
                mishap,
            )
        yield ("mishap", mishap), where
    if "animal" in question.groups:
        yield ("any animal", 0), np.isin(kinds, ANIMALS).any(axis=0)


def siglip(*data: str) -> None:
    """Match the statistics of measured embeddings with those simulated from the same plans."""
    videos = measured_videos(data, "validation")
    target = encoder_statistics(videos)

    def statistics(values: dict[str, float]) -> dict[str, float]:
        return encoder_statistics(list(simulated(videos, Profile(Encoder(**values)), draws=6)))

    def misfit(values: dict[str, float]) -> np.ndarray:
        found = statistics(values)
        return np.array([(found[name] - want) / np.clip(want, 0.02, 0.1) for name, want in target.items()])

    start = {"common": 0.72, "thing": 0.7, "place": 0.8, "view": 0.4, "layout": 0.5, "noise": 0.4}
    start |= {"level": 0.03, "level_spread": 0.01, "chance": 0.05, "indirect": 0.7, "mention_spread": 0.3}
    values = fit(start | {f"named_{what}": 0.2 for what in ("animal", "thing", "mishap", "place", "group")}, misfit)
    for name, found in statistics(values).items():
        print(f"{name:40}{target[name]:8.3f}{found:8.3f}")
    print(values)


def change(*data: str) -> None:
    """Non-negative least squares of measured change on its causes, and the size of what is left."""
    videos = measured_videos(data, "validation")
    for fps in sorted({video.plan.fps for video in videos}):
        chosen = [video for video in videos if video.plan.fps == fps]
        causes = np.concatenate([change_causes(plan, screen)[1:] for plan, screen, _ in chosen])
        measured = np.concatenate([video.items[0].change[1:] for video in chosen])
        weights = nnls(causes, measured)[0]
        expected = causes @ weights
        correlation, spread = np.corrcoef(expected, measured)[0, 1], np.log((measured + 1e-3) / (expected + 1e-3)).std()
        print(
            f"{fps} a second: {weights.round(4).tolist()}, correlation {correlation:.2f}, spread of logs {spread:.2f}"
        )


if __name__ == "__main__":
    {study.__name__: study for study in (curves, siglip, change)}[sys.argv[1]](*sys.argv[2:])
