"""Dividing items by the value of one factor."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from temprel.errors import TempRelError, unknown_name
from temprel.splits.item import FactorValue, Item

MAX_NUMERIC_LEVELS = 12
MAX_LEVELS = 50
BINS = 5


@dataclass(frozen=True, slots=True, eq=False)
class Levels:
    """The names of a factor's levels, each item's place among them (-1 if none), and a numeric level's median."""

    names: tuple[str, ...]
    of_item: NDArray[np.intp]
    medians: tuple[float, ...] = ()

    def __iter__(self) -> Iterator[tuple[str, NDArray[np.bool_]]]:
        return ((name, self.of_item == position) for position, name in enumerate(self.names))


def factor_names(factors: Iterable[Mapping[str, FactorValue]]) -> list[str]:
    """The factors that at least one item has a value for."""
    return sorted({name for item in factors for name, value in item.items() if value is not None})


def factors_of(item: Item) -> dict[str, FactorValue]:
    """An item's factors, with its ``duration_s``."""
    return {"duration_s": item.known_duration_s, **item.factors}


def check_factors(names: Iterable[str], items: Iterable[Item]) -> None:
    """Refuse a factor that no item has, before any long work. It reads only as many items as it must."""
    missing, seen = set(names), set[str]()
    if not missing:
        return
    for item in items:
        seen.update(factor_names([{**factors_of(item), "regime": item.regime}]))
        if missing <= seen:
            return
    raise unknown_name("factor", min(missing - seen), sorted(seen))


def levels_of(factor: str, values: Sequence[FactorValue]) -> Levels:
    """One level for each value, or, for a number with many values, ``BINS`` ranges with like numbers of items."""
    numeric = all(
        isinstance(value, int | float) and not isinstance(value, bool) for value in values if value is not None
    )
    if not numeric:
        texts = [
            None if value is None else str(value).lower() if isinstance(value, bool) else str(value) for value in values
        ]
        names = sorted({text for text in texts if text is not None})
        if len(names) > MAX_LEVELS:
            raise TempRelError(f"Factor {factor!r} has {len(names):,} values. Choose one with at most {MAX_LEVELS}.")
        positions: dict[str | None, int] = {name: position for position, name in enumerate(names)}
        return Levels(tuple(names), np.array([positions.get(text, -1) for text in texts], dtype=np.intp))
    numbers = np.array(values, dtype=np.float64)
    known = np.sort(numbers[~np.isnan(numbers)])
    lows = np.unique(known)
    if len(lows) > MAX_NUMERIC_LEVELS:
        lows = np.unique(known[np.arange(BINS) * len(known) // BINS])
    highs = known[np.append(known.searchsorted(lows[1:]), len(known)) - 1] if len(known) else lows
    of_item = np.where(np.isnan(numbers), -1, lows.searchsorted(numbers, "right") - 1)
    medians = tuple(float(np.median(numbers[of_item == level])) for level in range(len(lows)))
    return Levels(_range_names(lows.tolist(), highs.tolist()), of_item, medians)


def _range_names(lows: list[float], highs: list[float]) -> tuple[str, ...]:
    """Names such as ``2`` or ``180-420``, with as few digits as keep them apart."""
    for digits in range(3, 18):
        low_texts, high_texts = ([_short(value, digits) for value in values] for values in (lows, highs))
        if len(set(low_texts)) == len(lows):
            break
    return tuple(low if low == high else f"{low}-{high}" for low, high in zip(low_texts, high_texts, strict=True))


def _short(value: float, digits: int) -> str:
    return f"{value:.{max(digits, min(len(f'{abs(value):.0f}'), 9))}g}"
