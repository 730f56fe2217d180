"""Items in parquet files, written and read one row group at a time."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields
from itertools import groupby
from pathlib import Path
from typing import Any, cast

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from temprel.errors import TempRelError
from temprel.files import atomic_path
from temprel.splits.item import ARRAYS, CURVES, Floats, Item, Span
from temprel.splits.layout import inside
from temprel.splits.manifest import REPAIR

_GROUP_ITEMS = 128
_GROUP_BYTES = 16_000_000
_FIELDS = tuple(field.name for field in fields(Item))
_SCALARS = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
_SPAN = pa.struct({"clue": pa.int64(), "start_s": pa.float64(), "end_s": pa.float64(), "role": pa.string()})


def table_schema(tier: str, factor_types: Mapping[str, type]) -> pa.Schema:
    """The columns of a tier."""
    text = pa.string()
    columns = {"id": text, "video_id": text, "regime": text, "duration_s": pa.float64(), "question": text}
    columns |= {"options": pa.list_(text), "answer": text, "answer_text": text, "evidence": pa.list_(_SPAN)}
    if factor_types:
        columns["factors"] = pa.struct({name: _SCALARS[kind] for name, kind in factor_types.items()})
    columns["fps"] = pa.float64()
    if tier != "videos":
        # Real curves keep every digit, so that stored curves give the same picks as the files that they came from.
        columns |= dict.fromkeys(CURVES, pa.list_(pa.float32() if tier == "signals" else pa.float64()))
    if tier in ("signals", "measured"):
        columns |= {"embeddings": pa.list_(pa.list_(pa.float32())), "query_embedding": pa.list_(pa.float32())}
    if tier in ("videos", "measured"):
        columns["video_path"] = text
    if tier == "videos":
        columns["file_name"] = text
    return pa.schema(columns | {"plan": text})


def factor_types_of(path: Path) -> dict[str, type]:
    """The factors that a table has columns for."""
    schema = pq.read_schema(path)
    kinds = {arrow_type: kind for kind, arrow_type in _SCALARS.items()}
    return (
        {field.name: kinds[field.type] for field in schema.field("factors").type} if "factors" in schema.names else {}
    )


def array_bytes(item: Item) -> int:
    """The memory that an item's curves and embeddings take."""
    return sum(array.nbytes for name in ARRAYS if (array := getattr(item, name)) is not None)


def write_table(path: Path, items: Iterable[Item], schema: pa.Schema) -> None:
    """Write a whole parquet file or none, holding one row group in memory."""
    numbers = [f"{name}.list.element" for name in CURVES] + ["embeddings.list.element.list.element"]
    options = {"compression": "zstd", "use_dictionary": False, "write_statistics": False}
    with (
        atomic_path(path) as partial,
        pq.ParquetWriter(partial, schema, use_byte_stream_split=numbers, **options) as writer,
    ):
        for group in _row_groups(items):
            writer.write_table(pa.table([_column(group, field) for field in schema], schema=schema))


def _row_groups(items: Iterable[Item]) -> Iterator[list[Item]]:
    group: list[Item] = []
    size_bytes = 0
    for item in items:
        group.append(item)
        size_bytes += array_bytes(item) + len(item.plan or "")
        if len(group) == _GROUP_ITEMS or size_bytes > _GROUP_BYTES:
            yield group
            group, size_bytes = [], 0
    if group:
        yield group


def _column(items: Sequence[Item], field: pa.Field) -> pa.Array:
    values: list[Any] = [getattr(item, "video_path" if field.name == "file_name" else field.name) for item in items]
    if field.name == "file_name":
        values = [path.split("/", 2)[2] for path in values]
    elif field.name == "evidence":
        values = [[(span.clue, span.start_s, span.end_s, span.role) for span in spans] for spans in values]
    elif field.name == "factors":
        values = [dict(factors) for factors in values]
    elif field.name == "embeddings":
        return _matrices(values).cast(field.type)
    elif field.name in ARRAYS:
        dtype = np.float32 if field.type.value_type == pa.float32() else np.float64
        values = [None if array is None else np.asarray(array, dtype) for array in values]
    return pa.array(values, field.type)


def _matrices(matrices: Sequence[Floats | None]) -> pa.Array:
    """A list of rows for each matrix, built from offsets: a Python object for each row would cost ten times as much."""
    present = [np.empty((0, 0), np.float32) if matrix is None else matrix for matrix in matrices]
    heights, widths = np.array([matrix.shape for matrix in present]).T
    numbers = np.concatenate([matrix.ravel() for matrix in present], dtype=np.float32)
    rows = pa.ListArray.from_arrays(np.append(0, widths.repeat(heights).cumsum()), numbers)
    return pa.ListArray.from_arrays(np.append(0, heights.cumsum()), rows, mask=pa.array(heights == 0))


@contextmanager
def _open_table(path: Path) -> Iterator[pq.ParquetFile]:
    try:
        with pq.ParquetFile(path) as file:
            yield file
    except TempRelError:
        raise
    except (pa.ArrowException, OSError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise TempRelError(f"{path} cannot be read as a table of items ({error}).\n{REPAIR}") from error


@dataclass(frozen=True, slots=True)
class TableChunk:
    """Some rows of one row group. It names them, so the worker that gets it does the reading."""

    root: Path
    path: str
    row_group: int
    rows: tuple[int, ...]

    @property
    def count(self) -> int:
        """The number of items."""
        return len(self.rows)

    def items(self, plans: bool = False, embeddings: bool = True) -> list[Item]:
        """Read the items. The two largest fields, ``plan`` and ``embeddings``, can be left unread."""
        wanted = dict.fromkeys(_FIELDS, True) | {"plan": plans, "embeddings": embeddings}
        with _open_table(self.root / self.path) as file:
            names = [name for name in file.schema_arrow.names if wanted.get(name)]
            table = file.read_row_group(self.row_group, names, use_threads=False)
            columns = [_values(table[name].chunk(0), name, self.rows) for name in names]
            items = [Item(**dict(zip(names, row, strict=True))) for row in zip(*columns, strict=True)]
            for video_path in {item.video_path for item in items if item.video_path is not None}:
                inside(self.root, video_path)
        return items


def _values(column: pa.Array, name: str, rows: Sequence[int]) -> list[Any]:
    if name in ARRAYS:
        return [_array(column[row].values, nested=name == "embeddings") for row in rows]
    everything = column.slice(rows[0], rows[-1] - rows[0] + 1).to_pylist()
    values = [everything[row - rows[0]] for row in rows]
    if name == "evidence":
        return [tuple(Span(**span) for span in spans) for spans in values]
    if name == "options":
        return [tuple(options or ()) for options in values]
    if name == "factors":
        return [{key: value for key, value in (factors or {}).items() if value is not None} for factors in values]
    return values


def _array(values: pa.Array | None, *, nested: bool) -> Floats | None:
    if values is None:
        return None
    # Going through the buffer avoids pyarrow's own conversion, which imports pandas and costs half a second.
    flat = cast(Floats, np.from_dlpack(values.flatten() if nested else values))
    return flat.reshape(len(values), -1) if nested else flat


def table_chunks(root: Path, path: str, regimes: Collection[str] | None, *, by_video: bool) -> Iterator[TableChunk]:
    """A table's rows by row group, or by video where each will cost a pass over the file."""
    with _open_table(root / path) as file:
        for group in range(file.num_row_groups):
            keys = file.read_row_group(group, ["regime", "video_id"], use_threads=False).to_pydict()
            rows = [row for row, regime in enumerate(keys["regime"]) if not regimes or regime in regimes]
            for _, run in groupby(rows, keys["video_id"].__getitem__ if by_video else lambda _: None):
                yield TableChunk(root, path, group, tuple(run))


def read_items(root: Path, path: str) -> Iterator[Item]:
    """Every item of a table, without plans."""
    return (item for chunk in table_chunks(root, path, None, by_video=False) for item in chunk.items())


def find_row(root: Path, path: str, item_id: str) -> TableChunk | None:
    """The row with an id, found by reading that column alone."""
    with _open_table(root / path) as file:
        for group in range(file.num_row_groups):
            ids = file.read_row_group(group, ["id"], use_threads=False)["id"].to_pylist()
            if item_id in ids:
                return TableChunk(root, path, group, (ids.index(item_id),))
    return None
