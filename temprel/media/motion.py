"""The motion curve of EARS: the mean length of the Farneback flow between consecutive samples."""

import cv2
import numpy as np
from numpy.typing import NDArray

from temprel.media.frame import Frame

# A quarter of 1080p. Larger videos are reduced further, so that 4K and 8K cost no more flow than that.
_LONGEST_SIDE = 480
_SHORTEST_SIDE = 16


def flow_size(frame: Frame) -> tuple[int, int]:
    """The width and height at which flow is measured: a quarter of the frame's."""
    width, height = frame.size
    scale = min(0.25, _LONGEST_SIDE / max(width, height))
    return max(_SHORTEST_SIDE, round(width * scale)), max(_SHORTEST_SIDE, round(height * scale))


def mean_flow(before: NDArray[np.uint8], after: NDArray[np.uint8]) -> float:
    """The mean length, in pixels, of the flow between two grey pictures of one size."""
    if np.array_equal(before, after):
        return 0.0
    flow = cv2.calcOpticalFlowFarneback(before, after, np.empty(0), 0.5, 3, 15, 3, 5, 1.2, 0)
    return float(np.hypot(flow[..., 0], flow[..., 1]).mean())
