"""Putting tables and videos together into a dataset, with its manifest, card, schemas and preview."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pyarrow as pa

from temprel.files import write_text
from temprel.splits import layout
from temprel.splits.card import render_card
from temprel.splits.folder import Draft
from temprel.splits.item import INPUT_FIELDS, Census, Item
from temprel.splits.manifest import FileHash, Manifest, Origin, SplitTable, digest_of
from temprel.splits.preview import write_preview
from temprel.splits.schema import SCHEMA_NAMES, schema_text
from temprel.splits.tables import read_items, write_table


@dataclass(frozen=True, slots=True)
class Shard:
    """A finished table file in a draft's work folder."""

    file: Path
    hash: FileHash
    census: Census


def write_shard(file: Path, items: Iterable[Item], schema: pa.Schema) -> Shard:
    """Write items to a table file, counting them as they pass."""
    census = Census()

    def counted() -> Iterator[Item]:
        for item in items:
            census.add(item)
            yield item

    write_table(file, counted(), schema)
    return Shard(file, FileHash.of(file), census)


def read_shard(file: Path) -> Shard:
    """Describe a table file that an earlier run finished."""
    census = Census()
    for item in read_items(file.parent, file.name):
        census.add(item)
    return Shard(file, FileHash.of(file), census)


@dataclass(slots=True)
class Assembly:
    """The files of a draft, gathered until ``commit`` makes them the folder's dataset."""

    draft: Draft
    tables: list[SplitTable] = field(default_factory=list)
    files: dict[str, FileHash] = field(default_factory=dict)
    _staged: dict[str, Path] = field(default_factory=dict)
    _shards: dict[tuple[str, str], list[Shard]] = field(default_factory=lambda: defaultdict(list))

    def add_file(self, path: str, file: Path, known_hash: FileHash | None = None) -> None:
        """Take a file from the work folder as the dataset's ``path``."""
        self._staged[path] = file
        self.files[path] = known_hash or FileHash.of(file)

    def add_text(self, path: str, text: str) -> None:
        """Write a text file as the dataset's ``path``."""
        write_text(self.draft.work / path, text)
        self.add_file(path, self.draft.work / path)

    def add_shard(self, tier: str, split: str, shard: Shard) -> None:
        """Append a shard to a split."""
        self._shards[tier, split].append(shard)

    def remove(self, tier: str, split: str) -> None:
        """Leave out a table that was kept from the earlier dataset."""
        for table in [table for table in self.tables if (table.tier, table.split) == (tier, split)]:
            self.tables.remove(table)
            for path in table.paths:
                del self.files[path]

    def add_videos(self, split: str, items: Iterable[Item], schema: pa.Schema) -> None:
        """Write a split of the tier ``videos``, and its preview. The videos lie at their paths in the work folder."""
        work, path = self.draft.work, layout.shard_path("videos", split, 0, "")
        self.add_shard("videos", split, write_shard(work / path, items, schema))
        preview = layout.preview_path(split)
        if write_preview(work / preview, read_items(work, path), work):
            self.add_file(preview, work / preview)

    def commit(self, origin: Origin, scorer: str | None = None, scorer_revision: str | None = None) -> Manifest:
        """Name the shards, write the card and the schemas, and switch the folder to the result."""
        for (tier, split), shards in self._shards.items():
            self.tables.append(self._table(tier, split, shards))
        for name in SCHEMA_NAMES:
            self.add_text(f"schemas/{name}.schema.json", schema_text(name))
        self.tables.sort(key=lambda table: (layout.TIERS.index(table.tier), layout.SPLITS.index(table.split)))
        manifest = Manifest(origin, tuple(self.tables), self.files, scorer, scorer_revision)
        self.add_text(layout.CARD, render_card(manifest))
        manifest = replace(manifest, files=dict(sorted(self.files.items())))
        self.draft.commit(manifest, self._staged)
        return manifest

    def _table(self, tier: str, split: str, shards: Sequence[Shard]) -> SplitTable:
        digest = digest_of(shard.hash for shard in shards)
        paths = tuple(layout.shard_path(tier, split, index, digest) for index in range(len(shards)))
        for path, shard in zip(paths, shards, strict=True):
            self.add_file(path, shard.file, shard.hash)
        regimes = sum((shard.census.regimes for shard in shards), Counter[str]())
        inputs = tuple(name for name in INPUT_FIELDS if all(name in shard.census.inputs for shard in shards))
        return SplitTable(tier, split, paths, sum(shard.census.items for shard in shards), dict(regimes), inputs)
