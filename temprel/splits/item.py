"""An item: one question about one video, with its evidence and whatever curves its tier holds."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

FactorValue: TypeAlias = str | int | float | bool | None
Floats: TypeAlias = NDArray[np.floating]


@dataclass(frozen=True, slots=True)
class Span:
    """The half-open interval ``[start_s, end_s)``. Spans that share a ``clue`` are alternatives."""

    clue: int
    start_s: float
    end_s: float
    role: str | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Item:
    """One row of a dataset. Only ``id`` and ``evidence`` are always there; docs/format.md describes each field."""

    id: str
    evidence: tuple[Span, ...]
    video_id: str | None = None
    regime: str | None = None
    duration_s: float | None = None
    question: str | None = None
    options: tuple[str, ...] = ()
    answer: str | None = None
    answer_text: str | None = None
    factors: Mapping[str, FactorValue] = field(default_factory=dict)
    fps: float | None = None
    relevance: Floats | None = None
    motion: Floats | None = None
    audio: Floats | None = None
    embeddings: Floats | None = None
    query_embedding: Floats | None = None
    video_path: str | None = None
    plan: str | None = None
    change: Floats | None = None

    @property
    def covered_s(self) -> float | None:
        """The time that the curves cover, if there are any."""
        lengths = [len(curve) for name in (*CURVES, "embeddings") if (curve := getattr(self, name)) is not None]
        return lengths[0] / self.fps if lengths and self.fps else None

    @property
    def known_duration_s(self) -> float | None:
        """``duration_s``, or else the time that the curves cover. No video is opened."""
        return self.duration_s or self.covered_s


CURVES = ("relevance", "motion", "audio", "change")
ARRAYS = (*CURVES, "embeddings", "query_embedding")
INPUT_FIELDS = (*CURVES, "embeddings", "video_path", "question", "duration_s")


def inputs_of(item: Item) -> frozenset[str]:
    """The names in ``INPUT_FIELDS`` that an item has a value for."""
    return frozenset(name for name in INPUT_FIELDS if getattr(item, name) is not None)


@dataclass(slots=True)
class Census:
    """A running count of items, by regime, and of the inputs that all of them have."""

    items: int = 0
    regimes: Counter[str] = field(default_factory=Counter)
    inputs: frozenset[str] = frozenset(INPUT_FIELDS)

    def add(self, item: Item) -> None:
        """Count one more item."""
        self.items += 1
        self.inputs &= inputs_of(item)
        if item.regime is not None:
            self.regimes[item.regime] += 1
