"""What a scorer is. A dual encoder embeds frames and queries apart; a matcher must see each pair together."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from temprel.errors import TempRelError


class Scorer(ABC):
    """A model that says how well a frame fits a query. Subclass ``DualEncoder`` or ``Matcher``.

    Attributes:
        name: The model, as it is recorded beside results. It holds no local path.
        revision: Changes whenever the weights or the preprocessing do. It is part of every cache key.
        poor_score: If no frame of a video scores this much, what the query names is probably not in it.
    """

    name: str
    revision: str
    poor_score: float = -math.inf

    @property
    def precision(self) -> str:
        """The number format in which frames are scored. It is part of their cache key."""
        return "float32"

    @property
    def batch_size(self) -> int:
        """Frames given to the model at once."""
        return 8

    def prepare(self, image: Image.Image) -> Any:
        """The model's own preprocessing of one frame. It should shrink the frame, since batches are held in memory."""
        return image

    def fits(self, text: str) -> bool:
        """Whether the model reads all of ``text`` at once."""
        return True

    def run_batch(self, work: Callable[[list[Any]], NDArray[Any]], batch: list[Any]) -> NDArray[Any]:
        """``work(batch)``. Every call to the model passes through here."""
        return work(batch)

    def in_batches(self, work: Callable[[list[Any]], NDArray[Any]], prepared: Iterable[Any]) -> NDArray[np.float32]:
        """The rows of ``work(batch)`` for all batches."""
        remaining = iter(prepared)
        rows = [self.run_batch(work, batch) for batch in iter(lambda: list(islice(remaining, self.batch_size)), [])]
        return np.concatenate(rows, dtype=np.float32)


class DualEncoder(Scorer):
    """Relevance is the cosine between a frame's embedding and the query's, so frames are embedded only once."""

    @abstractmethod
    def encode_frames(self, batch: list[Any]) -> NDArray[Any]:
        """One row for each prepared frame, of any length."""

    @abstractmethod
    def encode_texts(self, texts: list[str]) -> NDArray[Any]:
        """One row for each text, all of which fit."""

    def embed_prepared(self, prepared: Iterable[Any]) -> NDArray[np.float32]:
        """Unit embeddings of prepared frames."""
        return unit_rows(self.in_batches(self.encode_frames, prepared))

    def embed_images(self, images: Iterable[Image.Image]) -> NDArray[np.float32]:
        """Unit embeddings of one or more images, one a row."""
        return self.embed_prepared(self.prepare(image.convert("RGB")) for image in images)

    def embed_text(self, text: str) -> NDArray[np.float32]:
        """The unit embedding of a query. A long one is the mean of its pieces, weighted by their lengths."""
        pieces = split_query(text, self.fits)
        return unit_rows(_weighted_mean(unit_rows(self.in_batches(self.encode_texts, pieces)), pieces))


class Matcher(Scorer):
    """Relevance comes from the frame and the query together, so each new query runs the model on every frame."""

    @abstractmethod
    def match(self, batch: list[Any], texts: list[str]) -> NDArray[Any]:
        """Scores of shape (frames, texts), for prepared frames and texts that fit."""

    def score_prepared(self, prepared: Iterable[Any], query: str) -> NDArray[np.float32]:
        """The relevance of each prepared frame. For a long query it is the weighted mean over its pieces."""
        pieces = split_query(query, self.fits)
        scores = self.in_batches(lambda batch: self.match(batch, pieces), prepared)
        if scores.shape[1:] != (len(pieces),):
            raise TempRelError(f"The scorer {self.name!r} must give a row for each frame and a column for each text.")
        return _weighted_mean(scores.T, pieces)


def split_query(text: str, fits: Callable[[str], bool]) -> list[str]:
    """Halve a text until every piece fits, at the end of a sentence where one is near, else between words."""
    text = text.strip()
    if len(text) < 2 or fits(text):
        return [text]
    middle = len(text) // 2
    near = sorted(range(max(1, middle // 2), middle + middle // 2 + 1), key=lambda cut: abs(cut - middle))
    spaces = [cut for cut in near if text[cut].isspace()]
    sentence_ends = [cut for cut in spaces if text[cut - 1] in ".?!;" or text[cut] == "\n"]
    cut = (sentence_ends or spaces or [middle])[0]
    return split_query(text[:cut], fits) + split_query(text[cut:], fits)


def unit_rows(vectors: NDArray[Any]) -> NDArray[np.float32]:
    """Vectors along the last axis, scaled to length 1. A zero vector stays zero."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), dtype=np.float32)


def _weighted_mean(rows: NDArray[np.float32], pieces: Sequence[str]) -> NDArray[np.float32]:
    return np.asarray(np.average(rows, axis=0, weights=[len(piece) or 1 for piece in pieces]), dtype=np.float32)
