"""Noticing that files were replaced after their hashes were checked."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from temprel.errors import TempRelError


class Watch:
    """Files as they are now. A look costs a ``stat`` of each, and ``is_same`` decides only once one was touched."""

    def __init__(self, name: Path, files: Sequence[Path], is_same: Callable[[], bool]) -> None:
        self._name, self._files, self._is_same = name, files, is_same
        self._seen = self._stamps()

    @contextmanager
    def unchanged(self) -> Iterator[None]:
        """Raise afterwards if the content has changed, also in place of a failure inside."""
        try:
            yield
        except Exception:
            self._check()
            raise
        self._check()

    def _check(self) -> None:
        with suppress(OSError, TempRelError):
            if (stamps := self._stamps()) == self._seen or self._is_same():
                self._seen = stamps
                return
        raise TempRelError(f"{self._name} was replaced while it was being read. Let its writer finish, and run again.")

    def _stamps(self) -> list[tuple[int, int, int]]:
        stats = map(Path.stat, filter(Path.exists, self._files))
        return [(stat.st_ino, stat.st_size, stat.st_mtime_ns) for stat in stats]
