"""Checking the arrays and times that candidates are made from."""

import math
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

from temprel.arguments import whole_number
from temprel.errors import TempRelError
from temprel.limits import MAX_CANDIDATES, check_limit

Curve = NDArray[np.float64]

# Sums of squares of smaller values cannot overflow.
_MAX_MAGNITUDE = 1e100


def finite_array(name: str, values: ArrayLike | None, *, dimensions: int) -> Curve | None:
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


def unit_rows(vectors: Curve | None) -> Curve | None:
    if vectors is not None:
        lengths = np.sqrt(np.vecdot(vectors, vectors))[..., None]
        vectors /= np.where(lengths > 0, lengths, 1)
    return vectors


def check_widths(embeddings: Curve | None, query: Curve | None) -> None:
    if embeddings is not None and query is not None and embeddings.shape[1] != len(query):
        raise TempRelError(
            f"embeddings have {embeddings.shape[1]} dimensions but query_embedding has {len(query)}. "
            "Take both from the same model."
        )


def common_length(arrays: dict[str, Curve | None], count: int | None) -> int:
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


def clock(fps: float | None, times_s: Curve | None, length: int) -> tuple[float, Curve, bool]:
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
