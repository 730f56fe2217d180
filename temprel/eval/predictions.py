"""Picks made elsewhere: JSON Lines of ``{id, picks_s}``, or KFS-Bench's list of ``{id, frame_timestamps}``."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from temprel.errors import TempRelError
from temprel.eval.metrics import Floats
from temprel.limits import MAX_DURATION_S, MAX_K, check_limit
from temprel.progress import notice
from temprel.splits.records import at, label, numbers, parse_record, read_json, text_lines, wrong_value


@dataclass(frozen=True, slots=True, eq=False)
class Predictions:
    """One outside method's picks at one budget, by item id. ``rescored`` ones come from ``--per-item``."""

    selector: str
    k: int
    path: Path
    picks_s: Mapping[str, Floats]
    rescored: bool


def read_predictions(path: Path, ks: Sequence[int] = ()) -> list[Predictions]:
    """The groups in a file, by ``selector`` (the file's stem by default) and ``k``.

    Args:
        path: JSON Lines, or one JSON list.
        ks: The budgets asked for. Groups that state another are left out, and a group that states none takes the
            smallest that holds its picks. Without ``ks``, its budget is its largest number of picks.
    """
    groups: dict[tuple[str, int | None], dict[str, Floats]] = {}
    rescored = True
    for place, record in _records(path):
        with at(place):
            item_id, selector, k, picks_s = _parse(record, path.stem)
            rescored &= "localization_auc" in record
            budget = k or max(ks, default=MAX_K)
            if len(picks_s) > budget:
                raise TempRelError(f"id {item_id!r} has {len(picks_s)} picks for K = {budget}. Drop some, or raise K.")
            if groups.setdefault((selector, k), {}).setdefault(item_id, picks_s) is not picks_s:
                raise TempRelError(
                    f"id {item_id!r} appears twice for {selector}. Keep one, or tell them apart with selector or k."
                )
    if not groups:
        raise TempRelError(f'{path} holds no picks. Write lines such as {{"id": "a", "picks_s": [4, 9.5]}}.')
    _check_spellings(path, groups)
    found: list[Predictions] = []
    for (selector, k), picks_by_id in groups.items():
        most = max(1, *map(len, picks_by_id.values()))
        k = k or min((asked for asked in ks if asked >= most), default=most)
        if any((other.selector, other.k) == (selector, k) for other in found):
            raise TempRelError(f"{path}: only some lines of {selector} state k. Give k on all of them, or on none.")
        found.append(Predictions(selector, k, path, picks_by_id, rescored))
    if unasked := sorted({group.k for group in found}.difference(ks or [group.k for group in found])):
        stated = ", ".join(map(str, unasked))
        if all(group.k in unasked for group in found):
            raise TempRelError(f"{path} holds picks only for K = {stated}. Leave out -k, or ask for that.")
        notice(f"{path}: left out the picks for K = {stated}, which -k does not ask for.")
    return [group for group in found if group.k not in unasked]


def named_apart(groups: list[Predictions], taken: set[str]) -> list[Predictions]:
    """Add the file's name, and then its folder's, to predictions that would otherwise share a row."""
    for describe in (lambda path: path.name, lambda path: f"{path.resolve().parent.name}/{path.name}", str):
        clashes = Counter((group.selector, group.k) for group in groups)
        clashing = taken | {selector for (selector, _), count in clashes.items() if count > 1}
        renamed = [
            replace(group, selector=f"{group.selector} ({describe(group.path)})")
            if group.selector in clashing
            else group
            for group in groups
        ]
        if len({(group.selector, group.k) for group in renamed}) == len(groups):
            break
    return renamed


def _check_spellings(path: Path, groups: Mapping[tuple[str, int | None], Mapping[str, Floats]]) -> None:
    """Two spellings of one name would split a method's items over two rows, and each would score the rest as misses."""
    first_spellings: dict[tuple[str, int | None], str] = {}
    for (selector, k), picks_by_id in groups.items():
        first = first_spellings.setdefault(
            (unicodedata.normalize("NFKC", selector).casefold().strip(" ."), k), selector
        )
        if first != selector and picks_by_id.keys().isdisjoint(groups[first, k]):
            raise TempRelError(f"{path}: one selector is spelled both {first!a} and {selector!a}. Spell it one way.")


def _records(path: Path) -> Iterator[tuple[str, Any]]:
    _, first_line = next(text_lines(path), (0, ""))
    if first_line.lstrip().startswith("["):
        yield from ((f"{path}, entry {number}", record) for number, record in enumerate(read_json(path), 1))
        return
    for number, line in text_lines(path):
        with at(f"{path}, line {number}"):
            record = parse_record(line)
        yield f"{path}, line {number}", record


def _parse(record: Any, default_selector: str) -> tuple[str, str, int | None, Floats]:
    if not isinstance(record, dict):
        raise wrong_value("the entry", record, "an object with id and picks_s (or frame_timestamps)")
    item_id = label("id", record.get("id"))
    field = "frame_timestamps" if "frame_timestamps" in record and "picks_s" not in record else "picks_s"
    picks_s = np.asarray(numbers(field, record.get(field)), dtype=np.float64)
    for index in np.flatnonzero(~((picks_s >= 0) & (picks_s <= MAX_DURATION_S)))[:1]:
        raise wrong_value(f"{field}[{index}]", float(picks_s[index]), f"in seconds, from 0 to {MAX_DURATION_S}")
    k = record.get("k")
    if k is not None:
        if isinstance(k, bool) or not isinstance(k, int | float) or not k >= 1 or k % 1:
            raise wrong_value("k", k, "a whole number of at least 1")
        check_limit("k", k, MAX_K, "Use fewer frames.")
    selector = default_selector if record.get("selector") in (None, "") else label("selector", record["selector"])
    return item_id, selector, None if k is None else int(k), np.sort(picks_s)
