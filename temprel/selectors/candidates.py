"""All that a selector may know about a video: when its candidate frames are, and curves over them."""

import math
from dataclasses import dataclass
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

from temprel.errors import TempRelError
from temprel.limits import MAX_CANDIDATES, check_limit

Curve = NDArray[np.float64]

INPUTS = ("relevance", "motion", "audio", "embeddings")
MODEL_INPUTS = frozenset({"relevance", "embeddings"})
ACTIVITY_INPUTS = frozenset({"motion", "audio"})
DEFAULT_MOTION_ESTIMATOR = "farneback"

# Sums of squares of smaller values cannot overflow.
_MAX_MAGNITUDE = 1e100


@dataclass(frozen=True, init=False, eq=False)
class Candidates:
    """The frames to choose among. Arrays are read-only float64 copies, with one entry per candidate.

    Attributes:
        fps: Candidates a second; the mean rate when only ``times_s`` was given.
        times_s: Increasing times; ``i / fps`` when only ``fps`` was given.
        relevance: How well each frame matches the query, on any scale.
        motion: How much the picture moves.
        audio: How loud the sound is.
        embeddings: One row per candidate, scaled to unit length.
        query_embedding: The query in the same space, scaled to unit length.
        seed: What a random selector draws from.
        motion_estimator: How ``motion`` was measured. Simulated curves stand in for the default.
        regular: Whether every time is within one step of a steady rate, so that counting candidates measures time.
    """

    fps: float
    times_s: Curve
    relevance: Curve | None
    motion: Curve | None
    audio: Curve | None
    embeddings: Curve | None
    query_embedding: Curve | None
    seed: int
    motion_estimator: str
    regular: bool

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
    ) -> None:
        """Check and copy the input. ``count`` gives the length when there is neither a curve nor ``times_s``."""
        arrays = {
            "times_s": _numbers("times_s", times_s, dimensions=1),
            "relevance": _numbers("relevance", relevance, dimensions=1),
            "motion": _numbers("motion", motion, dimensions=1),
            "audio": _numbers("audio", audio, dimensions=1),
            "embeddings": _unit(_numbers("embeddings", embeddings, dimensions=2)),
        }
        fps, arrays["times_s"], regular = _clock(fps, arrays["times_s"], _common_length(arrays, count))
        arrays["query_embedding"] = _unit(_numbers("query_embedding", query_embedding, dimensions=1))
        _check_widths(arrays["embeddings"], arrays["query_embedding"])
        seed = whole_number("seed", seed, least=0)
        self.__setstate__(
            {**arrays, "fps": fps, "seed": seed, "motion_estimator": motion_estimator, "regular": regular}
        )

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
        """Which of relevance, motion, audio and embeddings are present."""
        return frozenset(name for name in INPUTS if getattr(self, name) is not None)

    def require(self, name: str) -> Curve:
        """The array of that name, or an error that says how to supply it."""
        array: Curve | None = getattr(self, name)
        if array is None:
            raise TempRelError(f"it reads {name}, which these candidates lack. Supply it, or choose another selector.")
        return array


def whole_number(name: str, value: object, *, least: int) -> int:
    """Check that a count given in Python is an integer of at least ``least``."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise TempRelError(f"{name} is {value!r}; it must be a whole number of at least {least}.")
    return int(value)


def _numbers(name: str, values: ArrayLike | None, *, dimensions: int) -> Curve | None:
    if values is None:
        return None
    expected = "a flat list of numbers" if dimensions == 1 else "one equally long row of numbers per candidate"
    try:
        array = np.asarray(values, dtype=np.float64).copy()
    except (TypeError, ValueError, OverflowError) as error:
        raise TempRelError(f"{name} must be {expected}: {error}") from error
    if array.ndim != dimensions:
        raise TempRelError(f"{name} has the shape {array.shape}; it must be {expected}.")
    usable = np.abs(array) < _MAX_MAGNITUDE
    if not usable.all():
        place = np.argwhere(~usable)[0]
        raise TempRelError(
            f"{name}{place.tolist()} is {array[tuple(place)]}. Replace it with an ordinary finite number."
        )
    return array


def _unit(vectors: Curve | None) -> Curve | None:
    if vectors is not None:
        lengths = np.sqrt(np.vecdot(vectors, vectors))[..., None]
        vectors /= np.where(lengths > 0, lengths, 1)
    return vectors


def _check_widths(embeddings: Curve | None, query: Curve | None) -> None:
    if embeddings is not None and query is not None and embeddings.shape[1] != len(query):
        raise TempRelError(
            f"embeddings have {embeddings.shape[1]} dimensions but query_embedding has {len(query)}. "
            "Take both from the same model."
        )


def _common_length(arrays: dict[str, Curve | None], count: int | None) -> int:
    lengths = {name: len(array) for name, array in arrays.items() if array is not None}
    if count is not None:
        lengths["count"] = whole_number("count", count, least=0)
    if not lengths:
        raise TempRelError("Candidates need a length. Give a curve such as relevance=, or times_s= or count=.")
    if len(set(lengths.values())) > 1:
        found = ", ".join(f"{name} {length}" for name, length in lengths.items())
        raise TempRelError(f"The lengths differ ({found}). Give one value per candidate in each.")
    length = max(lengths.values())
    check_limit("The number of candidates", length, MAX_CANDIDATES, "Sample at a lower rate.")
    return length


def _clock(fps: float | None, times_s: Curve | None, length: int) -> tuple[float, Curve, bool]:
    """The rate, the times, and whether the times keep to the rate."""
    if fps is not None and not (isinstance(fps, Real) and 0 < fps < math.inf):
        raise TempRelError(f"fps is {fps!r}; it must be a finite number above 0.")
    if times_s is None:
        if fps is None:
            raise TempRelError("Candidates need times. Give fps= (candidates a second) or times_s=.")
        return float(fps), np.arange(length) / float(fps), True
    backwards = np.flatnonzero(np.diff(times_s) <= 0)
    if backwards.size:
        at = backwards[0] + 1
        raise TempRelError(f"times_s[{at}] is {times_s[at]}, after {times_s[at - 1]}. Times must increase.")
    if fps is None:
        # Nine digits, so that times such as 0.1 * i give a rate of exactly 10.
        fps = float(f"{(length - 1) / (times_s[-1] - times_s[0]):.9g}") if length > 1 else 1.0
    drift = (times_s - times_s[:1]) * float(fps) - np.arange(length)
    return float(fps), times_s, bool((np.abs(drift) < 1).all())
