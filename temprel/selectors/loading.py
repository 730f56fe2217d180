"""Loading a user's function from ``file.py:function`` or ``module:function``."""

import functools
import hashlib
import importlib
import operator
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from temprel.errors import TempRelError, unknown_name
from temprel.selectors.selector import describe_failure


class _Folder:
    """The modules beside a user's file. Only that file sees them, since two methods may each have a ``helpers.py``."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._modules: dict[str, ModuleType] = {}

    @contextmanager
    def importable(self) -> Iterator[None]:
        # Last on the path, so that a user's random.py cannot replace the standard library's.
        sys.path.append(str(self._path))
        sys.modules.update(self._modules)
        known = len(sys.modules)
        try:
            yield
        finally:
            if len(sys.modules) > known:
                self._keep(list(sys.modules)[known:])
            for name in self._modules:
                sys.modules.pop(name, None)
            sys.path.remove(str(self._path))

    def _keep(self, imported: list[str]) -> None:
        ours = {*self._modules, *(name for name in imported if self._holds(sys.modules[name]))}
        self._modules |= {name: sys.modules[name] for name in imported if name.partition(".")[0] in ours}

    def _holds(self, module: ModuleType) -> bool:
        spec = getattr(module, "__spec__", None)
        places = (spec.submodule_search_locations or [spec.origin]) if spec else []
        return any(place and Path(place).parent == self._path for place in places)


_folder = functools.cache(_Folder)


class _FileFunction:
    """A function that travels to workers as its file's source, since what the file defines may not pickle."""

    def __init__(self, path: Path, source: bytes, name: str) -> None:
        self._origin = (path, source, name)
        self._folder = _folder(path.parent)
        with self._folder.importable():
            self.func = self.__wrapped__ = _function_in(lambda: _run_file(path, source), name)

    def __call__(self, *args: Any, **parameters: Any) -> Any:
        with self._folder.importable():
            return self.func(*args, **parameters)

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
