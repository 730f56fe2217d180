"""A vision-language model run in this process by transformers."""

import functools
import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from temprel.errors import TempRelError, import_extra
from temprel.eval.readers.backend import TOO_MUCH_INPUT, Backend, Frames, Reply, cut_off_error
from temprel.eval.readers.replies import THOUGHT_END, THOUGHT_START, without_thoughts
from temprel.keyframes.chat import chat_message
from temprel.scorers.hardware import best_hardware, import_torch, to_array
from temprel.scorers.weights import TRANSFORMERS_CONFIG, Weights, folder_weights, hub_weights, loading

DEFAULT_MODEL = "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"

_REMEMBERED_FRAMES = 64
# Tiling is meant for documents; it would make each frame cost over ten times as much.
_TILING_SWITCHES = ("do_image_splitting", "crop_to_patches", "do_pan_and_scan", "split_image", "slice_mode")


class LocalModel(Backend):
    """A model in a folder or on the Hub. Its weights load only when a reply is not in the cache."""

    def __init__(self, name: str | Path = DEFAULT_MODEL) -> None:
        folder = Path(name).expanduser()
        is_repository = isinstance(name, str) and name.count("/") == 1 and not folder.parent.is_dir()
        if not folder.is_dir() and not is_repository:
            raise TempRelError(
                f"The model {str(name)!r} is neither a folder nor ORG/NAME on the Hub.\n"
                "For a model behind an API, pass an Endpoint (--endpoint URL)."
            )
        import_extra("torch", "models", "Running a model locally")
        with _as_model_errors(str(name)):
            self._weights = (
                folder_weights(folder) if folder.is_dir() else hub_weights(str(name), (TRANSFORMERS_CONFIG,))
            )
        self.name, self.revision = self._weights.name, self._weights.revision
        self.identity = f"local {self.revision} {best_hardware().precision}"

    def reply(self, frames: Frames, text: str, max_tokens: int) -> Reply:
        processor, model = _load(self._weights)
        message = chat_message(frames, text, "transformers")
        untiled = {name: False for name in _TILING_SWITCHES if hasattr(processor.image_processor, name)}
        as_tensors = {"tokenize": True, "return_dict": True, "return_tensors": "pt", "processor_kwargs": untiled}
        try:
            inputs = processor.apply_chat_template([message], add_generation_prompt=True, **as_tensors)
            output = model.generate(
                **inputs.to(model.device, dtype=model.dtype),
                max_new_tokens=max_tokens,
                do_sample=False,
                output_scores=True,
                return_dict_in_generate=True,
            )
        except (RuntimeError, ValueError, IndexError) as error:
            reason = str(error).strip().partition("\n")[0][:200]
            raise TempRelError(f"{self.name} failed on {len(frames)} frames: {reason}\n{TOO_MUCH_INPUT}") from error
        tokens = output.sequences[0, -len(output.scores) :].tolist()
        said = _decode(processor.tokenizer, tokens)
        # Some chat templates open the thought themselves, at the end of the prompt.
        last_word = _decode(processor.tokenizer, inputs["input_ids"][0].tolist()).split()[-1]
        if THOUGHT_START.search(last_word) and not THOUGHT_END.search(last_word):
            said = f"<think>{said}"
        if len(tokens) == max_tokens and not without_thoughts(said):
            raise cut_off_error(self.name, max_tokens)
        return Reply(said, min(float(scores.float().softmax(-1).max()) for scores in output.scores))


def _decode(tokenizer: Any, tokens: list[int]) -> str:
    """The text without its special tokens, except those that mark a thought."""
    hidden = {
        number
        for number, token in tokenizer.added_tokens_decoder.items()
        if token.special and not (THOUGHT_START.match(token.content) or THOUGHT_END.match(token.content))
    }
    return str(tokenizer.decode([token for token in tokens if token not in hidden])).strip()


@functools.cache
def _load(weights: Weights) -> tuple[Any, Any]:
    transformers = import_extra("transformers", "models", "Running a model locally")
    source, revision = (str(weights.config.parent), "main") if weights.is_local else (weights.name, weights.revision)
    hardware, options = best_hardware(), {"revision": revision, "trust_remote_code": False}
    with _as_model_errors(weights.name):
        processor = transformers.AutoProcessor.from_pretrained(source, **options)
        model = transformers.AutoModelForImageTextToText.from_pretrained(source, dtype=hardware.precision, **options)
    if model.config.model_type in ("smolvlm", "idefics3"):
        _remember_frames(model.model.vision_model)
    if model.config.model_type == "llava_onevision":
        _treat_one_frame_as_several(processor.image_processor)
    try:
        return processor, model.eval().to(hardware.device)
    except import_torch().OutOfMemoryError as error:
        remedy = "Choose a smaller model, or serve this one and give its endpoint."
        raise TempRelError(f"{weights.name} does not fit in the GPU's memory. {remedy}") from error


def _treat_one_frame_as_several(image_processor: Any) -> None:
    """LLaVA-OneVision has no switch for tiling: it tiles an image exactly when the count in its prompt is one."""
    preprocess = super(type(image_processor), image_processor).preprocess
    image_processor.preprocess = lambda images, **options: preprocess(images, [max(2, len(images[0]))], **options)


def _remember_frames(tower: Any) -> None:
    """Encode a frame once, however many prompts show it. The vision tower is most of a small model's work."""
    encode, torch = tower.forward, import_torch()
    seen: dict[bytes, Any] = {}

    def forward(pixel_values: Any, patch_attention_mask: Any, **options: Any) -> Any:
        outputs = []
        for pixels, mask in zip(pixel_values.split(1), patch_attention_mask.split(1), strict=True):
            key = hashlib.sha256(to_array(pixels).tobytes() + to_array(mask).tobytes()).digest()
            seen[key] = seen.pop(key, None) or encode(pixel_values=pixels, patch_attention_mask=mask, **options)
            outputs.append(seen[key])
            if len(seen) > _REMEMBERED_FRAMES:
                del seen[next(iter(seen))]
        return type(outputs[0])(last_hidden_state=torch.cat([output.last_hidden_state for output in outputs]))

    tower.forward = forward


@contextmanager
def _as_model_errors(name: str) -> Iterator[None]:
    """The scorers' short loading errors, reworded for a reader."""
    try:
        with loading(name):
            yield
    except TempRelError as error:
        raise TempRelError(str(error).replace("The scorer", "The model")) from error
