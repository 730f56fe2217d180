"""A user's own videos as backgrounds: which file serves which split."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from temprel.errors import TempRelError
from temprel.files import sha256_of
from temprel.progress import notice, progress_bar
from temprel.splits.manifest import read_manifest

# Files are dealt in this order, over and over. It ignores which splits a run asks for, so that no run trains on
# what another tests on.
_DEAL = ("test", "validation", "train", "test")


@dataclass(frozen=True)
class FootageSource:
    """One source file. ``path`` is local, and is never stored."""

    name: str
    sha256: str
    duration_s: float
    split: str
    path: Path


def read_footage(folder: Path) -> tuple[FootageSource, ...]:
    """Give each video in a folder to one split, by its content: copies count once, and names do not matter."""
    from temprel.media.decode import find_videos, probe

    if not folder.is_dir():
        raise TempRelError(f"{folder}: no such folder. Footage is a folder of videos.")
    videos = find_videos([folder])
    generated = _generated_files({parent for path in videos for parent in path.resolve().parents})
    paths = [path for path in videos if path.resolve() not in generated]
    if not paths:
        raise TempRelError(f"{folder} holds only videos that TempRel generated. Use videos of your own as footage.")
    by_digest = {sha256_of(path): path for path in progress_bar("Reading footage", len(paths), "files", paths[::-1])}
    return tuple(
        FootageSource(path.name, digest, probe(path).duration_s or 0.0, _DEAL[turn % len(_DEAL)], path.resolve())
        for turn, (digest, path) in enumerate(sorted(by_digest.items()))
    )


def footage_for(folder: Path, splits: Sequence[str]) -> tuple[FootageSource, ...]:
    """The videos of a folder that serve these splits, of which each must get one."""
    sources = read_footage(folder)
    for split in splits:
        if all(source.split != split for source in sources):
            raise TempRelError(
                f"{folder}: {len(sources)} distinct video(s) leave none for the split {split}, and no file may serve "
                f"two splits.\nIt takes {_DEAL.index(split) + 1} or more. Add videos, or generate only the split test."
            )
    used = tuple(source for source in sources if source.split in splits)
    if kept := sorted({source.split for source in sources} - set(splits)):
        notice(
            f"{len(sources) - len(used)} of the {len(sources)} videos in {folder} are kept for {' and '.join(kept)}."
        )
    return used


def _generated_files(folders: Iterable[Path]) -> set[Path]:
    """The files of the generated datasets among some folders. As backgrounds, they would show unlabelled stories."""
    files: set[Path] = set()
    for folder in folders:
        with suppress(TempRelError, OSError):
            manifest = read_manifest(folder)
            if not manifest.origin.imported_from:
                files.update(folder / path for path in manifest.files)
    return files
