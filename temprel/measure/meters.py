"""Meters: the things measured on each candidate frame, in blocks that the cache stores one by one."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from temprel.cache import Key
from temprel.errors import TempRelError
from temprel.media.frame import Frame
from temprel.media.motion import MotionTracker
from temprel.scorers.base import DualEncoder, Matcher, Scorer

_MODEL_BLOCK = 32
_MOTION_BLOCK = 256


@dataclass(frozen=True, slots=True)
class Meter:
    """One measurement of every candidate.

    Attributes:
        kind: Its name in the cache.
        settings: Everything besides the video and the sampling rate that changes the result.
        block_size: Candidates to a cache entry, and so the most work that an interruption loses.
        prepare: Reduces a frame to something small at once, given also the candidate before it.
        finish: Turns a block of prepared frames into one row each.
    """

    kind: str
    settings: Key
    block_size: int
    prepare: Callable[[Frame, Frame | None], Any]
    finish: Callable[[list[Any]], NDArray[Any]]


def motion_meter(estimator: str, threads: Executor) -> Meter:
    """Motion, computed on ``threads`` while decoding goes on."""
    submit = MotionTracker(estimator, threads).submit
    return Meter("motion", (estimator,), _MOTION_BLOCK, submit, lambda flows: np.array([f.result() for f in flows]))


def embedding_meter(scorer: DualEncoder) -> Meter:
    """Unit embeddings as float16, which halves their size and moves a cosine by about 0.00001."""
    return _model_meter("embeddings", scorer, (), lambda block: scorer.embed_prepared(block).astype(np.float16))


def match_meter(scorer: Matcher, query: str) -> Meter:
    """A matcher's relevance to one query."""
    return _model_meter("matches", scorer, (query,), lambda block: scorer.score_prepared(block, query))


def _model_meter(kind: str, scorer: Scorer, settings: Key, run: Callable[[list[Any]], NDArray[Any]]) -> Meter:
    """Slides and screen recordings hold a picture for seconds, so a run of equal frames is scored once a block."""
    latest: tuple[Image.Image | None, Any] = (None, None)

    def prepare(frame: Frame, _previous: Frame | None) -> Any:
        nonlocal latest
        image = frame.image()
        if image != latest[0]:
            latest = (image, scorer.prepare(image.copy()))
        return latest[1]

    def finish(block: list[Any]) -> NDArray[Any]:
        is_new = [position == 0 or prepared is not block[position - 1] for position, prepared in enumerate(block)]
        rows = run(list(compress(block, is_new)))
        if len(rows) != sum(is_new) or not np.isfinite(rows).all():
            raise TempRelError(f"The scorer {scorer.name!r} did not give finite numbers for every frame. Try another.")
        return np.asarray(rows[np.cumsum(is_new) - 1])

    key = (scorer.name, scorer.revision, scorer.precision, *settings)
    return Meter(kind, key, _MODEL_BLOCK, prepare, finish)
