"""Reading arguments of the Python API."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from os import PathLike
from typing import Any

from temprel.errors import TempRelError
from temprel.limits import MAX_K, check_limit


def several(values: object) -> list[Any]:
    """A list of the values given. A text, a path or a dict is one value, and None is none."""
    if isinstance(values, Iterable) and not isinstance(values, str | PathLike | Mapping):
        return list(values)
    return [] if values is None else [values]


def whole_number(name: str, value: object, *, least: int) -> int:
    """Check that a count given in Python is an integer of at least ``least``."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise TempRelError(f"{name} is {value!r}; it must be a whole number of at least {least}.")
    return int(value)


def checked_k(value: object) -> int:
    """Check a number of frames to pick."""
    k = whole_number("K", value, least=1)
    check_limit("K", k, MAX_K, "Ask for fewer frames.")
    return k
