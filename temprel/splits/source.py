"""Items to evaluate, from a dataset folder, the Hub, a JSONL file or memory."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from temprel.arguments import several
from temprel.errors import TempRelError, unknown_name
from temprel.files import sha256_of
from temprel.progress import progress_bar
from temprel.splits.item import CURVES, Census, Item
from temprel.splits.jsonl import LineChunk, check_jsonl, check_together, line_chunks
from temprel.splits.layout import HUB_REPO, MANIFEST, TIERS
from temprel.splits.manifest import FORMAT_VERSION, FileHash, Manifest, SplitTable, check_file, read_manifest
from temprel.splits.memory import NAME, ItemChunk, copy_items, item_chunks
from temprel.splits.records import at, label
from temprel.splits.tables import TableChunk, find_row, table_chunks
from temprel.splits.watch import Watch

Chunk: TypeAlias = ItemChunk | LineChunk | TableChunk
Data: TypeAlias = "str | Path | Source | Iterable[Item | Mapping[str, Any]]"

_HUB_NAME = re.compile(rf"(?P<repo>{HUB_REPO.pattern})(?:@(?P<tag>\w[\w.-]*))?", re.ASCII)


@dataclass(frozen=True, slots=True)
class DataProvenance:
    """Which data a result came from. Nothing here holds a local path.

    Attributes:
        digest: A SHA-256 of the tier and split that were read.
        command: The command that made the dataset, or for an imported one a line for each split.
    """

    name: str
    digest: str
    format_version: int | None = None
    generator_version: str | int | None = None
    scorer: str | None = None
    scorer_revision: str | None = None
    command: str | None = None


@dataclass(frozen=True, slots=True)
class Source:
    """One split of one tier, one JSONL file, or items in memory. Files are read as their items are asked for.

    Attributes:
        root: The folder that ``video_path`` is relative to.
        tier: None outside a dataset, as is ``split``.
        count: The number of items.
        regime_counts: The number of items in each regime. Items without a regime are in none.
        inputs: The names in ``item.INPUT_FIELDS`` that every item has.
    """

    root: Path
    tier: str | None
    split: str | None
    count: int
    regime_counts: dict[str, int]
    inputs: frozenset[str]
    provenance: DataProvenance
    _read: Callable[[Collection[str] | None], Iterator[Chunk]] = field(repr=False)
    _watch: Watch | None = field(default=None, repr=False)
    _hashes: Mapping[str, FileHash] = field(default_factory=dict, repr=False)

    @property
    def regimes(self) -> tuple[str, ...]:
        """The regimes present, in order of appearance."""
        return tuple(self.regime_counts)

    def chunks(self, regimes: Collection[str] | None = None) -> Iterator[Chunk]:
        """The items of some regimes (by default all items), as small picklable pieces in stored order."""
        regimes = several(regimes)
        for regime in regimes:
            if not self.regimes:
                raise TempRelError(f"The items of {self.provenance.name} have no regime. Ask for none.")
            if regime not in self.regimes:
                raise unknown_name("regime", regime, self.regimes)
        return self._watched(self._read(regimes or None))

    def _watched(self, chunks: Iterator[Chunk]) -> Iterator[Chunk]:
        with self.unchanged():
            yield from chunks

    def unchanged(self) -> AbstractContextManager[None]:
        """Refuse work that was done inside while the data was replaced, or name that as the cause of its failure.

        Put it around any work on ``chunks``, since those are read after they are handed out.
        """
        return self._watch.unchanged() if self._watch else nullcontext()

    def items(
        self, regimes: Collection[str] | None = None, plans: bool = False, embeddings: bool = True
    ) -> Iterator[Item]:
        """The same items one by one. ``plan`` is read only if asked for, and ``embeddings`` can be left out."""
        return chain.from_iterable(self._items_of(chunk, plans, embeddings) for chunk in self.chunks(regimes))

    def _items_of(self, chunk: Chunk, plans: bool, embeddings: bool) -> list[Item]:
        with self.unchanged():
            return chunk.items(plans, embeddings)

    def check_videos(self, regimes: Collection[str] | None = None, items: Iterable[Item] | None = None) -> None:
        """Before long work, refuse a video that is missing or is not the one that the digest stands for.

        It checks the videos of ``items``, or else those of ``regimes``, or else all.
        """
        items = self.items(regimes, embeddings=False) if items is None else items
        videos = {item.video_path: item.id for item in items if item.video_path}
        for path, item_id in progress_bar("Checking", len(videos), "videos", videos.items()):
            with self.unchanged(), at(f"Item {item_id!r}"):
                if path in self._hashes:
                    check_file(self.root, path, self._hashes[path])
                elif not (self.root / path).is_file():
                    raise TempRelError(f"{self.root / path}: no such file. Check its video_path.")


@dataclass(frozen=True, slots=True)
class Dataset:
    """A dataset's folder. For one on the Hub, ``download`` brings the named files into that folder."""

    name: str
    root: Path
    manifest: Manifest
    download: Callable[[Collection[str]], None] | None = None

    def fetch(self, paths: Collection[str]) -> None:
        """Make sure that files are on this machine."""
        if self.download:
            self.download(paths)

    def table(self, tier: str | None, split: str | None) -> SplitTable:
        """The table asked for. By default the split is ``test``, and the tier is the first that has the split."""
        split = split or "test"
        tier = tier or next((t.tier for t in self.manifest.tables if t.split == split), self.manifest.tiers[0])
        if tier not in TIERS:
            raise unknown_name("tier", tier, self.manifest.tiers)
        if tier not in self.manifest.tiers:
            remedy = " Add it with temprel score." if tier == "measured" else ""
            raise TempRelError(f"{self.name} has no tier {tier!r}, only {', '.join(self.manifest.tiers)}.{remedy}")
        for table in self.manifest.tables:
            if (table.tier, table.split) == (tier, split):
                return table
        splits = ", ".join(self.manifest.splits(tier))
        raise TempRelError(f"The tier {tier} of {self.name} has no split {split!r}, only {splits}.")

    def source(self, table: SplitTable, *, fetch_videos: bool = True) -> Source:
        """Open a table after checking its hashes, so that a result's digest is that of the data read."""
        manifest = self.manifest
        self.fetch(manifest.paths_for(table) if fetch_videos else table.paths)
        root = self.root.resolve()
        files = [root / path for path in (MANIFEST, *table.paths)]
        watch = Watch(self.root, files, partial(_table_is_same, root, table, manifest.digest(table)))
        for path in table.paths:
            check_file(self.root, path, manifest.files[path])
        scorer = (manifest.scorer, manifest.scorer_revision) if table.tier == "measured" else (None, None)
        versions = (FORMAT_VERSION, manifest.origin.generator_version)
        provenance = DataProvenance(self.name, manifest.digest(table), *versions, *scorer, manifest.origin.command)
        inputs = frozenset(table.inputs)
        if self.download and table.tier != "videos":
            inputs -= {"video_path"}
        read = partial(_table_chunks, root, table)
        counts = (table.items, dict(table.regimes))
        return Source(root, table.tier, table.split, *counts, inputs, provenance, read, watch, manifest.files)


def _table_is_same(root: Path, table: SplitTable, digest: str) -> bool:
    manifest = read_manifest(root)
    if table not in manifest.tables or manifest.digest(table) != digest:
        return False
    return all(FileHash.of(root / path) == manifest.files[path] for path in table.paths)


def _table_chunks(root: Path, table: SplitTable, regimes: Collection[str] | None) -> Iterator[Chunk]:
    for path in table.paths:
        yield from table_chunks(root, path, regimes, by_video=table.tier == "videos")


def open_dataset(data: str | Path) -> Dataset:
    """A dataset folder, or ``org/name[@tag]`` on the Hub, of which only the manifest is downloaded as yet."""
    path = Path(data)
    if path.is_dir():
        return Dataset(path.resolve().name, path, read_manifest(path))
    if path.exists():
        raise TempRelError(f"{data} is a file. Name a dataset's folder.")
    name = _HUB_NAME.fullmatch(data) if isinstance(data, str) else None
    # A mistyped local path is never sent to the Hub as if it were a repository's name.
    if name and (name["tag"] or not (path.parent.is_dir() or path.suffix in (".jsonl", ".json", ".csv"))):
        from temprel.splits.hub.download import find_release

        release = find_release(name["repo"], name["tag"])
        return Dataset(release.name, release.root, read_manifest(release.root), release.download)
    remedy = "Check the path" + ("." if path.suffix else f", or make a dataset with: temprel generate --out {data}")
    hub_hint = f"\nFor a dataset on the Hub, name its tag: {data}@v1.0.0" if name and not path.suffix else ""
    raise TempRelError(f"{data}: no such file or folder. {remedy}{hub_hint}")


def _open_jsonl(path: Path) -> Source:
    digest = sha256_of(path)
    watch = Watch(path, [path.absolute()], partial(_file_is_same, path.absolute(), digest))
    census = check_jsonl(path)
    read = partial(line_chunks, path.resolve(), singly=_needs_videos(census))
    counts = (census.items, census.regimes, census.inputs)
    return Source(path.absolute().parent, None, None, *counts, DataProvenance(path.name, digest), read, watch)


def _open_items(given: Iterable[object]) -> Source:
    items, digest = copy_items(given)
    census = check_together(NAME, ((f"position {position}", item) for position, item in enumerate(items)))
    read = partial(item_chunks, items, singly=_needs_videos(census))
    counts = (census.items, census.regimes, census.inputs)
    return Source(Path.cwd(), None, None, *counts, DataProvenance(NAME, digest), read)


def _needs_videos(census: Census) -> bool:
    return "video_path" in census.inputs and not census.inputs.intersection(CURVES)


def _file_is_same(path: Path, digest: str) -> bool:
    return sha256_of(path) == digest


def open_source(data: Data, *, tier: str | None = None, split: str | None = None) -> Source:
    """Open items for reading.

    Args:
        data: A dataset folder, ``org/name[@tag]`` on the Hub (by default its newest tag), a JSONL file, or
            ``Item``s or dicts with their fields, whose ``video_path`` is relative to the working folder.
            A ``Source`` is returned as it is.
        tier: By default ``signals`` where there is one. From the Hub, only this tier and split are downloaded.
        split: By default ``test``.
    """
    if isinstance(data, Source):
        if tier not in (None, data.tier) or split not in (None, data.split):
            raise TempRelError(f"{data.provenance.name} is already open at another tier or split. Open it again.")
        return data
    if isinstance(data, str | PathLike) and not Path(data).is_file():
        dataset = open_dataset(data)
        return dataset.source(dataset.table(tier, split))
    if isinstance(data, Mapping) or not isinstance(data, PathLike | Iterable):
        raise TempRelError(
            f"data is a {type(data).__name__}. Give a folder, org/name, a JSONL file or a list of items."
        )
    if tier or split:
        raise TempRelError("Only a dataset has tiers and splits, not a file or a list of items. Leave both out.")
    return _open_jsonl(Path(data)) if isinstance(data, str | PathLike) else _open_items(data)


def find_item(data: Data, id: str, tier: str | None = None) -> tuple[Source, Item]:
    """The item with an id, with its plan, from any split. Without ``tier``, the first tier that has it."""
    id = label("id", id)
    if not isinstance(data, str | PathLike) or Path(data).is_file():
        source = open_source(data, tier=tier)
        if found := next((item for item in source.items(plans=True) if item.id == id), None):
            return source, found
    else:
        dataset = open_dataset(data)
        tiers = [tier] if tier else dataset.manifest.tiers
        tables = [dataset.table(name, split) for name in tiers for split in dataset.manifest.splits(name) or [None]]
        for table in tables:
            dataset.fetch(table.paths)
            for path in table.paths:
                if row := find_row(dataset.root, path, id):
                    (item,) = row.items(plans=True)
                    dataset.fetch([item.video_path] if item.video_path else [])
                    return dataset.source(table, fetch_videos=False), item
        source = dataset.source(tables[0], fetch_videos=False)
    raise TempRelError(
        f"{source.provenance.name} has no item {id!r}{f' in the tier {tier}' if tier else ''}.\n"
        f"Ids look like {next(source.items()).id!r}; board.ids() (temprel eval --per-item FILE) lists them."
    )
