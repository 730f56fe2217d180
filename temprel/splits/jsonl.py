"""A user's JSONL file of items."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from temprel.errors import TempRelError
from temprel.limits import MAX_ITEMS, check_limit
from temprel.progress import notice
from temprel.splits.checks import item_from_record
from temprel.splits.item import Census, Item
from temprel.splits.records import at, parse_record, text_lines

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
    census = Census()
    first_lines: dict[str, int] = {}
    misfits: list[str] = []
    for number, line in text_lines(path):
        with at(f"{path}, line {number}"):
            item = item_from_record(parse_record(line))
            if first_lines.setdefault(item.id, number) != number:
                raise TempRelError(
                    f"duplicate id {item.id!r}, first used on line {first_lines[item.id]}. Give each item its own id."
                )
            census.add(item)
            if _misfits(item):
                misfits.append(item.id)
            check_limit("the number of items", census.items, MAX_ITEMS, "Split the file.")
    if not census.items:
        raise TempRelError(f"{path} holds no items. Write one JSON object with id and evidence on each line.")
    if misfits:
        notice(
            f"{path}: in {len(misfits):,} items, such as {misfits[0]!r}, the curves do not last as long as "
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
