"""Does SigLIP recognise every kind of object as it is drawn in the videos, and what does clutter do to its scores?

Usage: python -m benchmarks.recognition [clutter]
"""

import sys

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from temprel.generators.cast import ANIMALS, KINDS, NO_MAT, THINGS
from temprel.generators.picture import pictures
from temprel.generators.places import PLACES
from temprel.generators.plan import Actor, Plan, Shot
from temprel.scorers.registry import load_scorer


def recognition_auc(rounds: int, size_pct: int = 37) -> NDArray[np.float64]:
    """For each kind, the AUC with which its name tells frames that show it from frames that do not.

    A frame shows an animal and a thing in a random place with clutter. Each kind is in ``rounds`` frames or more.
    """
    rng = np.random.default_rng(0)
    animals = np.resize(rng.permutation(ANIMALS), rounds * len(THINGS))
    things = np.concatenate([rng.permutation(THINGS) for _ in range(rounds)])
    pairs = np.stack([animals, things], axis=1)
    scorer = load_scorer()
    frames = scorer.embed_images([meeting(pair.tolist(), size_pct, rng) for pair in pairs])
    aucs = []
    for number, kind in enumerate(KINDS):
        scores, shown = frames @ scorer.embed_text(f"the {kind.name}"), (pairs == number).any(axis=1)
        aucs.append(np.mean(scores[shown][:, None] > scores[~shown]))
    return np.array(aucs)


def clutter_effect(clutter: int, scenes: int = 80, size_pct: int = 37) -> tuple[float, float, float]:
    """The mean cosine of a question to other meetings, its spread among them, and how far its own meeting is above.

    The meetings and places are the same at every ``clutter``.
    """
    rng = np.random.default_rng(1)
    pairs = np.stack([np.resize(rng.permutation(kinds), scenes) for kinds in (ANIMALS, THINGS)], axis=1)
    scorer = load_scorer()
    frames = scorer.embed_images([meeting(pair.tolist(), size_pct, rng, clutter) for pair in pairs])
    questions = [f"Where is the {KINDS[a].name} when it is next to the {KINDS[thing].name}?" for a, thing in pairs]
    cosines = np.array([frames @ scorer.embed_text(question) for question in questions])
    others = np.ma.masked_array(cosines, pairs[:, :1] == pairs[:, 0])
    return others.mean(), others.std(axis=1).mean(), cosines.diagonal().mean() - others.mean()


def meeting(pair: list[int], size_pct: int, rng: np.random.Generator, clutter: int = 5) -> Image.Image:
    shot = Shot(0, int(rng.integers(len(PLACES))), int(rng.integers(10_000)), 0)
    sides = rng.permutation(2).tolist()
    actors = [Actor(0, 16, kind, at, size_pct, NO_MAT) for kind, at in zip(pair, sides, strict=True)]
    plan = Plan("check", 0, 16, 8, 1, 640, 360, clutter, (), (shot,), tuple(actors), (), ())
    return Image.fromarray(cv2.cvtColor(next(pictures(plan, start_frame=8)), cv2.COLOR_YUV2RGB_I420))


def print_clutter() -> None:
    for props in (0, 5, 20, 40):
        print(
            "{} props: background {:.4f}, spread {:.4f}, gain {:.4f}".format(props, *clutter_effect(props)), flush=True
        )


def print_recognition() -> None:
    auc = recognition_auc(rounds=4)
    print(f"{len(auc)} kinds: mean AUC {auc.mean():.4f}, median {np.median(auc):.4f}, least {auc.min():.4f}")
    print("Weakest:", ", ".join(f"{KINDS[number].name} {auc[number]:.3f}" for number in np.argsort(auc)[:15]))


if __name__ == "__main__":
    print_clutter() if sys.argv[1:] == ["clutter"] else print_recognition()
