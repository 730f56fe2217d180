"""Stated limits of size. Input past one is refused before any work."""

from temprel.errors import TempRelError

MAX_DURATION_S = 24 * 3600
MAX_FRAME_PIXELS = 8192 * 8192
MAX_CANDIDATES = 1_000_000
MAX_K = 4096
MAX_ITEMS = 5_000_000


def check_limit(what: str, value: float, limit: float, remedy: str) -> None:
    """Refuse a value above its limit."""
    if value > limit:
        raise TempRelError(f"{what} is {value:,.0f}, past the limit of {limit:,.0f}. {remedy}")
