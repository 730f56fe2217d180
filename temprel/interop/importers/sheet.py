"""Rows of a CSV file as spreadsheets save them, and the times in their cells."""

import csv
import difflib
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path

from temprel.errors import TempRelError
from temprel.files import open_text
from temprel.splits.records import wrong_value

_DELIMITERS = ",;\t|"
_LINES_ABOVE_HEADER = 20
# Words that people put around a column's name, as in "clue_id" and "Video Name", and other words for a column.
_PADDING = re.compile(r"^(?:video|total)(?=dur)|(?:ids?|name|text|file|path|label|no|num|number|idx|index|secs?)+$")
_SYNONYMS = {"scene": "clue", "vid": "video"}
_TIME = re.compile(r"(?:(?:(\d{1,9}) *: *)?(\d{1,9}) *: *)?\+?(\d+[.,]?\d*(?:e[+-]?\d+)?|\.\d+) *s?", re.ASCII | re.I)


def read_rows(path: Path, required: Sequence[str], aliases: Mapping[str, str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line number and cells. The header is the first line that names the ``required`` columns.

    Args:
        path: The file.
        required: Column names, in lower case.
        aliases: Every column that is read, with the other names that it goes by, mapped to its own name.
    """

    def names_in(cells: Sequence[str]) -> list[str | None]:
        return [aliases.get(re.sub(r"[\s_()\[\]-]+", "_", cell.lower()).strip("_")) for cell in cells]

    with open_text(path) as stream:
        head = list(islice(stream, _LINES_ABOVE_HEADER))
        try:
            headers = (
                (at, delimiter)
                for at, line in enumerate(head)
                for delimiter in _DELIMITERS
                if set(required) <= set(names_in(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))))
            )
            skipped, delimiter = next(headers, (None, ""))
            if skipped is None:
                first = next((line.strip() for line in head if line.strip()), "")
                raise TempRelError(
                    f"{path}: no header with the columns {', '.join(required)}; the file starts with {first[:60]!r}.\n"
                    "Name the columns in its first line, and save it as CSV in UTF-8."
                )
            reader = csv.reader(chain(head[skipped:], stream), delimiter=delimiter, skipinitialspace=True, strict=True)
            header = next(reader)
            names = names_in(header)
            if repeated := [name for name in names if name and names.count(name) > 1]:
                raise TempRelError(f"{path}, line {skipped + 1}: two columns give {repeated[0]}. Remove or rename one.")
            if near := _near_misses(header, names, aliases):
                raise TempRelError(
                    f"{path}, line {skipped + 1}: these columns would go unused: {', '.join(near)}.\n"
                    "Rename each as shown, or remove it."
                )
            for row in reader:
                line = skipped + reader.line_num
                cells = [cell.strip() for cell in row]
                if not any(cells) or names_in(cells) == names:
                    continue
                if any(cells[len(header) :]):
                    raise TempRelError(
                        f"{path}, line {line}: {len(cells)} cells under {len(header)} columns. "
                        f"Put quotes around any cell that holds {delimiter!r}."
                    )
                yield line, {name: cell for name, cell in zip(names, cells, strict=False) if name and cell}
        except csv.Error as error:
            raise TempRelError(f"{path}: not valid CSV ({error}). Check that its quotes come in pairs.") from None


def _near_misses(header: Sequence[str], names: Sequence[str | None], aliases: Mapping[str, str]) -> list[str]:
    """The unread columns whose names look like that of a column which the file lacks."""
    known = {alias.replace("_", ""): name for alias, name in aliases.items()}
    known |= {word: name for word, name in _SYNONYMS.items() if name in known.values()}
    near = []
    for cell in (cell.strip() for cell, name in zip(header, names, strict=True) if name is None):
        bare = re.sub("[^a-z]", "", cell.lower())
        matches = (
            known[match]
            for word in (bare, _PADDING.sub("", bare))
            for match in difflib.get_close_matches(word, known, cutoff=0.8)
            if abs(len(match) - len(word)) <= 1
        )
        if (meant := next(matches, None)) and meant not in names:
            near.append(f"{cell!r} (for {meant})")
    return near


def seconds(name: str, cell: str | None) -> float:
    """A time written as seconds, ``m:ss`` or ``h:mm:ss``, with a decimal point or comma."""
    match = _TIME.fullmatch(cell or "")
    if not match:
        raise wrong_value(name, cell, "a time from 0, such as 75.5, 1:15.5 or 0:01:15.5")
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", match[3]) and not match[2]:
        raise TempRelError(f"{name} is {cell!r}, where the comma may mark thousands or decimals. Write 1234 or 1.234.")
    hours, minutes, rest_s = int(match[1] or 0), int(match[2] or 0), float(match[3].replace(",", "."))
    if (match[2] and rest_s >= 60) or (match[1] and minutes >= 60):
        raise TempRelError(f"{name} is {cell!r}, but a part after a colon must be under 60. For decimals, use a point.")
    return 3600 * hours + 60 * minutes + rest_s
