"""Loading a user's function from ``file.py:function`` or ``module:function``."""

import functools
import hashlib
import importlib
import operator
import sys
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout, suppress
from itertools import islice
from pathlib import Path
from types import ModuleType
from typing import Any

from temprel.errors import TempRelError, unknown_name
from temprel.limits import MAX_K
from temprel.selectors.neighbours import neighbours_of
from temprel.selectors.selector import describe_failure


class _FileFunction:
    """A function that travels to workers as its file's source, since what the file defines may not pickle."""

    def __init__(self, path: Path, source: bytes, name: str) -> None:
        self.source = source
        self._origin = (path, source, name)
        self._neighbours = neighbours_of(path.parent)
        with self._neighbours.importable():
            self.func = self.__wrapped__ = _function_in(lambda: _run_file(path, source), name)

    def __call__(self, *args: Any, **parameters: Any) -> Any:
        with self._neighbours.importable():
            picks = self.func(*args, **parameters)
            # A generator's body has yet to run.
            return list(islice(picks, MAX_K + 1)) if isinstance(picks, Iterator) else picks

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _FileFunction) and self._origin == other._origin

    def __hash__(self) -> int:
        return hash(self._origin)

    def __reduce__(self) -> tuple[Any, ...]:
        return _FileFunction, self._origin


def load_function(target: str) -> Callable[..., Any]:
    """The function that ``file.py:function`` or ``module:function`` names."""
    home, _, name = target.rpartition(":")
    if not home.endswith(".py"):
        if str(Path.cwd()) not in sys.path:
            sys.path.append(str(Path.cwd()))
        return _function_in(lambda: importlib.import_module(home), name)
    path = Path(home).expanduser().resolve()
    if not path.is_file():
        raise TempRelError(f"{home}: no such file. Check the path.")
    return _FileFunction(path, path.read_bytes(), name)


@functools.cache
def _run_file(path: Path, source: bytes) -> ModuleType:
    module = ModuleType(f"temprel_user_{hashlib.sha256(bytes(path) + source).hexdigest()[:16]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    exec(compile(source, path, "exec"), vars(module))
    return module


def _function_in(load: Callable[[], ModuleType], name: str) -> Callable[..., Any]:
    try:
        with redirect_stdout(sys.stderr):
            module = load()
    except (Exception, SystemExit) as error:
        raise TempRelError(f"loading it raised {describe_failure(error)}") from error
    function: Callable[..., Any] | None = None
    with suppress(AttributeError):
        function = operator.attrgetter(name)(module)
    if function is None or not callable(function):
        own = [key for key, value in vars(module).items() if getattr(value, "__module__", None) == module.__name__]
        raise unknown_name("function", name, own) if own else TempRelError(f"it defines no function {name!r}.")
    return function
