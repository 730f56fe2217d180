"""The result of an evaluation, and the questions that can be put to it."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from temprel.arguments import several
from temprel.errors import TempRelError, unknown_name
from temprel.eval.factors import Levels, factor_names, levels_of
from temprel.eval.metrics import Floats
from temprel.eval.results import VALUES, ItemResult, Results
from temprel.eval.rows import ALL, Row, resample, rows_of
from temprel.eval.runs import Provenance, Run
from temprel.eval.statistics import LEVEL, RESAMPLES, Estimate
from temprel.outputs import PER_ITEM_MARK, output_path
from temprel.progress import progress_bar
from temprel.version import __version__

Regimes = str | Iterable[str] | None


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


class Leaderboard:
    """Ranked rows with intervals, and the per-item results behind them. Print it for the table.

    Wherever a method takes ``regimes``, give one name or several; all items count by default.
    """

    def __init__(self, results: Results, baseline: str | None = None) -> None:
        self.results = results
        self.runs: tuple[Run, ...] = results.runs
        self.provenance: Provenance = results.provenance
        self.selectors = tuple(dict.fromkeys(run.selector for run in self.runs))
        self.ks = tuple(sorted({run.k for run in self.runs if run.listed}))
        if baseline is not None and baseline not in self.selectors:
            raise unknown_name("baseline", baseline, self.selectors)
        self.baseline = baseline

    @cached_property
    def rows(self) -> tuple[Row, ...]:
        """For each K, the rows over all items and then those of each regime, best first."""
        return self._rows([(ALL, self.choose()), *self._regimes])

    @property
    def regimes(self) -> tuple[str, ...]:
        """The regimes that the items name."""
        return self._regimes.names

    def row(self, selector: str, k: int, regime: str = ALL) -> Row:
        """One row."""
        self.run_position(selector, k)
        for row in self.rows:
            if (row.selector, row.k, row.regime) == (selector, k, regime):
                return row
        return next(row for row in self.pooled(regime, k) if row.selector == selector)

    def pooled(self, regimes: Regimes, k: int) -> list[Row]:
        """The ranked rows of one budget over several regimes taken together."""
        if k not in (ks := sorted({run.k for run in self.runs})):
            raise unknown_name("K", str(k), map(str, ks))
        names = several(regimes)
        return rows_of(self.results, k, "+".join(names) or ALL, self.choose(names), self.baseline)

    def by(self, factor: str) -> tuple[Row, ...]:
        """Rows for each level of a factor, ``regime`` or ``duration_s``. A row's ``regime`` names its level."""
        return self._rows(list(self.levels(factor)))

    def factors(self) -> list[str]:
        """The names that ``by`` takes."""
        return [*(["regime"] if self.regimes else []), *factor_names(self.results.factors())]

    def levels(self, factor: str) -> Levels:
        """How a factor divides the items."""
        if factor == "regime":
            levels = self._regimes
        else:
            levels = levels_of(factor, [factors.get(factor) for factors in self.results.factors()])
        if not levels.names:
            raise unknown_name("factor", factor, self.factors())
        return levels

    def ids(self, regimes: Regimes = None) -> list[str]:
        """The items' ids, in the order of ``values``."""
        return list(compress(self.results.texts("id"), self.choose(regimes)))

    def videos(self, regimes: Regimes = None) -> NDArray[np.uint64]:
        """A number for each item's video: the ``groups`` that the functions in ``statistics`` take."""
        videos: NDArray[np.uint64] = self.results.numbers("video")[self.choose(regimes)]
        return videos

    def values(self, selector: str, k: int, metric: str = "hit_rate", regimes: Regimes = None) -> Floats:
        """One metric, or ``frames``, for each item. It is NaN where undefined."""
        blocks = self.results.value_blocks([self.run_position(selector, k)], [_known(metric)], self.choose(regimes))
        return np.concatenate([block[:, 0, 0] for block in blocks])

    def difference(
        self, a: str, b: str, k: int | Sequence[int], metric: str = "hit_rate", regimes: Regimes = None
    ) -> Estimate:
        """Selector ``a`` less selector ``b``, paired by item. Give two budgets to compare across them."""
        k_a, k_b = k if isinstance(k, Sequence) else (k, k)
        runs = [self.run_position(a, k_a), self.run_position(b, k_b)]
        resampled = resample(self.results, runs, [_known(metric)], self.choose(regimes), paired=True)
        return resampled[metric].minus(1).estimates()[0]

    def hit_rate_by_k(self, regimes: Regimes = None) -> dict[str, dict[int, float]]:
        """Each selector's mean hit rate at every budget that ran, in ascending order of K."""
        curves: dict[str, dict[int, float]] = {selector: {} for selector in self.selectors}
        means = self.mean_hit_rates(range(len(self.runs)), self.choose(regimes))
        for run, mean in sorted(zip(self.runs, means.tolist(), strict=True), key=lambda pair: pair[0].k):
            curves[run.selector][run.k] = mean
        return curves

    def mean_hit_rates(self, runs: Sequence[int], chosen: NDArray[np.bool_]) -> Floats:
        """Means without intervals, for the runs at these positions. NaN if no chosen item has evidence."""
        sums, count = np.zeros(len(runs)), 0
        for block in self.results.value_blocks(runs, ["hit_rate"], chosen):
            sums += np.nansum(block[..., 0], axis=0)
            count += int(np.count_nonzero(~np.isnan(block[:, 0, 0])))
        return sums / (count or np.nan)

    def frames_needed(self, hit_rate: float, regimes: Regimes = None) -> list[FramesNeeded]:
        """Each selector's budget for a mean hit rate, fewest first. Evaluate with ``sweep_k=True`` for K up to 64."""
        needs = [_frames_needed(name, curve, hit_rate) for name, curve in self.hit_rate_by_k(regimes).items()]
        return sorted(needs, key=lambda need: need.interpolated_k or math.inf)

    def per_item(self) -> Iterator[ItemResult]:
        """The picks and metrics of every listed selector and budget, item by item."""
        return self.results.items([position for position, run in enumerate(self.runs) if run.k in self.ks])

    def write_per_item(self, path: str | Path) -> None:
        """Write ``per_item`` as JSON Lines, which ``predictions=`` reads back."""
        total = self.results.count * sum(run.k in self.ks for run in self.runs)
        with output_path(Path(path), PER_ITEM_MARK) as partial, partial.open("w", encoding="utf-8") as stream:
            for result in progress_bar("Writing", total, "lines", self.per_item()):
                stream.write(json.dumps(result.to_dict()) + "\n")

    def save(self, path: str | Path) -> None:
        """Write everything to one Parquet file, for ``merge``."""
        self.results.save(Path(path))

    def to_dict(self) -> dict[str, Any]:
        """What ``--json`` prints."""
        about = ("parameters", "ours", "predictions", "temprel_version")
        provenance = {
            **asdict(self.provenance),
            "temprel_version": __version__,
            "baseline": self.baseline,
            "level": LEVEL,
            "resamples": RESAMPLES,
            "selectors": {run.selector: {name: getattr(run, name) for name in about} for run in self.runs},
        }
        return {"rows": [row.to_dict() for row in self.rows], "provenance": provenance}

    def __repr__(self) -> str:
        from temprel.eval.formats import format_board

        return format_board(self)

    def run_position(self, selector: str, k: int) -> int:
        """Where a selector and budget stand in ``runs``."""
        positions = {run.k: position for position, run in enumerate(self.runs) if run.selector == selector}
        if not positions:
            raise unknown_name("selector", selector, self.selectors)
        if k not in positions:
            raise TempRelError(f"{selector} did not run at K = {k}. Choose from: {', '.join(map(str, positions))}.")
        return positions[k]

    def choose(self, regimes: Regimes = None) -> NDArray[np.bool_]:
        """Which items belong to these regimes."""
        names = several(regimes)
        if not names or names == [ALL]:
            return np.ones(self.results.count, dtype=np.bool_)
        for name in names:
            if name not in self.regimes:
                raise unknown_name("regime", name, self.regimes)
        return np.isin(self._regimes.of_item, [self.regimes.index(name) for name in names])

    @cached_property
    def _regimes(self) -> Levels:
        positions = {name: position for position, name in enumerate(self.provenance.regimes)}
        of_item = np.fromiter((positions.get(name, -1) for name in self.results.texts("regime")), dtype=np.intp)
        return Levels(self.provenance.regimes, of_item)

    def _rows(self, subsets: Sequence[tuple[str, NDArray[np.bool_]]]) -> tuple[Row, ...]:
        steps = [(k, label, chosen) for k in self.ks for label, chosen in subsets]
        bar = progress_bar("Resampling", len(steps), "tables", steps)
        return tuple(row for k, label, chosen in bar for row in rows_of(self.results, k, label, chosen, self.baseline))


def _known(metric: str) -> str:
    if metric not in VALUES:
        raise unknown_name("metric", metric, VALUES)
    return metric


def _frames_needed(selector: str, curve: dict[int, float], hit_rate: float) -> FramesNeeded:
    before = None
    for k, reached in curve.items():
        if reached >= hit_rate:
            if before is None:
                return FramesNeeded(selector, hit_rate, k, float(k), max(curve))
            share = (hit_rate - curve[before]) / (reached - curve[before])
            return FramesNeeded(selector, hit_rate, k, before * (k / before) ** share, max(curve))
        before = k
    return FramesNeeded(selector, hit_rate, None, None, max(curve))
