"""Joining saved results into one leaderboard."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import pyarrow as pa

from temprel.arguments import several
from temprel.errors import TempRelError
from temprel.eval.leaderboard import Leaderboard
from temprel.eval.results import ITEM_FIELDS, RUN_FIELDS, Results, schema_for
from temprel.eval.runs import Provenance, Run
from temprel.progress import notice

Saved: TypeAlias = str | Path | Leaderboard

_DATA_FIELDS = ("tier", "split", "digest", "regimes", "tolerance_s")
_SCORER_FIELDS = ("scorer", "scorer_revision")


def merge(*results: Saved | Iterable[Saved], baseline: str | None = None) -> Leaderboard:
    """One leaderboard from saved results or open ones, ranked afresh. With one file, this just opens it.

    They must agree in data, regimes and tolerance, and in the scorer where one was used. A selector that several hold
    at one K is kept once, and must have made the same picks in each.
    """
    boards = [board for given in results for board in several(given)]
    if not boards:
        raise TempRelError("Nothing to merge. Name files that temprel eval --save wrote.")
    names = [f"board {at}" if isinstance(board, Leaderboard) else str(board) for at, board in enumerate(boards, 1)]
    parts = [board.results if isinstance(board, Leaderboard) else Results.load(Path(board)) for board in boards]
    if len(parts) == 1:
        return Leaderboard(parts[0], baseline)
    provenance = _common_provenance([part.provenance for part in parts], names)
    origins: dict[tuple[str, int], list[tuple[int, int]]] = {}
    for at, part in enumerate(parts):
        for position, run in enumerate(part.runs):
            origins.setdefault((run.selector, run.k), []).append((at, position))
    runs = [_joined(parts[at].runs[position] for at, position in places) for places in origins.values()]
    if len(versions := sorted({run.temprel_version for part in parts for run in part.runs})) > 1:
        notice(f"These results come from several versions of TempRel: {', '.join(versions)}.")
    return Leaderboard(Results.collect(_batches(parts, names, origins), runs, provenance), baseline)


def _common_provenance(provenances: Sequence[Provenance], names: Sequence[str]) -> Provenance:
    everyone = list(zip(names, provenances, strict=True))
    scored = [(name, provenance) for name, provenance in everyone if provenance.scorer is not None]
    for fields, compared in ((_DATA_FIELDS, everyone), (_SCORER_FIELDS, scored)):
        for field in fields:
            for name, provenance in compared[1:]:
                first, other = getattr(compared[0][1], field), getattr(provenance, field)
                if first != other:
                    raise TempRelError(
                        f"Cannot merge: {field} is {first!s:.40} in {compared[0][0]} but {other!s:.40} in {name}.\n"
                        "Evaluate both on the same data, with the same scorer and settings."
                    )
    return (scored or everyone)[0][1]


def _joined(copies: Iterable[Run]) -> Run:
    first, *others = copies
    return replace(first, listed=any(run.listed for run in (first, *others)))


def _batches(
    parts: Sequence[Results], names: Sequence[str], origins: dict[tuple[str, int], list[tuple[int, int]]]
) -> Iterator[pa.RecordBatch]:
    schema = schema_for(len(origins))
    for batches in zip(*(part.batches() for part in parts), strict=False):
        for name, batch in zip(names, batches, strict=True):
            if not batch["id"].equals(batches[0]["id"]):
                raise TempRelError(f"Cannot merge: {names[0]} and {name} hold different items. Evaluate both again.")
        arrays = [batches[0][name] for name in ITEM_FIELDS.names]
        for (selector, k), ((at, position), *copies) in origins.items():
            for other, other_position in copies:
                if not batches[other][f"{other_position}:picks_s"].equals(batches[at][f"{position}:picks_s"]):
                    raise TempRelError(
                        f"Cannot merge: {selector} at K = {k} made different picks in {names[at]} and {names[other]}.\n"
                        "Give one of the two another name, and evaluate it again."
                    )
            arrays += [batches[at][f"{position}:{name}"] for name in RUN_FIELDS]
        yield pa.RecordBatch.from_arrays(arrays, schema=schema)
