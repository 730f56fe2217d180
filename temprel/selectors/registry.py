"""Finding selectors by name, and running one.

A built-in is a module of ``methods`` with a ``@declare``d function of the module's name; ``crest_code`` is typed
``crest-code``. Other packages add theirs as ``temprel.selectors`` entry points.
"""

import functools
import importlib
import pkgutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from importlib.metadata import entry_points
from typing import Any, TypeAlias

from temprel.errors import TempRelError, unknown_name
from temprel.progress import notice
from temprel.selectors import methods
from temprel.selectors.candidates import Candidates
from temprel.selectors.loading import load_function
from temprel.selectors.scoring import ScoreCap
from temprel.selectors.selector import Selector, bind
from temprel.selectors.spec import Spec, named_specs, parse_specs, without_local_paths
from temprel.selectors.steps import Picks

ENTRY_POINT_GROUP = "temprel.selectors"

# A dict gives selectors names: {"Ours": pick}.
SelectorLike: TypeAlias = str | Selector | Callable[..., Any] | Mapping[str, "SelectorLike"]


def select(
    candidates: Candidates, k: int, selector: SelectorLike = "crest", *, max_scored: str | int | None = None
) -> Picks:
    """Choose ``min(k, len(candidates))`` frames.

    Args:
        candidates: The frames' times and curves.
        k: The budget, at least 1.
        selector: A SPEC such as ``"nms:gap_s=2"`` or ``"my.py:pick"``, or a function ``(candidates, k)``.
        max_scored: The most frames that it may score, as a count or as a share such as ``"10%"``.

    Returns:
        Distinct indices into the candidates, ascending.
    """
    return resolve(selector).run(candidates, k, None if max_scored is None else ScoreCap.parse(max_scored)).picks


def resolve(spec: SelectorLike) -> Selector:
    """The one selector that a SPEC or a function stands for."""
    selectors = resolve_sweep(spec)
    if len(selectors) > 1:
        raise TempRelError(f"Selector {spec!r} is a sweep of {len(selectors)} settings. Give each parameter one value.")
    return selectors[0]


def resolve_sweep(spec: SelectorLike) -> list[Selector]:
    """One selector for each setting in a SPEC such as ``nms:gap_s=2/5/10``; a plain SPEC gives one."""
    if isinstance(spec, Selector):
        return [spec]
    if isinstance(spec, Mapping):
        return [selector for name, value in spec.items() for selector in _resolve_named(name, value)]
    if not isinstance(spec, str) and not callable(spec):
        raise TempRelError(f"A selector is a name or a function (candidates, k), not {spec!r:.60}.")
    label = spec if isinstance(spec, str) else _name_of(spec)
    with _explained(label):
        if isinstance(spec, str):
            return [_resolve_one(parsed) for parsed in parse_specs(spec)]
        return [bind(spec, label, label, {})]


def _resolve_named(name: object, spec: SelectorLike) -> list[Selector]:
    if not isinstance(name, str) or not name.strip():
        raise TempRelError(f"A dict of selectors has their names as keys, and {name!r:.40} is no name.")
    if not isinstance(spec, str):
        return [replace(resolve(spec), spec=name)]
    with _explained(spec):
        return [_resolve_one(parsed) for parsed in named_specs(name, spec)]


@contextmanager
def _explained(label: str) -> Iterator[None]:
    try:
        yield
    except _UnknownSelectorError as error:
        raise unknown_name("selector", error.args[0], _names()) from None
    except TempRelError as error:
        raise TempRelError(f"Selector {label!r}: {error}") from error


def registered() -> list[Selector]:
    """Every built-in and installed selector with its defaults. A broken plug-in is left out with a notice."""
    selectors = []
    for name in _names():
        try:
            selectors.append(resolve(name))
        except TempRelError as error:
            notice(f"Left out. {error}")
    return selectors


class _UnknownSelectorError(LookupError):
    pass


def _resolve_one(spec: Spec) -> Selector:
    home, _, word = spec.target.partition(":")
    if home.endswith(".py") and not word:
        raise TempRelError(f"name the function too, as in {home}:pick.")
    if word and _built_in(home):
        raise TempRelError(f"{word!r} needs a value. Write {home}:key=value.")
    if home == "oracle" and not word:
        raise TempRelError("it reads the evidence, so it is only a row that temprel eval adds. Choose another.")
    if word:
        return bind(load_function(spec.target), spec.text, spec.target, spec.settings)
    if function := _built_in(home):
        return _bind_built_in(function, spec.text, home, tuple(spec.settings.items()))
    if home not in _plug_ins():
        raise _UnknownSelectorError(home)
    return bind(load_function(_plug_ins()[home]), spec.text, home, spec.settings)


# Reading a signature takes longer than most selections, and `select` is often called in a loop.
@functools.lru_cache(maxsize=256)
def _bind_built_in(function: Callable[..., Any], text: str, name: str, pairs: tuple[tuple[str, str], ...]) -> Selector:
    return bind(function, text, name, dict(pairs))


@functools.cache
def _modules() -> dict[str, str]:
    return {found.name.replace("_", "-"): found.name for found in pkgutil.iter_modules(methods.__path__)}


def _built_in(name: str) -> Callable[..., Any] | None:
    if name not in _modules():
        return None
    function = getattr(importlib.import_module(f"{methods.__name__}.{_modules()[name]}"), _modules()[name], None)
    return function if hasattr(function, "declaration") else None


def _plug_ins() -> dict[str, str]:
    return {point.name: f"{point.module}:{point.attr}" for point in entry_points(group=ENTRY_POINT_GROUP)}


def _names() -> list[str]:
    return sorted({*filter(_built_in, _modules()), *_plug_ins()})


def _name_of(function: Callable[..., Any]) -> str:
    if isinstance(function, functools.partial):
        settings = ",".join(f"{key}={without_local_paths(str(value)):.40}" for key, value in function.keywords.items())
        return _name_of(function.func) + (f":{settings}" if settings else "")
    return getattr(function, "__name__", type(function).__name__)
