"""The work that a worker does: run every selector on some items and score the picks."""

import json
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from temprel.eval.factors import factors_of
from temprel.eval.lineup import Feed, run_selector
from temprel.eval.metrics import PICK_METRICS, Evidence, Floats, ranking_quality, score_pick_sets
from temprel.eval.oracle import Oracle
from temprel.eval.results import VALUES, ItemLabel, make_batch
from temprel.eval.runs import Run
from temprel.measure.items import measured_candidates, stored_candidates, video_number
from temprel.selectors.candidates import ACTIVITY_INPUTS, DEFAULT_MOTION_ESTIMATOR, Candidates
from temprel.selectors.methods.ears import activity
from temprel.selectors.steps import Picks
from temprel.splits.item import Item
from temprel.splits.source import Chunk

if TYPE_CHECKING:
    from temprel.scorers.registry import ScorerSpec

_NO_PICKS = np.empty(0)


@dataclass(frozen=True, slots=True)
class Task:
    """Some items, with the picks that were supplied for them, by the run's position and the item's id."""

    chunk: Chunk
    supplied_s: Mapping[tuple[int, str], Floats]


@dataclass(frozen=True)
class Job:
    """What to do with every item.

    Attributes:
        feeds: For each run, its selector; None for the oracle and for predictions.
        measures: Whether those without a selector take their candidates from the video.
        has_candidates: Whether every item has candidates. If not, nothing is localized.
    """

    runs: tuple[Run, ...]
    feeds: tuple[Feed | None, ...]
    root: Path
    scorer: "ScorerSpec | None"
    tolerance_s: float
    measures: bool
    has_candidates: bool

    def __call__(self, task: Task) -> pa.RecordBatch:
        items = task.chunk.items()
        values = np.full((len(items), len(self.runs), len(VALUES)), np.nan)
        times_ms = np.full((len(items), len(self.runs)), np.nan)
        picks_s = [self._score(item, task, values[row], times_ms[row]) for row, item in enumerate(items)]
        return make_batch([_label(item) for item in items], values, picks_s, times_ms)

    def _score(self, item: Item, task: Task, values: Floats, times_ms: Floats) -> list[Floats]:
        """Fill in one item's values and times, and return each run's picks."""
        evidence = Evidence.of(item.evidence, self.tolerance_s)
        picks_s = [task.supplied_s.get((position, item.id), _NO_PICKS) for position in range(len(self.runs))]
        for (candidates, duration_s), positions in self._runs_by_candidates(item).items():
            if candidates is not None:
                for position, picks, elapsed_ms in self._select(item, candidates, positions):
                    picks_s[position], times_ms[position] = candidates.times_s[picks], elapsed_ms
                signals = [self._signals[position] for position in positions]
                values[positions, VALUES.index("signal_ap")] = _signal_aps(candidates, evidence, signals)
            times_s = None if candidates is None else candidates.times_s
            pick_sets = [picks_s[position] for position in positions]
            values[positions, : len(PICK_METRICS)] = score_pick_sets(pick_sets, evidence, times_s, duration_s)
        values[:, VALUES.index("frames")] = [len(picks) for picks in picks_s]
        return picks_s

    def _select(self, item: Item, candidates: Candidates, positions: list[int]) -> Iterator[tuple[int, Picks, float]]:
        """The position, picks and milliseconds of each of these runs whose picks were not supplied."""
        oracle = Oracle(item.evidence, candidates.times_s, self.tolerance_s)
        for position in positions:
            run, feed = self.runs[position], self.feeds[position]
            if feed is not None:
                start_s = time.perf_counter()
                picks = run_selector(feed.selector, item, candidates, run.k)
                yield position, picks, 1000 * (time.perf_counter() - start_s)
            elif run.predictions is None:
                yield position, oracle.picks(run.k), np.nan

    def _runs_by_candidates(self, item: Item) -> dict[tuple[Candidates | None, float | None], list[int]]:
        """Group the runs by the candidates that they see, and by the video's length."""
        stored: list[int] = []
        by_estimator: dict[str, list[int]] = defaultdict(list)
        for position, feed in enumerate(self.feeds):
            if feed.measured if feed else self.measures:
                by_estimator[feed.selector.motion_estimator if feed else DEFAULT_MOTION_ESTIMATOR].append(position)
            else:
                stored.append(position)
        groups: dict[tuple[Candidates | None, float | None], list[int]] = defaultdict(list)
        if stored and self.has_candidates:
            candidates = stored_candidates(item)
            groups[candidates, item.known_duration_s] = stored
        elif stored:
            groups[None, None] = stored
        for estimator, positions in by_estimator.items():
            needs = frozenset(name for at in positions if (feed := self.feeds[at]) for name in feed.needs)
            latest = None
            # Only the budgets that outgrow a short clip see it sampled more densely, so no K changes another's result.
            for position in sorted(positions, key=lambda at: self.runs[at].k):
                if latest is None or len(latest[0]) < self.runs[position].k:
                    latest = measured_candidates(item, self.root, needs, self.scorer, self.runs[position].k, estimator)
                groups[latest[0], item.duration_s or latest[1]].append(position)
        return groups

    @cached_property
    def _signals(self) -> list[str | None]:
        return [self._signal(feed) for feed in self.feeds]

    def _signal(self, feed: Feed | None) -> str | None:
        """The raw curve that a run's ``signal_ap`` is about: the one its selector reads, or else stored relevance."""
        if feed is None or not feed.selector.reads & ACTIVITY_INPUTS or "relevance" in feed.selector.reads:
            measured = feed.measured and "relevance" not in feed.needs if feed else self.measures
            return None if measured else "relevance"
        read = feed.needs & ACTIVITY_INPUTS
        return "activity" if len(read) == 2 else min(read)


def _signal_aps(candidates: Candidates, evidence: Evidence, signals: Sequence[str | None]) -> list[float]:
    curves = {
        name: curve
        for name in dict.fromkeys(signals)
        if name and (curve := activity(candidates) if name == "activity" else getattr(candidates, name)) is not None
    }
    if not curves:
        return [np.nan] * len(signals)
    precisions, _ = ranking_quality(np.array(list(curves.values())), evidence.labels(candidates.times_s))
    by_name: dict[str | None, float] = dict(zip(curves, precisions.tolist(), strict=True))
    return [by_name.get(name, np.nan) for name in signals]


def _label(item: Item) -> ItemLabel:
    return ItemLabel(item.id, video_number(item), item.regime or "", json.dumps(factors_of(item)))
