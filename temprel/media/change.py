"""The change curve: how much each candidate's picture differs from the one before, with no model."""

from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray


def change_curve(thumbnails: NDArray[np.uint8]) -> NDArray[np.float64]:
    """The mean absolute difference from the thumbnail before, where black to white is 1. The first is 0."""
    steps = (cv2.norm(before, after, cv2.NORM_L1) / after.size for before, after in pairwise(np.asarray(thumbnails)))
    return np.array([0, *steps]) / 255
