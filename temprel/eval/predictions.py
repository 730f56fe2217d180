"""Picks made elsewhere: JSON Lines of ``{id, picks_s}``, or KFS-Bench's list of ``{id, frame_timestamps}``."""

import math
import statistics
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from temprel.errors import TempRelError
from temprel.eval.metrics import Floats
from temprel.eval.runs import Run
from temprel.limits import MAX_DURATION_S, MAX_K, check_limit
from temprel.progress import notice
from temprel.selectors.scoring import ScoreCap
from temprel.selectors.spec import without_local_paths
from temprel.splits.records import at, label, number, numbers, parse_record, read_json, text_lines, wrong_value


@dataclass(frozen=True, slots=True, eq=False)
class Prediction:
    """One line: ascending picks, and the number of frames that were scored to find them, or NaN."""

    picks_s: Floats
    frames_scored: float
    place: str
    max_scored: str | None


@dataclass(frozen=True, slots=True, eq=False)
class Predictions:
    """One outside method's picks at one budget, by item id. ``rescored`` ones come from ``--per-item``."""

    selector: str
    k: int
    path: Path
    by_id: Mapping[str, Prediction]
    rescored: bool

    @property
    def run(self) -> Run:
        """The cap is kept apart from the name, so that a method's rows under several caps make one curve."""
        cap = next(iter(self.by_id.values())).max_scored
        selector = self.selector.removesuffix(f"@{cap}")
        return Run(selector, self.k, predictions=self.path.name, max_scored=cap if selector != self.selector else None)


def read_predictions(path: Path, ks: Sequence[int] = ()) -> list[Predictions]:
    """The groups in a file, by ``selector`` (the file's stem by default) and ``k``.

    Args:
        path: JSON Lines, or one JSON list.
        ks: The budgets asked for. Groups that state another are left out, and a group that states none takes the
            smallest that holds most of its lines. Without ``ks``, its budget is its largest number of picks.
    """
    groups: dict[tuple[str, int | None], dict[str, Prediction]] = {}
    rescored, named, unnamed = True, set(), {}
    for place, record in _records(path):
        with at(place):
            item_id, selector, k, line = _parse(record, path.stem, place)
            rescored &= "localization_auc" in record
            if "localization_auc" in record and record.get("missing"):
                continue
            if record.get("selector") in (None, ""):
                unnamed[item_id, k] = place
            else:
                named.add((item_id, k))
            if groups.setdefault((selector, k), {}).setdefault(item_id, line) is not line:
                raise TempRelError(
                    f"id {item_id!r} appears twice for {selector}. Keep one, or tell them apart with selector or k."
                )
    if not groups:
        raise TempRelError(f'{path} holds no picks. Write lines such as {{"id": "a", "picks_s": [4, 9.5]}}.')
    if unnamed and named and named.isdisjoint(unnamed) and len({selector for selector, _ in groups}) > 1:
        raise TempRelError(f"{next(iter(unnamed.values()))}: selector is missing, but other lines give one. Add it.")
    _check_spellings(path, groups)
    found: list[Predictions] = []
    for (selector, k), by_id in groups.items():
        k = k or _budget(list(by_id.values()), ks)
        _check_lines(by_id, k)
        if any((other.selector, other.k) == (selector, k) for other in found):
            raise TempRelError(f"{path}: only some lines of {selector} state k. Give k on all of them, or on none.")
        found.append(Predictions(selector, k, path, by_id, rescored))
    if unasked := sorted({group.k for group in found}.difference(ks or [group.k for group in found])):
        stated = ", ".join(map(str, unasked))
        if all(group.k in unasked for group in found):
            raise TempRelError(f"{path} holds picks only for K = {stated}. Ask for that K, or for none.")
        notice(f"{path}: left out the picks for K = {stated}, which was not asked for.")
    return [group for group in found if group.k not in unasked]


def _budget(lines: Sequence[Prediction], ks: Sequence[int]) -> int:
    """A stray long line must not move a whole method to another budget unnoticed."""
    lengths = [len(line.picks_s) for line in lines]
    usual, most = statistics.median_low(lengths), max(lengths)
    if ks:
        return min((k for k in ks if k >= usual), default=max(ks))
    if most > usual and lengths.count(usual) >= 0.9 * len(lengths):
        place = lines[lengths.index(most)].place
        notice(f"{place} has {most} picks where most lines have {usual}, so all are ranked at K = {most}.")
    return min(max(1, most), MAX_K)


def _check_lines(by_id: Mapping[str, Prediction], k: int) -> None:
    costed = any(not math.isnan(line.frames_scored) for line in by_id.values())
    for item_id, line in by_id.items():
        if len(line.picks_s) > k:
            raise TempRelError(
                f"{line.place}: id {item_id!r} has {len(line.picks_s)} picks for K = {k}. "
                "Drop some, or state a larger k on every line."
            )
        if costed and math.isnan(line.frames_scored):
            raise TempRelError(f"{line.place}: frames_scored is missing. Give it on every line of a method, or none.")


def named_apart(groups: list[Predictions], taken: set[str]) -> list[Predictions]:
    """Add the file's name, or else its folder's or a number, to predictions that would otherwise share a row."""
    places = {path: place for place, path in enumerate(dict.fromkeys(group.path for group in groups), 1)}
    descriptions: tuple[Callable[[Path], str], ...] = (
        lambda path: path.name,
        lambda path: f"{path.absolute().parent.name}/{path.name}",
        lambda path: f"{path.name} #{places[path]}",
    )
    for describe in descriptions:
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


def _check_spellings(path: Path, groups: Mapping[tuple[str, int | None], Mapping[str, Prediction]]) -> None:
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
        yield from ((f"{path}, entry {count}", record) for count, record in enumerate(read_json(path), 1))
        return
    for count, line in text_lines(path):
        with at(f"{path}, line {count}"):
            record = parse_record(line)
        yield f"{path}, line {count}", record


def _parse(record: Any, default_selector: str, place: str) -> tuple[str, str, int | None, Prediction]:
    if not isinstance(record, dict):
        raise wrong_value("the entry", record, "an object with id and picks_s (or frame_timestamps)")
    item_id = label("id", record.get("id"))
    field = "frame_timestamps" if "frame_timestamps" in record and "picks_s" not in record else "picks_s"
    picks_s = np.asarray(numbers(field, record.get(field)), dtype=np.float64)
    for index in np.flatnonzero(~((picks_s >= 0) & (picks_s <= MAX_DURATION_S)))[:1]:
        raise wrong_value(
            f"{field}[{index}]", float(picks_s[index]), f"seconds from 0 to {MAX_DURATION_S}, not a frame number"
        )
    k = record.get("k")
    if k is not None:
        if isinstance(k, bool) or not isinstance(k, int | float) or not k >= 1 or k % 1:
            raise wrong_value("k", k, "a whole number of at least 1")
        check_limit("k", k, MAX_K, "Use fewer frames.")
    selector = default_selector if record.get("selector") in (None, "") else label("selector", record["selector"])
    cap = None if record.get("max_scored") is None else str(ScoreCap.parse(label("max_scored", record["max_scored"])))
    selector += f"@{cap}" * (cap not in (None, "100%"))
    scored = math.nan if record.get("frames_scored") is None else number("frames_scored", record["frames_scored"])
    if scored < 0 or scored % 1 > 0:
        raise wrong_value("frames_scored", scored, "a whole number of frames")
    line = Prediction(np.sort(picks_s), scored, place, cap)
    return item_id, without_local_paths(selector), None if k is None else int(k), line
