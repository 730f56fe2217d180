"""Arrow arrays from their buffers. ``pyarrow.array`` imports pandas, which makes a small ``eval`` a quarter slower."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


def from_numbers(values: NDArray[Any]) -> pa.Array:
    """A flat array of all the values."""
    buffer = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), values.size, [None, buffer])


def from_lists(lists: Sequence[NDArray[Any]]) -> pa.Array:
    """An array of lists of numbers."""
    return pa.ListArray.from_arrays(from_numbers(_offsets(lists)), from_numbers(np.concatenate(lists)))


def from_texts(texts: Sequence[str]) -> pa.Array:
    """An array of texts."""
    encoded = [text.encode() for text in texts]
    return pa.StringArray.from_buffers(len(texts), pa.py_buffer(_offsets(encoded)), pa.py_buffer(b"".join(encoded)))


def _offsets(parts: Sequence[Any]) -> NDArray[np.int32]:
    return np.cumsum([0, *map(len, parts)], dtype=np.int32)
