"""Which frame is on screen when: the one rule that makes frames into candidates."""

import math
from collections.abc import Iterable, Iterator
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

# Matroska and many tools round times to milliseconds, so a frame that starts this soon after a time is on it.
TIME_TOLERANCE_S = 0.00051

_Frame = TypeVar("_Frame")


def on_screen(starts_s: NDArray[np.float64], at_s: ArrayLike) -> NDArray[np.int64]:
    """For each time, the position of the last frame that has started by then; before any has, the first."""
    return np.asarray(np.maximum(np.searchsorted(starts_s, np.add(at_s, TIME_TOLERANCE_S), "right") - 1, 0))


def at_ticks(
    frames: Iterable[tuple[float, float, _Frame]], fps: float, start_s: float = 0.0, end_s: float = math.inf
) -> Iterator[_Frame]:
    """The frame on screen at each tick ``start_s + i / fps`` before ``end_s``, each frame once.

    A frame from before ``start_s`` gives way to the next if that comes before the second tick. A recording that
    holds its frames also gives its last one, which stays on screen however soon the file ends.

    Args:
        frames: In order, each with its start and its stated end. Only the last one's end counts.
        fps: Ticks a second.
        start_s: The first tick.
        end_s: No frame is read after the first one past this time.
    """
    due_s, holds = start_s, False
    for shown_s, until_s, frame, is_last in _until_replaced(frames):
        if shown_s >= end_s:
            return
        holds |= until_s - shown_s > min(1.0, 1.5 / fps)
        gone_s = until_s - TIME_TOLERANCE_S
        gives_way = shown_s < start_s - TIME_TOLERANCE_S and until_s < min(start_s + 1 / fps, end_s) and not is_last
        if (due_s < min(gone_s, end_s) and not gives_way) or (is_last and holds and start_s < until_s <= end_s):
            yield frame
            due_s = start_s + math.ceil((gone_s - start_s) * fps) / fps


def _until_replaced(frames: Iterable[tuple[float, float, _Frame]]) -> Iterator[tuple[float, float, _Frame, bool]]:
    before = None
    for frame in frames:
        if before is not None:
            yield before[0], frame[0], before[2], False
        before = frame
    if before is not None:
        yield *before, True
