"""What a set of results is about: which selectors ran at which budgets, on what data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from temprel.eval.oracle import ORACLE
from temprel.version import __version__

NO_FRAMES = "no frames"
# The rows that every run adds by itself.
REFERENCES = ("uniform", ORACLE, NO_FRAMES)


@dataclass(frozen=True, slots=True)
class Run:
    """One selector at one budget, under one cap on the frames scored.

    Attributes:
        selector: The name that the user or a predictions file gave it, or else its SPEC.
        parameters: The effective values, as JSON can hold them.
        reads: The inputs that it was given and may have read.
        ours: Designed by the benchmark's authors.
        predictions: Name of the file that supplied the picks, if one did.
        listed: False for the extra budgets and caps that only trace a curve.
        max_scored: The cap, such as ``"10%"`` or ``"64"``; None if there is none.
        function: The built-in name, or ``file.py:function``.
        version: The version of the selector's rule.
        source_sha256: The digest of the file that defines a user's selector.
    """

    selector: str
    k: int
    parameters: Mapping[str, Any] = field(default_factory=dict)
    reads: Sequence[str] = ()
    ours: bool = False
    predictions: str | None = None
    listed: bool = True
    temprel_version: str = __version__
    max_scored: str | None = None
    function: str | None = None
    version: int | None = None
    source_sha256: str | None = None

    @property
    def name(self) -> str:
        """What its row is called: ``crest``, or under a cap ``crest@10%``."""
        return f"{self.selector}@{self.max_scored}" if self.max_scored else self.selector

    @property
    def ranked(self) -> bool:
        """The oracle reads the evidence and ``no frames`` picks nothing, so they compete with nobody."""
        return self.selector not in (ORACLE, NO_FRAMES)


@dataclass(frozen=True, slots=True)
class Provenance:
    """The data and settings behind a leaderboard. Results are comparable only where these agree.

    Attributes:
        data: The dataset's name, without any local path.
        regimes: Those that were scored; empty if the items name none.
        scorer: The model behind the relevance curves; None if they were simulated or supplied, or none was needed.
        curves: ``simulated``, ``measured`` from videos, or ``supplied`` with the items; None if there were none.
        command: The command that generated the data.
        reader: The model that answered the questions, and its settings.
    """

    data: str
    digest: str
    tier: str | None
    split: str | None
    regimes: tuple[str, ...]
    tolerance_s: float
    format_version: int | str | None = None
    generator_version: int | str | None = None
    scorer: str | None = None
    scorer_revision: str | None = None
    curves: str | None = None
    command: str | None = None
    reader: Mapping[str, Any] | None = None


CURVES_OF_TIER: dict[str | None, str] = {"signals": "simulated", "videos": "measured", "measured": "measured"}
