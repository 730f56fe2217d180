"""A dual encoder of colours, small enough to run in any test."""

import sys

import cloudpickle
import numpy as np

from temprel.scorers.base import DualEncoder

# Worker processes cannot import the tests.
cloudpickle.register_pickle_by_value(sys.modules[__name__])


class ColourScorer(DualEncoder):
    name = "colours"

    def __init__(self, revision="1", stop_after=None):
        self.revision, self.stop_after, self.frames_seen = revision, stop_after, 0

    def prepare(self, image):
        return np.asarray(image.resize((4, 4)), float).ravel()

    def encode_frames(self, batch):
        if self.frames_seen == self.stop_after:
            raise KeyboardInterrupt
        self.frames_seen += len(batch)
        return np.array(batch) - 100

    def encode_texts(self, texts):
        return np.array([np.random.default_rng(list(text.encode())).normal(size=48) for text in texts])
