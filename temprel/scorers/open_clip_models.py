"""Scorers that run through open_clip."""

from functools import cached_property
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from PIL import Image

from temprel.cache import content_digest
from temprel.errors import TempRelError, import_extra, unknown_name
from temprel.scorers.base import DualEncoder
from temprel.scorers.hardware import TorchScorer, best_hardware, import_torch, to_array
from temprel.scorers.weights import OPEN_CLIP_CONFIG, Weights, hub_weights, loading

PREFIX = "open_clip:"


class OpenClipEncoder(TorchScorer, DualEncoder):
    """Any open_clip model. ``model_name`` and ``pretrained`` are as open_clip takes them."""

    def __init__(self, name: str, revision: str, model_name: str, pretrained: str | None = None) -> None:
        self.name, self.revision = name, revision
        self._model_name, self._pretrained = model_name, pretrained

    @cached_property
    def _model_and_transform(self) -> tuple[Any, Any]:
        with loading(self.name):
            # The other constructors only warn when weights are missing, and return a random model.
            model, transform = _open_clip().create_model_from_pretrained(self._model_name, self._pretrained)
        self.for_images(self.on_device(model).visual)
        return model, transform

    @cached_property
    def _tokenizer(self) -> Any:
        with loading(self.name):
            return _open_clip().get_tokenizer(self._model_name)

    def prepare(self, image: Image.Image) -> Any:
        return self._model_and_transform[1](image)

    def fits(self, text: str) -> bool:
        return bool(len(self._tokenizer.encode(text, add_special_tokens=True)) <= self._tokenizer.context_length)

    def encode_frames(self, batch: list[Any]) -> NDArray[Any]:
        return to_array(self._model_and_transform[0].encode_image(self.for_images(import_torch().stack(batch))))

    def encode_texts(self, texts: list[str]) -> NDArray[Any]:
        return to_array(self._model_and_transform[0].encode_text(self._tokenizer(texts).to(best_hardware().device)))


def from_weights(weights: Weights) -> OpenClipEncoder:
    """The model in a folder or a Hub repository that has an ``open_clip_config.json``."""
    if weights.is_local:
        return OpenClipEncoder(weights.name, weights.revision, f"local-dir:{weights.config.parent}")
    # open_clip always fetches the newest weights, so the revision is taken from the file that it will read.
    with loading(weights.name):
        checkpoint = _open_clip().pretrained.download_pretrained_from_hf(weights.name)
    return OpenClipEncoder(weights.name, _revision_of(checkpoint), f"hf-hub:{weights.name}")


def from_name(name: str) -> OpenClipEncoder:
    """The model called ``open_clip:MODEL/PRETRAINED``, or ``open_clip:hf-hub:ORG/NAME``."""
    spec = name.removeprefix(PREFIX)
    if spec.startswith("hf-hub:"):
        return from_weights(hub_weights(spec.removeprefix("hf-hub:"), (OPEN_CLIP_CONFIG,)))
    open_clip = _open_clip()
    model_name, _, pretrained = spec.partition("/")
    tags = open_clip.list_pretrained_tags_by_model(model_name)
    if not tags:
        raise TempRelError(
            f"open_clip has no pretrained model {model_name!r}.\n"
            f"Name one of open_clip.list_pretrained(), as in {PREFIX}ViT-B-32/laion2b_s34b_b79k."
        )
    if pretrained not in tags:
        raise unknown_name(f"pretrained tag of {model_name}", pretrained, tags)
    with loading(name):
        checkpoint = open_clip.download_pretrained(open_clip.get_pretrained_cfg(model_name, pretrained))
    return OpenClipEncoder(name, _revision_of(checkpoint), model_name, pretrained)


def _revision_of(checkpoint: str) -> str:
    return content_digest(Path(checkpoint))[:40]


def _open_clip() -> Any:
    return import_extra("open_clip", "models", "An open_clip scorer")
