"""``generate``: a recipe's items and videos, made in resumable pieces and put together as a dataset."""

import errno
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import count, islice
from pathlib import Path
from typing import Any

from temprel.errors import TempRelError
from temprel.files import atomic_path
from temprel.generators.plan import GENERATOR_VERSION
from temprel.generators.recipe import Part, Recipe, make_recipe
from temprel.generators.regime import Regime
from temprel.generators.views import signal_items, video_items
from temprel.parallel import run_tasks
from temprel.progress import notice, progress_bar
from temprel.splits import layout
from temprel.splits.assembly import Assembly, Shard, read_shard, write_shard
from temprel.splits.folder import Draft, describe_table, open_draft
from temprel.splits.item import Item
from temprel.splits.manifest import FileHash, Footage, Manifest, Origin
from temprel.splits.tables import table_schema

_PLANS_PER_SHARD = 125
# Starting a pool costs about what this much work does: seconds of video, counting 2 for each signal item.
_TINY_WORK_S = 1000
_RESUME = "Finished work is kept: run the same command again to resume."


@dataclass(frozen=True, slots=True)
class _Piece:
    """The unit of work and of resuming: one video, or one shard of signal items.

    Attributes:
        plans: Which of the part's plans it covers.
        position: Its place among the pieces of its tier and split.
    """

    part: Part
    plans: range
    position: int


@dataclass(frozen=True, slots=True)
class _Video:
    path: str
    hash: FileHash
    items: list[Item]


def generate(
    out: str | Path = "temprel-data",
    *,
    preset: str | None = None,
    seed: int | None = None,
    tiers: Sequence[str] = (),
    regimes: Sequence[str | Path | Regime[Any]] = (),
    splits: Sequence[str] = (),
    items: int | None = None,
    duration_s: float | str | None = None,
    settings: Mapping[str, object] | None = None,
    recipe: str | Path | None = None,
    footage: str | Path | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
) -> Manifest:
    """Build a dataset. An earlier one in ``out`` stays whole until this one is, and an interrupted run resumes.

    Args:
        out: A folder that is new, empty or holds a dataset. Files that TempRel did not make are never touched.
        preset: The sizes: ``smoke``, ``default`` or ``full``.
        seed: 0 by default.
        tiers: Among ``signals`` and ``videos``. All by default, as with ``regimes`` and ``splits``.
        regimes: Names, ``.py`` files that define a ``REGIME``, or ``Regime`` objects.
        items: Items for each tier, regime and split, in place of the preset's numbers.
        duration_s: The length of every item.
        settings: Factors by name, as ``--set`` takes them.
        recipe: A TOML file of the same choices. Arguments win over it.
        footage: A folder of your own videos, to use as backgrounds.
        workers: Local processes; one per core by default. The result does not depend on it.
        scheduler: The address of a Dask scheduler whose workers see ``out`` and ``footage`` at the same paths.
        overwrite: Allow deleting data in ``out`` that this run does not make again, or another unfinished run.

    Returns:
        The new dataset's manifest.
    """
    checked = make_recipe(preset, seed, tiers, regimes, splits, items, duration_s, settings, recipe, footage)
    origin = origin_of(checked)
    if workers is None and _is_tiny(checked):
        workers = 1
    with open_draft(Path(out), "dataset", [GENERATOR_VERSION, origin.settings]) as draft:
        if draft.recovered and draft.previous:
            return draft.previous
        draft.accept_losses(list(_losses(draft.previous, origin)) if draft.previous else [], overwrite=overwrite)
        if draft.resumed:
            notice(f"Resuming the unfinished run in {out}.")
        try:
            return _make_all(checked, draft, workers, scheduler).commit(origin)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise TempRelError(f"{out}: no room left to write. Free some disk space.\n{_RESUME}") from error
            raise


def origin_of(recipe: Recipe) -> Origin:
    """What the manifest records about a recipe."""
    sources = tuple(Footage(s.name, s.sha256, s.duration_s, s.split) for s in recipe.footage)
    return Origin(recipe.command(), recipe.describe(), GENERATOR_VERSION, footage=sources)


def _is_tiny(recipe: Recipe) -> bool:
    work_s = sum(
        _plan_count(part) * part.settings.duration_s.high if part.tier == "videos" else 2 * part.items
        for part in recipe.parts
    )
    return work_s <= _TINY_WORK_S


def _losses(previous: Manifest, origin: Origin) -> Iterator[str]:
    """The earlier dataset's items that a new one lacks. A part with more items starts with the same ones."""

    def parts(made: Origin) -> dict[str, Any]:
        """The parts, by all that decides their items but the number."""
        shared = [made.generator_version, made.settings.get("seed"), made.settings.get("footage")]
        return {
            json.dumps([shared, {**part, "items": None}], sort_keys=True): part
            for part in made.settings.get("parts", ())
        }

    new = parts(origin)
    remade = {
        (part["tier"], part["split"], part["regime"])
        for key, part in parts(previous.origin).items()
        if key in new and new[key]["items"] >= part["items"]
    }
    for table in previous.tables:
        lost = [regime for regime in table.regimes if (table.tier, table.split, regime) not in remade]
        if lost or not table.regimes:
            yield describe_table(previous, table, lost)


def _plan_count(part: Part) -> int:
    return -(-part.items // part.items_per_video)


def _pieces(parts: Iterable[Part]) -> Iterator[_Piece]:
    positions = count()
    for part in parts:
        plans, step = range(_plan_count(part)), 1 if part.tier == "videos" else _PLANS_PER_SHARD
        for start in plans[::step]:
            yield _Piece(part, plans[start : start + step], next(positions))


def _make_all(recipe: Recipe, draft: Draft, workers: int | None, scheduler: str | None) -> Assembly:
    # Videos go first, so that the short signal pieces fill the cores while the last videos finish.
    tables: dict[tuple[str, str], list[Part]] = {}
    for part in sorted(recipe.parts, key=lambda part: part.tier != "videos"):
        tables.setdefault((part.tier, part.split), []).append(part)
    pieces = (piece for parts in tables.values() for piece in _pieces(parts))
    assembly = Assembly(draft)
    made: Any = run_tasks(partial(_make, recipe, draft.work), pieces, workers=workers, scheduler=scheduler)
    with closing(made):
        for (tier, split), parts in tables.items():
            total = sum(1 for _ in _pieces(parts))
            with progress_bar(
                f"{tier} {split}", total, tier if tier == "videos" else "shards", islice(made, total)
            ) as bar:
                if tier == "videos":
                    assembly.add_videos(split, _gather(assembly, bar), table_schema(tier, recipe.factor_types))
                else:
                    for shard in bar:
                        assembly.add_shard(tier, split, shard)
    return assembly


def _gather(assembly: Assembly, videos: Iterable[_Video]) -> Iterator[Item]:
    for video in videos:
        assembly.add_file(video.path, assembly.draft.work / video.path, video.hash)
        yield from video.items


def _make(recipe: Recipe, work: Path, piece: _Piece) -> _Video | Shard:
    if not work.is_dir():
        raise TempRelError(
            f"A worker cannot see {work.parents[1]}. Put the dataset's folder on a file system that all workers share."
        )
    return _make_video(recipe, work, piece) if piece.part.tier == "videos" else _make_shard(recipe, work, piece)


def _make_video(recipe: Recipe, work: Path, piece: _Piece) -> _Video:
    # Imported here so that signals alone need no art and no encoder.
    from temprel.generators.video import render_video

    plan, items = video_items(recipe, piece.part, piece.plans.start)
    path = layout.video_path(piece.part.split, piece.position, f"{plan.video_id}.mp4")
    if not (work / path).exists():
        with atomic_path(work / path) as unfinished:
            render_video(plan, unfinished, recipe.footage)
    return _Video(path, FileHash.of(work / path), [replace(item, video_path=path) for item in items])


def _make_shard(recipe: Recipe, work: Path, piece: _Piece) -> Shard:
    part, each = piece.part, piece.part.items_per_video
    file = work / "signals" / f"{part.split}-{piece.position}.parquet"
    if file.exists():
        return read_shard(file)
    batches = (signal_items(recipe, part, plan * each, min((plan + 1) * each, part.items)) for plan in piece.plans)
    return write_shard(
        file, (item for batch in batches for item in batch), table_schema("signals", recipe.factor_types)
    )
