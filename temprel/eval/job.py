"""The work that a worker does: run every selector on some items and score the picks."""

import json
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from temprel.eval.factors import factors_of
from temprel.eval.metrics import PICK_METRICS, Evidence, Floats, ranking_quality, score_pick_sets
from temprel.eval.oracle import Oracle
from temprel.eval.picking import run_selector
from temprel.eval.results import VALUES, ItemLabel, make_batch
from temprel.eval.runs import Run
from temprel.measure.items import CandidateLoader, Inputs, video_number
from temprel.selectors.candidates import ACTIVITY_INPUTS, Candidates
from temprel.selectors.methods.ears import activity
from temprel.selectors.selector import Selector
from temprel.selectors.steps import Picks
from temprel.splits.item import Item
from temprel.splits.source import Chunk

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
        selectors: One for each run; None for the oracle and for predictions.
        inputs: What each run's candidates hold.
        has_candidates: Whether every item has candidates. If not, nothing is localized.
    """

    runs: tuple[Run, ...]
    selectors: tuple[Selector | None, ...]
    inputs: tuple[Inputs, ...]
    loader: CandidateLoader
    tolerance_s: float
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
        for candidates, positions in self._runs_by_candidates(item).items():
            duration_s = None if candidates is None else item.duration_s or candidates.duration_s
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
            run, selector = self.runs[position], self.selectors[position]
            if selector is not None:
                start_s = time.perf_counter()
                picks = run_selector(selector, item, candidates, run.k).picks
                yield position, picks, 1000 * (time.perf_counter() - start_s)
            elif run.predictions is None:
                yield position, oracle.picks(run.k), np.nan

    def _runs_by_candidates(self, item: Item) -> dict[Candidates | None, list[int]]:
        """The runs' positions, grouped by the candidates that they see."""
        if not self.has_candidates:
            return {None: list(range(len(self.runs)))}
        groups: dict[Candidates | None, list[int]] = defaultdict(list)
        requests = [(inputs, run.k) for inputs, run in zip(self.inputs, self.runs, strict=True)]
        for position, candidates in enumerate(self.loader.load_many(item, requests)):
            groups[candidates].append(position)
        return groups

    @cached_property
    def _signals(self) -> list[str | None]:
        return list(map(_signal, self.selectors, self.inputs))


def _signal(selector: Selector | None, inputs: Inputs) -> str | None:
    """The raw curve that a run's ``signal_ap`` is about: the one its selector reads, or else stored relevance."""
    if selector is None or not selector.reads & ACTIVITY_INPUTS or "relevance" in selector.reads:
        return None if inputs.measured and "relevance" not in inputs.names else "relevance"
    read = inputs.names & ACTIVITY_INPUTS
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
