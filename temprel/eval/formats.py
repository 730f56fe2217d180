"""A leaderboard as text for a terminal, Markdown, LaTeX, CSV or JSON. Users' names stay text in each."""

import csv
import io
import json
import re
import textwrap
from collections.abc import Sequence
from dataclasses import asdict
from itertools import groupby
from typing import Any

from temprel.arguments import several
from temprel.errors import unknown_name
from temprel.eval.leaderboard import Leaderboard
from temprel.eval.tables import Column, Table, factor_tables, frames_table, heading, main_tables, notes

FORMATS = ("table", "markdown", "latex", "csv", "json")
WIDTH = 80

_MIN_NAME_WIDTH = 13
_LATEX_ESCAPES = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: "{" + character + "}" for character in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "±": r"$\pm$",
}


def format_board(
    board: Leaderboard, format: str = "table", *, by: str | Sequence[str] = (), frames_for: float | None = None
) -> str:
    """The leaderboard in one of ``FORMATS``.

    Args:
        board: What to show.
        format: ``table`` fits 80 columns. ``csv`` and ``json`` hold every metric and interval.
        by: Factors to break hit rate down by.
        frames_for: Also show the budget at which each selector reaches this hit rate.
    """
    if format not in FORMATS:
        raise unknown_name("format", format, FORMATS)
    by = several(by)
    if format in ("json", "csv"):
        document = _document(board, by, frames_for)
        return json.dumps(document, indent=2) if format == "json" else _csv(document)
    tables = [*main_tables(board), *(table for factor in by for table in factor_tables(board, factor))]
    if frames_for is not None:
        tables.append(frames_table(board.frames_needed(frames_for)))
    if format == "latex":
        caption = " ".join([f"{heading(board)}.", *notes(board)])
        return "\n\n".join(["% Needs the booktabs package.", *(_latex(table, caption) for table in tables)])
    if format == "markdown":
        return "\n\n".join(
            [_markdown_text(heading(board)), *map(_markdown, tables), *map(_markdown_text, notes(board))]
        )
    return "\n\n".join([wrapped(heading(board)), *map(terminal, tables), "\n".join(map(wrapped, notes(board)))])


def _document(board: Leaderboard, by: Sequence[str], frames_for: float | None) -> dict[str, Any]:
    document = board.to_dict()
    if by:
        document["by"] = [
            {**row.to_dict(), "regime": None, "factor": factor, "level": row.regime}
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
        record = {}
        for name, value in row.items():
            if name.endswith("_ci"):
                record[name.replace("_ci", "_low")], record[name.replace("_ci", "_high")] = value or (None, None)
            else:
                record[name] = value
        if needs and row["regime"] == "all":
            record["frames_needed"] = needs[row["selector"]]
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
    return "'" * value.lstrip().startswith(("=", "+", "-", "@")) + _printable(value)


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def wrapped(text: str) -> str:
    return textwrap.fill(_printable(text), WIDTH, break_on_hyphens=False)


def terminal(table: Table) -> str:
    """A table that is too wide goes on below, and a name that is too long gets a line of its own."""
    names = [_printable(name) for name in table.selectors]
    rank_width = max(4, *map(len, table.ranks)) + 1 if table.ranks else 0
    longest = max(len("selector"), *map(len, names))
    room = WIDTH - rank_width - min(longest, _MIN_NAME_WIDTH)
    pages: list[list[list[str]]] = [[]]
    for block in _blocks(table.columns, room):
        if pages[-1] and sum(len(lines[0]) for lines in (*pages[-1], block)) > room:
            pages.append([])
        pages[-1].append(block)
    parts: list[str] = []
    for page in pages:
        groups, headings, *cells = ("".join(parts) for parts in zip(*page, strict=True))
        name_width = min(longest, WIDTH - rank_width - len(headings))
        title = "" if parts else wrapped(table.title)
        lead_width = rank_width + name_width
        lines = [title.ljust(lead_width) + groups] if len(title) <= lead_width else [title, " " * lead_width + groups]
        lines.append(("rank" if rank_width else "").ljust(rank_width) + "selector".ljust(name_width) + headings)
        for rank, name, row in zip(table.ranks or [""] * len(names), names, cells, strict=True):
            lead = rank.ljust(rank_width) + name
            if len(name) > name_width:
                lines += textwrap.wrap(lead, WIDTH)
                lead = ""
            lines.append(lead.ljust(lead_width) + row)
        parts.append("\n".join(line.rstrip() for line in lines if line.strip()))
    return "\n\n".join(parts)


def _blocks(columns: Sequence[Column], room: int) -> list[list[str]]:
    """Each group of columns as equally long lines: its heading, the columns' headings, then the cells."""
    blocks = []
    for group, members in groupby(columns, key=lambda column: column.group):
        title = _printable(group)[: room - 2]
        parts: list[list[str]] = []
        for column in members:
            texts = [_printable(column.short or column.heading)[: room - 2], *column.cells]
            lines = [text.rjust(max(map(len, texts)) + 1) for text in texts]
            if group and parts and len(parts[-1][0]) + len(lines[0]) < room:
                parts[-1] = [before + line for before, line in zip(parts[-1], lines, strict=True)]
            else:
                parts.append(lines)
        for lines in parts:
            width = max(len(lines[0]), len(title) + 1) + bool(group or len(lines[0]) > 5)
            blocks.append([line.rjust(width) for line in (title, *lines)])
    return blocks


def _grid(table: Table) -> tuple[list[str], list[list[str]]]:
    """The headings, and the rows of cells."""
    columns = [Column("selector", table.selectors), *table.columns]
    if table.ranks:
        columns.insert(0, Column("rank", table.ranks))
    return [column.heading for column in columns], [list(row) for row in zip(*(c.cells for c in columns), strict=True)]


def _markdown(table: Table) -> str:
    headings, rows = _grid(table)
    lead = len(headings) - len(table.columns)
    headings[lead:] = [
        f"{column.group}: {column.heading}" if column.group else column.heading for column in table.columns
    ]
    lines = ["| " + " | ".join(map(_markdown_text, row)) + " |" for row in (headings, *rows)]
    lines.insert(1, "|" + "---|" * lead + "--:|" * len(table.columns))
    return "\n".join([f"**{_markdown_text(table.title)}**", "", *lines])


def _markdown_text(text: str) -> str:
    # An underscore inside a word is not emphasis, so parameter names stay readable.
    return re.sub(r"[\\`*|<>\[\]&~$]|(?<![^\W_])_|_(?![^\W_])|^#", r"\\\g<0>", _printable(text))


def _latex(table: Table, caption: str) -> str:
    headings, rows = _grid(table)
    lead = len(headings) - len(table.columns)
    groups = [(group, len(list(members))) for group, members in groupby(column.group for column in table.columns)]
    spans = [rf"\multicolumn{{{size}}}{{c}}{{{_latex_text(group)}}}" for group, size in [("", lead), *groups]]
    body = [" & ".join(map(_latex_text, row)) + r" \\" for row in (headings, *rows)]
    return "\n".join(
        [
            r"\begin{table}",
            r"\centering\small",
            rf"\caption{{{_latex_text(f'{table.title}. {caption}')}}}",
            rf"\begin{{tabular}}{{{'l' * lead}{'r' * len(table.columns)}}}",
            r"\toprule",
            *([" & ".join(spans) + r" \\"] if any(group for group, _ in groups) else []),
            body[0],
            r"\midrule",
            *body[1:],
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{table}",
        ]
    )


def _latex_text(text: str) -> str:
    return _printable(text).translate(str.maketrans(_LATEX_ESCAPES))
