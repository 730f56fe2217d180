"""Per-item results. They live in a Parquet file, so memory stays flat, and that file is also the saved format."""

import json
import shutil
import tempfile
import weakref
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from temprel.errors import TempRelError
from temprel.eval.columns import from_lists, from_numbers, from_texts, to_numpy
from temprel.eval.metrics import METRICS, Floats
from temprel.eval.runs import Provenance, Run
from temprel.outputs import RESULTS_MARK, output_path
from temprel.splits.item import FactorValue

RESULTS_VERSION = 1
VALUES = (*METRICS, "frames")

ITEM_FIELDS = pa.schema(
    [("id", pa.string()), ("video", pa.uint64()), ("regime", pa.string()), ("factors", pa.string())]
)
RUN_FIELDS = {
    "values": pa.list_(pa.float64(), len(VALUES)),
    "picks_s": pa.list_(pa.float64()),
    "ms": pa.float64(),
}
_ROWS_AT_ONCE = 2048


@dataclass(frozen=True, slots=True)
class ItemResult:
    """One selector's picks for one item at one budget. A metric that is undefined for the item is None."""

    id: str
    regime: str | None
    selector: str
    k: int
    picks_s: list[float]
    metrics: dict[str, float | None]

    def to_dict(self) -> dict[str, Any]:
        """A line of ``--per-item``."""
        head = {"id": self.id, "regime": self.regime, "selector": self.selector, "k": self.k}
        return {**head, "picks_s": self.picks_s, **self.metrics}


@dataclass(frozen=True, slots=True)
class ItemLabel:
    """What the results keep of an item. ``regime`` is empty if it has none, and ``factors`` is JSON."""

    id: str
    video: int
    regime: str
    factors: str


def make_batch(
    labels: Sequence[ItemLabel], values: Floats, picks_s: Sequence[Sequence[Floats]], times_ms: Floats
) -> pa.RecordBatch:
    """Some items' results. All are indexed by item and then by run; the last axis of ``values`` is ``VALUES``."""
    arrays = [
        from_texts([label.id for label in labels]),
        from_numbers(np.array([label.video for label in labels], dtype=np.uint64)),
        from_texts([label.regime for label in labels]),
        from_texts([label.factors for label in labels]),
    ]
    for run in range(values.shape[1]):
        arrays.append(pa.FixedSizeListArray.from_arrays(from_numbers(values[:, run]), len(VALUES)))
        arrays += [from_lists([by_run[run] for by_run in picks_s]), from_numbers(times_ms[:, run])]
    return pa.RecordBatch.from_arrays(arrays, schema=schema_for(values.shape[1]))


def schema_for(run_count: int) -> pa.Schema:
    """``ITEM_FIELDS``, then ``RUN_FIELDS`` for each run, prefixed by its position."""
    by_run = [(f"{run}:{name}", kind) for run in range(run_count) for name, kind in RUN_FIELDS.items()]
    return pa.schema([*ITEM_FIELDS, *by_run])


class Results:
    """Every run's picks and metrics for every item, in the data's order. Runs are addressed by position."""

    def __init__(self, stream: IO[bytes]) -> None:
        weakref.finalize(self, stream.close)
        self._stream = stream
        self._file = pq.ParquetFile(stream, pre_buffer=False)
        header = json.loads(self._file.schema_arrow.metadata[RESULTS_MARK.text])
        if header["version"] > RESULTS_VERSION:
            raise TempRelError(
                f"{stream.name}: results format {header['version']} is newer than {RESULTS_VERSION}. Upgrade TempRel."
            )
        self.runs = tuple(Run(**run) for run in header["runs"])
        self.provenance = Provenance(**{**header["provenance"], "regimes": tuple(header["provenance"]["regimes"])})
        self.count: int = self._file.metadata.num_rows

    @classmethod
    def collect(cls, batches: Iterable[pa.RecordBatch], runs: Sequence[Run], provenance: Provenance) -> "Results":
        """Spool batches of ``schema_for(len(runs))`` to a nameless temporary file, which no crash can leave behind."""
        header = {"version": RESULTS_VERSION, "runs": list(map(asdict, runs)), "provenance": asdict(provenance)}
        schema = schema_for(len(runs)).with_metadata({RESULTS_MARK.text: json.dumps(header)})
        stream = tempfile.TemporaryFile()  # noqa: SIM115 (the results own it)
        with pq.ParquetWriter(stream, schema, compression="zstd", write_statistics=False) as writer:
            waiting: list[pa.RecordBatch] = []
            waiting_rows = 0
            for batch in batches:
                waiting.append(batch)
                waiting_rows += len(batch)
                if waiting_rows >= _ROWS_AT_ONCE:
                    writer.write_table(pa.Table.from_batches(waiting))
                    waiting, waiting_rows = [], 0
            if waiting:
                writer.write_table(pa.Table.from_batches(waiting))
        return cls(stream)

    @classmethod
    def load(cls, path: Path) -> "Results":
        """Open a file that ``save`` wrote."""
        try:
            return cls(path.open("rb"))
        except FileNotFoundError as error:
            raise TempRelError(f"{path}: no such file. Check the path.") from error
        except (pa.ArrowInvalid, KeyError, TypeError, json.JSONDecodeError) as error:
            raise TempRelError(f"{path}: not saved results. Write them with temprel eval --save FILE.") from error

    def save(self, path: Path) -> None:
        """Copy the results to a file."""
        with output_path(path, RESULTS_MARK) as partial, partial.open("wb") as copy:
            self._stream.seek(0)
            shutil.copyfileobj(self._stream, copy)

    def batches(self, columns: Sequence[str] | None = None) -> Iterator[pa.RecordBatch]:
        """Slices of the table. Those of two results about the same items line up."""
        yield from self._file.iter_batches(_ROWS_AT_ONCE, columns=columns, use_threads=False)

    def numbers(self, name: str) -> NDArray[Any]:
        """One whole column of numbers."""
        return np.concatenate([to_numpy(batch[name]) for batch in self.batches([name])])

    def texts(self, name: str) -> Iterator[str]:
        """One column of text."""
        for batch in self.batches([name]):
            yield from batch[name].to_pylist()

    def value_blocks(self, runs: Sequence[int], names: Sequence[str], chosen: NDArray[np.bool_]) -> Iterator[Floats]:
        """Slices of an (items, runs, names) array of ``VALUES``, for the chosen items."""
        columns = [f"{run}:values" for run in runs]
        positions = [VALUES.index(name) for name in names]
        done = 0
        for batch in self.batches(list(dict.fromkeys(columns))):
            rows = np.flatnonzero(chosen[done : done + len(batch)])[:, None]
            done += len(batch)
            tables = (to_numpy(batch[column].flatten()).reshape(-1, len(VALUES)) for column in columns)
            yield np.stack([table[rows, positions] for table in tables], axis=1)

    def factors(self) -> Iterator[dict[str, FactorValue]]:
        """Each item's factors, with its ``duration_s``."""
        return map(json.loads, self.texts("factors"))

    def items(self, runs: Sequence[int], chosen: NDArray[np.bool_] | None = None) -> Iterator[ItemResult]:
        """The results of these runs, item by item."""
        done = 0
        for whole in self.batches(["id", "regime", *(f"{run}:{name}" for run in runs for name in RUN_FIELDS)]):
            batch = (
                whole if chosen is None else whole.take(from_numbers(np.flatnonzero(chosen[done : done + len(whole)])))
            )
            done += len(whole)
            for first in range(0, len(batch), 64):
                for row in batch.slice(first, 64).to_pylist():
                    yield from (self._item_result(row, run) for run in runs)

    def _item_result(self, row: dict[str, Any], run: int) -> ItemResult:
        values = zip(METRICS, row[f"{run}:values"], strict=False)
        metrics = {name: None if value != value else value for name, value in values}
        about = self.runs[run]
        return ItemResult(row["id"], row["regime"] or None, about.selector, about.k, row[f"{run}:picks_s"], metrics)
