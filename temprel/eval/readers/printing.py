"""The results of ``answer`` and ``judge`` as tables for a terminal."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from temprel.eval.formats import terminal, wrapped
from temprel.eval.readers.answer_board import EVIDENCE_LEVELS, AnswerBoard, AnswerRow
from temprel.eval.readers.judge_board import JudgeBoard
from temprel.eval.rows import ALL
from temprel.eval.statistics import Estimate
from temprel.eval.tables import ABSENT, Column, Table, interval_text, with_margin

_EVENT_METRICS = {
    "event_accuracy": "accuracy",
    "event_precision": "precision",
    "event_recall": "recall",
    "event_f1": "F1",
    "localization_ap": "loc. AP",
}


def format_answers(board: AnswerBoard) -> str:
    """Accuracy by regime and by evidence, then the yes/no metrics."""
    overall = [row for row in board.rows if row.regime == ALL]
    names = [row.selector for row in overall]
    budgets = Column("K", [str(row.k) for row in overall])
    parts = [_heading(board.provenance, overall[0].n)]
    notes = "Intervals are 95%, resampling videos. An unparsed reply counts as wrong."
    if overall[0].metrics["accuracy"].n:
        regimes = list(dict.fromkeys(row.regime for row in board.rows if row.regime != ALL))
        columns = [
            budgets,
            Column(ALL, [with_margin(_defined(row.metrics["accuracy"])) for row in overall]),
            *(
                Column(regime, _means([row for row in board.rows if row.regime == regime], "accuracy"))
                for regime in (regimes if len(regimes) > 1 else ())
            ),
            Column("unparsed", [str(row.unparsed) for row in overall]),
        ]
        parts += [terminal(Table("Accuracy", names, columns)), _by_evidence(board, overall)]
    if overall[0].metrics["event_accuracy"].n:
        columns = [budgets, *(Column(text, _means(overall, name)) for name, text in _EVENT_METRICS.items())]
        columns.append(Column("unparsed", [str(row.event_unparsed) for row in overall]))
        truths = list({result.id: result.event for result in board.answers if result.event is not None}.values())
        title = f"Does the event happen? Yes or no, on {len(truths):,} items; always yes scores {fmean(truths):.2f}"
        parts.append(terminal(Table(title, names, columns)))
    return "\n\n".join([*parts, wrapped(notes + " So does a tied vote." * board.provenance["per_frame"])])


def format_verdicts(board: JudgeBoard) -> str:
    """Each judge's win rates, then how far the judges agree."""
    parts = [_heading(board.provenance, len(board.comparisons))]
    for judge in board.judges:
        rows = [row for row in board.rows if row.judge == judge]
        rows = rows[:1] if len(rows) == 2 and rows[0].n == rows[1].n else rows
        columns = [
            Column("regime", [row.regime for row in rows]),
            Column("win rate", [with_margin(_defined(row.win_rate)) for row in rows]),
            *(
                Column(name, [str(getattr(row, name)) for row in rows])
                for name in ("wins", "losses", "ties", "unparsed")
            ),
            Column("p", [ABSENT if row.p_value is None else f"{row.p_value:.2g}" for row in rows]),
        ]
        title = f"{board.selector} against {board.opponent} at K = {board.provenance['k']}, judged by {judge}"
        table = terminal(Table(title, [board.selector] * len(rows), columns))
        first = rows[0].first_shown_rate
        bias = "" if first is None else f"The description shown first won {first:.0%} of runs. "
        parts.append(f"{table}\n" + wrapped(f"{bias}Unparsed runs: {rows[0].unparsed_runs:,}."))
    for entry in board.agreements:
        share = with_margin(_defined(entry.agreement))
        parts.append(wrapped(f"Agreement of {' and '.join(entry.judges)}: {share} on {entry.agreement.n:,} items."))
    notes = "Intervals are 95%, resampling videos. p is a two-sided binomial test of wins against losses."
    return "\n\n".join([*parts, wrapped(notes)])


def _heading(about: Mapping[str, Any], count: int) -> str:
    data = " ".join(filter(None, (about["data"], about["tier"], about["split"])))
    manner = ", one frame at a time" if about.get("per_frame") else ""
    return wrapped(f"{data}, {count:,} items, read by {about['model']['name']}{manner}")


def _by_evidence(board: AnswerBoard, overall: Sequence[AnswerRow]) -> str:
    rows = [row for row in overall if row.k]
    metrics = [*(row.metrics for row in rows), board.by_evidence]
    columns = [Column("K", [*(str(row.k) for row in rows), ""]), Column("hit rate", [*_means(rows, "hit_rate"), ""])]
    for level in EVIDENCE_LEVELS:
        estimates = [of[f"accuracy_{level}"] for of in metrics]
        columns.append(Column(level, [f"{with_margin(e)} ({e.n})" if e.n else ABSENT for e in estimates]))
    table = terminal(Table("Accuracy (answers) by evidence", [*(row.selector for row in rows), "pooled"], columns))
    gap = board.by_evidence["found_minus_missed"]
    return table + (
        f"\nFound less missed, within {gap.n:,} items that have both: {interval_text(gap)}" if gap.n else ""
    )


def _defined(estimate: Estimate) -> Estimate | None:
    return estimate if estimate.n else None


def _means(rows: Sequence[AnswerRow], metric: str) -> list[str]:
    return [f"{row.metrics[metric].mean:.2f}" if row.metrics[metric].n else ABSENT for row in rows]
