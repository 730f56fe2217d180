"""A selector: a plain function, what it declares about itself, and the checks around a call to it."""

import hashlib
import inspect
import json
import sys
import traceback
from collections.abc import Callable, Iterable, Mapping, Sized
from contextlib import nullcontext, redirect_stdout
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from temprel.arguments import checked_k, several
from temprel.errors import TempRelError, unknown_name
from temprel.selectors.candidates import (
    DECLARABLE,
    DEFAULT_MOTION_ESTIMATOR,
    INPUTS,
    WHOLE_CURVE_INPUTS,
    Candidates,
    lacking_input,
)
from temprel.selectors.parameters import effective_parameters
from temprel.selectors.scoring import ScoreCap
from temprel.selectors.spec import without_local_paths
from temprel.selectors.steps import Picks, evenly_spaced

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class _Declaration:
    reads: frozenset[str] = frozenset()
    reads_if_present: frozenset[str] = frozenset(INPUTS) - {"thumbnails"}
    ours: bool = False
    version: int = 1
    estimator_parameter: str | None = None


def declare(
    *reads: str,
    if_present: Iterable[str] = (),
    ours: bool = False,
    version: int = 1,
    estimator_parameter: str | None = None,
) -> Callable[[Function], Function]:
    """Say what a selector reads. It gets only that, only that is measured, and data without it is refused.

    Args:
        reads: Required inputs, among relevance, embeddings, motion, audio, change, thumbnails, question and
            ``scores``, which lets it call ``candidates.score`` and be charged for those frames alone.
        if_present: Inputs that it uses where the data has them.
        ours: Whether the benchmark's authors designed it, which leaderboards point out.
        version: Raise it when the rule changes, so that results of the two are told apart.
        estimator_parameter: The parameter, if any, that chooses how motion is measured.
    """
    optional = several(if_present)
    for name in (*reads, *optional):
        if name not in DECLARABLE:
            raise unknown_name("input", str(name), DECLARABLE)
    if "scores" in (*reads, *optional) and WHOLE_CURVE_INPUTS.intersection((*reads, *optional)):
        raise TempRelError("A selector declares either scores, or whole curves of relevance and embeddings. Drop one.")

    def mark(function: Function) -> Function:
        declaration = _Declaration(frozenset(reads), frozenset(optional), ours, version, estimator_parameter)
        vars(function)["declaration"] = declaration
        return function

    return mark


@dataclass(frozen=True, slots=True, eq=False)
class Selection:
    """Distinct indices, ascending, and the number of distinct frames that were scored to find them."""

    picks: Picks
    frames_scored: int


@dataclass(frozen=True, eq=False)
class Selector:
    """A selection function bound to its parameters. Call it with ``(candidates, k)``.

    Attributes:
        spec: What its row is called: the name given, or the SPEC without local paths, or a function's name.
        name: The SPEC without its parameters.
        parameters: Every parameter's effective value.
        reads: Inputs that it requires.
        reads_if_present: Inputs that it may use; every curve for a function that declares nothing.
        ours: Whether the benchmark's authors designed it.
        version: The version of its rule.
        summary: The first line of the function's docstring.
        motion_estimator: How the motion curve must have been measured.
    """

    spec: str
    name: str
    parameters: Mapping[str, Any]
    reads: frozenset[str]
    reads_if_present: frozenset[str]
    ours: bool
    version: int
    summary: str
    motion_estimator: str
    function: Callable[..., Any] = field(repr=False)

    @cached_property
    def inputs(self) -> frozenset[str]:
        """All that it declares, required or not."""
        return self.reads | self.reads_if_present

    @cached_property
    def is_built_in(self) -> bool:
        """Whether the function is one of TempRel's own."""
        return str(getattr(self.function, "__module__", "")).startswith(f"{__package__}.methods.")

    @property
    def recorded_parameters(self) -> dict[str, Any]:
        """The parameters as plain JSON values for a saved result, without local paths."""
        text = json.dumps(dict(self.parameters), default=lambda value: f"{without_local_paths(str(value)):.80}")
        recorded: dict[str, Any] = json.loads(without_local_paths(text))
        return recorded

    @property
    def source_sha256(self) -> str | None:
        """The digest of the file that defines a user's function, or of its source in a notebook, if there is one."""
        if self.is_built_in:
            return None
        source = getattr(self.function, "source", None)
        if not isinstance(source, bytes):
            original = _original(self.function)
            try:
                lines, _ = inspect.findsource(original if inspect.isroutine(original) else type(original))
            except (OSError, TypeError):
                return None
            source = "".join(lines).encode()
        return hashlib.sha256(source).hexdigest()

    def __call__(self, candidates: Candidates, k: int) -> Picks:
        """At most ``k`` distinct indices, ascending."""
        return self.run(candidates, k).picks

    def run(self, candidates: Candidates, k: int, max_scored: ScoreCap | None = None) -> Selection:
        """Choose frames, and count those scored. The function is given ``min(k, len(candidates))``.

        Under ``max_scored``, a selector that reads a whole curve sees only that many evenly spaced candidates.
        """
        k = checked_k(k)
        if not isinstance(candidates, Candidates):
            raise TempRelError(
                f"Expected Candidates, not {type(candidates).__name__}. "
                "Wrap scores as temprel.Candidates(fps=1.0, relevance=scores)."
            )
        count = len(candidates)
        cap = count if max_scored is None else max_scored.of(count)
        offered = None
        if self.inputs & WHOLE_CURVE_INPUTS:
            if cap < count and candidates.inputs & {"scores", *WHOLE_CURVE_INPUTS}:
                if cap < k:
                    # It would have to take every frame offered, so no score could change its picks.
                    return Selection(evenly_spaced(count, min(k, count)), 0)
                offered = evenly_spaced(count, cap)
            candidates = candidates.scored(self.inputs, offered)
        seen = candidates.restricted(self.inputs, cap)
        picks = self._picks(seen, k)
        reads_whole_curve = seen.relevance is not None or seen.embeddings is not None
        return Selection(picks if offered is None else offered[picks], cap if reads_whole_curve else seen.frames_scored)

    def _picks(self, candidates: Candidates, k: int) -> Picks:
        try:
            self._check_inputs(candidates)
            if len(candidates) == 0:
                return np.empty(0, np.int64)
            # Standard output is for results, so what a user's selector prints goes with the notices. The switch
            # affects every thread, so built-ins, which a server may run in several, do without it.
            with nullcontext() if self.is_built_in else redirect_stdout(sys.stderr):
                return _checked(self.function(candidates, min(k, len(candidates)), **self.parameters), candidates, k)
        except TempRelError as error:
            raise TempRelError(f"Selector {self.spec!r}: {error}") from error
        except (Exception, SystemExit) as error:
            absent = ", ".join(name for name in INPUTS if name not in candidates.inputs)
            hint = f"\nThese inputs were None, being absent or not declared: {absent}." * ("None" in str(error))
            raise TempRelError(f"Selector {self.spec!r} raised {describe_failure(error)}{hint}") from error

    def _check_inputs(self, candidates: Candidates) -> None:
        if lacking := candidates.lacks(self.reads):
            raise lacking_input(min(lacking).replace("scores", "relevance"))
        if "motion" in self.reads and self.motion_estimator != candidates.motion_estimator:
            raise TempRelError(
                f"it needs motion measured by {self.motion_estimator}, and this curve stands for "
                f"{candidates.motion_estimator}.\nRun it on the tier videos, or leave out flow=."
            )


def bind(function: Callable[..., Any], spec: str, name: str, settings: Mapping[str, str]) -> Selector:
    """Make a selector from a function and the parameter values typed for it."""
    parameters = effective_parameters(function, settings)
    original = _original(function)
    declared = getattr(original, "declaration", _Declaration())
    return Selector(
        spec=without_local_paths(spec),
        name=without_local_paths(name),
        parameters=parameters,
        reads=declared.reads,
        reads_if_present=declared.reads_if_present,
        ours=declared.ours,
        version=declared.version,
        summary=(inspect.getdoc(original) or "").partition("\n")[0],
        motion_estimator=parameters.get(declared.estimator_parameter or "", DEFAULT_MOTION_ESTIMATOR),
        function=function,
    )


def _original(function: Callable[..., Any]) -> Any:
    """A functools.partial keeps the declaration and the docstring on its ``func``."""
    return getattr(function, "func", function)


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
    if not hasattr(result, "__array__"):
        result = list(result)
        if any(isinstance(part, Sized) and getattr(part, "ndim", 1) for part in (*result[:1], *result[-1:])):
            kinds = ", ".join(type(part).__name__ for part in result[:3])
            raise TempRelError(f"it returned several things ({kinds}). Return only a flat list of integer indices.")
    picks = np.asarray(result)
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
