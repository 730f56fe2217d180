"""Nothing may be in two splits."""

import hashlib
from collections.abc import Iterable, Iterator

from temprel.auditing.checks import Check
from temprel.progress import progress_bar
from temprel.splits.source import Dataset


def overlap_checks(dataset: Dataset) -> list[Check]:
    """Compare splits by video id and plan in every tier, and by the content of video files and footage."""
    manifest = dataset.manifest
    files = ((manifest.files[path].sha256, path, path.split("/")[1]) for path in manifest.videos())
    footage = ((source.sha256, source.name, source.split) for source in manifest.origin.footage)
    return [
        Check.exact("plans in two splits", "all", _repeats(_plans(dataset))),
        Check.exact("video files in two splits", "all", _repeats([*files, *footage])),
    ]


def _plans(dataset: Dataset) -> Iterator[tuple[str, str, str]]:
    for table in dataset.manifest.tables:
        items = dataset.source(table, fetch_videos=False).items(plans=True)
        for item in progress_bar(f"Comparing {table.tier}/{table.split}", table.items, "items", items):
            video = item.video_id or item.id
            yield video, video, table.split
            if item.plan:
                yield hashlib.sha256(item.plan.encode()).hexdigest(), video, table.split


def _repeats(entries: Iterable[tuple[str, str, str]]) -> list[str]:
    """Of (identity, name, split), the names whose identity was first seen in another split."""
    first_split: dict[str, str] = {}
    return sorted({name for identity, name, split in entries if first_split.setdefault(identity, split) != split})
