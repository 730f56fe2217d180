"""Joining saved results into one leaderboard."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from temprel.arguments import several
from temprel.errors import TempRelError
from temprel.eval.leaderboard import Leaderboard
from temprel.eval.results import ITEM_COLUMNS, Results, make_batch
from temprel.eval.runs import REFERENCES, Provenance, Run
from temprel.eval.saved import load_results
from temprel.progress import notice

Saved: TypeAlias = str | Path | Leaderboard

_DATA_FIELDS = ("tier", "split", "digest", "regimes", "tolerance_s")
# These must agree among the results that used the first of them.
_MODEL_FIELDS = (("scorer", "scorer_revision"), ("reader",))


@dataclass(frozen=True, slots=True)
class _Copy:
    """A run, and its position in one of the results that are merged."""

    run: Run
    part: int
    position: int


def merge(*results: Saved | Iterable[Saved], baseline: str | None = None, metric: str | None = None) -> Leaderboard:
    """One leaderboard from saved results or open ones, ranked afresh. With one file, this just opens it.

    They must agree in data, regimes and tolerance, and in the scorer and the reader where one was used. A selector
    that several hold at one K is kept once, and must have made the same picks in each. Two versions of a selector
    get a row each.
    """
    boards = [board for given in results for board in several(given)]
    if not boards:
        raise TempRelError("Nothing to merge. Give leaderboards, or the files that they were saved to.")
    names = [f"board {at}" if isinstance(board, Leaderboard) else str(board) for at, board in enumerate(boards, 1)]
    parts = [board.results if isinstance(board, Leaderboard) else load_results(Path(board)) for board in boards]
    if len(parts) == 1:
        return Leaderboard(parts[0], baseline, metric)
    provenance = _common_provenance(parts, names)
    copies = _copies(parts, names)
    runs = [replace(of[0].run, listed=any(copy.run.listed for copy in of)) for of in copies]
    if len(versions := sorted({run.temprel_version for part in parts for run in part.runs})) > 1:
        notice(f"These results come from several versions of TempRel: {', '.join(versions)}.")
    return Leaderboard(Results.collect(_batches(parts, names, copies), runs, provenance), baseline, metric)


def _common_provenance(parts: Sequence[Results], names: Sequence[str]) -> Provenance:
    everyone = [(name, part.provenance) for name, part in zip(names, parts, strict=True)]
    _check_equal(everyone, _DATA_FIELDS)
    for name, part in zip(names, parts, strict=True):
        if part.count != parts[0].count:
            raise TempRelError(
                f"Cannot merge: {names[0]} holds {parts[0].count:,} items and {name} {part.count:,}. "
                "Evaluate both on the same items."
            )
    for fields in _MODEL_FIELDS:
        _check_equal([(name, about) for name, about in everyone if getattr(about, fields[0])], fields)
    optional = ("scorer", "scorer_revision", "reader", "curves", "command")
    known = {field: value for _, about in reversed(everyone) for field in optional if (value := getattr(about, field))}
    return replace(parts[0].provenance, **known)


def _check_equal(compared: Sequence[tuple[str, Provenance]], fields: Sequence[str]) -> None:
    for field in fields:
        for name, about in compared[1:]:
            first, other = getattr(compared[0][1], field), getattr(about, field)
            if first != other:
                first, other = (" + ".join(map(str, several(value))) or "absent" for value in (first, other))
                raise TempRelError(
                    f"Cannot merge: {field} is {first:.200} in {compared[0][0]} but {other:.200} in {name}.\n"
                    "Evaluate both on the same data, with the same scorer and settings."
                )


def _copies(parts: Sequence[Results], names: Sequence[str]) -> list[list[_Copy]]:
    """The copies of each merged run, with the one to keep first."""
    versions = defaultdict(set)
    for run in (run for part in parts for run in part.runs if run.version):
        versions[run.selector.removesuffix(f" (version {run.version})")].add(run.version)
    by_run: dict[tuple[str, int], list[_Copy]] = defaultdict(list)
    for at, part in enumerate(parts):
        for position, run in enumerate(part.runs):
            if run.version and len(versions[run.selector]) > 1:
                run = replace(run, selector=f"{run.selector} (version {run.version})")
            by_run[run.name, run.k].append(_Copy(run, at, position))
    _check_code([copy for copies in by_run.values() for copy in copies], names)
    # Predictions alone open no video, so their reference rows pick among ticks and not among the true frames.
    opened = [any(not run.predictions and run.selector not in REFERENCES for run in part.runs) for part in parts]
    return [sorted(of, key=lambda copy: (bool(copy.run.predictions), not opened[copy.part])) for of in by_run.values()]


def _check_code(copies: Sequence[_Copy], names: Sequence[str]) -> None:
    """One name may stand for other code or settings only if a shared run can show that the picks are the same."""
    runs: dict[str, dict[int, list[Run]]] = defaultdict(lambda: defaultdict(list))
    for copy in copies:
        if copy.run.function:
            runs[copy.run.selector][copy.part].append(copy.run)
    for selector, by_part in runs.items():
        for (a, first), (b, second) in combinations(by_part.items(), 2):
            code = [(of[0].function, of[0].parameters, of[0].source_sha256) for of in (first, second)]
            if code[0] != code[1] and {(r.name, r.k) for r in first}.isdisjoint((r.name, r.k) for r in second):
                raise TempRelError(
                    f"Cannot merge: {selector} has other code or parameters in {names[a]} than in {names[b]}.\n"
                    "Give one of the two another name (NAME=SPEC), and evaluate it again."
                )


def _batches(parts: Sequence[Results], names: Sequence[str], copies: list[list[_Copy]]) -> Iterator[pa.RecordBatch]:
    for batches in zip(*(part.batches() for part in parts), strict=True):
        for name, batch in zip(names, batches, strict=True):
            if not batch["id"].equals(batches[0]["id"]):
                raise TempRelError(f"Cannot merge: {names[0]} and {name} hold different items. Evaluate both again.")
        for first, *others in (of for of in copies if of[0].run.predictions or of[0].run.selector not in REFERENCES):
            for other in others:
                if _column(batches, "picks_s", [first]) != _column(batches, "picks_s", [other]):
                    raise TempRelError(
                        f"Cannot merge: {first.run.name} at K = {first.run.k} made different picks in "
                        f"{names[first.part]} and {names[other.part]}.\n"
                        "Give one of the two another name (NAME=SPEC), and evaluate it again."
                    )
        columns = dict.fromkeys(name for batch in batches for name in batch.schema.names if name not in ITEM_COLUMNS)
        by_run = {name: _joined(batches, name, copies) for name in columns}
        yield make_batch(batches[0], by_run, len(copies))


def _column(batches: Sequence[pa.RecordBatch], name: str, copies: Sequence[_Copy]) -> pa.Array | None:
    """One run's column, from the first of its copies that has any value in it."""
    for copy in copies:
        if name in (batch := batches[copy.part]).schema.names:
            column = batch[name].flatten().take(np.arange(len(batch)) * batch[name].type.list_size + copy.position)
            if not pc.all(column.is_null(nan_is_null=True)).as_py():
                return column
    return None


def _joined(batches: Sequence[pa.RecordBatch], name: str, copies: list[list[_Copy]]) -> pa.Array:
    kind, count = next(batch[name].type.value_type for batch in batches if name in batch.schema.names), len(batches[0])
    absent = pa.array(np.full(count, np.nan)) if pa.types.is_floating(kind) else pa.nulls(count, kind)
    by_run = pa.concat_arrays([(_column(batches, name, of) or absent).cast(kind) for of in copies])
    return by_run.take(np.arange(len(by_run)).reshape(len(copies), -1).T.ravel())
