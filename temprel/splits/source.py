"""Items to evaluate, from a dataset folder, the Hub or a JSONL file."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from temprel.arguments import several
from temprel.errors import TempRelError, unknown_name
from temprel.files import sha256_of
from temprel.progress import progress_bar
from temprel.splits.item import CURVES, Item
from temprel.splits.jsonl import LineChunk, check_jsonl, line_chunks
from temprel.splits.layout import HUB_REPO, MANIFEST, TIERS
from temprel.splits.manifest import FORMAT_VERSION, FileHash, Manifest, Table, check_file, read_manifest
from temprel.splits.records import at, label
from temprel.splits.tables import TableChunk, find_row, table_chunks

Chunk: TypeAlias = LineChunk | TableChunk

_HUB_NAME = re.compile(rf"(?P<repo>{HUB_REPO.pattern})(?:@(?P<tag>\w[\w.-]*))?", re.ASCII)


@dataclass(frozen=True, slots=True)
class Provenance:
    """Which data a result came from. ``name`` holds no local path, and ``digest`` covers the tier and split read."""

    name: str
    digest: str
    format_version: int | None = None
    generator_version: str | int | None = None
    scorer: str | None = None
    scorer_revision: str | None = None


class _Watch:
    """Notices when files that were checked are replaced. It costs a ``stat`` for each until one is touched."""

    def __init__(self, name: Path, files: Sequence[Path], is_same: Callable[[], bool]) -> None:
        self._name, self._files, self._is_same = name, files, is_same
        self._seen = self._stamps()

    def _stamps(self) -> list[tuple[int, int, int]]:
        return [
            (stat.st_ino, stat.st_size, stat.st_mtime_ns) for stat in map(Path.stat, filter(Path.exists, self._files))
        ]

    def check(self) -> None:
        """Raise if the content is no longer the same."""
        with suppress(OSError, TempRelError):
            if (stamps := self._stamps()) == self._seen or self._is_same():
                self._seen = stamps
                return
        raise TempRelError(f"{self._name} was replaced while it was being read. Let its writer finish, and run again.")


@dataclass(frozen=True, slots=True)
class Source:
    """One split of one tier, or one JSONL file. It holds no items, and reads them as they are asked for.

    Attributes:
        root: The folder that ``video_path`` is relative to.
        tier: None for a JSONL file, as is ``split``.
        count: The number of items.
        regime_counts: The number of items in each regime. Items without a regime are in none.
        inputs: The names in ``item.INPUTS`` that every item has.
    """

    root: Path
    tier: str | None
    split: str | None
    count: int
    regime_counts: dict[str, int]
    inputs: frozenset[str]
    provenance: Provenance
    _read: Callable[[Collection[str] | None], Iterator[Chunk]] = field(repr=False)
    _watch: _Watch | None = field(default=None, repr=False)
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
                raise TempRelError(f"The items of {self.provenance.name} have no regime. Leave out --regime {regime}.")
            if regime not in self.regimes:
                raise unknown_name("regime", regime, self.regimes)
        return self._watched(self._read(regimes or None))

    def _watched(self, chunks: Iterator[Chunk]) -> Iterator[Chunk]:
        with self.unchanged():
            yield from chunks

    @contextmanager
    def unchanged(self) -> Iterator[None]:
        """Refuse work that was done inside while the data was replaced, or name that as the cause of its failure.

        Put it around any work on ``chunks``, since those are read after they are handed out.
        """
        try:
            yield
        except Exception:
            if self._watch:
                self._watch.check()
            raise
        if self._watch:
            self._watch.check()

    def items(self, regimes: Collection[str] | None = None, plans: bool = False) -> Iterator[Item]:
        """The same items one by one. ``plan`` is read only if asked for."""
        return chain.from_iterable(self._items_of(chunk, plans) for chunk in self.chunks(regimes))

    def _items_of(self, chunk: Chunk, plans: bool) -> list[Item]:
        with self.unchanged():
            return chunk.items(plans)

    def check_videos(self, regimes: Collection[str] | None = None, items: Iterable[Item] | None = None) -> None:
        """Before long work, refuse a video that is missing or is not the one that the digest stands for.

        It checks the videos of ``items``, or else those of ``regimes``, or else all.
        """
        videos = {i.video_path: i.id for i in (self.items(regimes) if items is None else items) if i.video_path}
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

    def table(self, tier: str | None, split: str | None) -> Table:
        """The table asked for. By default the split is ``test``, and the tier is the first that has the split."""
        split = split or "test"
        tier = tier or next((t.tier for t in self.manifest.tables if t.split == split), self.manifest.tiers[0])
        if tier not in TIERS:
            raise unknown_name("tier", tier, self.manifest.tiers)
        if tier not in self.manifest.tiers:
            remedy = " Add it with temprel score." if tier == "measured" else " Choose with --tier."
            raise TempRelError(f"{self.name} has no tier {tier!r}, only {', '.join(self.manifest.tiers)}.{remedy}")
        for table in self.manifest.tables:
            if (table.tier, table.split) == (tier, split):
                return table
        splits = ", ".join(self.manifest.splits(tier))
        raise TempRelError(
            f"The tier {tier} of {self.name} has no split {split!r}, only {splits}. Choose with --split."
        )

    def source(self, table: Table, *, fetch_videos: bool = True) -> Source:
        """Open a table after checking its hashes, so that a result's digest is that of the data read."""
        manifest = self.manifest
        self.fetch(manifest.paths_for(table) if fetch_videos else table.paths)
        root = self.root.resolve()
        files = [root / path for path in (MANIFEST, *table.paths)]
        watch = _Watch(self.root, files, partial(_table_is_same, root, table, manifest.digest(table)))
        for path in table.paths:
            check_file(self.root, path, manifest.files[path])
        scorer = (manifest.scorer, manifest.scorer_revision) if table.tier == "measured" else (None, None)
        versions = (FORMAT_VERSION, manifest.origin.generator_version)
        provenance = Provenance(self.name, manifest.digest(table), *versions, *scorer)
        inputs = frozenset(table.inputs)
        if self.download and table.tier != "videos":
            inputs -= {"video_path"}
        read = partial(_table_chunks, root, table)
        counts = (table.items, dict(table.regimes))
        return Source(root, table.tier, table.split, *counts, inputs, provenance, read, watch, manifest.files)


def _table_is_same(root: Path, table: Table, digest: str) -> bool:
    manifest = read_manifest(root)
    if table not in manifest.tables or manifest.digest(table) != digest:
        return False
    return all(FileHash.of(root / path) == manifest.files[path] for path in table.paths)


def _table_chunks(root: Path, table: Table, regimes: Collection[str] | None) -> Iterator[Chunk]:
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


def _open_jsonl(path: Path, tier: str | None, split: str | None) -> Source:
    if tier or split:
        raise TempRelError(f"{path} is a file of items, with no tiers or splits. Leave out --tier and --split.")
    digest = sha256_of(path)
    watch = _Watch(path, [path.absolute()], partial(_file_is_same, path.absolute(), digest))
    census = check_jsonl(path)
    singly = "video_path" in census.inputs and not census.inputs.intersection(CURVES)
    read = partial(line_chunks, path.resolve(), singly=singly)
    counts = (census.items, census.regimes, census.inputs)
    return Source(path.absolute().parent, None, None, *counts, Provenance(path.name, digest), read, watch)


def _file_is_same(path: Path, digest: str) -> bool:
    return sha256_of(path) == digest


def open_source(data: str | Path | Source, *, tier: str | None = None, split: str | None = None) -> Source:
    """Open items for reading.

    Args:
        data: A dataset folder, ``org/name[@tag]`` on the Hub (by default its newest tag), or a JSONL file.
            A ``Source`` is returned as it is.
        tier: By default ``signals`` where there is one. From the Hub, only this tier and split are downloaded.
        split: By default ``test``.
    """
    if isinstance(data, Source):
        if tier not in (None, data.tier) or split not in (None, data.split):
            raise TempRelError(f"{data.provenance.name} is already open at another tier or split. Open it again.")
        return data
    if not isinstance(data, str | PathLike):
        raise TempRelError(f"data is a {type(data).__name__}. Give a folder, org/name or a JSONL file of items.")
    if Path(data).is_file():
        return _open_jsonl(Path(data), tier, split)
    dataset = open_dataset(data)
    return dataset.source(dataset.table(tier, split))


def find_item(data: str | Path, id: str, tier: str | None = None) -> tuple[Source, Item]:
    """The item with an id, with its plan, from any split. Without ``tier``, the first tier that has it."""
    id = label("id", id)
    if Path(data).is_file():
        source = _open_jsonl(Path(data), tier, None)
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
        f"{data} has no item {id!r}{f' in the tier {tier}' if tier else ''}.\n"
        f"Ids look like {next(source.items()).id!r}; temprel eval --per-item FILE lists them."
    )
