"""Is a dataset intact? Hashes, schema, rules between fields, and rules between items."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from temprel.errors import TempRelError
from temprel.progress import progress_bar
from temprel.splits.checks import check_item
from temprel.splits.item import ARRAYS, CURVES, Census, Item
from temprel.splits.layout import TIERS
from temprel.splits.manifest import Manifest, SplitTable, check_file
from temprel.splits.records import at
from temprel.splits.schema import check_schema
from temprel.splits.source import Dataset, open_dataset, open_source
from temprel.splits.tables import read_items

_MAX_PROBLEMS = 20


@dataclass(slots=True)
class Validation:
    """What ``validate`` checked and found. ``problems`` holds the first few of ``problem_count``."""

    files: int = 0
    items: int = 0
    problem_count: int = 0
    problems: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        """Whether the data is intact."""
        return not self.problem_count

    @contextmanager
    def noting(self) -> Iterator[None]:
        """Record an error raised inside as a problem, and go on."""
        try:
            yield
        except TempRelError as error:
            self.problem_count += 1
            if len(self.problems) < _MAX_PROBLEMS:
                self.problems.append(str(error))


def validate(data: str | Path = "temprel-data") -> Validation:
    """Check a dataset folder, a release on the Hub (all of which is downloaded) or a JSONL file of items.

    Raises:
        TempRelError: If ``data`` cannot be opened at all. Other problems are returned.
    """
    return _validate_jsonl(Path(data)) if Path(data).is_file() else validate_dataset(open_dataset(data))


def _validate_jsonl(path: Path) -> Validation:
    source = open_source(path)
    result = Validation(files=1, items=source.count)
    for item in source.items():
        with result.noting(), at(f"{path}, item {item.id!r}"):
            if item.video_path and not (source.root / item.video_path).is_file():
                raise TempRelError(f"the video {item.video_path} is missing. Paths are relative to the JSONL file.")
    return result


def validate_dataset(dataset: Dataset) -> Validation:
    """Check every file of an open dataset, and every item of its intact tables."""
    manifest = dataset.manifest
    dataset.fetch(manifest.files)
    result = Validation(files=len(manifest.files))
    intact = set()
    for path, expected in progress_bar("Hashing", result.files, "files", manifest.files.items()):
        with result.noting():
            check_file(dataset.root, path, expected)
            intact.add(path)
    id_splits: dict[str, dict[str, str]] = {tier: {} for tier in TIERS}
    video_splits: dict[str, str] = {}
    with progress_bar("Checking", sum(table.items for table in manifest.tables), "items") as bar:
        for table in (table for table in manifest.tables if intact.issuperset(table.paths)):
            with result.noting():
                census = Census()
                for path in table.paths:
                    for item in read_items(dataset.root, path):
                        with result.noting(), at(f"{dataset.root / path}, item {item.id!r}"):
                            _check_unique(item, table, id_splits[table.tier], video_splits)
                            _check_row(item, manifest)
                        census.add(item)
                        bar.update()
                result.items += census.items
                _check_counts(table, census)
    with result.noting():
        measured = manifest.splits("measured")
        expected_ids = {item_id: split for item_id, split in id_splits["videos"].items() if split in measured}
        if result.ok and id_splits["measured"] != expected_ids:
            raise TempRelError("The tiers measured and videos hold different items. Run temprel score again.")
    return result


def _check_unique(item: Item, table: SplitTable, id_splits: dict[str, str], video_splits: dict[str, str]) -> None:
    if item.id in id_splits:
        raise TempRelError(f"the id appears twice in the tier {table.tier}.")
    id_splits[item.id] = table.split
    if item.video_id is not None and video_splits.setdefault(item.video_id, table.split) != table.split:
        raise TempRelError(f"its video is in the split {video_splits[item.video_id]} too.")


def _check_counts(table: SplitTable, census: Census) -> None:
    stated = (table.items, dict(table.regimes), sorted(table.inputs))
    found = (census.items, dict(census.regimes), sorted(census.inputs))
    if found != stated:
        raise TempRelError(f"{table.tier} {table.split}: the items, regimes and inputs are {found}, not {stated}.")


def _check_row(item: Item, manifest: Manifest) -> None:
    check_schema("item", _record(item))
    check_item(item)
    if item.video_path is not None and item.video_path not in manifest.files:
        raise TempRelError(f"its video {item.video_path} is not among the manifest's files.")
    if not manifest.origin.imported_from:
        _check_generated(item)


def _record(item: Item) -> dict[str, Any]:
    # A column has one type, so the schema sees one value of each array; `check_item` looks at them all.
    heads: dict[str, Any] = {name: a[..., :1][:1].tolist() for name in ARRAYS if (a := getattr(item, name)) is not None}
    record = asdict(replace(item, **heads))
    return record | {"evidence": list(record["evidence"]), "options": list(item.options)}


def _check_generated(item: Item) -> None:
    if not (item.duration_s and item.fps and item.question and item.options and item.answer and item.regime):
        raise TempRelError("a generated item needs duration_s, fps, question, options, answer and regime.")
    for span in item.evidence:
        if span.end_s > item.duration_s or math.ceil(span.start_s * item.fps) / item.fps >= span.end_s:
            raise TempRelError(
                f"the span {span.start_s:g}-{span.end_s:g} s ends after the video or holds no candidate."
            )
    for name in CURVES:
        if (curve := getattr(item, name)) is not None and abs(len(curve) - item.duration_s * item.fps) > 1:
            raise TempRelError(f"{name} has {len(curve)} values for {item.duration_s:g} s at {item.fps:g} a second.")
