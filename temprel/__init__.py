"""Videos and signals with exact evidence intervals, for ranking and running frame selectors."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from temprel.errors import TempRelError as TempRelError
from temprel.version import __version__ as __version__

if TYPE_CHECKING:
    pass

# Public names load on first use, so that `import temprel` and `temprel --help` start at once.
_HOMES = {
    "Candidates": "selectors.candidates",
    "select": "selectors.registry",
    "select_video": "keyframes.video",
    "generate": "generators.build",
    "evaluate": "eval.evaluate",
    "audit": "eval.audit.run",
    "render_plan": "generators.render",
    "plan_clip": "generators.render",
}
__all__ = ["TempRelError", "__version__"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'temprel' has no attribute {name!r}")
    return getattr(import_module(f"temprel.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
