"""``import_dataset``: another benchmark's files as a dataset folder."""

import json
import math
import re
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from temprel.arguments import several
from temprel.errors import TempRelError, unknown_name
from temprel.files import VIDEO_SUFFIXES, atomic_path, sha256_of
from temprel.limits import MAX_ITEMS, check_limit
from temprel.progress import notice, progress_bar
from temprel.splits import layout
from temprel.splits.assembly import Assembly, write_shard
from temprel.splits.folder import open_draft
from temprel.splits.importers.aks import read_aks
from temprel.splits.importers.anomalies import read_ucf_crime, read_xd_violence
from temprel.splits.importers.intervals import read_csv, read_kfs_bench
from temprel.splits.importers.qvhighlights import read_qvhighlights
from temprel.splits.importers.request import Imported, Request, video_stem
from temprel.splits.item import Item
from temprel.splits.manifest import Manifest, Origin
from temprel.splits.source import open_source
from temprel.splits.tables import table_schema

FORMATS: Mapping[str, Callable[[Request], Imported]] = {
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
        format: One of ``FORMATS``.
        files: The benchmark's files.
        out: A folder that is new, empty or holds a dataset.
        videos: A folder to search for the items' videos. A ``csv`` file's paths are also tried beside that file.
        fps: The videos' own frame rate, for formats that count frames.
        evidence: For ``aks``, a dataset or JSONL file to take the evidence from, by id.
        split: The split to put the items in.
        overwrite: Allow replacing a dataset other than this same import.

    Returns:
        The new dataset's manifest.
    """
    request = Request(tuple(map(Path, several(files))), fps, evidence)
    _check_options(format, request, videos, split)
    imported = FORMATS[format](request)
    items = list(imported.items.values())
    if not items:
        raise TempRelError(f"{', '.join(map(str, request.files))}: no items. Check that the format is {format}.")
    check_limit("The number of items", len(items), MAX_ITEMS, "Import fewer files at a time.")
    names = list(dict.fromkeys(item.video_path for item in items if item.video_path))
    bases = [path.parent for path in request.files] if format == "csv" else []
    found = _find_videos(names, bases, Path(videos) if videos is not None else None)
    origin = _origin(format, request, split, video_bytes=sum(file.stat().st_size for file in set(found.values())))
    with open_draft(Path(out), "dataset", origin.settings) as draft:
        previous = draft.previous
        differs = previous and (previous.settings != origin.settings or "measured" in previous.tiers)
        if (differs or draft.rivals()) and not overwrite:
            raise TempRelError(f"{out} holds another dataset, which would be lost. Use another --out, or --overwrite.")
        draft.discard_rivals()
        assembly = Assembly(draft)
        _add_tiers(assembly, items, found, split)
        if imported.picks_s:
            lines = (json.dumps({"id": key, "picks_s": picks_s}) + "\n" for key, picks_s in imported.picks_s.items())
            assembly.add_text(f"predictions/{format}.jsonl", "".join(lines))
        return assembly.commit(origin)


def _check_options(format: str, request: Request, videos: str | Path | None, split: str) -> None:
    if format not in FORMATS:
        raise unknown_name("format", format, FORMATS)
    if split not in layout.SPLITS:
        raise unknown_name("split", split, layout.SPLITS)
    if request.fps is not None and format not in _COUNT_FRAMES:
        raise TempRelError(f"{format} gives times in seconds, so --fps has no use. Leave it out.")
    if request.fps is not None and not 0 < request.fps < math.inf:
        raise TempRelError(f"--fps is {request.fps:g}. Give the videos' frame rate, such as 29.97.")
    if request.evidence is not None and format != "aks":
        raise TempRelError(f"{format} holds its own evidence, so --evidence has no use. Leave it out.")
    if videos is not None and not Path(videos).is_dir():
        raise TempRelError(f"{videos}: no such folder. --videos takes a folder of videos.")


def _origin(format: str, request: Request, split: str, *, video_bytes: int) -> Origin:
    evidence = None if request.evidence is None else open_source(request.evidence).provenance.digest
    words = [
        f"temprel import {format} FILE... --out DIR",
        *(["--videos VIDEOS"] if video_bytes else []),
        *([f"--fps {request.fps}"] if request.fps else []),
        *(["--evidence DATA"] if evidence else []),
        *([f"--split {split}"] if split != "test" else []),
    ]
    settings = {"sha256": [sha256_of(path) for path in request.files], "fps": request.fps, "split": split}
    return Origin(" ".join(words), settings | {"evidence": evidence, "video_bytes": video_bytes}, imported_from=format)


def _find_videos(names: Sequence[str], bases: Sequence[Path], folder: Path | None) -> dict[str, Path]:
    """Each name's file: at that path under ``folder`` or ``bases``, or else the only one so called in ``folder``."""
    by_stem: dict[str, list[Path]] = defaultdict(list)
    for path in sorted(folder.rglob("*")) if folder else ():
        if _is_video(path):
            by_stem[path.stem].append(path)
    found = {}
    for name in names:
        paths = (base / PureWindowsPath(name).as_posix() for base in [*([folder] if folder else []), *bases])
        matches = list(filter(_is_video, paths))[:1] or by_stem[video_stem(name)]
        if len(matches) > 1:
            raise TempRelError(f"Both {matches[0]} and {matches[1]} may be the video {name}. Move one out of {folder}.")
        if matches:
            found[name] = matches[0].resolve()
    if folder and not found:
        wanted = f"such as {names[0]}" if names else "because this format's files name no videos"
        raise TempRelError(f"{folder} holds none of the items' videos, {wanted}. Check --videos, or leave it out.")
    if (missing := [name for name in names if name not in found]) and (folder or bases):
        notice(f"{len(missing):,} of {len(names):,} videos were not found, such as {missing[0]}; see --videos.")
    return found


def _is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES and path.is_file()


def _add_tiers(assembly: Assembly, items: Sequence[Item], found: Mapping[str, Path], split: str) -> None:
    work = assembly.draft.work
    factor_types: dict[str, type] = {name: type(value) for item in items for name, value in item.factors.items()}
    paths = {}
    for index, file in enumerate(progress_bar("Adding videos", None, "videos", dict.fromkeys(found.values()))):
        name = re.sub(r"[^A-Za-z0-9_.-]+", "_", f"{index:05d}-{file.stem[:100]}{file.suffix.lower()}")
        paths[file] = layout.video_path(split, index, name)
        _link_or_copy(file, work / paths[file])
        assembly.add_file(paths[file], work / paths[file])
    video_ids = _video_ids(items, found)
    labelled = [replace(item, video_id=video_ids.get(item.video_path or "")) for item in items]
    with_video = [
        replace(item, video_path=paths[found[name]]) for item in labelled if (name := item.video_path or "") in found
    ]
    if with_video:
        assembly.add_videos(
            split, (replace(item, fps=None) for item in with_video), table_schema("videos", factor_types)
        )
    if len(with_video) < len(items) or any(item.relevance is not None for item in items):
        unlinked = (replace(item, video_path=None) for item in labelled)
        shard = write_shard(work / "imported.parquet", unlinked, table_schema("imported", factor_types))
        assembly.add_shard("imported", split, shard)


def _video_ids(items: Iterable[Item], found: Mapping[str, Path]) -> dict[str, str]:
    """An id for each video's name. It holds no folder, and two videos of one name stay apart."""
    ids: dict[str, str] = {}
    namesakes: dict[str, dict[str | Path, int]] = defaultdict(dict)
    for name in (item.video_path for item in items if item.video_path):
        stem = video_stem(name)
        number = namesakes[stem].setdefault(found.get(name, name), len(namesakes[stem]))
        ids[name] = f"{stem}~{number + 1}" if number else stem
    return ids


def _link_or_copy(source: Path, target: Path) -> None:
    with atomic_path(target) as partial:
        try:
            partial.hardlink_to(source)
        except OSError:
            shutil.copyfile(source, partial)
