"""Arguments of the Python API that take one value or several."""

from collections.abc import Iterable
from os import PathLike
from typing import Any


def several(values: object) -> list[Any]:
    """A list of the values given. A text or a path is one value, and None is none."""
    if isinstance(values, Iterable) and not isinstance(values, str | PathLike):
        return list(values)
    return [] if values is None else [values]
