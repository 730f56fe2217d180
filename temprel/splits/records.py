"""JSON values from users' files, read and typed with errors that name the place."""

import json
import math
import re
import reprlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from temprel.errors import TempRelError
from temprel.files import open_text
from temprel.splits.item import Floats


@contextmanager
def at(place: str) -> Iterator[None]:
    """Put ``place`` before the message of any ``TempRelError`` raised inside."""
    try:
        yield
    except TempRelError as error:
        raise TempRelError(f"{place}: {error}") from None


def wrong_value(name: str, value: object, wanted: str) -> TempRelError:
    """The error for a field that holds the wrong kind of value."""
    shown = "missing" if value is None else reprlib.repr(value)
    return TempRelError(f"{name} is {shown}; it must be {wanted}.")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        keys = [key for key, _ in pairs]
        raise TempRelError(f"the key {max(keys, key=keys.count)!r} appears twice in one object. Keep one.")
    return record


def parse_json(text: str, remedy: str) -> Any:
    """Parse JSON text. A repeated key is refused, since either value might be the one meant."""
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except TempRelError:
        raise
    except json.JSONDecodeError as error:
        near = text[max(0, error.pos - 10) : error.pos + 10].strip()
        line = f"line {error.lineno}, " if "\n" in text.strip() else ""
        raise TempRelError(
            f"not valid JSON at {line}column {error.colno}, near {near!r} ({error.msg}).\n{remedy}"
        ) from None
    except (RecursionError, ValueError):
        raise TempRelError(f"JSON that is nested too deeply or holds too long a number. {remedy}") from None


def read_json(path: Path) -> Any:
    """The one JSON value in a file."""
    with open_text(path) as stream, at(str(path)):
        return parse_json(stream.read(), "Correct it there.")


def text_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Each line of a file that is not blank, with its number."""
    with open_text(path) as stream:
        yield from ((number, line) for number, line in enumerate(stream, 1) if line.strip())


def parse_record(line: str) -> dict[str, Any]:
    """The object on one line of a JSONL file."""
    remedy = "Write one whole JSON object on each line."
    record = parse_json(line, remedy)
    if not isinstance(record, dict):
        raise TempRelError(f"{reprlib.repr(record)} is not a JSON object. {remedy}")
    return record


def number(name: str, value: object) -> float:
    """A finite number."""
    if isinstance(value, bool) or not isinstance(value, int | float) or abs(value) > 1e300 or math.isnan(value):
        raise wrong_value(name, value, "a finite number, without quotes")
    return float(value)


def label(name: str, value: object) -> str:
    """An identifier as text, so that 7, 7.0 and "7" all name the same thing."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, str | int) or not str(value).strip():
        raise wrong_value(name, value, "text or a whole number")
    return _whole_characters(name, str(value))


def optional_text(record: Mapping[str, Any], name: str) -> str | None:
    """A text field; empty text counts as absent."""
    value = record.get(name)
    if value is not None and not isinstance(value, str):
        raise wrong_value(name, value, "text")
    return _whole_characters(name, value) if value else None


def _whole_characters(name: str, text: str) -> str:
    if re.search("[\ud800-\udfff]", text):
        raise wrong_value(name, text, "text without half of a character, as when an emoji is cut in two")
    return text


def numbers(name: str, value: object, dimensions: int = 1) -> Floats:
    """A list of numbers, or with two dimensions a list of equally long lists of them."""
    wanted = "a list of numbers" if dimensions == 1 else "a list of equally long lists of numbers"
    try:
        array = np.asarray(value)
    except ValueError:
        raise wrong_value(name, value, wanted) from None
    if not isinstance(value, list) or array.ndim != dimensions:
        raise wrong_value(name, value, wanted)
    if array.dtype.kind not in "biuf":
        for index, entry in enumerate(value if dimensions == 1 else ()):
            number(f"{name}[{index}]", entry)
        raise wrong_value(name, value, wanted)
    return array.astype(np.float64)
