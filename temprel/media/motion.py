"""The motion curve of EARS: the mean length of the Farneback flow between consecutive samples."""

from collections.abc import Callable
from concurrent.futures import Executor, Future
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from temprel.errors import unknown_name
from temprel.media.frame import Frame

Grey: TypeAlias = NDArray[np.uint8]

DEFAULT_ESTIMATOR = "farneback"

# A quarter of 1080p. Larger videos are reduced further, so that 4K and 8K cost no more flow than that.
_LONGEST_SIDE = 480
_SHORTEST_SIDE = 16
_DIS_SIDE = 64


@dataclass(frozen=True, slots=True)
class _Sample:
    frame_index: int
    grey: Grey
    description: Future[Any]


def flow_size(frame: Frame) -> tuple[int, int]:
    """The width and height at which flow is measured: a quarter of the frame's."""
    width, height = frame.size
    scale = min(0.25, _LONGEST_SIDE / max(width, height))
    return max(_SHORTEST_SIDE, round(width * scale)), max(_SHORTEST_SIDE, round(height * scale))


class MotionTracker:
    """Measures the motion between consecutive candidates on ``threads``, while decoding goes on."""

    def __init__(self, estimator: str, threads: Executor) -> None:
        if estimator not in _ESTIMATORS:
            raise unknown_name("motion estimator", estimator, _ESTIMATORS)
        self._describe, self._compare = _ESTIMATORS[estimator]
        self._threads = threads
        self._latest: _Sample | None = None

    def submit(self, frame: Frame, previous: Frame | None) -> Future[float]:
        """The motion from ``previous`` to ``frame``: in pixels of flow, or for ``difference`` in grey levels."""
        size, previous = flow_size(frame), previous or frame
        before = self._latest
        if before is None or before.frame_index != previous.frame_index or before.grey.shape != size[::-1]:
            before = self._sample(previous.frame_index, previous.grey(size))
        grey = frame.grey(size)
        if np.array_equal(before.grey, grey):
            self._latest = replace(before, frame_index=frame.frame_index)
            return self._threads.submit(float, 0)
        after = self._latest = self._sample(frame.frame_index, grey)
        # The pool takes tasks in order, so both descriptions are done or under way by the time this one waits.
        return self._threads.submit(lambda: self._compare(before.description.result(), after.description.result()))

    def _sample(self, frame_index: int, grey: Grey) -> _Sample:
        return _Sample(frame_index, grey, self._threads.submit(self._describe, grey))


def _expand(grey: Grey) -> Any:
    # Imported here because Numba takes most of a second to start, which a cached curve should not cost.
    from temprel.media.farneback import expand

    return expand(grey)


def _farneback(before: Any, after: Any) -> float:
    from temprel.media.farneback import flow_between

    return _mean_length(*flow_between(before, after))


def _dis(before: Grey, after: Grey) -> float:
    height, width = before.shape
    # OpenCV's DIS crashes on a picture too thin for its pyramid.
    margins = ((0, max(0, _DIS_SIDE - height)), (0, max(0, _DIS_SIDE - width)))
    before, after = np.pad(before, margins, "edge"), np.pad(after, margins, "edge")
    no_guess: Any = None
    flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST).calc(before, after, no_guess)
    return _mean_length(flow[:height, :width, 0], flow[:height, :width, 1])


def _difference(before: Grey, after: Grey) -> float:
    return float(cv2.absdiff(before, after).mean())


def _mean_length(across: NDArray[Any], down: NDArray[Any]) -> float:
    # np.hypot is several times slower, and cv2.magnitude's last digit depends on where the arrays lie in memory.
    return float(np.sqrt(across * across + down * down).mean())


# What each works out once for a picture, and how it compares two of those.
_ESTIMATORS: dict[str, tuple[Callable[[Grey], Any], Callable[[Any, Any], float]]] = {
    "farneback": (_expand, _farneback),
    "dis": (np.asarray, _dis),
    "difference": (np.asarray, _difference),
}
