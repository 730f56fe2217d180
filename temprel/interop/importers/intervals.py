"""The formats ``csv`` and ``kfs-bench``: one row for each interval."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from unicodedata import normalize

from temprel.errors import TempRelError
from temprel.interop.importers.request import Imported, ImportRequest
from temprel.interop.importers.sheet import read_rows, seconds
from temprel.splits.checks import check_item, check_span, number_clues
from temprel.splits.item import Item, Span
from temprel.splits.records import at, wrong_value
from temprel.splits.spelling import Spellings

_CSV_COLUMNS = {
    **{name: name for name in ("id", "clue", "question", "video", "video_id", "regime")},
    **{f"{name}{unit}": name for name in ("start", "end", "duration") for unit in ("", "_s", "_seconds", "_time")},
    "query": "question",
    "video_path": "video",
}
_KFS_COLUMNS = {"id": "id", "scene_id": "scene_id", "start": "start", "end": "end"}


@dataclass(slots=True)
class _Rows:
    """The rows of one id. ``shared`` holds the cells that describe the whole item."""

    line: int
    clues: list[str | None] = field(default_factory=list)
    times_s: list[tuple[float, float]] = field(default_factory=list)
    shared: dict[str, str] = field(default_factory=dict)


def read_csv(request: ImportRequest) -> Imported:
    """Columns id, start and end, with optional clue, question, video, video_id, regime and duration."""
    return _read(request.files, ("id", "start", "end"), _CSV_COLUMNS, lambda end_s: end_s)


def read_kfs_bench(request: ImportRequest) -> Imported:
    """KFS-Bench's annotations. A segment runs to the end of its last second, and includes that instant too."""
    return _read(request.files, list(_KFS_COLUMNS), _KFS_COLUMNS, lambda end_s: math.nextafter(end_s + 1, math.inf))


def _read(
    files: Sequence[Path], required: Sequence[str], columns: Mapping[str, str], true_end: Callable[[float], float]
) -> Imported:
    imported, spellings = Imported(), Spellings()
    for path in files:
        groups: dict[str, _Rows] = {}
        for line, cells in read_rows(path, required, columns):
            with at(f"{path}, line {line}"):
                if "id" not in cells:
                    raise wrong_value("id", None, "filled in on every row")
                if cells["id"].lower() in ("total", "totals", "grand total"):
                    raise TempRelError(f"{cells['id']!r} looks like a spreadsheet's row of sums. Remove or rename it.")
                for name, scope in (("regime", None), ("video_id", None), ("clue", cells["id"])):
                    if name in cells:
                        cells[name] = normalize("NFC", cells[name])
                        spellings.check(name, cells[name], scope)
                _add_row(groups.setdefault(cells["id"], _Rows(line)), cells, true_end)
        for item_id, rows in groups.items():
            with at(f"{path}, line {rows.line}"):
                imported.add(_item(item_id, rows))
    return imported


def _add_row(rows: _Rows, cells: Mapping[str, str], true_end: Callable[[float], float]) -> None:
    for name in cells.keys() & {"question", "video", "video_id", "regime", "duration"}:
        if normalize("NFC", rows.shared.setdefault(name, cells[name])) != normalize("NFC", cells[name]):
            raise TempRelError(
                f"{name} is {cells[name]!r}, but an earlier row of id {cells['id']!r} has {rows.shared[name]!r}. "
                "Give each question its own id."
            )
    # A row that describes an item but has no times is an item without an event. An id alone may be a stray note.
    if "start" in cells or "end" in cells or not rows.shared:
        start_s, end_s = seconds("start", cells.get("start")), seconds("end", cells.get("end"))
        check_span(start_s, true_end(end_s) if end_s >= start_s else end_s)
        rows.times_s.append((start_s, true_end(end_s)))
        rows.clues.append(cells.get("clue", cells.get("scene_id")))


def _item(item_id: str, rows: _Rows) -> Item:
    spans = tuple(Span(clue, *times_s) for clue, times_s in zip(number_clues(rows.clues), rows.times_s, strict=True))
    shared = rows.shared
    duration_s = seconds("duration", shared["duration"]) if "duration" in shared else None
    item = Item(
        item_id,
        spans,
        video_id=shared.get("video_id"),
        regime=shared.get("regime"),
        duration_s=duration_s,
        question=shared.get("question"),
        video_path=shared.get("video"),
    )
    check_item(item)
    return item
