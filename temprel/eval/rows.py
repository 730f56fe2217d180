"""The rows of a leaderboard, computed from per-item results."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from typing import Any

import numpy as np

from temprel.eval.metrics import UKSS_FLOOR, Floats, Mask
from temprel.eval.results import COSTS, COUNTS, Results
from temprel.eval.statistics import Estimate, VideoSums

ALL = "all"

_TIMED_ITEMS = 20_000


@dataclass(frozen=True, slots=True)
class Row:
    """One selector at one budget, under one cap, on one set of items.

    Attributes:
        name: The selector with its cap, such as ``crest@10%``. The leaderboard's methods take this.
        regime: A regime or ``"all"``; in ``Leaderboard.by``, the factor's level.
        n: Items in the set. Each estimate's own ``n`` leaves out those for which its metric is undefined.
        metrics: Only those that the data supports.
        rank: One more than the number of rows that are significantly better. None for the oracle.
        worst_rank: The lowest place that the data allows. It equals ``rank`` when there is no tie.
        difference: The ranking metric minus the baseline's, paired, if one was chosen.
        frames: Mean number of picks.
        frames_scored: Mean number of frames whose relevance was read. None if that is not known.
        scored_share: The same as a mean share of the candidates.
        counts: Totals over the items, such as ``missing``.
        ms_per_item: Median time in the selector. None for predictions and the oracle.
    """

    name: str
    selector: str
    k: int
    max_scored: str | None
    regime: str
    n: int
    metrics: Mapping[str, Estimate]
    rank: int | None
    worst_rank: int | None
    difference: Estimate | None
    counts: Mapping[str, int]
    ours: bool
    version: int | None
    frames: float | None = None
    frames_scored: float | None = None
    scored_share: float | None = None
    ms_per_item: float | None = field(default=None, compare=False)

    @property
    def hit_rate(self) -> float | None:
        """The headline figure. None if no item has evidence."""
        return self.metrics["hit_rate"].mean if "hit_rate" in self.metrics else None

    @property
    def missing(self) -> int:
        """Items without a line of predictions. They score as no picks."""
        return self.counts.get("missing", 0)

    def to_dict(self, metrics: Iterable[str] = ()) -> dict[str, Any]:
        """A row of ``--json``. Those of ``metrics`` that the row lacks are None."""
        row = {name: getattr(self, name) for name in ("selector", "k", "max_scored", "name", "regime", "n")}
        row |= metric_fields(self.metrics, metrics) | estimate_fields("difference", self.difference)
        return (
            row
            | {name: getattr(self, name) for name in ("rank", "worst_rank", *COSTS, "ours", "version")}
            | {**self.counts}
        )


def estimate_fields(name: str, estimate: Estimate | None) -> dict[str, Any]:
    """An estimate as JSON's ``name`` and ``name_ci``."""
    if estimate is None or estimate.n == 0:
        return {name: None, f"{name}_ci": None}
    return {name: estimate.mean, f"{name}_ci": None if math.isnan(estimate.low) else [estimate.low, estimate.high]}


def metric_fields(metrics: Mapping[str, Estimate], always: Iterable[str] = ()) -> dict[str, Any]:
    """Each metric as ``name``, ``name_ci`` and ``name_n``."""
    fields: dict[str, Any] = {}
    for name in dict.fromkeys((*always, *metrics)):
        fields |= estimate_fields(name, metrics.get(name)) | {f"{name}_n": metrics[name].n if name in metrics else 0}
    return fields


def flat_record(row: Mapping[str, Any]) -> dict[str, Any]:
    """A row of JSON for a spreadsheet, with each interval as ``_low`` and ``_high``."""
    record = {}
    for name, value in row.items():
        if name.endswith("_ci"):
            record[f"{name[:-3]}_low"], record[f"{name[:-3]}_high"] = value or (None, None)
        else:
            record[name] = value
    return record


def video_sums(results: Results, figure: str, runs: Sequence[int], chosen: Mask) -> VideoSums:
    """One figure of the chosen items, with a column for each of these runs."""
    weighted = f"{figure}_weight" in results.figures
    weights: Iterable[Floats | float] = results.blocks(f"{figure}_weight", runs, chosen) if weighted else repeat(1.0)
    return VideoSums.of(zip(results.blocks(figure, runs, chosen), weights, strict=False), results.videos()[chosen])


def estimates_of(results: Results, figure: str, runs: Sequence[int], chosen: Mask) -> list[Estimate]:
    """Each run's mean with its interval. UKSS is a geometric mean, as in KFS-Bench."""
    if figure != "ukss":
        return video_sums(results, figure, runs, chosen).estimates()
    logs = ((np.log(np.maximum(block, UKSS_FLOOR)), 1.0) for block in results.blocks(figure, runs, chosen))
    found = VideoSums.of(logs, results.videos()[chosen], (math.log(UKSS_FLOOR), 0)).estimates()
    return [Estimate(math.exp(of.mean), math.exp(of.low), math.exp(of.high), of.n) for of in found]


def means_of(results: Results, figure: str, runs: Sequence[int], chosen: Mask) -> list[float | None]:
    """Each run's mean without an interval; None where no chosen item has the figure."""
    sums, counts = _totals(results, figure, runs, chosen)
    return [total / count if count else None for total, count in zip(sums, counts, strict=True)]


def _totals(results: Results, figure: str, runs: Sequence[int], chosen: Mask) -> tuple[list[float], list[int]]:
    sums, counts = np.zeros(len(runs)), np.zeros(len(runs), np.int64)
    for block in results.blocks(figure, runs, chosen) if figure in results.figures else ():
        sums += np.nansum(block, axis=0)
        counts += np.count_nonzero(~np.isnan(block), axis=0)
    return sums.tolist(), counts.tolist()


def _median_times(results: Results, runs: Sequence[int], chosen: Mask) -> list[float | None]:
    """Of many items, an even sample serves."""
    step = 1 + int(chosen.sum()) // _TIMED_ITEMS
    times_ms = np.concatenate([block[::step].copy() for block in results.blocks("ms_per_item", runs, chosen)])
    return [None if math.isnan(median) else median for median in np.median(times_ms, axis=0).tolist()]


def rows_of(
    results: Results, positions: Sequence[int], label: str, chosen: Mask, metric: str, baseline: str | None
) -> list[Row]:
    """The rows of some runs of one budget over the chosen items: the best first, and the unranked last."""
    runs = [results.runs[position] for position in positions]
    estimates = {name: estimates_of(results, name, positions, chosen) for name in results.metrics}
    costs = {name: means_of(results, name, positions, chosen) for name in COSTS if name != "ms_per_item"}
    costs["ms_per_item"] = _median_times(results, positions, chosen)
    counts = {name: _totals(results, name, positions, chosen)[0] for name in COUNTS if name in results.figures}
    sums = video_sums(results, metric, positions, chosen)
    ranked = [at for at, run in enumerate(runs) if run.ranked and sums.counts[at]]
    ranks = dict(zip(ranked, sums.take(ranked).rank_ranges(), strict=True))
    names = [run.name for run in runs]
    differences = sums.differences(names.index(baseline)) if baseline in names else []
    rows = [
        Row(
            name=run.name,
            selector=run.selector,
            k=run.k,
            max_scored=run.max_scored,
            regime=label,
            n=int(chosen.sum()),
            metrics={name: column[at] for name, column in estimates.items() if column[at].n},
            rank=ranks[at][0] if at in ranks else None,
            worst_rank=ranks[at][1] if at in ranks else None,
            difference=differences[at] if differences and differences[at].n else None,
            counts={name: int(column[at]) for name, column in counts.items()},
            ours=run.ours,
            version=run.version,
            **{name: column[at] for name, column in costs.items()},
        )
        for at, run in enumerate(runs)
    ]
    return sorted(rows, key=lambda r: (r.rank is None, -r.metrics[metric].mean if metric in r.metrics else 0, r.name))
