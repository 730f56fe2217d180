"""Items that a Python program holds, checked as the lines of a JSONL file are."""

import hashlib
import json
import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any

import numpy as np

from temprel.errors import TempRelError
from temprel.splits.checks import check_item, item_from_record
from temprel.splits.item import ARRAYS, Item
from temprel.splits.records import at, numbers, wrong_value

NAME = "in-memory data"

_CHUNK_ITEMS = 128
_PLAIN_FIELDS = tuple(field.name for field in fields(Item) if field.name not in ARRAYS)


@dataclass(frozen=True, slots=True)
class ItemChunk:
    """Checked items, which travel to a worker themselves."""

    held: tuple[Item, ...]

    @property
    def count(self) -> int:
        """The number of items."""
        return len(self.held)

    def items(self, plans: bool = False, embeddings: bool = True) -> list[Item]:
        """The items. ``plan`` and ``embeddings`` can be left out, as with a table."""
        return [
            replace(item, plan=item.plan if plans else None, embeddings=item.embeddings if embeddings else None)
            for item in self.held
        ]


def copy_items(given: Iterable[object]) -> tuple[list[Item], str]:
    """Checked copies of ``Item``s or of dicts with their fields, and a digest of their content."""
    items, digest = [], hashlib.sha256()
    for position, entry in enumerate(given):
        with at(f"{NAME}, position {position}"):
            record = _fields_of(entry) if isinstance(entry, Item) else entry
            if not isinstance(record, Mapping):
                raise wrong_value("the entry", entry, 'an Item or a dict; for a DataFrame, give .to_dict("records")')
            plain = {name: record.get(name) for name in (*_PLAIN_FIELDS, "times_s")}
            arrays: dict[str, Any] = {
                name: _array(name, record[name]) for name in ARRAYS if record.get(name) is not None
            }
            items.append(replace(item_from_record(json.loads(_as_json(plain))), **arrays))
            check_item(items[-1])
        digest.update(_as_json([getattr(items[-1], name) for name in _PLAIN_FIELDS]).encode())
        for name, array in arrays.items():
            digest.update(f"{name}{array.shape}{array.dtype}".encode() + array.tobytes())
    return items, digest.hexdigest()


def item_chunks(items: Sequence[Item], regimes: Collection[str] | None, *, singly: bool) -> Iterator[ItemChunk]:
    """The items in chunks, or one by one where each will cost a pass over its video."""
    chosen = tuple(item for item in items if not regimes or item.regime in regimes)
    size = 1 if singly else _CHUNK_ITEMS
    return (ItemChunk(chosen[start : start + size]) for start in range(0, len(chosen), size))


def _array(name: str, value: Any) -> np.ndarray:
    dimensions = 2 if name == "embeddings" else 1
    if isinstance(value, np.ndarray) and value.ndim == dimensions and value.dtype in (np.float32, np.float64):
        return value.copy()
    return numbers(name, value.tolist() if hasattr(value, "tolist") else value, dimensions)


def _fields_of(instance: Any) -> dict[str, Any]:
    return {field.name: getattr(instance, field.name) for field in fields(instance)}


def _as_json(value: object) -> str:
    def simpler(part: Any) -> Any:
        if is_dataclass(part):
            return _fields_of(part)
        if isinstance(part, Mapping):
            return dict(part)
        if isinstance(part, os.PathLike):
            return os.fspath(part)
        if hasattr(part, "tolist"):
            return part.tolist()
        raise TempRelError(f"it holds a {type(part).__name__}. Give texts, numbers, lists and arrays.")

    return json.dumps(value, default=simpler)
