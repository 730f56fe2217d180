"""The modules beside a user's selector file. Only that file sees them, since two methods may each have ``helpers``."""

import functools
import pkgutil
import site
import sys
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

_INSTALLED = (sys.base_prefix, sys.prefix, site.getusersitepackages())
# The path and the table of modules are shared by a Dask worker's threads.
_LOCK = threading.RLock()


class Neighbours:
    """One folder's own import path, and the modules that came from it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # Installed packages come first, so that a user's random.py cannot replace the standard library's.
        self._path = [*(entry for entry in sys.path if entry.startswith(_INSTALLED)), str(folder), *sys.path]
        self._shared = {Path(entry).absolute() for entry in sys.path} - {folder}
        self._names = {module.name for module in pkgutil.iter_modules([str(folder)])} - {"__main__", "temprel"}
        self._modules: dict[str, ModuleType] = {}

    @contextmanager
    def importable(self) -> Iterator[None]:
        """Use this folder's path and modules, with their namesakes from elsewhere set aside."""
        with _LOCK:
            namesakes = _take({name for name in self._names & sys.modules.keys() if self._is_namesake(name)})
            usual_path, sys.path = sys.path, self._path
            sys.modules.update(self._modules)
            known = len(sys.modules)
            try:
                yield
            finally:
                self._path, sys.path = sys.path, usual_path
                if len(sys.modules) > known:
                    self._adopt(list(sys.modules)[known:])
                for name in self._modules:
                    sys.modules.pop(name, None)
                sys.modules.update(namesakes)

    def _adopt(self, imported: list[str]) -> None:
        """Keep the modules that came from the folder, or from a place that its files added to the path."""
        homes = {Path(entry).absolute() for entry in self._path} - self._shared
        own = {*self._modules, *(name for name in imported if _home(sys.modules[name]) in homes)}
        self._modules |= {name: sys.modules[name] for name in imported if name.partition(".")[0] in own}

    def _is_namesake(self, name: str) -> bool:
        home = _home(sys.modules[name])
        return (
            home is not None
            and (home != self._folder or name in self._modules)
            and not str(home).startswith(_INSTALLED)
        )


neighbours_of = functools.cache(Neighbours)


def _home(module: ModuleType) -> Path | None:
    """The folder that a module or package lies in."""
    spec = getattr(module, "__spec__", None)
    places = (spec.submodule_search_locations or [spec.origin] * spec.has_location) if spec else []
    return next((Path(place).absolute().parent for place in places), None)


def _take(packages: Collection[str]) -> dict[str, ModuleType]:
    """Remove these modules, with their submodules, from ``sys.modules``."""
    names = [name for name in sys.modules if name.partition(".")[0] in packages] if packages else []
    return {name: sys.modules.pop(name) for name in names}
