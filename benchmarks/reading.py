"""Can a real model read, from one evidence frame, each fact that a family of questions asks about?

Each sample is a random candidate of a random clue, from a video of its own. The model gets one four-way question for
each fact. A family changes no picture, so the families of a regime share their frames.

Usage: python -m benchmarks.reading [SAMPLES [SEED [REGIME...]]]
"""

import sys
from collections import Counter
from collections.abc import Iterator

import cv2
import numpy as np
from PIL import Image

from temprel.eval.readers.local import LocalModel
from temprel.eval.readers.prompts import choice_prompt
from temprel.eval.readers.replies import read_choice
from temprel.generators.cast import ANIMALS, KINDS, MAT_COLOURS, MISHAPS, NO_MAT, THINGS
from temprel.generators.picture import pictures
from temprel.generators.places import PLACES
from temprel.generators.plan import Plan
from temprel.generators.recipe import make_recipe
from temprel.generators.views import video_items

MODEL = "HuggingFaceTB/SmolVLM2-500M-Video-Instruct"
# For each regime and role of clue: the facts that a frame must show, and the families that ask about each.
FACTS = {
    "moment": {"event": {"animal": "all", "thing": "all", "place": "all"}},
    "extended": {"stage": {"animal": "all", "thing": "all", "mat": "mats"}},
    "hierarchical": {
        "dominant": {"animal": "all", "thing": "all", "mat": "mat"},
        "secondary": {"animal": "all", "thing": "all"},
    },
    "sparse": {"event": {"mishap": "all", "animal": "what, how", "thing": "beside"}},
    "dense": {"chapter": {"animal": "animals, homes, mats", "place": "places, homes", "mat": "mats"}},
}
QUESTIONS = {
    "animal": ("Which animal is in the picture?", [KINDS[kind].called() for kind in ANIMALS]),
    "thing": ("What is next to the animal?", [KINDS[kind].called() for kind in THINGS]),
    "place": ("Where is this scene?", [place.where for place in PLACES]),
    "mat": ("What colour is the mat?", list(MAT_COLOURS)),
    "mishap": ("What happens to the animal?", [f"it {mishap.happens}" for mishap in MISHAPS]),
}


def evidence_frames(regime: str, role: str, samples: int, seed: int) -> Iterator[tuple[Plan, int]]:
    # These settings only rule out frames without a mishap, or without an animal.
    settings = {"sparse": {"cue": "both,motion,audio,stealthy,distracted"}, "dense": {"family": "homes"}}.get(regime)
    recipe = make_recipe(seed=seed, tiers=["videos"], regimes=[regime], splits=["test"], settings=settings)
    rng = np.random.default_rng(seed)
    for index in range(samples):
        plan, _ = video_items(recipe, recipe.parts[0], index)
        _, start, end, _ = rng.choice([each for each in plan.questions[0].sightings if each.role == role], axis=0)
        step = plan.video_fps // plan.fps
        yield plan, int(rng.choice([frame for frame in range(int(start), int(end)) if frame % step == 0]))


def truths(plan: Plan, frame: int) -> dict[str, str]:
    shown = {"place": PLACES[max(shot for shot in plan.shots if shot.start_frame <= frame).place].where}
    for actor in plan.actors:
        if actor.start_frame <= frame < actor.end_frame:
            shown[KINDS[actor.kind].group] = KINDS[actor.kind].called()
            if actor.mat != NO_MAT:
                shown["mat"] = MAT_COLOURS[actor.mat]
    for start, end, what, value in plan.effects:
        if what == "mishap" and start <= frame < end:
            shown["mishap"] = f"it {MISHAPS[value].happens}"
    return shown


def misreadings(model: LocalModel, regime: str, role: str, samples: int, seed: int) -> Counter[tuple[str, str]]:
    """How often each fact, by its true value, was read wrongly. A reply that names no option is wrong."""
    rng, wrong = np.random.default_rng([seed, 1]), Counter[tuple[str, str]]()
    for plan, frame in evidence_frames(regime, role, samples, seed):
        image = Image.fromarray(cv2.cvtColor(next(pictures(plan, start_frame=frame)), cv2.COLOR_YUV2RGB_I420))
        shown = truths(plan, frame)
        for fact in FACTS[regime][role]:
            text, values = QUESTIONS[fact]
            rivals = rng.choice([value for value in values if value != shown[fact]], 3, replace=False)
            options = rng.permutation([shown[fact], *rivals]).tolist()
            reply = model.reply([(frame / plan.video_fps, image)], choice_prompt(text, options), 4)
            if read_choice(reply.text, options) != "ABCD"[options.index(shown[fact])]:
                wrong[fact, shown[fact]] += 1
    return wrong


def main(samples: str = "60", seed: str = "2027", *regimes: str) -> None:
    model, count = LocalModel(MODEL), int(samples)
    print("| Regime | Clue | Fact | Families | Read | Most often missed |\n|---|---|---|---|---|---|")
    for regime in regimes or FACTS:
        for role, facts in FACTS[regime].items():
            wrong = misreadings(model, regime, role, count, int(seed))
            for fact, families in facts.items():
                missed = Counter({value: times for (about, value), times in wrong.items() if about == fact})
                worst = ", ".join(f"{value} ({times})" for value, times in missed.most_common(4))
                read = f"{count - missed.total()} of {count}"
                print(f"| {regime} | {role} | {fact} | {families} | {read} | {worst} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
