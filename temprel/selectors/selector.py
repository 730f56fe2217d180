"""A selector: a plain function, what it declares about itself, and the checks around a call to it."""

import inspect
import sys
import traceback
from collections.abc import Callable, Iterable, Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from temprel.arguments import several
from temprel.errors import TempRelError, unknown_name
from temprel.limits import MAX_K, check_limit
from temprel.selectors.candidates import DEFAULT_MOTION_ESTIMATOR, INPUTS, Candidates, whole_number
from temprel.selectors.parameters import effective_parameters
from temprel.selectors.steps import Picks

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class _Declaration:
    reads: frozenset[str]
    reads_if_present: frozenset[str]
    ours: bool


_UNDECLARED = _Declaration(frozenset(), frozenset(INPUTS), ours=False)


def declare(*reads: str, if_present: Iterable[str] = (), ours: bool = False) -> Callable[[Function], Function]:
    """Say what a selector reads, so that only that is measured and data without it is refused.

    Args:
        reads: Required inputs, among relevance, motion, audio and embeddings.
        if_present: Inputs that it uses where the data has them.
        ours: Whether the benchmark's authors designed it, which leaderboards point out.
    """
    optional = several(if_present)
    for name in (*reads, *optional):
        if name not in INPUTS:
            raise unknown_name("input", str(name), INPUTS)

    def mark(function: Function) -> Function:
        vars(function)["declaration"] = _Declaration(frozenset(reads), frozenset(optional), ours)
        return function

    return mark


@dataclass(frozen=True, eq=False)
class Selector:
    """A selection function bound to its parameters. Call it with ``(candidates, k)``.

    Attributes:
        spec: The SPEC as typed, or the name of a function passed in Python.
        name: The SPEC without its parameters.
        parameters: Every parameter's effective value.
        reads: Inputs that it requires.
        reads_if_present: Inputs that it may use; all of them for a function that declares nothing.
        ours: Whether the benchmark's authors designed it.
        summary: The first line of the function's docstring.
        motion_estimator: How the motion curve must have been measured: its parameter ``flow``, or the default.
    """

    spec: str
    name: str
    parameters: Mapping[str, Any]
    reads: frozenset[str]
    reads_if_present: frozenset[str]
    ours: bool
    summary: str
    motion_estimator: str
    function: Callable[..., Any] = field(repr=False)

    def __call__(self, candidates: Candidates, k: int) -> Picks:
        """At most ``k`` distinct indices, ascending. The function is given ``min(k, len(candidates))``."""
        k = whole_number("K", k, least=1)
        check_limit("K", k, MAX_K, "Ask for fewer frames.")
        if not isinstance(candidates, Candidates):
            raise TempRelError(
                f"Expected Candidates, not {type(candidates).__name__}. "
                "Wrap scores as temprel.Candidates(fps=1.0, relevance=scores)."
            )
        try:
            self._check_inputs(candidates)
            if len(candidates) == 0:
                return np.empty(0, np.int64)
            # Standard output is for results, so what a selector prints goes with the notices.
            with redirect_stdout(sys.stderr):
                return _checked(self.function(candidates, min(k, len(candidates)), **self.parameters), candidates, k)
        except TempRelError as error:
            raise TempRelError(f"Selector {self.spec!r}: {error}") from error
        except (Exception, SystemExit) as error:
            lacking = ", ".join(name for name in INPUTS if name in self.reads_if_present - candidates.inputs)
            hint = f"\nThese inputs were None: {lacking}." if lacking and "None" in str(error) else ""
            raise TempRelError(f"Selector {self.spec!r} raised {describe_failure(error)}{hint}") from error

    def _check_inputs(self, candidates: Candidates) -> None:
        for name in sorted(self.reads):
            candidates.require(name)
        if "motion" in self.reads and self.motion_estimator != candidates.motion_estimator:
            raise TempRelError(
                f"it needs motion measured by {self.motion_estimator}, and this curve stands for "
                f"{candidates.motion_estimator}.\nRun it on video files (--tier videos), or leave out flow=."
            )


def bind(function: Callable[..., Any], spec: str, name: str, settings: Mapping[str, str]) -> Selector:
    """Make a selector from a function and the parameter values typed for it."""
    parameters = effective_parameters(function, settings)
    # A functools.partial keeps the declaration and the docstring on its `func`.
    original = getattr(function, "func", function)
    declared = getattr(original, "declaration", _UNDECLARED)
    flow = parameters.get("flow") if "motion" in declared.reads else None
    return Selector(
        spec=spec,
        name=name,
        parameters=parameters,
        reads=declared.reads,
        reads_if_present=declared.reads_if_present,
        ours=declared.ours,
        summary=(inspect.getdoc(original) or "").partition("\n")[0],
        motion_estimator=flow or DEFAULT_MOTION_ESTIMATOR,
        function=function,
    )


def describe_failure(error: BaseException) -> str:
    """An exception in one line, with the outermost place in the user's own code."""
    frames = traceback.extract_tb(error.__traceback__)
    package = str(Path(__file__).parent)
    theirs = (frame for frame in frames if not frame.filename.startswith((package, "<frozen")))
    place = next((f" ({Path(frame.filename).name}, line {frame.lineno})" for frame in theirs), "")
    message = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {message}{place}"


def _checked(result: Any, candidates: Candidates, k: int) -> Picks:
    if not isinstance(result, Iterable):
        raise TempRelError(f"it returned {result!r:.40}. Return a list of indices.")
    picks = np.asarray(result if hasattr(result, "__array__") else list(result))
    if picks.size == 0:
        return np.empty(0, np.int64)
    if picks.ndim != 1 or picks.dtype.kind not in "iu":
        raise TempRelError(
            f"it returned {picks.dtype} values of shape {picks.shape}. Return a flat list of integer indices."
        )
    if len(picks) > k:
        raise TempRelError(f"it returned {len(picks)} picks for K = {k}. Return at most K.")
    picks = np.sort(picks)
    for pick in (picks[0], picks[-1]):
        if not 0 <= pick < len(candidates):
            raise TempRelError(f"it picked index {pick}, which is out of range. Pick from 0 to {len(candidates) - 1}.")
    repeats = picks[1:] == picks[:-1]
    if repeats.any():
        raise TempRelError(f"it repeated index {picks[repeats.argmax()]}. Pick each frame at most once.")
    return picks.astype(np.int64, copy=False)
