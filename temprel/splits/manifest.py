"""The manifest: what a dataset holds, how it was made, and each file's hash."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from temprel.errors import TempRelError
from temprel.files import sha256_of
from temprel.splits.layout import CARD, MANIFEST, SPLITS, TIERS, inside, is_video
from temprel.splits.records import at, read_json
from temprel.splits.schema import check_schema

FORMAT_VERSION = 1
REPAIR = "Download the dataset again, or rebuild it with the command in its manifest."


@dataclass(frozen=True, slots=True)
class FileHash:
    """What identifies a file's content."""

    sha256: str
    size_bytes: int

    @classmethod
    def of(cls, path: Path) -> "FileHash":
        """Hash a file."""
        return cls(sha256_of(path), path.stat().st_size)


@dataclass(frozen=True, slots=True)
class Footage:
    """One of a user's own videos behind the generated stories."""

    name: str
    sha256: str
    duration_s: float
    split: str


@dataclass(frozen=True, slots=True)
class Origin:
    """How a dataset was made. Nothing here names a local path."""

    command: str
    settings: Mapping[str, Any]
    generator_version: str | int | None = None
    imported_from: str | None = None
    footage: tuple[Footage, ...] = ()

    @property
    def holds_others_work(self) -> bool:
        """Whether the dataset holds material whose licence TempRel cannot know."""
        return bool(self.footage or self.imported_from)


@dataclass(frozen=True, slots=True)
class SplitTable:
    """One split of one tier. ``regimes`` counts its items, and ``inputs`` names the fields that all of them have."""

    tier: str
    split: str
    paths: tuple[str, ...]
    items: int
    regimes: Mapping[str, int]
    inputs: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Manifest:
    """The content of ``manifest.json``. ``files`` lists every other file that TempRel wrote in the folder."""

    origin: Origin
    tables: tuple[SplitTable, ...]
    files: Mapping[str, FileHash]
    scorer: str | None = None
    scorer_revision: str | None = None
    licence: str | None = None

    @property
    def settings(self) -> Mapping[str, Any]:
        """The generator's or importer's settings."""
        return self.origin.settings

    @property
    def tiers(self) -> tuple[str, ...]:
        """The tiers present, the default one first."""
        return tuple(tier for tier in TIERS if self.splits(tier))

    def splits(self, tier: str) -> tuple[str, ...]:
        """The splits of a tier."""
        present = {table.split for table in self.tables if table.tier == tier}
        return tuple(split for split in SPLITS if split in present)

    def videos(self, split: str | None = None) -> list[str]:
        """The paths of the videos of one split, or of all."""
        return [path for path in self.files if is_video(path) and split in (None, path.split("/")[1])]

    def paths_for(self, table: SplitTable) -> list[str]:
        """The files that evaluating a table reads."""
        return [*table.paths, *(self.videos(table.split) if table.tier == "videos" else ())]

    def digest(self, table: SplitTable | None = None) -> str:
        """A digest of one table's data, or of all data. The card and the schemas do not count."""
        data = (path for path in self.files if path != CARD and not path.startswith("schemas/"))
        return digest_of(self.files[path] for path in sorted(self.paths_for(table) if table else data))

    def summary(self) -> str:
        """A line for each tier, with its numbers of items."""
        lines = []
        for tier in self.tiers:
            counts = " + ".join(f"{table.items:,} {table.split}" for table in self.tables if table.tier == tier)
            videos = f" in {len(self.videos()):,} videos" if tier == "videos" else ""
            lines.append(f"  {tier:<9}{counts} items{videos}")
        return "\n".join(lines)

    def to_json(self) -> str:
        """The text of ``manifest.json``."""
        content = {"format": "temprel", "format_version": FORMAT_VERSION, **asdict(self)}
        content["files"] = dict(sorted(content["files"].items()))
        return json.dumps(content, indent=2) + "\n"


def digest_of(files: Iterable[FileHash]) -> str:
    """One SHA-256 for several files, in order."""
    return hashlib.sha256("".join(file.sha256 for file in files).encode()).hexdigest()


def parse_manifest(content: Any) -> Manifest:
    """Check and type the JSON value of a manifest."""
    if not isinstance(content, dict) or content.get("format") != "temprel":
        raise TempRelError("not the manifest of a TempRel dataset. Name another folder or repository.")
    version = content.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise TempRelError(
            f"the dataset has format version {version}, and this TempRel reads up to {FORMAT_VERSION}. Upgrade TempRel."
        )
    check_schema("manifest", content)
    origin = content["origin"]
    footage = tuple(Footage(s["name"], s["sha256"], s["duration_s"], s["split"]) for s in origin["footage"])
    manifest = Manifest(
        Origin(origin["command"], origin["settings"], origin["generator_version"], origin["imported_from"], footage),
        tuple(
            SplitTable(t["tier"], t["split"], tuple(t["paths"]), t["items"], t["regimes"], tuple(t["inputs"]))
            for t in content["tables"]
        ),
        {path: FileHash(file["sha256"], file["size_bytes"]) for path, file in content["files"].items()},
        content.get("scorer"),
        content.get("scorer_revision"),
        content.get("licence"),
    )
    if unlisted := {path for table in manifest.tables for path in table.paths} - manifest.files.keys():
        raise TempRelError(f"the table {min(unlisted)} has no hash. {REPAIR}")
    return manifest


def read_manifest(folder: str | Path) -> Manifest:
    """The checked manifest of a dataset folder."""
    path = Path(folder) / MANIFEST
    if not path.is_file():
        problem = f"holds no {MANIFEST}, so it is not a finished dataset" if path.parent.is_dir() else "is not a folder"
        raise TempRelError(f"{folder} {problem}. Check the path, or make one with: temprel generate --out {folder}")
    content = read_json(path)
    with at(str(path)):
        return parse_manifest(content)


def check_file(folder: Path, path: str, expected: FileHash) -> None:
    """Refuse a file that is missing, lies outside the folder or differs from its hash."""
    file = inside(folder, path)
    if not file.is_file():
        raise TempRelError(f"{file} is missing. {REPAIR}")
    if FileHash.of(file) != expected:
        raise TempRelError(f"{file} has changed: its SHA-256 is not the manifest's. {REPAIR}")
