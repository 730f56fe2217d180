"""Matching the videos that imported items name with files."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from temprel.errors import TempRelError
from temprel.files import VIDEO_SUFFIXES
from temprel.interop.importers.request import video_stem
from temprel.progress import notice
from temprel.splits.item import Item


def find_videos(names: Sequence[str], bases: Sequence[Path], folder: Path | None) -> dict[str, Path]:
    """Each name's file: at that path under ``folder`` or ``bases``, or else the only one so called in ``folder``."""
    by_stem: dict[str, list[Path]] = defaultdict(list)
    for path in sorted(folder.rglob("*")) if folder else ():
        if _is_video(path):
            by_stem[path.stem].append(path)
    parts = {name: PureWindowsPath(name).parent.parts for name in names}
    homes: dict[str, set[tuple[str, ...]]] = defaultdict(set)
    for name in names:
        homes[video_stem(name)].add(parts[name])
    found = {}
    for name in names:
        paths = (base / PureWindowsPath(name).as_posix() for base in [*([folder] if folder else []), *bases])
        namesakes = by_stem[video_stem(name)]
        # Where the items themselves tell namesakes apart by folder, a file elsewhere may be the other video.
        if len(homes[video_stem(name)]) > 1:
            namesakes = [
                path for path in namesakes if parts[name] and path.parent.parts[-len(parts[name]) :] == parts[name]
            ]
        matches = list(filter(_is_video, paths))[:1] or namesakes
        if len(matches) > 1:
            raise TempRelError(f"Both {matches[0]} and {matches[1]} may be the video {name}. Move one out of {folder}.")
        if matches:
            found[name] = matches[0].resolve()
    if folder and not found:
        wanted = f"such as {names[0]}" if names else "because this format's files name no videos"
        raise TempRelError(f"{folder} holds none of the items' videos, {wanted}. Name another folder, or none.")
    if (missing := [name for name in names if name not in found]) and (folder or bases):
        notice(f"{len(missing):,} of {len(names):,} videos were not found, such as {missing[0]}.")
    return found


def _is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES and path.is_file()


def with_video_ids(items: Sequence[Item], found: Mapping[str, Path]) -> list[Item]:
    """The items, each with an id for its video. It holds no folder, and two videos of one name stay apart."""
    ids: dict[str, str] = {}
    namesakes: dict[str, dict[str | Path, int]] = defaultdict(dict)
    for name in (item.video_path for item in items if item.video_path):
        stem = video_stem(name)
        number = namesakes[stem].setdefault(found.get(name, name), len(namesakes[stem]))
        ids[name] = f"{stem}~{number + 1}" if number else stem
    return [replace(item, video_id=item.video_id or ids.get(item.video_path or "")) for item in items]
