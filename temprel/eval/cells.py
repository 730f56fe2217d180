"""Figures as text. Every table and page rounds through these, once."""

import math

from temprel.eval.rows import Row
from temprel.eval.statistics import Estimate

ABSENT = "-"
OURS_MARK = "*"


def name_text(row: Row) -> str:
    """A row's name, marked if the benchmark's authors designed it."""
    return row.name + OURS_MARK * row.ours


def rank_text(row: Row) -> str:
    """A rank such as ``1``, or a tie such as ``2-4``."""
    if row.rank is None:
        return ""
    return str(row.rank) if row.rank == row.worst_rank else f"{row.rank}-{row.worst_rank}"


def mean_text(estimate: Estimate | None, digits: int = 3, sign: str = "") -> str:
    """The mean alone."""
    return f"{estimate.mean:{sign}z.{digits}f}" if estimate and estimate.n else ABSENT


def margin_text(estimate: Estimate | None, digits: int = 3) -> str:
    """The longer arm of the interval, without its leading zero. It never rounds to nothing."""
    if estimate is None or math.isnan(estimate.low):
        return ABSENT
    arm = max(estimate.high - estimate.mean, estimate.mean - estimate.low, 10.0**-digits)
    return f"{arm:.{digits}f}".removeprefix("0")


def with_margin(estimate: Estimate | None, sign: str = "", digits: int = 2) -> str:
    """Such as ``0.81 ±.02``."""
    margin = margin_text(estimate, digits)
    return mean_text(estimate, digits, sign) + ("" if margin == ABSENT else f" ±{margin}")


def interval_text(estimate: Estimate | None) -> str:
    """A difference with both its bounds."""
    bounds = "" if estimate is None or math.isnan(estimate.low) else f" [{estimate.low:+.3f}, {estimate.high:+.3f}]"
    return mean_text(estimate, 3, "+") + bounds


def cost_text(name: str, value: float | None) -> str:
    """One of ``COSTS`` or ``COUNTS``."""
    if value is None:
        return ABSENT
    if name == "scored_share":
        return f"{value:.1%}" if 0 < value < 0.0095 else f"{value:.0%}"
    decimals = {"frames": 1, "ms_per_item": 2 if value < 10 else 0}.get(name, 0)
    return f"{value:,.{decimals}f}"
