"""Checks and their verdicts."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from temprel.eval.statistics import LEVEL, mean_interval

Verdict = Literal["pass", "fail", "inconclusive"]

# Far into its tails, as the correction asks, an interval over fewer videos than this cannot be trusted.
LEAST_VIDEOS = 30
# A wider interval could hide a leak of several points, so it earns no pass unless it lies wholly within the band.
WIDEST_PASS = 0.12


@dataclass(frozen=True)
class Sample:
    """One value for each item (NaN where undefined), whose mean belongs within ``band``."""

    name: str
    regime: str
    values: ArrayLike
    videos: ArrayLike
    band: tuple[float, float]


@dataclass(frozen=True)
class Check:
    """The outcome of one check. An exact one has no ``interval``, and its ``value`` counts the faults."""

    name: str
    regime: str
    verdict: Verdict
    value: float | None = None
    interval: tuple[float, float] | None = None
    band: tuple[float, float] | None = None
    note: str = ""

    @classmethod
    def exact(cls, name: str, regime: str, faults: Sequence[str]) -> "Check":
        note = f"such as {faults[0]}" if faults else ""
        return cls(name, regime, "fail" if faults else "pass", len(faults), note=note)


@dataclass(frozen=True)
class Audit:
    """Every check of one tier of a dataset. ``level`` is that of each interval, after correction."""

    tier: str | None
    items: int
    level: float
    checks: tuple[Check, ...]

    @property
    def ok(self) -> bool:
        """Whether no check failed. Inconclusive ones do not count against the data."""
        return all(check.verdict != "fail" for check in self.checks)

    def to_dict(self) -> dict[str, Any]:
        return {"ok": self.ok, **asdict(self)}


def corrected_level(count: int) -> float:
    """Bonferroni's level for each of ``count`` intervals that are to hold together."""
    return 1 - (1 - LEVEL) / max(1, count)


def judge(sample: Sample, level: float) -> Check:
    """Fail only where the interval lies wholly outside the band."""
    values = np.asarray(sample.values, dtype=np.float64)
    videos = len(np.unique(np.asarray(sample.videos)[~np.isnan(values)]))
    if videos < LEAST_VIDEOS:
        mean = float(np.nanmean(values)) if videos else None
        return Check(sample.name, sample.regime, "inconclusive", mean, band=sample.band, note=f"{videos} video(s)")
    least, most = sample.band
    found = mean_interval(values, sample.videos, level, limits=(-1 if least < 0 else 0, 1))
    verdict: Verdict = "inconclusive"
    if found.high < least or found.low > most:
        verdict = "fail"
    elif least <= found.mean <= most and (
        found.high - found.low <= WIDEST_PASS or (least <= found.low and found.high <= most)
    ):
        verdict = "pass"
    return Check(sample.name, sample.regime, verdict, found.mean, (found.low, found.high), sample.band)
