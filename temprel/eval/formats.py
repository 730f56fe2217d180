"""A leaderboard as text for a terminal, Markdown, LaTeX, CSV or JSON. Users' names stay text in each."""

import csv
import io
import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from temprel.arguments import several
from temprel.errors import TempRelError, unknown_name
from temprel.eval.leaderboard import Leaderboard
from temprel.eval.rows import ALL, flat_record
from temprel.eval.tables import Tables, check_columns, frames_table
from temprel.tables import printable

FORMATS = ("table", "markdown", "latex", "csv", "json")


def format_board(
    board: Leaderboard,
    format: str = "table",
    *,
    by: str | Sequence[str] = (),
    frames_for: float | None = None,
    columns: str | Sequence[str] = (),
) -> str:
    """The leaderboard in one of ``FORMATS``.

    Args:
        board: What to show.
        format: ``table`` fits 80 columns. ``markdown`` and ``latex`` give one table for all budgets, with a caption.
            ``csv`` and ``json`` hold every metric and interval.
        by: Factors to break hit rate down by.
        frames_for: Also show the budget at which each selector reaches this hit rate.
        columns: What a table shows: metrics, costs, ``rank``, ``difference``, regimes, or ``METRIC:REGIME``.
            ``regimes`` stands for each regime.
    """
    by, columns = several(by), parse_columns(columns, format, board.results.metrics, board.regimes)
    if format in ("json", "csv"):
        document = _document(board, by, frames_for)
        return json.dumps(document, indent=2) if format == "json" else _csv(document)
    tables = Tables(board.rows, board.metric, board.baseline)
    more = [table for factor in by for table in tables.by_factor(factor, board.by(factor), joined=format != "table")]
    if frames_for is not None:
        more.append(frames_table(board.frames_needed(frames_for)))
    return "% Needs booktabs, and graphicx to shrink to fit.\n" * (format == "latex") + board.layout(
        format, columns, more
    )


def parse_columns(
    columns: str | Sequence[str], format: str, metrics: Sequence[str], regimes: Sequence[str]
) -> list[str]:
    """Check a format and its columns, which may be joined by commas."""
    if format not in FORMATS:
        raise unknown_name("format", format, FORMATS)
    entries = (part for entry in several(columns) for part in ([entry] if entry in regimes else entry.split(",")))
    names = list(dict.fromkeys(filter(None, map(str.strip, entries))))
    if names and format in ("json", "csv"):
        raise TempRelError(f"The format {format} always holds every column. Leave out columns, or choose a table.")
    check_columns(names, metrics, regimes)
    return names


def _document(board: Leaderboard, by: Sequence[str], frames_for: float | None) -> dict[str, Any]:
    document = board.to_dict()
    if by:
        document["by"] = [
            {**row.to_dict(board.results.metrics), "regime": None, "factor": factor, "level": row.regime}
            for factor in by
            for row in board.by(factor)
        ]
    if frames_for is not None:
        document["frames_needed"] = [asdict(need) for need in board.frames_needed(frames_for)]
    return document


def _csv(document: dict[str, Any]) -> str:
    shared = {name: document["provenance"][name] for name in ("baseline", "tolerance_s", "scorer", "digest")}
    needs = {need["selector"]: need["k"] for need in document.get("frames_needed", ())}
    records = []
    for row in (*document["rows"], *document.get("by", ())):
        record = flat_record(row) | ({"frames_needed": needs[row["name"]]} if needs and row["regime"] == ALL else {})
        records.append({name: _spreadsheet_text(value) for name, value in (record | shared).items()})
    text = io.StringIO()
    writer = csv.DictWriter(text, list({name: None for record in records for name in record}), lineterminator="\n")
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue().rstrip("\n")


def _spreadsheet_text(value: object) -> object:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    if not isinstance(value, str):
        return value
    return "'" * value.lstrip().startswith(("=", "+", "-", "@")) + printable(value)
