"""Compiling inner loops with Numba, under one set of rules."""

import functools
import pickle
from collections.abc import Callable
from contextlib import suppress
from typing import Any, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# Never add fastmath: the process that compiles would then round differently from those that load its cache.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy"}


def kernel(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """A compiled function, which other compiled functions can call. This imports Numba at once."""
    import numba

    dispatcher: Callable[Arguments, Result] = numba.njit(function, **_OPTIONS)
    # This is all that cache=True does. It raises RuntimeError where no folder for the cache is writable.
    with suppress(RuntimeError):
        vars(dispatcher)["_cache"] = _cache_class()(function)
    return dispatcher


@functools.cache
def _cache_class() -> Any:
    from numba.core.caching import FunctionCache

    class ForgivingCache(FunctionCache):  # type: ignore[misc]
        """Numba's cache, for which a damaged file or a full disk only means compiling again."""

        def load_overload(self, *key: Any) -> Any:
            try:
                return super().load_overload(*key)
            except (OSError, EOFError, pickle.UnpicklingError):
                with suppress(OSError):
                    self.flush()
                return None

        def save_overload(self, *entry: Any) -> None:
            with suppress(OSError, EOFError, pickle.UnpicklingError):
                super().save_overload(*entry)

    return ForgivingCache


def compiled(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """A kernel made at its first call, so that work which does not need it never waits for Numba to start."""
    made = functools.cache(lambda: kernel(function))

    @functools.wraps(function)
    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return made()(*args, **kwargs)

    return call
