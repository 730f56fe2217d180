"""What a set of results is about: which selectors ran at which budgets, on what data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from temprel.eval.oracle import ORACLE
from temprel.version import __version__


@dataclass(frozen=True, slots=True)
class Run:
    """One selector at one budget.

    Attributes:
        selector: The SPEC as typed, or the name that a predictions file gives.
        parameters: The effective values, as JSON can hold them.
        reads: The inputs that it was given and may have read.
        ours: Designed by the benchmark's authors.
        predictions: Name of the file that supplied the picks, if one did.
        listed: False for the extra budgets that only trace hit rate against K.
    """

    selector: str
    k: int
    parameters: Mapping[str, Any] = field(default_factory=dict)
    reads: Sequence[str] = ()
    ours: bool = False
    predictions: str | None = None
    listed: bool = True
    temprel_version: str = __version__

    @property
    def ranked(self) -> bool:
        """The oracle reads the evidence, so it competes with nobody."""
        return self.selector != ORACLE


@dataclass(frozen=True, slots=True)
class Provenance:
    """The data and settings behind a leaderboard. Results are comparable only where these agree.

    Attributes:
        data: The dataset's name, without any local path.
        regimes: Those that were scored; empty if the items name none.
        scorer: The model behind the relevance curves; None if they were simulated or supplied, or none was needed.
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
