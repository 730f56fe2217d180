"""A metric against the budget, the frames scored or a factor, as plain points for plots."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from temprel.errors import TempRelError
from temprel.eval.statistics import Estimate


@dataclass(frozen=True, slots=True)
class Point:
    """``x`` is K, the share of frames scored, or a level's median; None for a level that is text."""

    x: float | None
    label: str
    estimate: Estimate


@dataclass(frozen=True, slots=True)
class Curve:
    """One selector's points, in ascending order. ``k`` is None where the points are budgets."""

    selector: str
    k: int | None
    points: tuple[Point, ...]


def curves_of(points: Iterable[tuple[str, int | None, Point]]) -> list[Curve]:
    """Group points by selector and budget, leaving out those without a value."""
    grouped: dict[tuple[str, int | None], list[Point]] = {}
    for selector, k, point in points:
        if point.estimate.n:
            grouped.setdefault((selector, k), []).append(point)
    return [Curve(*key, tuple(sorted(of, key=lambda point: point.x or 0))) for key, of in grouped.items()]


@dataclass(frozen=True, slots=True)
class FramesNeeded:
    """The budget at which a selector reaches a hit rate.

    Attributes:
        k: The smallest budget tried that reaches it; None if none does.
        interpolated_k: Where the line from the budget before crosses it, on a logarithmic K axis.
        largest_k: The largest budget tried.
    """

    selector: str
    hit_rate: float
    k: int | None
    interpolated_k: float | None
    largest_k: int


def frames_needed(curves: dict[str, dict[int, float]], hit_rate: float) -> list[FramesNeeded]:
    """From each selector's hit rate at ascending budgets; fewest frames first."""
    if not 0 < hit_rate <= 1:
        raise TempRelError(f"The hit rate to reach is {hit_rate}; it must be above 0 and at most 1, such as 0.8.")
    needs = [FramesNeeded(name, hit_rate, *_crossing(curve, hit_rate), max(curve)) for name, curve in curves.items()]
    return sorted(needs, key=lambda need: need.interpolated_k or math.inf)


def _crossing(curve: dict[int, float], hit_rate: float) -> tuple[int | None, float | None]:
    before = None
    for k, reached in curve.items():
        if reached >= hit_rate:
            if before is None:
                return k, float(k)
            return k, before * (k / before) ** ((hit_rate - curve[before]) / (reached - curve[before]))
        before = k
    return None, None
