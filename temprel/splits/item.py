"""An item: one question about one video, with its evidence and whatever curves its tier holds."""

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
