"""The one table writer: for a terminal, Markdown, LaTeX or HTML. Users' text stays text in each."""

import html
import io
import re
import textwrap
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TypeVar

import rich.console
import rich.table
from rich.cells import cell_len
from rich.text import Text

WIDTH = 80
Side = TypeVar("Side")

_WIDEST_TEXT = 48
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


@dataclass(frozen=True, slots=True)
class Column:
    """A heading and its cells.

    Attributes:
        group: A heading above this column and its neighbours of the same group.
        text: Align left, and wrap long cells. Other columns hold figures.
        bold: The rows to set in bold, where the format can.
    """

    heading: str
    cells: Sequence[str]
    group: str = ""
    text: bool = False
    bold: Collection[int] = ()


@dataclass(frozen=True, slots=True)
class Table:
    """The first ``keys`` columns name the rows, and are repeated where a table too wide for a terminal goes on."""

    columns: Sequence[Column]
    title: str = ""
    keys: int = 1
    caption: str = ""


def format_table(table: Table, format: str = "table") -> str:
    """A table as ``table`` (plain text within 80 columns), ``markdown``, ``latex`` (with booktabs) or ``html``."""
    return {"table": _terminal, "markdown": _markdown, "latex": _latex, "html": _html}[format](table)


def format_text(text: str, format: str = "table") -> str:
    """One paragraph, wrapped for a terminal or escaped for another format."""
    text = printable(text)
    if format == "markdown":
        # An underscore inside a word is not emphasis, so parameter names stay readable.
        return re.sub(r"[\\`*|<>\[\]&~$]|(?<![^\W_])_|_(?![^\W_])|^#", r"\\\g<0>", text)
    if format == "latex":
        text = re.sub("-(?=-)", "-{}", text.translate(str.maketrans(_LATEX_ESCAPES)))
        return re.sub(r"(^| |\{\[\})-(?=\d)", r"\1$-$", text)
    return html.escape(text) if format == "html" else textwrap.fill(text, WIDTH, break_on_hyphens=False)


def fits(table: Table) -> bool:
    """Whether all of a table's columns stand side by side in a terminal."""
    return len(list(_pages(table))) == 1


def plural(count: int, noun: str) -> str:
    """Such as "1 item" or "2,000 items"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def printable(text: str) -> str:
    """The text with a space for each line break or control character."""
    return "".join(character if character.isprintable() else " " for character in text)


def _terminal(table: Table) -> str:
    console = rich.console.Console(file=io.StringIO(), width=WIDTH, color_system=None, force_jupyter=False)
    with console.capture() as capture:
        for number, page in enumerate(map(_widened, _pages(table))):
            grid, groups = rich.table.Table.grid(padding=(0, 1)), rich.table.Table.grid(padding=(0, 1))
            grid.show_header = True
            for column, width in page:
                heading = Text(printable(column.heading))
                grid.add_column(heading, width=width, overflow="fold", justify=_side(table, column, "left", "right"))
            for row in zip(*(column.cells for column, _ in page), strict=True):
                grid.add_row(*(Text(printable(cell)) for cell in row))
            titles = []
            for group, members in groupby(page, lambda entry: entry[0].group):
                groups.add_column(width=_width(members), justify="right", overflow="fold")
                titles.append(Text(printable(group)))
            if any(titles):
                groups.add_row(*titles)
            if number:
                console.line()
            console.print(groups, grid)
    lines = [line.rstrip() for line in capture.get().splitlines()]
    return "\n".join(filter(None, [format_text(table.title), "\n".join(lines), format_text(table.caption)]))


def _pages(table: Table) -> Iterator[list[tuple[Column, int]]]:
    """The columns that fit side by side, with their widths. A group moves on as a whole where that lets it fit."""

    def sized(column: Column) -> tuple[Column, int]:
        words = [*column.heading.split(), *column.cells]
        return column, min(max([1, *(cell_len(printable(word)) for word in words)]), _WIDEST_TEXT)

    keys = [sized(column) for column in table.columns[: table.keys]]
    page = list(keys)
    for group, members in groupby(table.columns[table.keys :], lambda column: column.group):
        block = [sized(column) for column in members]
        longest_word = min(max(map(cell_len, group.split()), default=0), _WIDEST_TEXT)
        block = _spanning(block, longest_word)
        whole = group and _width(keys + block) <= WIDTH
        for part in [block] if whole else [[entry] for entry in block]:
            narrowest = min(_width(part), 20) if part[0][0].text and not whole else _width(part)
            if len(page) > len(keys) and _width(page) + 1 + narrowest > WIDTH:
                yield page
                page = list(keys)
            page += [(column, max(1, min(size, WIDTH - _width(page) - 1))) for column, size in part]
    yield page


def _widened(page: list[tuple[Column, int]]) -> list[tuple[Column, int]]:
    """What room is left puts each heading on one line, and then parts the columns further."""
    one_line = []
    for group, members in groupby(page, lambda entry: entry[0].group):
        block = [(column, max(size, cell_len(column.heading))) for column, size in members]
        one_line += _spanning(block, cell_len(group))
    parted = [(column, size + 1) for column, size in one_line]
    return next((wider for wider in (parted, one_line) if _width(wider) <= WIDTH), page)


def _spanning(block: list[tuple[Column, int]], width: int) -> list[tuple[Column, int]]:
    """The columns, with the first one widened so that together they are at least this wide."""
    (first, size), *others = block
    return [(first, size + max(0, width - _width(block))), *others]


def _width(page: Iterable[tuple[Column, int]]) -> int:
    return sum(size + 1 for _, size in page) - 1


def _side(table: Table, column: Column, left: Side, right: Side) -> Side:
    return left if column.text or any(column is key for key in table.columns[: table.keys]) else right


def _rows(table: Table, format: str, bold: str) -> list[tuple[str, ...]]:
    """Escaped cells, row by row. ``bold`` is a template for those in bold."""
    columns = (
        [(bold if row in column.bold else "%s") % format_text(cell, format) for row, cell in enumerate(column.cells)]
        for column in table.columns
    )
    return list(zip(*columns, strict=True))


def _groups(table: Table, format: str) -> list[tuple[str, int]]:
    """Each escaped group heading, with the number of columns under it; nothing if no column has one."""
    groups = [(format_text(group, format), len(list(of))) for group, of in groupby(c.group for c in table.columns)]
    return groups if any(group for group, _ in groups) else []


def _markdown(table: Table) -> str:
    headings = [format_text(": ".join(filter(None, (c.group, c.heading))), "markdown") for c in table.columns]
    rule = [_side(table, column, "---", "--:") for column in table.columns]
    grid = "\n".join(f"| {' | '.join(row)} |" for row in (headings, rule, *_rows(table, "markdown", "**%s**")))
    title = table.title and f"**{format_text(table.title, 'markdown')}**"
    return "\n\n".join(filter(None, [title, grid, format_text(table.caption, "markdown")]))


def _latex(table: Table) -> str:
    spans, rules, done = [], [], 0
    for group, size in _groups(table, "latex"):
        spans.append(rf"\multicolumn{{{size}}}{{c}}{{{group}}}")
        rules += [rf"\cmidrule(lr){{{done + 1}-{done + size}}}"] if group else []
        done += size
    # Past this many letters, a table would be too small in one column of a two-column paper, so it spans both.
    wide = sum(2 + max(map(len, (column.heading, *column.cells))) for column in table.columns) > 70
    environment = "table*" if wide else "table"
    caption = format_text(". ".join(filter(None, (table.title, table.caption))), "latex")
    lines = [
        rf"\begin{{{environment}}}",
        r"\centering\small",
        rf"\caption{{{caption}}}\smallskip",
        # A table wider than the line shrinks to it where the document loads graphicx, which defines this command.
        r"\providecommand{\resizebox}[3]{#3}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{''.join(_side(table, column, 'l', 'r') for column in table.columns)}}}",
        r"\toprule",
        *([" & ".join(spans) + r" \\", " ".join(rules)] if spans else []),
        " & ".join(format_text(column.heading, "latex") for column in table.columns) + r" \\",
        r"\midrule",
        *(" & ".join(row) + r" \\" for row in _rows(table, "latex", r"\textbf{%s}")),
        r"\bottomrule",
        r"\end{tabular}}",
        rf"\end{{{environment}}}",
    ]
    return "\n".join(lines)


def _html(table: Table) -> str:
    sides = [_side(table, column, "left", "right") for column in table.columns]

    def line(tag: str, cells: Sequence[str]) -> str:
        pairs = zip(sides, cells, strict=True)
        return "<tr>" + "".join(f'<{tag} style="text-align:{side}">{cell}</{tag}>' for side, cell in pairs) + "</tr>"

    groups = "".join(f'<th colspan="{n}" style="text-align:center">{group}</th>' for group, n in _groups(table, "html"))
    lines = [
        "<table>",
        table.title and f"<caption>{format_text(table.title, 'html')}</caption>",
        "<thead>",
        groups and f"<tr>{groups}</tr>",
        line("th", [format_text(column.heading, "html") for column in table.columns]),
        "</thead><tbody>",
        *(line("td", row) for row in _rows(table, "html", "<b>%s</b>")),
        "</tbody></table>",
        table.caption and f"<p>{format_text(table.caption, 'html')}</p>",
    ]
    return "\n".join(filter(None, lines))
