"""Compiling inner loops with Numba, under one set of rules."""

import functools
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# Never add fastmath: the process that compiles would then round differently from those that load its cache.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy"}


def kernel(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """A compiled function, which other compiled functions can call. This imports Numba at once."""
    import numba

    dispatcher: Callable[Arguments, Result]
    try:
        dispatcher = numba.njit(function, cache=True, **_OPTIONS)
    except RuntimeError:  # No folder for the cache is writable.
        dispatcher = numba.njit(function, **_OPTIONS)
    return dispatcher


def compiled(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """A kernel made at its first call, so that work which does not need it never waits for Numba to start."""
    made = functools.cache(lambda: kernel(function))

    @functools.wraps(function)
    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return made()(*args, **kwargs)

    return call
