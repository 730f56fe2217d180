"""A video that is given as bytes or as a file object, such as an upload."""

import io
import os
import shutil
import tempfile
import weakref
from pathlib import Path
from typing import BinaryIO

from temprel.errors import TempRelError


class Spool(os.PathLike[str]):
    """A temporary copy that serves as the video's path, prints as its name, and is deleted with this object."""

    def __init__(self, video: bytes | bytearray | memoryview | BinaryIO) -> None:
        source = io.BytesIO(video) if isinstance(video, bytes | bytearray | memoryview) else video
        name = getattr(source, "name", None)
        self._name = name if isinstance(name, str) and name else "upload"
        if getattr(source, "closed", False) or not isinstance(source.read(0), bytes):
            raise TempRelError(f"{self._name}: the file object must be open, and in binary mode ('rb').")
        # A server has often read an upload already, to check or to store it.
        if hasattr(source, "seekable") and source.seekable():
            source.seek(0)
        folder = tempfile.mkdtemp(prefix="temprel-")
        weakref.finalize(self, _remove, folder, os.getpid())
        self._path = Path(folder, "video")
        with self._path.open("wb") as copy:
            shutil.copyfileobj(source, copy)

    def __fspath__(self) -> str:
        return str(self._path)

    def __reduce__(self) -> tuple[object, ...]:
        # A copy, such as one sent to another process, needs a file of its own.
        return Spool, (self._path.read_bytes(),), {"_name": self._name}

    def __str__(self) -> str:
        return self._name


def _remove(folder: str, owner_pid: int) -> None:
    # A forked worker inherits the object, and must leave the file to its parent.
    if os.getpid() == owner_pid:
        shutil.rmtree(folder, ignore_errors=True)
