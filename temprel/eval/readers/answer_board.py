"""The results of ``answer``: each item's replies, and accuracies with intervals over videos."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from temprel.eval.readers.study import regime_levels, write_lines
from temprel.eval.rows import ALL, estimate_fields
from temprel.eval.statistics import Bootstrap, Estimate, bootstrap, mean_interval
from temprel.outputs import ITEM_LINE_OPENING, Mark

NO_FRAMES = "no frames"
PER_ITEM_MARK = Mark(ITEM_LINE_OPENING, b'"frame_verdicts":')
EVIDENCE_LEVELS = ("found", "partly", "missed")


@dataclass(frozen=True, slots=True)
class ItemAnswer:
    """What a model made of one selector's frames of one item.

    Attributes:
        video: A number that the items of one video share.
        hit_rate: The share of clues among the picks; None for an item without evidence.
        answer: The right letter; None if no multiple-choice question was asked.
        choice: The model's letter; None if its reply could not be parsed, or the frames' vote was tied.
        replies: Its words: one reply, or one for each frame.
        event: Whether the event happens; None if no yes/no question was asked.
        event_said: Whether the model said so; None if that could not be parsed.
        frame_verdicts: The same for each pick alone.
        localization_ap: How well those verdicts locate the evidence.
    """

    id: str
    video: int
    regime: str | None
    selector: str
    k: int
    picks_s: tuple[float, ...]
    hit_rate: float | None
    answer: str | None = None
    choice: str | None = None
    replies: tuple[str, ...] = ()
    event: bool | None = None
    event_said: bool | None = None
    event_replies: tuple[str, ...] = ()
    frame_verdicts: tuple[bool | None, ...] = ()
    localization_ap: float | None = None

    @property
    def correct(self) -> bool | None:
        """Whether the choice is right. An unparsed reply is not."""
        return None if self.answer is None else self.choice == self.answer

    @property
    def evidence(self) -> str | None:
        """Whether the picks ``found`` every clue, ``partly`` or ``missed`` all. None without frames or evidence."""
        if self.hit_rate is None or self.selector == NO_FRAMES:
            return None
        return "found" if self.hit_rate == 1 else "missed" if self.hit_rate == 0 else "partly"


@dataclass(frozen=True, slots=True)
class AnswerRow:
    """One selector at one budget in one regime. A metric that applies to no item has ``n`` 0."""

    selector: str
    k: int
    regime: str
    n: int
    unparsed: int
    event_unparsed: int
    metrics: Mapping[str, Estimate]

    def to_dict(self) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in ("selector", "k", "regime", "n", "unparsed", "event_unparsed")}
        return fields | _fields(self.metrics)


@dataclass(frozen=True, repr=False)
class AnswerBoard:
    """Accuracy by selector, budget and regime. ``print`` shows its tables."""

    answers: tuple[ItemAnswer, ...]
    provenance: Mapping[str, Any]

    @cached_property
    def rows(self) -> tuple[AnswerRow, ...]:
        runs: dict[tuple[str, int], list[ItemAnswer]] = defaultdict(list)
        for result in self.answers:
            runs[result.selector, result.k].append(result)
        return tuple(
            _row(selector, k, regime, [result for result in results if regime in (ALL, result.regime)])
            for (selector, k), results in runs.items()
            for regime in regime_levels(result.regime for result in results)
        )

    @cached_property
    def by_evidence(self) -> Mapping[str, Estimate]:
        """Accuracy over all runs with frames, by what they found, and ``found_minus_missed``.

        That difference is taken within each item that some runs solved and others missed, so it is not
        confounded by easy items also being easy to find.
        """
        marks: dict[tuple[str, int], dict[str | None, list[bool]]] = defaultdict(lambda: defaultdict(list))
        for result in self.answers:
            if result.correct is not None:
                marks[result.id, result.video][result.evidence].append(result.correct)
        gaps = [
            np.mean(by["found"]) - np.mean(by["missed"]) if by["found"] and by["missed"] else np.nan
            for by in marks.values()
        ]
        pooled = _estimates(self.answers, [_by_evidence(result) for result in self.answers])
        return pooled | {"found_minus_missed": mean_interval(np.array(gaps), [video for _, video in marks])}

    def to_dict(self) -> dict[str, Any]:
        """What ``--json`` prints."""
        rows = [row.to_dict() for row in self.rows]
        return {"rows": rows, "by_evidence": _fields(self.by_evidence), "provenance": dict(self.provenance)}

    def write_per_item(self, path: str | Path) -> None:
        """One JSON line for each item, selector and budget."""
        lines = (asdict(result) | {"correct": result.correct, "evidence": result.evidence} for result in self.answers)
        write_lines(path, PER_ITEM_MARK, ({name: v for name, v in line.items() if name != "video"} for line in lines))

    def __repr__(self) -> str:
        from temprel.eval.readers.printing import format_answers

        return format_answers(self)


def _row(selector: str, k: int, regime: str, results: Sequence[ItemAnswer]) -> AnswerRow:
    values = [
        {
            "accuracy": result.correct,
            "hit_rate": result.hit_rate,
            **_by_evidence(result),
            "event_accuracy": None if result.event is None else result.event_said == result.event,
            "localization_ap": result.localization_ap,
        }
        for result in results
    ]
    unparsed = sum(result.answer is not None and result.choice is None for result in results)
    events = [result for result in results if result.event is not None]
    metrics = _estimates(results, values) | _detection(events)
    return AnswerRow(selector, k, regime, len(results), unparsed, sum(e.event_said is None for e in events), metrics)


def _by_evidence(result: ItemAnswer) -> dict[str, float | None]:
    return {f"accuracy_{level}": result.correct if result.evidence == level else None for level in EVIDENCE_LEVELS}


def _estimates(results: Sequence[ItemAnswer], values: Sequence[Mapping[str, float | None]]) -> dict[str, Estimate]:
    videos = [result.video for result in results]
    return {name: mean_interval(np.array([row[name] for row in values], dtype=float), videos) for name in values[0]}


def _detection(events: Sequence[ItemAnswer]) -> dict[str, Estimate]:
    """Precision, recall and F1 of "yes", each a ratio of two means and resampled as such."""
    said = np.array([result.event_said is True for result in events], dtype=float)
    true = np.array([result.event for result in events], dtype=float)
    totals = np.column_stack((said * true, said, true, (said + true) / 2))
    counts = bootstrap([totals], [result.video for result in events], 4)
    sizes = np.count_nonzero(totals[:, 1:], axis=0)
    with np.errstate(invalid="ignore"):
        ratios = Bootstrap(
            counts.means[0] / counts.means[1:], counts.draws[0] / counts.draws[1:], sizes, counts.units[1:]
        )
    return dict(zip(("event_precision", "event_recall", "event_f1"), ratios.estimates(), strict=True))


def _fields(metrics: Mapping[str, Estimate]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, estimate in metrics.items():
        fields |= estimate_fields(name, estimate) | {f"{name}_n": estimate.n}
    return fields
