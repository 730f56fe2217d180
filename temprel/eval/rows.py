"""The rows of a leaderboard, computed from per-item results."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from temprel.eval.metrics import METRICS, UKSS_FLOOR, Floats
from temprel.eval.results import VALUES, Results
from temprel.eval.statistics import Bootstrap, Estimate, bootstrap, rank_ranges

ALL = "all"


@dataclass(frozen=True, slots=True)
class Row:
    """One selector at one budget on one set of items.

    Attributes:
        regime: A regime or ``"all"``; in ``Leaderboard.by``, the factor's level.
        n: Items in the set. Each estimate's own ``n`` leaves out those for which its metric is undefined.
        metrics: Only those that the data supports.
        rank: One more than the number of selectors that have a significantly higher hit rate. None for the oracle.
        worst_rank: The lowest place that the data allows. It equals ``rank`` when there is no tie.
        difference: Paired hit rate less the baseline's, if one was chosen.
        frames: Mean number of picks.
        ms_per_item: Median time in the selector. None for predictions and the oracle.
    """

    selector: str
    k: int
    regime: str
    n: int
    metrics: Mapping[str, Estimate]
    rank: int | None
    worst_rank: int | None
    difference: Estimate | None
    frames: float
    ours: bool
    ms_per_item: float | None = field(compare=False)

    @property
    def hit_rate(self) -> float | None:
        """The headline figure. None if no item has evidence."""
        return self.metrics["hit_rate"].mean if "hit_rate" in self.metrics else None

    def to_dict(self) -> dict[str, Any]:
        """A row of ``--json``. What is absent is None."""
        row: dict[str, Any] = {"selector": self.selector, "k": self.k, "regime": self.regime, "n": self.n}
        for name in METRICS:
            row |= estimate_fields(name, self.metrics.get(name))
            row[f"{name}_n"] = self.metrics[name].n if name in self.metrics else 0
        row |= estimate_fields("difference", self.difference)
        return row | {name: getattr(self, name) for name in ("rank", "worst_rank", "frames", "ms_per_item", "ours")}


def estimate_fields(name: str, estimate: Estimate | None) -> dict[str, Any]:
    """An estimate as JSON's ``name`` and ``name_ci``."""
    if estimate is None or estimate.n == 0:
        return {name: None, f"{name}_ci": None}
    return {name: estimate.mean, f"{name}_ci": None if math.isnan(estimate.low) else [estimate.low, estimate.high]}


def resample(
    results: Results, runs: Sequence[int], names: Sequence[str], chosen: NDArray[np.bool_], *, paired: bool = False
) -> dict[str, Bootstrap]:
    """Bootstrap the chosen items. Each name's columns are the runs.

    With ``paired``, an item counts only where every run has a value for it.
    """

    def columns_of(block: Floats) -> Floats:
        if "ukss" in names:
            block[..., names.index("ukss")] = np.log(np.maximum(block[..., names.index("ukss")], UKSS_FLOOR))
        if paired:
            block = np.where(np.isnan(block).any(axis=1, keepdims=True), np.nan, block)
        return block.reshape(len(block), len(runs) * len(names))

    videos = results.numbers("video")[chosen]
    whole = bootstrap(map(columns_of, results.value_blocks(runs, names, chosen)), videos, len(runs) * len(names))
    by_name = {name: whole.take(np.arange(len(runs)) * len(names) + at) for at, name in enumerate(names)}
    return {name: part.exp() if name == "ukss" else part for name, part in by_name.items()}


def rows_of(results: Results, k: int, label: str, chosen: NDArray[np.bool_], baseline: str | None) -> list[Row]:
    """The rows of one budget over the chosen items: best hit rate first, and the oracle last."""
    positions = [position for position, run in enumerate(results.runs) if run.k == k]
    runs = [results.runs[position] for position in positions]
    resampled = resample(results, positions, VALUES, chosen)
    estimates = {name: resampled[name].estimates() for name in METRICS}
    hit_rates = resampled["hit_rate"]
    has_evidence = bool(hit_rates.counts.any())
    ranked = [at for at, run in enumerate(runs) if run.ranked and has_evidence]
    ranks = dict(zip(ranked, rank_ranges(hit_rates.take(ranked)), strict=True))
    names = [run.selector for run in runs]
    differences = hit_rates.minus(names.index(baseline)).estimates() if baseline in names and has_evidence else None
    rows = []
    for at, run in enumerate(runs):
        median_ms = float(np.median(results.numbers(f"{positions[at]}:ms")[chosen]))
        rank, worst_rank = ranks.get(at, (None, None))
        rows.append(
            Row(
                selector=run.selector,
                k=k,
                regime=label,
                n=int(chosen.sum()),
                metrics={name: column[at] for name, column in estimates.items() if column[at].n},
                rank=rank,
                worst_rank=worst_rank,
                difference=differences[at] if differences else None,
                frames=float(resampled["frames"].means[at]),
                ours=run.ours,
                ms_per_item=None if math.isnan(median_ms) else median_ms,
            )
        )
    return sorted(rows, key=lambda row: (row.rank is None, -(row.hit_rate or 0.0), row.selector))
