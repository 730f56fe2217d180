"""A selector's parameters: read from its signature, and parsed from the text of a SPEC."""

import inspect
import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any, Literal, get_args, get_origin

from temprel.errors import TempRelError, unknown_name


@dataclass(frozen=True)
class Between:
    """Inclusive bounds of a number, for use in ``Annotated``."""

    low: float
    high: float = 1e6


NonNegative = Annotated[float, Between(0)]
Positive = Annotated[float, Between(1e-6)]
Share = Annotated[float, Between(0, 1)]
Count = Annotated[int, Between(0)]

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_WORDS = {"true": True, "false": False, "none": None}


def effective_parameters(function: Callable[..., Any], texts: Mapping[str, str]) -> dict[str, Any]:
    """The defaults of all that follows ``(candidates, k)``, overridden by values typed in a SPEC."""
    signature = _signature(function)
    named = {
        name: parameter
        for name, parameter in list(signature.parameters.items())[2:]
        if parameter.kind in (parameter.KEYWORD_ONLY, parameter.POSITIONAL_OR_KEYWORD)
    }
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in signature.parameters.values())
    values = {name: parameter.default for name, parameter in named.items() if parameter.default is not parameter.empty}
    for name, text in texts.items():
        if name in named:
            values[name] = _parse(named[name], text)
        elif takes_any:
            values[name] = _guess(text)
        elif named:
            raise unknown_name("parameter", name, named)
        else:
            raise TempRelError(f"it takes no parameters. Remove {name}={text}.")
    try:
        signature.bind(None, None, **values)
    except TypeError as error:
        raise TempRelError(
            f"{error}.\nA selector is called as function(candidates, k); its SPEC adds the rest as :key=value."
        ) from error
    return values


def as_text(value: object) -> str:
    """A value as one would type it in a SPEC."""
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:g}" if isinstance(value, float) else str(value)


def _signature(function: Callable[..., Any]) -> inspect.Signature:
    # Postponed annotations may name things that exist only for type checkers.
    with suppress(Exception):
        return inspect.signature(function, eval_str=True)
    try:
        return inspect.signature(function)
    except ValueError as error:
        raise TempRelError("it has no Python signature. Wrap it in a function (candidates, k).") from error


def _parse(parameter: inspect.Parameter, text: str) -> object:
    kind, bounds = parameter.annotation, None
    if get_origin(kind) is Annotated:
        kind, *notes = get_args(kind)
        bounds = next((note for note in notes if isinstance(note, Between)), None)
    # A default of 5 does not say that 2.5 is wrong, so only other defaults stand in for an annotation.
    if kind is parameter.empty and type(parameter.default) in (bool, float, str):
        kind = type(parameter.default)

    if get_origin(kind) is Literal:
        choices = {as_text(choice): choice for choice in get_args(kind)}
        if text not in choices:
            raise unknown_name(parameter.name, text, choices)
        return choices[text]
    if kind is bool:
        if text.lower() not in _TRUTH:
            raise TempRelError(f"{parameter.name} is {text!r}; it must be true or false.")
        return _TRUTH[text.lower()]
    if kind in (int, float):
        return _number(parameter.name, text, kind, bounds)
    return text if kind is str else _guess(text)


def _number(name: str, text: str, kind: Callable[[str], float], bounds: Between | None) -> float:
    with suppress(ValueError, OverflowError):
        value = kind(text)
        if math.isfinite(value) and (bounds is None or bounds.low <= value <= bounds.high):
            return value
    span = f" from {bounds.low:g} to {bounds.high:,.0f}" if bounds else ""
    raise TempRelError(f"{name} is {text!r}; it must be a {'whole ' if kind is int else ''}number{span}.")


def _guess(text: str) -> object:
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return _WORDS.get(text.lower(), text)
