"""Adding the tier ``measured`` to a dataset."""

from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain
from pathlib import Path

from temprel.errors import TempRelError
from temprel.splits.assembly import Assembly, write_shard
from temprel.splits.checks import check_item
from temprel.splits.folder import describe_table, open_draft
from temprel.splits.item import Item
from temprel.splits.manifest import Manifest, read_manifest
from temprel.splits.records import at
from temprel.splits.source import Dataset, Source
from temprel.splits.tables import array_bytes, factor_types_of, table_schema

_SHARD_BYTES = 256_000_000


def replace_measured(
    folder: str | Path,
    measure: Callable[[Source], Iterable[Item]],
    *,
    scorer: str,
    scorer_revision: str | None,
    splits: Collection[str] = (),
    overwrite: bool = False,
) -> Manifest:
    """Add or replace the tier ``measured``. If anything fails, the dataset stays as it was.

    Args:
        folder: A dataset with the tier ``videos``. It is locked meanwhile.
        measure: Called with each split of ``videos``. It yields that split's items (read with ``plans=True``), in
            order, with ``fps``, curves and embeddings filled in. They are written as they come.
        scorer: The model's name. It is published with the dataset, so it must not be a local path.
        scorer_revision: The revision of its weights.
        splits: The splits to measure; by default all. Others stay, which needs their scorer to be this one.
        overwrite: Allow losing what another scorer measured.
    """
    folder = Path(folder)
    if "videos" not in read_manifest(folder).tiers:
        raise TempRelError(f"{folder} has no tier 'videos' to score. Generate it, or import with videos.")
    with open_draft(folder, "measured", None) as draft:
        previous = read_manifest(folder)
        dataset = Dataset(folder.resolve().name, folder, previous)
        tables = {split: dataset.table("videos", split) for split in splits or previous.splits("videos")}
        others = [split for split in previous.splits("measured") if split not in tables]
        new_scorer = (previous.scorer, previous.scorer_revision) != (scorer, scorer_revision)
        if others and new_scorer:
            raise TempRelError(
                f"The split {others[0]} was measured by {previous.scorer} at {previous.scorer_revision}, and a tier "
                "has one scorer. Name no split, so that all of them are measured again."
            )
        lost = [describe_table(previous, table) for table in previous.tables if new_scorer and table.tier == "measured"]
        draft.accept_losses(lost, overwrite=overwrite)
        assembly = Assembly(draft, list(previous.tables), dict(previous.files))
        for split, table in tables.items():
            assembly.remove("measured", split)
            source = dataset.source(table)
            schema = table_schema("measured", factor_types_of(folder / table.paths[0]))
            for index, items in enumerate(_shards(_checked(source, measure(source)))):
                file = draft.work / f"{split}-{index}.parquet"
                assembly.add_shard("measured", split, write_shard(file, items, schema))
        return assembly.commit(previous.origin, scorer, scorer_revision)


def _checked(source: Source, measured: Iterable[Item]) -> Iterator[Item]:
    for original, item in zip(source.items(), measured, strict=True):
        with at(f"item {original.id!r}"):
            if item.id != original.id:
                raise TempRelError(f"{item.id!r} was measured in its place. Keep the items in order.")
            check_item(item)
        yield item


def _shards(items: Iterator[Item]) -> Iterator[Iterator[Item]]:
    def shard(first: Item) -> Iterator[Item]:
        size_bytes = 0
        for item in chain([first], items):
            yield item
            size_bytes += array_bytes(item)
            if size_bytes > _SHARD_BYTES:
                return

    return map(shard, items)
