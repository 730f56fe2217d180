"""A scorer at work on one video. Only the frames asked for reach it, and the cache keeps each one."""

import hashlib
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from temprel.cache import Key, read_entry, read_parts, write_entry
from temprel.errors import TempRelError
from temprel.measure.scan import MEASUREMENT_VERSION, frame_bar
from temprel.media.container import VideoPath
from temprel.media.decode import frames_at
from temprel.scorers.base import DualEncoder, Matcher, Scorer

Work = Callable[[Iterator[Any]], NDArray[Any]]

# The most work that an interruption loses.
_FRAMES_PER_ENTRY = 32
_FRAMES_DECODED_AHEAD = 8


class VideoScorer:
    """Scores the frames of one video against any text. Frames are named by their times, in any order."""

    def __init__(self, path: VideoPath, video_sha256: str, scorer: Scorer) -> None:
        self.path, self.scorer = path, scorer
        self._key = (MEASUREMENT_VERSION, video_sha256, scorer.name, scorer.revision, scorer.precision)
        self._rows: dict[Key, dict[float, NDArray[Any]]] = {}

    def relevance(self, times_s: NDArray[np.float64], text: str) -> NDArray[np.float64]:
        """The cosine between each frame and the text, or a matcher's score."""
        if isinstance(self.scorer, Matcher):
            work = partial(self.scorer.score_prepared, query=text)
            return self._results("matches", (*self._key, text), work, times_s)
        query = text_embedding(self.scorer, text)
        # Unlike a matrix product, this gives a frame the same last digit whichever others are asked for with it.
        return np.vecdot(self.embeddings(times_s), query) if len(times_s) else np.empty(0)

    def embeddings(self, times_s: NDArray[np.float64]) -> NDArray[np.float64]:
        """A unit row for each frame, rounded to float16: that halves the cache, and moves a cosine by 0.00001."""
        assert isinstance(self.scorer, DualEncoder)
        embed = self.scorer.embed_prepared
        return self._results("embeddings", self._key, lambda frames: embed(frames).astype(np.float16), times_s)

    def _results(self, kind: str, key: Key, work: Work, times_s: NDArray[np.float64]) -> NDArray[np.float64]:
        if key not in self._rows:
            parts = read_parts(kind, key)
            self._rows[key] = {t: row for part in parts for t, row in zip(part["times_s"], part["rows"], strict=True)}
        rows = self._rows[key]
        for done_s, results in self._run(work, sorted(set(times_s.tolist()) - rows.keys())):
            rows.update(zip(done_s, results, strict=True))
            name = hashlib.sha256(repr(done_s).encode()).hexdigest()[:16]
            write_entry(kind, key, {"times_s": done_s, "rows": results}, name)
        return np.array([rows[time_s] for time_s in times_s], np.float64)

    def _run(self, work: Work, times_s: list[float]) -> Iterator[tuple[list[float], NDArray[Any]]]:
        """Times and results, an entry's worth at a time. A run of identical frames is scored once in each."""
        if not times_s:
            return
        with closing(_images_ahead(self.path, times_s)) as images:
            for start in range(0, len(times_s), _FRAMES_PER_ENTRY):
                positions: list[int] = []
                rows = work(self._prepared(islice(images, _FRAMES_PER_ENTRY), positions))
                if len(rows) != positions[-1] + 1 or not np.isfinite(rows).all():
                    raise TempRelError(
                        f"The scorer {self.scorer.name!r} did not give finite numbers for every frame. Try another."
                    )
                yield times_s[start : start + _FRAMES_PER_ENTRY], rows[positions]

    def _prepared(self, images: Iterator[Image.Image], positions: list[int]) -> Iterator[Any]:
        """Each image that differs from the one before, prepared. ``positions`` gets the row of every image."""
        latest, count = None, 0
        for image in images:
            if image != latest:
                latest, count = image, count + 1
                yield self.scorer.prepare(image.copy())
            positions.append(count - 1)


class QueryModel:
    """The ``FrameModel`` of a video's candidates and one query. ``scores`` holds those asked for, and else NaN."""

    def __init__(self, frames: VideoScorer, times_s: NDArray[np.float64], query: str) -> None:
        self._frames, self._times_s, self._query = frames, times_s, query
        self.scores = np.full(len(times_s), np.nan)
        self.query_embedding = None if isinstance(frames.scorer, Matcher) else text_embedding(frames.scorer, query)

    def relevance(self, indices: NDArray[np.int64], text: str | None = None) -> NDArray[np.float64]:
        if text is not None:
            return self._frames.relevance(self._times_s[indices], text)
        if len(new := indices[np.isnan(self.scores[indices])]):
            self.scores[new] = self._frames.relevance(self._times_s[new], self._query)
        return self.scores[indices]

    def embeddings(self, indices: NDArray[np.int64]) -> NDArray[np.float64]:
        assert self.query_embedding is not None
        self.relevance(indices)
        return self._frames.embeddings(self._times_s[indices]).reshape(len(indices), len(self.query_embedding))


def check_query(query: str) -> None:
    """Refuse a query that holds no text."""
    if not isinstance(query, str) or not query.strip():
        raise TempRelError(f"The query is {query!r:.40}. Say in words what to look for, or leave the query out.")


def text_embedding(scorer: Scorer, text: str) -> NDArray[np.float32]:
    """The unit embedding of a text, through the cache."""
    check_query(text)
    if not isinstance(scorer, DualEncoder):
        raise TempRelError(f"The scorer {scorer.name!r} must be a DualEncoder or a Matcher.")
    key = (MEASUREMENT_VERSION, scorer.name, scorer.revision, text)
    entry = read_entry("queries", key)
    if entry is None:
        entry = {"embedding": scorer.embed_text(text)}
        write_entry("queries", key, entry)
    return entry["embedding"]


def _images_ahead(path: VideoPath, times_s: list[float]) -> Generator[Image.Image, None, None]:
    """The frames at these times, decoded on a thread of their own while the model works."""
    images = (frame.image() for frame in frames_at(path, times_s))
    thread = ThreadPoolExecutor(1)
    try:
        coming = deque(thread.submit(next, images, None) for _ in range(_FRAMES_DECODED_AHEAD))
        with frame_bar("Scoring", path, len(times_s)) as bar:
            while (image := coming.popleft().result()) is not None:
                coming.append(thread.submit(next, images, None))
                bar.update()
                yield image
    finally:
        thread.shutdown(cancel_futures=True)
