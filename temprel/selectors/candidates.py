"""All that a selector may know about a video: when its candidate frames are, and curves over them."""

import functools
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from temprel.arguments import whole_number
from temprel.errors import TempRelError
from temprel.selectors.arrays import check_widths, clock, common_length, finite_array, unit_rows
from temprel.selectors.scoring import FrameModel, ScoreCounter

Curve = NDArray[np.float64]

# Arrays with one entry for each candidate.
INPUTS = ("relevance", "motion", "audio", "embeddings", "change", "thumbnails")
# All that a selector can declare. ``scores`` is the right to ask for the relevance of single frames.
DECLARABLE = (*INPUTS, "scores", "question")
WHOLE_CURVE_INPUTS = frozenset({"relevance", "embeddings"})
MODEL_INPUTS = WHOLE_CURVE_INPUTS | {"scores"}
ACTIVITY_INPUTS = frozenset({"motion", "audio"})
DEFAULT_MOTION_ESTIMATOR = "farneback"


@dataclass(frozen=True, init=False, eq=False)
class Candidates:
    """The frames to choose among. Arrays are read-only, with one entry per candidate; absent ones are None.

    Attributes:
        fps: Candidates a second; the mean rate when only ``times_s`` was given.
        times_s: Increasing times; ``i / fps`` when only ``fps`` was given.
        duration_s: The video's length; by default the time that the candidates cover.
        relevance: How well each frame matches the query, on any scale.
        motion: How much the picture moves.
        audio: How loud the sound is.
        change: How much the picture differs from the candidate before.
        thumbnails: Small pictures, as uint8. The other arrays are float64 copies.
        embeddings: One row per candidate, scaled to unit length.
        query_embedding: The query in the same space, scaled to unit length.
        question: The question's text, without its options.
        seed: What a random selector draws from.
        motion_estimator: How ``motion`` was measured. Simulated curves stand in for the default.
        regular: Whether every time is within one step of a steady rate, so that counting candidates measures time.
    """

    fps: float
    times_s: Curve
    duration_s: float
    relevance: Curve | None
    motion: Curve | None
    audio: Curve | None
    change: Curve | None
    thumbnails: NDArray[np.uint8] | None
    embeddings: Curve | None
    query_embedding: Curve | None
    question: str | None
    seed: int
    motion_estimator: str
    regular: bool
    _model: FrameModel | None = field(repr=False)
    _counter: ScoreCounter | None = field(repr=False)

    def __init__(
        self,
        fps: float | None = None,
        times_s: ArrayLike | None = None,
        relevance: ArrayLike | None = None,
        motion: ArrayLike | None = None,
        audio: ArrayLike | None = None,
        embeddings: ArrayLike | None = None,
        query_embedding: ArrayLike | None = None,
        seed: int = 0,
        count: int | None = None,
        motion_estimator: str = DEFAULT_MOTION_ESTIMATOR,
        *,
        change: ArrayLike | None = None,
        thumbnails: NDArray[np.uint8] | None = None,
        question: str | None = None,
        duration_s: float | None = None,
        model: FrameModel | None = None,
    ) -> None:
        """Check and copy the input.

        ``count`` gives the length when there is neither a curve nor ``times_s``. ``model`` scores frames on demand,
        in place of ``relevance`` and ``embeddings`` or beside them.
        """
        flat = {"times_s": times_s, "relevance": relevance, "motion": motion, "audio": audio, "change": change}
        state: dict[str, Any] = {name: finite_array(name, values, dimensions=1) for name, values in flat.items()}
        state["embeddings"] = unit_rows(finite_array("embeddings", embeddings, dimensions=2))
        state["thumbnails"] = None if thumbnails is None else np.asarray(thumbnails, np.uint8).view()
        length = common_length(state, count)
        state["fps"], state["times_s"], state["regular"] = clock(fps, state["times_s"], length)
        state["query_embedding"] = unit_rows(finite_array("query_embedding", query_embedding, dimensions=1))
        check_widths(state["embeddings"], state["query_embedding"])
        if model is None and relevance is not None:
            model = _StoredScores(state["relevance"], state["embeddings"])
        state |= {"duration_s": duration_s or length / state["fps"], "seed": whole_number("seed", seed, least=0)}
        state |= {"question": question, "motion_estimator": motion_estimator, "_model": model, "_counter": None}
        self.__setstate__(state)

    def __setstate__(self, state: dict[str, object]) -> None:
        # Pickling forgets that an array is read-only.
        for value in state.values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False
        vars(self).update(state)

    def __len__(self) -> int:
        return len(self.times_s)

    @property
    def inputs(self) -> frozenset[str]:
        """Which of ``DECLARABLE`` are present."""
        return frozenset(name for name in DECLARABLE if vars(self)[_FIELDS.get(name, name)] is not None)

    def lacks(self, names: Collection[str]) -> list[str]:
        """Those of these inputs that are absent."""
        return [name for name in names if vars(self)[_FIELDS.get(name, name)] is None]

    def require(self, name: str) -> Curve:
        """The array of that name, or an error that says how to supply it."""
        array: Curve | None = getattr(self, name)
        if array is None:
            raise lacking_input(name)
        return array

    def score(self, indices: ArrayLike, text: str | None = None) -> Curve:
        """The relevance of these candidates. Each distinct frame is charged once, however often it is asked about.

        Args:
            indices: One index, or an array of them.
            text: Score against this in place of the query. See ``can_score_text``.
        """
        model, asked = self._charge(indices)
        return model.relevance(asked.ravel(), text).reshape(asked.shape)

    def embed(self, indices: ArrayLike) -> Curve:
        """The unit embeddings of these candidates, charged with ``score``. See ``can_embed``."""
        model, asked = self._charge(indices)
        if not self.can_embed:
            raise lacking_input("embeddings")
        rows = model.embeddings(asked.ravel())
        return rows.reshape(*asked.shape, rows.shape[-1])

    @property
    def can_embed(self) -> bool:
        """Whether ``embed`` works: the data stores embeddings, or the scorer gives them."""
        if isinstance(self._model, _StoredScores):
            return self._model.rows is not None
        return self._model is not None and self.query_embedding is not None

    @property
    def can_score_text(self) -> bool:
        """Whether ``score`` takes a text. That needs a model, and so a video."""
        return not isinstance(self._model, _StoredScores | None)

    @property
    def max_scored(self) -> int:
        """The most distinct frames that may be scored; all of them where there is no cap."""
        return len(self) if self._counter is None else self._counter.max_scored

    @property
    def frames_scored(self) -> int:
        """The distinct frames that this run of the selector has scored so far."""
        return 0 if self._counter is None else self._counter.frames_scored

    def _charge(self, indices: ArrayLike) -> tuple[FrameModel, NDArray[np.int64]]:
        if self._model is None:
            raise TempRelError('it asks for scores. Give it @declare("scores"), and data with relevance or a video.')
        return self._model, (self._counter or ScoreCounter(len(self), len(self))).charge(indices)

    def restricted(self, names: Collection[str], max_scored: int) -> "Candidates":
        """What a selector that declares ``names`` may see, with a fresh count of the frames that it scores."""
        seen = object.__new__(Candidates)
        vars(seen).update(vars(self), **_withheld(frozenset(names)))
        if "scores" in names:
            vars(seen)["_counter"] = ScoreCounter(len(self), max_scored)
        return seen

    def scored(self, names: Collection[str], indices: NDArray[np.int64] | None = None) -> "Candidates":
        """All candidates, or only those at ``indices``, with the whole curves in ``names`` fetched from the model."""
        changes: dict[str, object] = {}
        if indices is not None:
            changes = {name: array[indices] for name in INPUTS if (array := getattr(self, name)) is not None}
            fps = self.fps * len(indices) / len(self)
            changes["fps"], changes["times_s"], changes["regular"] = clock(fps, self.times_s[indices], len(indices))
            if self.change is not None:
                # A cut among the candidates that are left out still lies between two that are kept.
                changes["change"] = np.maximum.reduceat(self.change[: indices[-1] + 1], np.r_[0, indices[:-1] + 1])
            changes["_model"] = None
        if "relevance" in names and self.relevance is None and self._model is not None:
            changes["relevance"] = self.score(np.arange(len(self)) if indices is None else indices)
        if "embeddings" in names and self.embeddings is None and self.can_embed:
            changes["embeddings"] = self.embed(np.arange(len(self)) if indices is None else indices)
        return self._with(changes) if changes else self

    def _with(self, changes: dict[str, object]) -> "Candidates":
        copy = object.__new__(Candidates)
        vars(copy).update(vars(self))
        copy.__setstate__(changes)
        return copy


_FIELDS = {"scores": "_model"}


@functools.cache
def _withheld(names: frozenset[str]) -> dict[str, None]:
    hidden = [_FIELDS.get(name, name) for name in DECLARABLE if name not in names]
    return dict.fromkeys(hidden + ["query_embedding"] * names.isdisjoint({"scores", "embeddings"}))


@dataclass(frozen=True, slots=True, eq=False)
class _StoredScores:
    """A ``FrameModel`` that looks its answers up."""

    curve: Curve
    rows: Curve | None

    def relevance(self, indices: NDArray[np.int64], text: str | None = None) -> Curve:
        if text is not None:
            raise TempRelError(
                "it scores frames against a text of its own, and stored curves have no model.\n"
                "Run it on videos, or check candidates.can_score_text first."
            )
        return self.curve[indices]

    def embeddings(self, indices: NDArray[np.int64]) -> Curve:
        assert self.rows is not None
        return self.rows[indices]


def lacking_input(name: str) -> TempRelError:
    """The error for an input that a selector reads and cannot have."""
    return TempRelError(f"it reads {name}, which these candidates lack. Supply it and declare it, or choose another.")
