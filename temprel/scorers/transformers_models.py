"""Scorers that run through transformers: CLIP and SigLIP, and BLIP's image-text matching."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from numpy.typing import NDArray
from PIL import Image

from temprel.errors import TempRelError, import_extra
from temprel.scorers.base import DualEncoder, Matcher
from temprel.scorers.hardware import TorchScorer, best_hardware, import_torch, to_array
from temprel.scorers.weights import Weights, loading

# Between the best scores of things that videos show and of things that they do not (docs/scorers.md).
_POOR_SCORES = {"google/siglip-base-patch16-224": 0.04}


class _TransformersScorer(TorchScorer):
    """Loads the model, its image processor and its tokenizer, each on first use."""

    _model_class: str

    def __init__(self, weights: Weights) -> None:
        self.name, self.revision = weights.name, weights.revision
        self.poor_score = _POOR_SCORES.get(self.name, self.poor_score)
        self._weights = weights

    def _load(self, class_name: str, **options: Any) -> Any:
        import_torch()
        transformers = import_extra("transformers", "models", "Scoring a query")
        weights = self._weights
        source, revision = (weights.config.parent, None) if weights.is_local else (weights.name, weights.revision)
        with loading(self.name), _quiet(transformers.logging):
            loader = getattr(transformers, class_name)
            return loader.from_pretrained(source, revision=revision, trust_remote_code=False, **options)

    @cached_property
    def _model(self) -> Any:
        model, report = self._load(self._model_class, dtype="float32", output_loading_info=True)
        # transformers fills missing weights with random numbers and only warns.
        if missing := sorted(report["missing_keys"]):
            raise TempRelError(
                f"The scorer {self.name!r} lacks {len(missing)} weights of a {type(model).__name__}, "
                f"such as {missing[0]}.\nGive a checkpoint that was trained to match images with text."
            )
        self.on_device(model)
        for part in ("vision_model", "visual_projection"):
            if hasattr(model, part):
                self.for_images(getattr(model, part))
        return model

    @cached_property
    def _image_processor(self) -> Any:
        return self._load("AutoImageProcessor")

    @cached_property
    def _tokenizer(self) -> Any:
        tokenizer = self._load("AutoTokenizer")
        # Without its files, a tokenizer is built with an empty vocabulary, and every query would score alike.
        if len(tokenizer) <= len(tokenizer.all_special_tokens):
            raise TempRelError(f"The scorer {self.name!r} has no tokenizer files. Save its processor beside it.")
        return tokenizer

    @property
    def _token_limit(self) -> int:
        return int(self._model.config.text_config.max_position_embeddings)

    def prepare(self, image: Image.Image) -> Any:
        return self._image_processor(images=image, return_tensors="pt", input_data_format="channels_last")

    def fits(self, text: str) -> bool:
        return len(self._tokens([text], verbose=False).input_ids[0]) <= self._token_limit

    def _tokens(self, texts: list[str], **options: Any) -> Any:
        # SigLIP 2 was trained on lower case, and unlike the others its tokenizer does not fold it.
        folded = self._model.config.model_type.startswith("siglip")
        return self._tokenizer([text.lower() if folded else text for text in texts], return_tensors="pt", **options)

    def _stacked(self, batch: list[Any]) -> dict[str, Any]:
        return {name: self.for_images(import_torch().cat([frame[name] for frame in batch])) for name in batch[0]}


class TransformersDualEncoder(_TransformersScorer, DualEncoder):
    """CLIP, SigLIP and their kin."""

    _model_class = "AutoModel"

    def encode_frames(self, batch: list[Any]) -> NDArray[Any]:
        return to_array(self._model.get_image_features(**self._stacked(batch)).pooler_output)

    def encode_texts(self, texts: list[str]) -> NDArray[Any]:
        # SigLIP reads its last position, so it needs the full padding that it was trained with. CLIP ignores padding.
        tokens = self._tokens(texts, padding="max_length", max_length=self._token_limit)
        return to_array(self._model.get_text_features(**tokens.to(best_hardware().device)).pooler_output)


class BlipMatcher(_TransformersScorer, Matcher):
    """BLIP's probability that a frame and a text match."""

    _model_class = "BlipForImageTextRetrieval"

    def match(self, batch: list[Any], texts: list[str]) -> NDArray[Any]:
        model = self._model
        # The model's own forward pass would run the image tower again for each piece of the query.
        patches = model.vision_model(**self._stacked(batch)).last_hidden_state.float()
        columns = []
        for text in texts:
            token_ids = self._tokens([text] * len(batch)).input_ids.to(patches.device)
            states = model.text_encoder(input_ids=token_ids, encoder_hidden_states=patches).last_hidden_state
            columns.append(model.itm_head(states[:, 0]).softmax(dim=-1)[:, 1])
        return to_array(import_torch().stack(columns, dim=1))


@contextmanager
def _quiet(logging: Any) -> Iterator[None]:
    """Hold back transformers' load reports and bars. What matters in them is checked here."""
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    hook = logging.set_tqdm_hook(lambda factory, args, options: factory(*args, **{**options, "disable": True}))
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        logging.set_tqdm_hook(hook)
