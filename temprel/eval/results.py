"""Per-item results. They live in a Parquet file, so memory stays flat, and that file is also the saved format.

It has a row for each item. After ``ITEM_COLUMNS``, each column holds a list with an entry for each run: ``picks_s``,
any number of named figures (NaN where undefined), and perhaps ``details`` as JSON.
"""

import io
import json
import shutil
import tempfile
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from temprel.errors import TempRelError
from temprel.eval.columns import from_numbers
from temprel.eval.metrics import Floats
from temprel.eval.runs import Provenance, Run
from temprel.outputs import RESULTS, naming_full_disk
from temprel.splits.item import FactorValue

RESULTS_VERSION = 2
HEADER_KEY = b"temprel-results"
ITEM_COLUMNS = ("id", "video", "regime", "factors")
# Figures that are not metrics: a row gives the mean of a cost and the sum of a count. NAME_weight weights NAME.
COSTS = ("frames", "frames_scored", "scored_share", "ms_per_item")
COUNTS = ("missing", "unreachable_clues", "unparsed", "refused", "event_unparsed")
ROWS_AT_ONCE = 2048

_BYTES_IN_MEMORY = 32 << 20
_CACHED_VALUES = 500_000


@dataclass(frozen=True, slots=True)
class ItemResult:
    """One selector's picks for one item at one budget. A figure that is undefined for the item is None."""

    id: str
    regime: str | None
    selector: str
    k: int
    picks_s: list[float]
    metrics: dict[str, float | None]
    max_scored: str | None = None
    details: Mapping[str, Any] = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        """A line of ``--per-item``."""
        head = {name: getattr(self, name) for name in ("id", "regime", "selector", "k", "max_scored", "picks_s")}
        return {**head, **self.metrics, **self.details}


def make_batch(items: Mapping[str, pa.Array], by_run: Mapping[str, pa.Array], run_count: int) -> pa.RecordBatch:
    """Some items' results, from ``ITEM_COLUMNS`` and from flat columns that go by item and then by run."""
    lists = {name: pa.FixedSizeListArray.from_arrays(flat, run_count) for name, flat in by_run.items()}
    return pa.record_batch({name: items[name] for name in ITEM_COLUMNS} | lists)


class Results:
    """Every run's picks and figures for every item, in the data's order. Runs are addressed by position.

    Attributes:
        figures: The names of the columns of numbers.
        metrics: Those of them that get an interval.
    """

    def __init__(self, stream: IO[bytes]) -> None:
        weakref.finalize(self, stream.close)
        self._stream = stream
        self._file = pq.ParquetFile(stream, pre_buffer=False)
        self._cache: dict[str, list[Floats]] = {}
        schema = self._file.schema_arrow
        header = json.loads(schema.metadata[HEADER_KEY])
        self.runs = tuple(Run(**run) for run in header["runs"])
        self.provenance = Provenance(**{**header["provenance"], "regimes": tuple(header["provenance"]["regimes"])})
        self.count: int = self._file.metadata.num_rows
        self.figures = tuple(name for name in schema.names if name not in (*ITEM_COLUMNS, "picks_s", "details"))
        self.metrics = tuple(n for n in self.figures if n not in (*COSTS, *COUNTS) and not n.endswith("_weight"))

    @classmethod
    def collect(cls, batches: Iterable[pa.RecordBatch], runs: Sequence[Run], provenance: Provenance) -> "Results":
        """Gather batches in memory, or when large in a nameless temporary file, which no crash can leave behind."""
        header = {"version": RESULTS_VERSION, "runs": list(map(asdict, runs)), "provenance": asdict(provenance)}
        stream = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115 (the results own it)
        place, remedy = tempfile.gettempdir(), "Free some space, or set TMPDIR to a larger disk."
        writer = None
        try:
            for table in _gathered(batches):
                schema = table.schema.with_metadata({HEADER_KEY: json.dumps(header)})
                with naming_full_disk(place, remedy):
                    writer = writer or pq.ParquetWriter(stream, schema, compression="zstd", write_statistics=False)
                    writer.write_table(table)
            if writer is None:
                raise TempRelError(f"{provenance.data} has no items to evaluate.")
            with naming_full_disk(place, remedy):
                writer.close()
                stream.flush()
        except BaseException:
            for unfinished in filter(None, (writer, stream)):
                with suppress(OSError):
                    unfinished.close()
            raise
        return cls(stream)

    def save(self, path: Path) -> None:
        """Copy the results to a file."""
        with RESULTS.file(path) as partial, partial.open("wb") as copy:
            self._stream.seek(0)
            shutil.copyfileobj(self._stream, copy)

    def __reduce__(self) -> tuple[Any, ...]:
        self._stream.seek(0)
        return Results, (io.BytesIO(self._stream.read()),)

    def batches(self, columns: Sequence[str] | None = None) -> Iterator[pa.RecordBatch]:
        """Slices of the table. Those of two results about the same items line up."""
        yield from self._file.iter_batches(ROWS_AT_ONCE, columns=columns, use_threads=False)

    def videos(self) -> NDArray[np.uint64]:
        """A number for each item's video."""
        return np.concatenate([np.from_dlpack(batch["video"]) for batch in self.batches(["video"])])

    def texts(self, name: str) -> Iterator[str]:
        """One column of text."""
        for batch in self.batches([name]):
            yield from batch[name].to_pylist()

    def factors(self) -> Iterator[dict[str, FactorValue]]:
        """Each item's factors, with its ``duration_s``."""
        return map(json.loads, self.texts("factors"))

    def blocks(self, figure: str, runs: Sequence[int], chosen: NDArray[np.bool_]) -> Iterator[Floats]:
        """Slices of one figure's table, with a row for each chosen item and a column for each of these runs."""
        whole: Iterable[NDArray[Any]] = self._cache.get(figure) or (
            np.from_dlpack(batch[figure].flatten()).reshape(len(batch), -1) for batch in self.batches([figure])
        )
        if self.count * len(self.runs) <= _CACHED_VALUES:
            whole = self._cache[figure] = list(whole)
        done = 0
        for block in whole:
            yield block[chosen[done : done + len(block)]].take(np.asarray(runs, np.intp), axis=1)
            done += len(block)

    def items(self, runs: Sequence[int], chosen: NDArray[np.bool_] | None = None) -> Iterator[ItemResult]:
        """The results of these runs, item by item. Timings are left out, so that two runs give the same."""
        figures = [name for name in self.figures if name != "ms_per_item" and not name.endswith("_weight")]
        done = 0
        for whole in self.batches():
            batch = whole if chosen is None else whole.filter(chosen[done : done + len(whole)])
            done += len(whole)
            for first in range(0, len(batch), 64):
                part = batch.slice(first, 64)
                wanted = (np.arange(len(part))[:, None] * len(self.runs) + np.asarray(runs, np.intp)).ravel()
                names = [name for name in ("picks_s", "details") if name in part.schema.names]
                cells = {name: part[name].flatten().take(from_numbers(wanted)).to_pylist() for name in names}
                table = np.column_stack([np.from_dlpack(part[name].flatten())[wanted] for name in figures])
                rows = np.where(np.isnan(table), None, table).tolist()  # type: ignore[call-overload]
                ids, regimes = part["id"].to_pylist(), part["regime"].to_pylist()
                for at, values in enumerate(rows):
                    item, run = at // len(runs), self.runs[runs[at % len(runs)]]
                    details = json.loads(cells["details"][at] or "{}") if "details" in cells else {}
                    about = (ids[item], regimes[item] or None, run.selector, run.k, cells["picks_s"][at])
                    yield ItemResult(*about, dict(zip(figures, values, strict=True)), run.max_scored, details)


def _gathered(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
    waiting, rows = [], 0
    for batch in batches:
        waiting.append(batch)
        rows += len(batch)
        if rows >= ROWS_AT_ONCE:
            yield pa.Table.from_batches(waiting)
            waiting, rows = [], 0
    if rows:
        yield pa.Table.from_batches(waiting)
