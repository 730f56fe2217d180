"""Changing a dataset folder safely: one writer, work that survives a kill, and a switch from old to new.

New files are made in a hidden work folder, where a later run of the same job finds them. Once all are there, a
journal lists the renames and deletions that switch to them. The next writer finishes a journal that a kill left behind.
Only files that the folder's manifest lists are ever replaced or deleted.
"""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from temprel.errors import TempRelError
from temprel.files import PARTIAL_SUFFIX, atomic_path, sha256_of, write_text
from temprel.progress import notice
from temprel.splits.layout import CARD, MANIFEST, inside
from temprel.splits.manifest import Manifest, SplitTable, read_manifest

_LOCK = ".temprel.lock"
_WORK = ".temprel-work"
_JOURNAL = "switch.json"
# Written by the lock's holder alone, so the stray output of a killed run's workers never counts as a job.
_STARTED = ".started"


@dataclass(frozen=True, slots=True)
class Draft:
    """The next version of a dataset folder, while its lock is held.

    Attributes:
        work: Where to make new files, each through ``files.atomic_path``. A file that is already there was finished
            by an earlier run of the same job.
        previous: The dataset now in the folder.
        recovered: Whether an earlier run of this job was killed while switching, and is now complete.
    """

    folder: Path
    work: Path
    previous: Manifest | None
    recovered: bool

    @property
    def resumed(self) -> bool:
        """Whether the work folder holds finished files."""
        return _has_progress(self.work)

    def accept_losses(self, losses: Sequence[str], *, overwrite: bool) -> None:
        """Refuse a run that would destroy work, unless ``overwrite``. Call it before the work starts.

        Args:
            losses: The finished data that this run would not make again, a line for each part.
            overwrite: Go on, and discard the unfinished runs of this kind that have other settings.
        """
        kind = self.work.name.partition("-")[0]
        unfinished = [work for work in self.work.parent.glob(f"{kind}-*") if work != self.work and _has_progress(work)]
        losses = [*losses, *(["an unfinished run with other settings"] if unfinished else [])]
        if losses and not overwrite:
            listed = "".join(f"  {loss}\n" for loss in losses)
            raise TempRelError(
                f"This would delete from {self.folder}:\n{listed}"
                "Use another folder, or allow it with --overwrite (in Python, overwrite=True)."
            )
        for work in unfinished:
            shutil.rmtree(work)

    def commit(self, manifest: Manifest, staged: Mapping[str, Path]) -> None:
        """Switch to ``manifest``. ``staged`` maps its new paths to files under ``work``; other paths stay as is."""
        owned = {*self.previous.files, MANIFEST} if self.previous else set()
        for path in staged:
            target = inside(self.folder, path)
            blocked = any(parent.is_file() for parent in target.parents) or target.is_dir()
            if blocked or (path not in owned and os.path.lexists(target)):
                raise TempRelError(f"{target} is in the way, and TempRel did not make it. Move it and run again.")
        removals = sorted(owned - manifest.files.keys() - {MANIFEST})
        for path in removals:
            inside(self.folder, path)
        self._keep_edited_card()
        write_text(self.work / MANIFEST, manifest.to_json())
        # New names go first: they may need disk space, and the earlier dataset does not notice them.
        ordered = {path: staged[path] for path in sorted(staged, key=owned.__contains__)} | {
            MANIFEST: self.work / MANIFEST
        }
        moves = {path: file.relative_to(self.work).as_posix() for path, file in ordered.items()}
        write_text(self.work / _JOURNAL, json.dumps({"moves": moves, "removals": removals}))
        try:
            _switch(self.folder, self.work)
        except KeyboardInterrupt:
            _switch(self.folder, self.work)
            raise

    def _keep_edited_card(self) -> None:
        card = self.folder / CARD
        written = self.previous.files.get(CARD) if self.previous else None
        if written and card.is_file() and (digest := sha256_of(card)) != written.sha256:
            kept = card.with_stem(f"README-edited-{digest[:8]}")
            if not kept.exists():
                with atomic_path(kept) as partial:
                    shutil.copyfile(card, partial)
            notice(f"{card} was edited, so that version is kept as {kept.name}.")


def describe_table(manifest: Manifest, table: SplitTable, regimes: Sequence[str] = ()) -> str:
    """A table, or some of its regimes, as a line for ``Draft.accept_losses``."""
    if regimes and set(regimes) != set(table.regimes):
        items, detail = sum(table.regimes[name] for name in regimes), f" of {', '.join(regimes)}"
    else:
        details = {"videos": f" in {len(manifest.videos(table.split)):,} videos", "measured": f" by {manifest.scorer}"}
        items, detail = table.items, details.get(table.tier, "")
    return f"{table.tier}, {table.split}: {items:,} items{detail}"


def _has_progress(work: Path) -> bool:
    return (work / _STARTED).exists() and any(path.is_file() for path in work.rglob("[!.]*"))


def _switch(folder: Path, work: Path) -> None:
    """Carry out a journal. Every step can be repeated."""
    if (work / _JOURNAL).exists():
        journal = json.loads((work / _JOURNAL).read_text(encoding="utf-8"))
        for path, name in journal["moves"].items():
            if (file := inside(work, name)).exists():
                target = inside(folder, path)
                target.parent.mkdir(parents=True, exist_ok=True)
                file.replace(target)
        for path in journal["removals"]:
            if (file := inside(folder, path)).is_file():
                file.unlink()
            with suppress(OSError):
                for parent in Path(path).parents[:-1]:
                    (folder / parent).rmdir()
    (work / _STARTED).unlink(missing_ok=True)
    shutil.rmtree(work, ignore_errors=True)


def _check_is_ours(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise TempRelError(f"{folder} is a file. Name a new or empty folder.")
    if (folder / _WORK).is_symlink():
        raise TempRelError(f"{folder / _WORK} is a link, which TempRel did not make. Remove it and run again.")
    if (folder / MANIFEST).exists():
        read_manifest(folder)
    elif not (folder / _WORK).is_dir():
        strangers = sorted(path.name for path in folder.glob("[!.]*") if path.name != "lost+found")
        if strangers:
            raise TempRelError(
                f"{folder} holds files that are not a TempRel dataset, such as {strangers[0]}. "
                "Name a new or empty folder."
            )


@contextmanager
def open_draft(folder: Path, kind: str, settings: object) -> Iterator[Draft]:
    """Lock a folder that is new, empty or a dataset, and start or resume a job in it.

    Args:
        folder: The dataset's folder.
        kind: A word for the job, such as ``dataset``.
        settings: A JSON value that is equal for two runs only if they make the same files.
    """
    _check_is_ours(folder)
    folder.mkdir(parents=True, exist_ok=True)
    key = hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()
    jobs = folder.resolve() / _WORK
    work = jobs / f"{kind}-{key[:16]}"
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(folder / _LOCK, blocking=False))
        except Timeout:
            raise TempRelError(f"Another run is writing {folder}. Wait for it, or use another folder.") from None
        stack.callback(_tidy, jobs)
        recovered = (work / _JOURNAL).exists()
        for journal in jobs.glob(f"*/{_JOURNAL}"):
            _switch(folder, journal.parent)
        _tidy(jobs)
        write_text(work / _STARTED, "")
        yield Draft(folder, work, read_manifest(folder) if (folder / MANIFEST).exists() else None, recovered)


def _tidy(jobs: Path) -> None:
    """Remove half-written files, and the work folders that hold nothing to resume."""
    for partial in jobs.rglob(f".*{PARTIAL_SUFFIX}"):
        partial.unlink(missing_ok=True)
    for work in jobs.glob("*"):
        if not _has_progress(work):
            shutil.rmtree(work, ignore_errors=True)
    with suppress(OSError):
        jobs.rmdir()
