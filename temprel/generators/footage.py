"""A user's own videos as backgrounds: which file serves which split."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from temprel.errors import TempRelError
from temprel.files import sha256_of
from temprel.progress import progress_bar

# Files are dealt to the splits in this order, over and over.
_DEAL = ("test", "validation", "train", "test", "train", "test", "train", "test")


@dataclass(frozen=True)
class FootageSource:
    """One source file. ``path`` is local, and is never stored."""

    name: str
    sha256: str
    duration_s: float
    split: str
    path: Path


def read_footage(folder: Path, splits: Sequence[str]) -> tuple[FootageSource, ...]:
    """Give each video in a folder to one of ``splits``, by its content: copies count once, and names do not matter."""
    from temprel.media.decode import find_videos, probe

    if not folder.is_dir():
        raise TempRelError(f"{folder}: no such folder. --footage takes a folder of videos.")
    paths = find_videos([folder])
    by_digest = {sha256_of(path): path for path in progress_bar("Reading footage", len(paths), "files", paths[::-1])}
    deal = [split for split in _DEAL if split in splits]
    return tuple(
        FootageSource(path.name, digest, probe(path).duration_s or 0.0, deal[turn % len(deal)], path.resolve())
        for turn, (digest, path) in enumerate(sorted(by_digest.items()))
    )
