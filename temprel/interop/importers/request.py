"""What every importer is given, and what it gives back."""

from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

from temprel.errors import TempRelError
from temprel.files import VIDEO_SUFFIXES
from temprel.splits.item import Item


@dataclass(frozen=True, slots=True)
class ImportRequest:
    """The files to read, with the arguments of ``import_dataset`` that a format may need."""

    files: tuple[Path, ...]
    fps: float | None = None
    evidence: str | Path | None = None
    videos: Path | None = None


@dataclass(slots=True)
class Imported:
    """Checked items in the source's order.

    Attributes:
        items: By id. An item's ``video_path`` is the video as the source names it, which need not exist.
        picks_s: The source's own picks by id, if it came with some.
        videos: The file of each ``video_path``, if the format had to look for them itself.
    """

    items: dict[str, Item] = field(default_factory=dict)
    picks_s: dict[str, list[float]] = field(default_factory=dict)
    videos: dict[str, Path] | None = None

    def add(self, item: Item) -> None:
        """Append an item whose id is new."""
        if self.items.setdefault(item.id, item) is not item:
            raise TempRelError(f"duplicate id {item.id!r}. Give each item once.")


def video_stem(name: str) -> str:
    """A video's name without its folders and suffix. Dots inside the name stay."""
    path = PureWindowsPath(name)
    return path.stem if path.suffix.lower() in VIDEO_SUFFIXES else path.name
