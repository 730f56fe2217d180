"""Where each file of a dataset lies, and the rule that none lies outside its folder."""

import re
from pathlib import Path, PurePosixPath

from temprel.errors import TempRelError

MANIFEST = "manifest.json"
CARD = "README.md"
# In the order of preference for a default: tiers with stored curves come first.
TIERS = ("signals", "imported", "measured", "videos")
SPLITS = ("test", "validation", "train")
HUB_REPO = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)

_VIDEOS_PER_FOLDER = 1000
_PLAIN_PATH = re.compile(r"(?:[\w-][\w.-]*/)*[\w-][\w.-]*", re.ASCII)


def shard_path(tier: str, split: str, index: int | None, digest: str) -> str:
    """A table's path, or without ``index`` the pattern for all of its split.

    The digest in the name keeps ``datasets`` from serving the cached rows of an earlier dataset. The videos tier has
    the one table, with the fixed name that ``datasets`` looks for beside videos.
    """
    if tier == "videos":
        return f"videos/{split}/metadata.parquet"
    return f"{tier}/{split}-{'*' if index is None else f'{index:05d}'}-{digest[:12]}.parquet"


def video_path(split: str, index: int, name: str) -> str:
    """The path of a split's ``index``-th video."""
    return f"videos/{split}/{index // _VIDEOS_PER_FOLDER:03d}/{name}"


def preview_path(split: str) -> str:
    """The path of the clips for the Hub's viewer."""
    return f"preview/{split}.parquet"


def is_video(path: str) -> bool:
    """Whether a manifest's path is that of a video."""
    return path.startswith("videos/") and PurePosixPath(path).suffix != ".parquet"


def inside(folder: Path, path: str) -> Path:
    """``folder / path``, refused if it leads out of the folder, by its name or through a link."""
    root = folder.resolve()
    # In the Hub client's cache, every file of a snapshot is a link to a blob that the client put elsewhere.
    in_hub_cache = root.parent.name == "snapshots" and root.parent.parent.name.startswith("datasets--")
    if not _PLAIN_PATH.fullmatch(path) or not (in_hub_cache or (root / path).resolve().is_relative_to(root)):
        raise TempRelError(f"{folder}: {path!r} points outside the dataset's folder. Get a sound copy of the dataset.")
    return folder / path
