"""What makes an item sound: the type of each field, and the rules between fields."""

import math
from collections.abc import Hashable, Mapping, Sequence
from string import ascii_uppercase
from typing import Any

import numpy as np

from temprel.errors import TempRelError
from temprel.limits import MAX_CANDIDATES, MAX_DURATION_S, check_limit
from temprel.splits.item import ARRAYS, CURVES, FactorValue, Item, Span
from temprel.splits.records import at, label, number, numbers, optional_text, wrong_value

_SPAN_FORM = '{"clue": 0, "start_s": 4, "end_s": 9}'
_IN_SECONDS = "Give times in seconds."


def item_from_record(record: Mapping[str, Any]) -> Item:
    """The checked item in one JSON object. Fields that the format does not name are ignored."""
    item_id = label("id", record.get("id"))
    with at(f"item {item_id!r}"):
        given = {name: value for name, value in record.items() if value is not None}
        if "times_s" in given:
            raise TempRelError("times_s cannot be stored: candidate i is at i / fps. Resample the curves, and drop it.")
        fields: dict[str, Any] = {
            **{name: label(name, given[name]) for name in ("video_id", "answer") if given.get(name, "") != ""},
            **{name: number(name, given[name]) for name in ("duration_s", "fps") if name in given},
            **{name: numbers(name, given[name], 2 if name == "embeddings" else 1) for name in ARRAYS if name in given},
            **{
                name: optional_text(given, name) for name in ("regime", "question", "answer_text", "video_path", "plan")
            },
        }
        item = Item(
            id=item_id,
            evidence=_evidence(given.get("evidence")),
            options=_options(given.get("options", [])),
            factors=_factors(given.get("factors", {})),
            **fields,
        )
        check_item(item)
    return item


def number_clues(names: Sequence[Hashable | None]) -> list[int]:
    """Number clues by first appearance. A span with no name is a clue of its own."""
    known: dict[Hashable, int] = {}
    return [known.setdefault(object() if name is None else name, len(known)) for name in names]


def _evidence(spans: object) -> tuple[Span, ...]:
    if not isinstance(spans, list) or not all(isinstance(span, dict) for span in spans):
        raise wrong_value("evidence", spans, f"a list of spans such as {_SPAN_FORM}, or [] for none")
    clues = [span.get("clue") for span in spans]
    if not all(type(clue) is int and _fits_a_column(clue) for clue in clues):
        clues = number_clues([None if clue is None else label("clue", clue) for clue in clues])
    return tuple(
        Span(
            clue,
            number(f"evidence[{index}].start_s", span.get("start_s")),
            number(f"evidence[{index}].end_s", span.get("end_s")),
            optional_text(span, "role"),
        )
        for index, (clue, span) in enumerate(zip(clues, spans, strict=True))
    )


def _options(options: object) -> tuple[str, ...]:
    if not isinstance(options, list) or not all(isinstance(option, str | int | float) for option in options):
        raise wrong_value("options", options, "a list of texts")
    return tuple(map(str, options))


def _factors(factors: object) -> dict[str, FactorValue]:
    if not isinstance(factors, dict) or any(isinstance(value, dict | list) for value in factors.values()):
        raise wrong_value("factors", factors, "an object whose values are texts, numbers or booleans")
    given = {name: value for name, value in factors.items() if not _is_missing(value)}
    for name, value in given.items():
        if isinstance(value, float):
            number(f"factors.{name}", value)
        elif isinstance(value, int) and not _fits_a_column(value):
            raise wrong_value(f"factors.{name}", value, "a number of at most 18 digits, or text")
    return given


def _fits_a_column(whole: int) -> bool:
    return abs(whole) < 2**63


def _is_missing(value: object) -> bool:
    """Tables write NaN for an empty cell."""
    return value is None or (isinstance(value, float) and math.isnan(value))


def check_span(start_s: float, end_s: float) -> None:
    """Refuse an interval that is reversed, empty, negative or too late for any video."""
    if end_s < start_s:
        raise TempRelError(f"a span ends at {end_s:g} s, before it starts at {start_s:g} s. Swap or correct the times.")
    if end_s == start_s:
        raise TempRelError(f"a span starts and ends at {start_s:g} s, so it is empty. Make it end after it starts.")
    if not (start_s >= 0 and math.isfinite(end_s)):
        raise TempRelError(f"a span runs from {start_s:g} to {end_s:g} s. Count seconds from 0, the first frame.")
    check_limit("a span's end in seconds", end_s, MAX_DURATION_S, _IN_SECONDS)


def check_item(item: Item) -> None:
    """Refuse an item whose values are impossible or contradict each other."""
    for name in ("duration_s", "fps"):
        if (value := getattr(item, name)) is not None and not value > 0:
            raise wrong_value(name, value, "above 0")
    if item.regime == "all":
        raise TempRelError("regime is 'all', which names a leaderboard's overall rows. Use another name.")
    if item.options and item.answer is not None and item.answer not in list(ascii_uppercase[: len(item.options)]):
        raise wrong_value("answer", item.answer, f"the capital letter of one of the {len(item.options)} options")
    check_limit("duration_s", item.duration_s or 0, MAX_DURATION_S, _IN_SECONDS)
    for span in item.evidence:
        check_span(span.start_s, span.end_s)
        if item.duration_s is not None and span.start_s >= item.duration_s:
            raise TempRelError(
                f"a span starts at {span.start_s:g} s, but the video lasts {item.duration_s:g} s. {_IN_SECONDS}"
            )
    _check_arrays(item)


def _check_arrays(item: Item) -> None:
    arrays = {name: array for name in ARRAYS if (array := getattr(item, name)) is not None}
    for name, array in arrays.items():
        if not array.size:
            raise TempRelError(f"{name} is empty. Give one value for each candidate, or leave the field out.")
        if not np.isfinite(array).all():
            place = np.argwhere(~np.isfinite(array))[0]
            shown = str(array[tuple(place)]).replace("nan", "NaN")
            raise TempRelError(f"{name}{place.tolist()} is {shown}. Replace it with a finite number.")
    lengths = {name: len(arrays[name]) for name in (*CURVES, "embeddings") if name in arrays}
    if len(set(lengths.values())) > 1:
        listed = ", ".join(f"{name} has {length}" for name, length in lengths.items())
        raise TempRelError(f"the curves differ in length ({listed}). Give each one value for each candidate.")
    if lengths:
        if item.fps is None:
            raise wrong_value("fps", None, "given with curves, as the number of candidates a second")
        count = max(lengths.values())
        check_limit("the number of candidates", count, MAX_CANDIDATES, "Sample the curves less densely.")
        check_limit("the curves' length in seconds", count / item.fps, MAX_DURATION_S, "Check fps.")
    if {"embeddings", "query_embedding"} <= arrays.keys():
        width, query_width = arrays["embeddings"].shape[1], len(arrays["query_embedding"])
        if width != query_width:
            raise TempRelError(f"embeddings are {width} wide and query_embedding is {query_width}. Use one model.")
