"""A few videos embedded in a table, which the Hub's viewer can play."""

import json
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from temprel.files import atomic_path
from temprel.splits.item import Item

_MAX_CLIP_BYTES = 20_000_000
_TEXTS = ("id", "regime", "question", "answer_text")
_STRING = {"_type": "Value", "dtype": "string"}
# With decode false, reading the table needs no video library.
_FEATURES = {"video": {"_type": "Video", "decode": False}, **dict.fromkeys((*_TEXTS, "evidence"), _STRING)}


def write_preview(file: Path, items: Iterable[Item], root: Path) -> bool:
    """Embed each regime's smallest MP4, found under ``root``. Return False if none is small enough."""
    smallest: dict[str | None, tuple[int, Item, Path]] = {}
    for item in items:
        video = root / str(item.video_path)
        size_bytes = video.stat().st_size
        if video.suffix == ".mp4" and size_bytes < smallest.get(item.regime, (_MAX_CLIP_BYTES,))[0]:
            smallest[item.regime] = size_bytes, item, video
    rows = [
        {
            "video": {"bytes": video.read_bytes(), "path": video.name},
            **{name: getattr(item, name) for name in _TEXTS},
            "evidence": ", ".join(f"{span.start_s:g}-{span.end_s:g} s" for span in item.evidence),
        }
        for _, item, video in smallest.values()
    ]
    if rows:
        columns = dict.fromkeys(_FEATURES, pa.string()) | {
            "video": pa.struct({"bytes": pa.binary(), "path": pa.string()})
        }
        schema = pa.schema(columns, metadata={"huggingface": json.dumps({"info": {"features": _FEATURES}})})
        with atomic_path(file) as partial:
            pq.write_table(pa.Table.from_pylist(rows, schema), partial, row_group_size=1, write_statistics=False)
    return bool(rows)
