"""From one item to its candidates. Stored and measured curves are never mixed."""

import hashlib
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from temprel.errors import TempRelError
from temprel.selectors.candidates import DEFAULT_MOTION_ESTIMATOR, MODEL_INPUTS, Candidates
from temprel.splits.item import CURVES, Item
from temprel.splits.records import at

if TYPE_CHECKING:
    from temprel.scorers.registry import ScorerSpec


@dataclass(frozen=True, slots=True)
class Inputs:
    """What candidates must hold, either from the item's stored curves or ``measured`` from its video."""

    names: frozenset[str]
    measured: bool
    motion_estimator: str = DEFAULT_MOTION_ESTIMATOR

    @property
    def uses_model(self) -> bool:
        """Whether a scorer has to run."""
        return self.measured and bool(self.names & MODEL_INPUTS)


@dataclass(frozen=True, slots=True)
class CandidateLoader:
    """Gives items their candidates. It is small, so it can be sent to workers.

    Attributes:
        root: The folder that ``video_path`` is relative to.
        scorer: The model that measures relevance and embeddings; the default one if None.
    """

    root: Path
    scorer: "ScorerSpec | None" = None

    def load(self, item: Item, inputs: Inputs, k: int = 1) -> Candidates:
        """The candidates for choosing ``k`` frames. A video too short to give that many is sampled more densely."""
        return self._measure(item, inputs, k) if inputs.measured else _stored(item, inputs.names)

    def load_many(self, item: Item, requests: Sequence[tuple[Inputs, int]]) -> list[Candidates]:
        """``load`` for each pair of inputs and K. Requests that can share one object, and one decoding, do."""
        names: dict[tuple[bool, str], frozenset[str]] = {}
        for inputs in {inputs for inputs, _ in requests}:
            names[_origin(inputs)] = names.get(_origin(inputs), frozenset()) | inputs.names
        latest: dict[tuple[bool, str], Candidates] = {}
        loaded: dict[int, Candidates] = {}
        # Only the budgets that outgrow a short clip see it sampled more densely, so no K changes another's result.
        for position, (inputs, k) in sorted(enumerate(requests), key=lambda request: request[1][1]):
            origin = _origin(inputs)
            if origin not in latest or (inputs.measured and len(latest[origin]) < k):
                latest[origin] = self.load(item, Inputs(names[origin], *origin), k)
            loaded[position] = latest[origin]
        return [loaded[position] for position in range(len(requests))]

    def load_named(self, item: Item, names: Iterable[str]) -> Candidates:
        """The item's stored curves if they hold all of ``names``, or it has no video; else those names measured."""
        names = frozenset(names)
        stored = {name for name in (*CURVES, "embeddings") if getattr(item, name) is not None}
        return self.load(item, Inputs(names, item.video_path is not None and not (stored and names <= stored)))

    def _measure(self, item: Item, inputs: Inputs, k: int) -> Candidates:
        # Decoders and scorers take longer to import than stored curves take to evaluate.
        from temprel.measure.video import video_candidates

        return video_candidates(
            self.root / str(item.video_path),
            inputs.names,
            fps=fps_of(item),
            query=item.question,
            scorer=self.scorer,
            min_candidates=k,
            motion_estimator=inputs.motion_estimator,
            seed=stable_number(item.id),
        )


def _origin(inputs: Inputs) -> tuple[bool, str]:
    return inputs.measured, inputs.motion_estimator if inputs.measured else DEFAULT_MOTION_ESTIMATOR


def _stored(item: Item, names: frozenset[str]) -> Candidates:
    """The item's own curves, or with none the ticks over its duration. No video is opened."""
    curves = {name: getattr(item, name) for name in CURVES}
    # Embeddings cost more to prepare than most selectors take to run.
    if names & {"embeddings", "scores"}:
        curves |= {"embeddings": item.embeddings, "query_embedding": item.query_embedding}
    covered_s = item.covered_s or item.duration_s
    if covered_s is None:
        raise TempRelError(f"Item {item.id!r} has no candidates. Add a curve, duration_s or video_path.")
    with at(f"Item {item.id!r}"):
        return Candidates(
            fps_of(item),
            **curves,
            count=max(1, math.ceil(covered_s * fps_of(item) - 1e-9)),
            duration_s=item.known_duration_s,
            question=item.question,
            seed=stable_number(item.id),
        )


def fps_of(item: Item) -> float:
    """Candidates a second: the item's own rate, else 4 for a video without a question, else 1."""
    return item.fps or (4.0 if item.video_path and item.question is None else 1.0)


def stable_number(text: str) -> int:
    """A 63-bit number that depends on the text alone."""
    return int.from_bytes(hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()) >> 1


def video_number(item: Item) -> int:
    """What the items of one video share, so that intervals resample videos."""
    return stable_number(item.video_id or item.video_path or item.id)
