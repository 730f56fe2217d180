"""Progress bars and notices. Both go to standard error, so results stay alone on standard output."""

import logging
import os
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from tqdm import tqdm


def notice(message: str) -> None:
    """Tell the user something that does not stop the work, through the ``temprel`` logger."""
    logging.getLogger("temprel").warning(message)


def show_progress(shown: bool) -> None:
    """Turn progress bars on or off, in this process and those that it starts. ``TEMPREL_PROGRESS=0`` turns them off."""
    os.environ["TEMPREL_PROGRESS"] = str(int(shown))


def progress_bar(label: str, total: float | None, unit: str, steps: Iterable[Any] | None = None) -> "tqdm[Any]":
    """A bar that appears once the work has lasted a second. Iterate over it, or call ``update``."""
    # tqdm's own format turns a slow rate upside down, as in "2.14s/ s".
    line = "{l_bar}{bar}| {n_fmt}/{total_fmt} [{elapsed}<{remaining}, {rate_noinv_fmt}]"
    # In a log, each update is a line of its own, and rare.
    in_log: dict[str, Any] = {"mininterval": 10, "bar_format": line + "\n"}
    style = {"leave": False, "bar_format": line} if sys.stderr.isatty() else in_log
    hidden = os.environ.get("TEMPREL_PROGRESS") == "0"
    return tqdm(steps, desc=label, total=total, unit=f" {unit}", delay=1, disable=hidden, **style)


@contextmanager
def no_font_warnings() -> Iterator[None]:
    """Matplotlib's font lacks many scripts. It draws a box for each such letter, and need not warn of each too."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        yield
