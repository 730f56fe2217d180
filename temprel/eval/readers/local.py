"""A vision-language model run in this process by transformers."""

import functools
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from temprel.errors import TempRelError, import_extra
from temprel.eval.readers.backend import Backend, Frames, Reply
from temprel.keyframes.chat import chat_message
from temprel.scorers.hardware import best_hardware
from temprel.scorers.weights import TRANSFORMERS_CONFIG, Weights, folder_weights, hub_weights, loading

DEFAULT_MODEL = "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"


class LocalModel(Backend):
    """A model in a folder or on the Hub. Its weights load only when a reply is not in the cache.

    Args:
        name: A folder, or ``ORG/NAME``.
        max_side: SmolVLM enlarges every frame to one square; a lower value here shrinks that square, and the cost.
    """

    def __init__(self, name: str | Path = DEFAULT_MODEL, max_side: int | None = None) -> None:
        folder = Path(name).expanduser()
        is_repository = isinstance(name, str) and name.count("/") == 1 and not folder.parent.is_dir()
        if not folder.is_dir() and not is_repository:
            raise TempRelError(
                f"The model {str(name)!r} is neither a folder nor ORG/NAME on the Hub.\n"
                "For a model behind an API, name its server with --endpoint."
            )
        import_extra("torch", "models", "Running a model locally")
        with _as_model_errors(str(name)):
            self._weights = (
                folder_weights(folder) if folder.is_dir() else hub_weights(str(name), (TRANSFORMERS_CONFIG,))
            )
        self.name, self.revision = self._weights.name, self._weights.revision
        self.identity = f"local {self.revision} {best_hardware().precision} {max_side}"
        self._max_side = max_side

    def reply(self, frames: Frames, text: str, max_tokens: int) -> Reply:
        processor, model = self._processor, _load_model(self._weights)
        message = chat_message(frames, text, "transformers")
        try:
            inputs = processor.apply_chat_template(
                [message], add_generation_prompt=True, tokenize=True, return_dict=True, return_tensors="pt"
            ).to(model.device, dtype=model.dtype)
            output = model.generate(
                **inputs, max_new_tokens=max_tokens, do_sample=False, output_scores=True, return_dict_in_generate=True
            )
        except (RuntimeError, ValueError, IndexError) as error:
            reason = str(error).strip().partition("\n")[0][:200]
            raise TempRelError(
                f"{self.name} failed on {len(frames)} frames: {reason}\nTry a lower -k or --max-side, or --per-frame."
            ) from error
        tokens = output.sequences[0, -len(output.scores) :]
        confidence = min(float(scores.float().softmax(-1).max()) for scores in output.scores)
        return Reply(processor.decode(tokens, skip_special_tokens=True).strip(), confidence)

    @functools.cached_property
    def _processor(self) -> Any:
        processor = _load("AutoProcessor", self._weights)
        images: Any = getattr(processor, "image_processor", None)
        # Tiling is meant for documents; it would make each frame cost over ten times as much.
        if hasattr(images, "do_image_splitting"):
            images.do_image_splitting = False
        if type(processor).__name__ == "SmolVLMProcessor" and self._max_side:
            side = images.max_image_size["longest_edge"]
            token_side = side // math.isqrt(processor.image_seq_len)
            tokens_across = max(1, min(side, self._max_side) // token_side)
            images.max_image_size = {"longest_edge": tokens_across * token_side}
            processor.image_seq_len = tokens_across**2
        return processor


@functools.cache
def _load_model(weights: Weights) -> Any:
    hardware = best_hardware()
    return _load("AutoModelForImageTextToText", weights, dtype=hardware.precision).eval().to(hardware.device)


def _load(kind: str, weights: Weights, **options: Any) -> Any:
    loader = getattr(import_extra("transformers", "models", "Running a model locally"), kind)
    source, revision = (weights.config.parent, "main") if weights.is_local else (weights.name, weights.revision)
    with _as_model_errors(weights.name):
        return loader.from_pretrained(source, revision=revision, trust_remote_code=False, **options)


@contextmanager
def _as_model_errors(name: str) -> Iterator[None]:
    """The scorers' short loading errors, reworded for ``--model``."""
    try:
        with loading(name):
            yield
    except TempRelError as error:
        raise TempRelError(str(error).replace("The scorer", "The model").replace("--scorer", "--model")) from error
