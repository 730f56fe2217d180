"""``import_dataset``: another benchmark's files as a dataset folder."""

import json
import math
import re
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import replace
from pathlib import Path

from temprel.arguments import several
from temprel.errors import TempRelError, unknown_name
from temprel.files import atomic_path, sha256_of
from temprel.interop.importers.aks import read_aks
from temprel.interop.importers.anomalies import read_ucf_crime, read_xd_violence
from temprel.interop.importers.intervals import read_csv, read_kfs_bench
from temprel.interop.importers.qvhighlights import read_qvhighlights
from temprel.interop.importers.request import Imported, ImportRequest
from temprel.interop.importers.videos import find_videos, with_video_ids
from temprel.limits import MAX_ITEMS, check_limit
from temprel.progress import progress_bar
from temprel.splits import layout
from temprel.splits.assembly import Assembly, write_shard
from temprel.splits.folder import describe_table, open_draft
from temprel.splits.item import Item
from temprel.splits.manifest import FileHash, Manifest, Origin
from temprel.splits.source import Dataset, open_source
from temprel.splits.tables import table_schema

IMPORTERS: Mapping[str, Callable[[ImportRequest], Imported]] = {
    "kfs-bench": read_kfs_bench,
    "qvhighlights": read_qvhighlights,
    "ucf-crime": read_ucf_crime,
    "xd-violence": read_xd_violence,
    "aks": read_aks,
    "csv": read_csv,
}
_COUNT_FRAMES = ("ucf-crime", "xd-violence", "aks")


def import_dataset(
    format: str,
    files: str | Path | Iterable[str | Path],
    out: str | Path,
    *,
    videos: str | Path | None = None,
    fps: float | None = None,
    evidence: str | Path | None = None,
    split: str = "test",
    overwrite: bool = False,
) -> Manifest:
    """Read another benchmark's files into a dataset folder.

    Items whose videos are found make the tier ``videos``. The tier ``imported`` holds all items as they were read,
    unless every video was found and there are no curves.

    Args:
        format: One of ``IMPORTERS``.
        files: The benchmark's files.
        out: A folder that is new, empty or holds a dataset.
        videos: A folder to search for the items' videos. A ``csv`` file's paths are also tried beside that file.
        fps: The videos' own frame rate, for formats that count frames.
        evidence: For ``aks``, a dataset or JSONL file to take the evidence from, by id.
        split: The split to put the items in. The others of an earlier import of this format stay.
        overwrite: Allow replacing that split with other items, or another dataset as a whole.

    Returns:
        The new dataset's manifest.
    """
    request = ImportRequest(tuple(map(Path, several(files))), fps, evidence, None if videos is None else Path(videos))
    _check_options(format, request, split)
    imported = IMPORTERS[format](request)
    items = list(imported.items.values())
    if not items:
        raise TempRelError(f"{', '.join(map(str, request.files))}: no items. Check that the format is {format}.")
    check_limit("The number of items", len(items), MAX_ITEMS, "Import fewer files at a time.")
    names = list(dict.fromkeys(item.video_path for item in items if item.video_path))
    bases = [path.parent for path in request.files] if format == "csv" else []
    found = imported.videos or find_videos(names, bases, request.videos)
    origin = _origin(format, request, split, video_bytes=sum(file.stat().st_size for file in set(found.values())))
    with open_draft(Path(out), "dataset", origin.settings) as draft:
        distinct = dict.fromkeys(found.values())
        hashes = {file: FileHash.of(file) for file in progress_bar("Reading videos", len(distinct), "videos", distinct)}
        losses = _losses(draft.previous, origin, split, set(hashes.values())) if draft.previous else []
        draft.accept_losses(losses, overwrite=overwrite)
        kept = (
            _without(draft.previous, split)
            if draft.previous and draft.previous.origin.imported_from == format
            else None
        )
        assembly = Assembly(draft, list(kept.tables), dict(kept.files)) if kept else Assembly(draft)
        items = with_video_ids(items, found)
        if kept:
            items = _kept_apart(items, found, hashes, split, Dataset(str(out), Path(out), kept))
        _add_tiers(assembly, items, found, hashes, split)
        if imported.picks_s:
            lines = (json.dumps({"id": key, "picks_s": picks_s}) + "\n" for key, picks_s in imported.picks_s.items())
            assembly.add_text(_predictions_path(format, split), "".join(lines))
        settings = {**(kept.settings if kept else {}), **origin.settings}
        origin = replace(origin, command="\n".join(each["command"] for each in settings.values()), settings=settings)
        scorer = (kept.scorer, kept.scorer_revision) if kept and "measured" in kept.tiers else (None, None)
        return assembly.commit(origin, *scorer)


def _predictions_path(format: str | None, split: str) -> str:
    return f"predictions/{format}{'' if split == 'test' else f'-{split}'}.jsonl"


def _losses(previous: Manifest, origin: Origin, split: str, videos: Set[FileHash]) -> list[str]:
    """What importing a split would destroy, other than the result of this same import."""
    lost = list(previous.tables)
    if previous.origin.imported_from == origin.imported_from:
        same_videos = all(previous.files[path] in videos for path in previous.videos(split))
        repeated = same_videos and previous.settings.get(split) == origin.settings[split]
        lost = [table for table in lost if table.split == split and (table.tier == "measured" or not repeated)]
    return [describe_table(previous, table) for table in lost]


def _without(manifest: Manifest, split: str) -> Manifest:
    """An imported dataset less one split."""
    gone = {path for table in manifest.tables if table.split == split for path in table.paths}
    gone |= {
        *manifest.videos(split),
        layout.preview_path(split),
        _predictions_path(manifest.origin.imported_from, split),
    }
    return replace(
        manifest,
        tables=tuple(table for table in manifest.tables if table.split != split),
        files={path: file for path, file in manifest.files.items() if path not in gone},
    )


def _kept_apart(
    items: Sequence[Item], found: Mapping[str, Path], hashes: Mapping[Path, FileHash], split: str, others: Dataset
) -> list[Item]:
    """Refuse an item or a video that another split has, since tuning on one split would then leak into the other.

    Videos that were found are compared by content, so a mere namesake gets the split added to its id.
    """
    manifest = others.manifest
    split_of = {("file", manifest.files[path].sha256): at for at in layout.SPLITS for path in manifest.videos(at)}
    for table in manifest.tables:
        for other in others.source(table).items():
            split_of |= {("id", other.id): table.split, ("video", other.video_id or ""): table.split}
    apart = []
    for item in items:
        file = found.get(item.video_path or "")
        sha256 = hashes[file].sha256 if file else None
        video = ("file", sha256) if sha256 else ("video", item.video_id) if item.video_id else None
        for key, what in ((("id", item.id), f"id {item.id!r}"), (video, f"video {item.video_id!r}")):
            if key in split_of:
                raise TempRelError(
                    f"{others.name}: the {what} is in the split {split_of[key]} already, and none may be in two.\n"
                    "Rename or remove it, or import into another folder."
                )
        is_namesake = ("video", item.video_id) in split_of
        apart.append(replace(item, video_id=f"{item.video_id}~{split}") if is_namesake else item)
    return apart


def _check_options(format: str, request: ImportRequest, split: str) -> None:
    if format not in IMPORTERS:
        raise unknown_name("format", format, IMPORTERS)
    if split not in layout.SPLITS:
        raise unknown_name("split", split, layout.SPLITS)
    if request.fps is not None and format not in _COUNT_FRAMES:
        raise TempRelError(f"{format} gives times in seconds, so fps has no use. Leave it out.")
    if request.fps is not None and not 0 < request.fps < math.inf:
        raise TempRelError(f"fps is {request.fps:g}. Give the videos' frame rate, such as 29.97.")
    if request.evidence is not None and format != "aks":
        raise TempRelError(f"{format} holds its own evidence, so no other can be added. Leave it out.")
    if request.videos is not None and not request.videos.is_dir():
        raise TempRelError(f"{request.videos}: no such folder. Name the folder that holds the videos.")


def _origin(format: str, request: ImportRequest, split: str, *, video_bytes: int) -> Origin:
    evidence = None if request.evidence is None else open_source(request.evidence).provenance.digest
    words = [
        f"temprel import {format} FILE... --out DIR",
        *(["--videos VIDEOS"] if video_bytes else []),
        *([f"--fps {request.fps}"] if request.fps else []),
        *(["--evidence DATA"] if evidence else []),
        *([f"--split {split}"] if split != "test" else []),
    ]
    command, hashes = " ".join(words), [sha256_of(path) for path in request.files]
    settings = {"command": command, "sha256": hashes, "evidence": evidence, "video_bytes": video_bytes}
    return Origin(command, {split: settings}, imported_from=format)


def _add_tiers(
    assembly: Assembly, items: Sequence[Item], found: Mapping[str, Path], hashes: Mapping[Path, FileHash], split: str
) -> None:
    work = assembly.draft.work
    factor_types: dict[str, type] = {name: type(value) for item in items for name, value in item.factors.items()}
    paths = {}
    for index, file in enumerate(progress_bar("Adding videos", None, "videos", hashes)):
        name = re.sub(r"[^A-Za-z0-9_.-]+", "_", f"{index:05d}-{file.stem[:100]}{file.suffix.lower()}")
        paths[file] = layout.video_path(split, index, name)
        _link_or_copy(file, work / paths[file])
        assembly.add_file(paths[file], work / paths[file], hashes[file])
    with_video = [
        replace(item, video_path=paths[found[name]]) for item in items if (name := item.video_path or "") in found
    ]
    if with_video:
        assembly.add_videos(
            split,
            (replace(item, fps=None, relevance=None) for item in with_video),
            table_schema("videos", factor_types),
        )
    if len(with_video) < len(items) or any(item.relevance is not None for item in items):
        unlinked = (replace(item, video_path=None) for item in items)
        shard = write_shard(work / "imported.parquet", unlinked, table_schema("imported", factor_types))
        assembly.add_shard("imported", split, shard)


def _link_or_copy(source: Path, target: Path) -> None:
    with atomic_path(target) as partial:
        try:
            partial.hardlink_to(source)
        except OSError:
            shutil.copyfile(source, partial)
