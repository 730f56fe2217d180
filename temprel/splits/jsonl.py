"""A user's JSONL file of items."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from temprel.errors import TempRelError
from temprel.limits import MAX_ITEMS, check_limit
from temprel.progress import notice
from temprel.splits.checks import item_from_record
from temprel.splits.item import Census, Item
from temprel.splits.records import at, parse_record, text_lines
from temprel.splits.spelling import Spellings

_CHUNK_ITEMS = 128
_CHUNK_CHARACTERS = 16_000_000


@dataclass(frozen=True, slots=True)
class LineChunk:
    """Lines of a checked file. It carries their text, so a worker need not see the file."""

    lines: tuple[str, ...]

    @property
    def count(self) -> int:
        """The number of items."""
        return len(self.lines)

    def items(self, plans: bool = False, embeddings: bool = True) -> list[Item]:
        """Parse the items. ``plan`` and ``embeddings`` can be left out, as with a table."""
        wanted = {"plan": plans, "embeddings": embeddings}
        records = map(parse_record, self.lines)
        return [item_from_record({name: r[name] for name in r if wanted.get(name, True)}) for r in records]


def check_jsonl(path: Path) -> Census:
    """Check every line and count the items, so that bad input is refused before any work."""

    def placed() -> Iterator[tuple[str, Item]]:
        for number, line in text_lines(path):
            with at(f"{path}, line {number}"):
                item = item_from_record(parse_record(line))
            yield f"line {number}", item

    return check_together(str(path), placed())


def check_together(name: str, placed: Iterable[tuple[str, Item]]) -> Census:
    """Count a user's items and check the rules between them. Each comes with its place in ``name``."""
    census, spellings = Census(), Spellings()
    first_places: dict[str, str] = {}
    misfits: list[str] = []
    for place, item in placed:
        with at(f"{name}, {place}"):
            if first_places.setdefault(item.id, place) != place:
                raise TempRelError(
                    f"duplicate id {item.id!r}, first used on {first_places[item.id]}. Give each item its own id."
                )
            spellings.check("regime", item.regime)
            census.add(item)
            if _misfits(item):
                misfits.append(item.id)
            check_limit("the number of items", census.items, MAX_ITEMS, "Evaluate them in parts.")
    if not census.items:
        raise TempRelError(f"{name} holds no items. Each is one JSON object with id and evidence.")
    if misfits:
        notice(
            f"{name}: in {len(misfits):,} items, such as {misfits[0]!r}, the curves do not last as long as "
            "duration_s says. Check that fps is candidates a second."
        )
    return census


def _misfits(item: Item) -> bool:
    covered_s = item.covered_s
    if not (covered_s and item.duration_s and item.fps):
        return False
    return abs(covered_s - item.duration_s) > 0.1 * item.duration_s + 2 / item.fps


def line_chunks(path: Path, regimes: Collection[str] | None, *, singly: bool) -> Iterator[LineChunk]:
    """The file's lines in chunks, or one by one where each item will cost a pass over its video."""
    lines: list[str] = []
    characters = 0
    for _, line in text_lines(path):
        if regimes and parse_record(line).get("regime") not in regimes:
            continue
        lines.append(line)
        characters += len(line)
        if singly or len(lines) == _CHUNK_ITEMS or characters > _CHUNK_CHARACTERS:
            yield LineChunk(tuple(lines))
            lines, characters = [], 0
    if lines:
        yield LineChunk(tuple(lines))
