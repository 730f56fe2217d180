"""The work that a worker does: run every selector on some items and score the picks."""

import json
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from temprel.eval.columns import from_lists, from_numbers, from_texts
from temprel.eval.factors import factors_of
from temprel.eval.metrics import METRICS, Evidence, Floats, ranking_quality, score_pick_sets
from temprel.eval.oracle import ORACLE, Oracle
from temprel.eval.picking import run_selector
from temprel.eval.predictions import Prediction
from temprel.eval.results import COSTS, make_batch
from temprel.eval.runs import Run
from temprel.measure.items import CandidateLoader, Inputs, video_number
from temprel.selectors.candidates import ACTIVITY_INPUTS, Candidates
from temprel.selectors.methods.ears import activity
from temprel.selectors.scoring import ScoreCap
from temprel.selectors.selector import Selector
from temprel.splits.item import Item
from temprel.splits.source import Chunk

FIGURES = (*METRICS, *COSTS, "missing", "unreachable_clues")

_NO_PICKS = np.empty(0)


@dataclass(frozen=True, slots=True)
class Task:
    """Some items, with the picks that were supplied for them, by the run's position and the item's id."""

    chunk: Chunk
    supplied: Mapping[tuple[int, str], Prediction]


@dataclass(frozen=True, slots=True)
class Reading:
    """A model that looks at each run's picks, and adds figures of its own to the results.

    Attributes:
        read: Takes an item, the runs, and each run's picks and candidates' times. It returns a dict for each run,
            with a number or None for each of ``columns``, and perhaps ``details`` that JSON can hold.
        about: The model's ``name`` and settings, for the provenance.
        ids: The items to evaluate; all if None.
        oracle: Whether the oracle runs.
    """

    read: Callable[[Item, Sequence[Run], Sequence[Floats], Sequence[Floats]], Sequence[Mapping[str, Any]]]
    columns: tuple[str, ...]
    about: Mapping[str, Any]
    ids: Collection[str] | None = None
    oracle: bool = True


@dataclass(frozen=True)
class Job:
    """What to do with every item.

    Attributes:
        selectors: One for each run; None for the oracle, for predictions and for no frames.
        inputs: What each run's candidates hold.
        has_candidates: Whether every item has candidates. If not, nothing is localized.
    """

    runs: tuple[Run, ...]
    selectors: tuple[Selector | None, ...]
    inputs: tuple[Inputs, ...]
    loader: CandidateLoader
    tolerance_s: float
    has_candidates: bool
    reading: Reading | None = None

    def __call__(self, task: Task) -> pa.RecordBatch | None:
        items = task.chunk.items(embeddings=any(each.names & {"embeddings", "scores"} for each in self.inputs))
        if self.reading and self.reading.ids is not None:
            items = [item for item in items if item.id in self.reading.ids]
        if not items:
            return None
        names = (*FIGURES, *(self.reading.columns if self.reading else ()))
        table = np.full((len(names), len(items), len(self.runs)), np.nan)
        picks_s: list[Floats] = []
        details: list[str] = []
        for row, item in enumerate(items):
            figures = dict(zip(names, table[:, row], strict=True))
            picked_s, times_s = self._score(item, task, figures)
            picks_s += picked_s
            if self.reading:
                for position, said in enumerate(self.reading.read(item, self.runs, picked_s, times_s)):
                    for name in self.reading.columns:
                        figures[name][position] = np.nan if said.get(name) is None else said[name]
                    details.append(json.dumps(said.get("details", {})))
        labels = {
            "id": from_texts([item.id for item in items]),
            "video": from_numbers(np.array(list(map(video_number, items)), np.uint64)),
            "regime": from_texts([item.regime or "" for item in items]),
            "factors": from_texts([json.dumps(factors_of(item)) for item in items]),
        }
        by_run = {"picks_s": from_lists(picks_s), **dict(zip(names, map(from_numbers, table), strict=True))}
        return make_batch(labels, by_run | ({"details": from_texts(details)} if details else {}), len(self.runs))

    def _score(self, item: Item, task: Task, figures: dict[str, Floats]) -> tuple[list[Floats], list[Floats]]:
        """Fill in one item's figures, and return each run's picks and its candidates' times."""
        evidence = Evidence.of(item.evidence, self.tolerance_s)
        picks_s, times_of_run = [_NO_PICKS] * len(self.runs), [_NO_PICKS] * len(self.runs)
        for position in self._supplied:
            line = task.supplied.get((position, item.id))
            figures["missing"][position] = line is None
            if line:
                picks_s[position], figures["frames_scored"][position] = line.picks_s, line.frames_scored
        for candidates, positions in self._runs_by_candidates(item).items():
            times_s, duration_s, at = None, None, np.array(positions)
            if candidates is not None:
                times_s, duration_s = candidates.times_s, item.duration_s or candidates.duration_s
                self._select(item, candidates, positions, picks_s, figures)
                figures["scored_share"][at] = figures["frames_scored"][at] / len(candidates)
                figures["signal_ap"][at] = _signal_aps(candidates, evidence, [self._signals[run] for run in positions])
                figures["unreachable_clues"][at] = evidence.unreachable_clues(times_s)
                for position in positions:
                    times_of_run[position] = times_s
            for name, values in score_pick_sets(
                [picks_s[run] for run in positions], evidence, times_s, duration_s
            ).items():
                figures[name][at] = values
        figures["frames"][:] = np.where(figures["missing"] == 1, np.nan, list(map(len, picks_s)))
        return picks_s, times_of_run

    def _select(
        self,
        item: Item,
        candidates: Candidates,
        positions: list[int],
        picks_s: list[Floats],
        figures: dict[str, Floats],
    ) -> None:
        """Fill in the picks and costs of those of these runs whose picks were not supplied."""
        oracle = Oracle(item.evidence, candidates.times_s, self.tolerance_s)
        for position in positions:
            run, selector = self.runs[position], self.selectors[position]
            if selector is not None:
                start_s = time.perf_counter()
                selection = run_selector(selector, item, candidates, run.k, self._caps[position])
                figures["ms_per_item"][position] = 1000 * (time.perf_counter() - start_s)
                figures["frames_scored"][position] = selection.frames_scored
                picks_s[position] = candidates.times_s[selection.picks]
            elif run.predictions is None:
                figures["frames_scored"][position] = 0
                if run.selector == ORACLE:
                    picks_s[position] = candidates.times_s[oracle.picks(run.k)]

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
    def _supplied(self) -> list[int]:
        return [position for position, run in enumerate(self.runs) if run.predictions]

    @cached_property
    def _caps(self) -> list[ScoreCap | None]:
        return [ScoreCap.parse(run.max_scored) if run.max_scored else None for run in self.runs]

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
