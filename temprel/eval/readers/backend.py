"""What a model must provide to read frames."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from PIL import Image

from temprel.errors import TempRelError

Frames: TypeAlias = Sequence[tuple[float, Image.Image]]

TOO_MUCH_INPUT = "Lower k (-k) or max_side (--max-side), or use per_frame (--per-frame)."


@dataclass(frozen=True, slots=True)
class Reply:
    """What a model said.

    Attributes:
        confidence: The probability of its least likely token, where that is known.
        refused: The model or its server declined these frames or this text.
    """

    text: str
    confidence: float | None = None
    refused: bool = False


class Backend(ABC):
    """A model that replies to text and frames.

    Attributes:
        name: For results; it holds no local path and no key.
        identity: All that tells this model's replies from another's in the cache.
        revision: The version of the weights, if known.
        concurrency: How many threads may call ``reply`` at once.
    """

    name: str
    identity: str
    revision: str | None = None
    concurrency: int = 1

    @abstractmethod
    def reply(self, frames: Frames, text: str, max_tokens: int) -> Reply:
        """Show each frame with its time in seconds, then the text, and decode greedily."""


def cut_off_error(name: str, max_tokens: int) -> TempRelError:
    """The error for a reply that ended before the model had finished thinking."""
    return TempRelError(f"{name} used all {max_tokens} tokens before it answered. Raise max_tokens (--max-tokens).")
