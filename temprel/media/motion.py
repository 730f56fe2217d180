"""The motion curve of EARS: the mean length of the Farneback flow between consecutive samples."""

from collections.abc import Callable
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from temprel.media.frame import Frame

Grey: TypeAlias = NDArray[np.uint8]

DEFAULT_ESTIMATOR = "farneback"

# A quarter of 1080p. Larger videos are reduced further, so that 4K and 8K cost no more flow than that.
_LONGEST_SIDE = 480
_SHORTEST_SIDE = 16


def flow_size(frame: Frame) -> tuple[int, int]:
    """The width and height at which flow is measured: a quarter of the frame's."""
    width, height = frame.size
    scale = min(0.25, _LONGEST_SIDE / max(width, height))
    return max(_SHORTEST_SIDE, round(width * scale)), max(_SHORTEST_SIDE, round(height * scale))


def motion_between(estimator: str, before: Grey, after: Grey) -> float:
    """How much two grey pictures of one size differ: in pixels of flow, or for ``difference`` in grey levels."""
    return 0.0 if np.array_equal(before, after) else ESTIMATORS[estimator](before, after)


def _farneback(before: Grey, after: Grey) -> float:
    return _mean_length(cv2.calcOpticalFlowFarneback(before, after, np.empty(0), 0.5, 3, 15, 3, 5, 1.2, 0))


def _dis(before: Grey, after: Grey) -> float:
    no_guess: Any = None
    return _mean_length(cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST).calc(before, after, no_guess))


def _difference(before: Grey, after: Grey) -> float:
    return float(cv2.absdiff(before, after).mean())


def _mean_length(flow: NDArray[Any]) -> float:
    return float(np.hypot(flow[..., 0], flow[..., 1]).mean())


ESTIMATORS: dict[str, Callable[[Grey, Grey], float]] = {
    "farneback": _farneback,
    "dis": _dis,
    "difference": _difference,
}
