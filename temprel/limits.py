"""Stated limits of size. Input past one is refused before any work."""

import math

from temprel.errors import TempRelError

MAX_DURATION_S = 24 * 3600
MAX_FRAME_PIXELS = 8192 * 8192
MAX_CANDIDATES = 1_000_000
MAX_K = 4096
MAX_ITEMS = 5_000_000


def check_limit(what: str, value: float, limit: float, remedy: str) -> None:
    """Refuse a value above its limit."""
    if value > limit:
        # Rounded up, so that a value just past the limit does not read as equal to it.
        shown = f"{math.ceil(round(value * 10, 9)) / 10:,.15g}" if value < 1e15 else "enormous"
        raise TempRelError(f"{what} is {shown}, past the limit of {limit:,.0f}. {remedy}")
