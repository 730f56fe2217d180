"""From a scorer's name to a scorer."""

import functools
import json
import os
from pathlib import Path
from typing import TypeAlias

from temprel.errors import TempRelError, unknown_name
from temprel.files import open_text
from temprel.scorers import open_clip_models
from temprel.scorers.base import Scorer
from temprel.scorers.hardware import import_torch
from temprel.scorers.transformers_models import BlipMatcher, TransformersDualEncoder
from temprel.scorers.weights import OPEN_CLIP_CONFIG, Weights, folder_weights, hub_weights, loading

ScorerSpec: TypeAlias = str | os.PathLike[str] | Scorer

DEFAULT_SCORER = "siglip"

_SHORT_NAMES = {
    "siglip": "google/siglip-base-patch16-224",
    "clip": "openai/clip-vit-base-patch32",
    "blip-itm": "Salesforce/blip-itm-base-coco",
}
# By the `model_type` in a transformers configuration.
_BACK_ENDS: dict[str, type[TransformersDualEncoder | BlipMatcher]] = {
    "clip": TransformersDualEncoder,
    "siglip": TransformersDualEncoder,
    "siglip2": TransformersDualEncoder,
    "blip": BlipMatcher,
}


def known_scorers() -> list[tuple[str, str]]:
    """Each name or form of name that ``load_scorer`` takes, with a description."""
    return [
        *((name, model + (" (default)" if name == DEFAULT_SCORER else "")) for name, model in _SHORT_NAMES.items()),
        ("ORG/NAME", "A CLIP, SigLIP, BLIP or open_clip model on the Hub"),
        (f"{open_clip_models.PREFIX}MODEL/TAG", "Any pretrained model of open_clip"),
        ("FOLDER", "A model saved by transformers or open_clip"),
    ]


def load_scorer(name: ScorerSpec = DEFAULT_SCORER) -> Scorer:
    """The scorer of that name, made once in each process. Its weights load when they are first needed.

    Args:
        name: One of ``known_scorers()``. A ``Scorer`` is returned as it is.
    """
    if isinstance(name, Scorer):
        return name
    if not isinstance(name, str | os.PathLike):
        raise TempRelError(f"The scorer is {name!r:.60}. Give a name, or an instance of a DualEncoder or a Matcher.")
    name = os.fspath(name)
    folder = Path(name).expanduser()
    if name and name not in _SHORT_NAMES and folder.is_dir():
        return _from_weights(folder_weights(folder.resolve()))
    return _from_name(_SHORT_NAMES.get(name, name))


@functools.cache
def _from_name(name: str) -> Scorer:
    if name.startswith(open_clip_models.PREFIX):
        return open_clip_models.from_name(name)
    if "/" not in name:
        raise unknown_name("scorer", name, [known for known, _ in known_scorers()])
    if name.startswith((".", "/", "~")) or name.count("/") > 1:
        raise TempRelError(f"{name}: no such folder. Give --scorer the folder that the model was saved to.")
    import_torch()
    return _from_weights(hub_weights(name))


@functools.cache
def _from_weights(weights: Weights) -> Scorer:
    if weights.config.name == OPEN_CLIP_CONFIG:
        return open_clip_models.from_weights(weights)
    with loading(weights.name), open_text(weights.config) as stream:
        model_type = json.load(stream).get("model_type")
    if model_type not in _BACK_ENDS:
        raise TempRelError(
            f"The scorer {weights.name!r} is a model of type {model_type!r}.\n"
            f"Give one of type {', '.join(_BACK_ENDS)}, or an open_clip model as open_clip:hf-hub:ORG/NAME."
        )
    return _BACK_ENDS[model_type](weights)
