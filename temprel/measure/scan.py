"""One pass over a video that finds its candidates and measures what needs no model, unless the cache has it all."""

import math
import multiprocessing
import tempfile
from array import array
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict, astuple, dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from temprel.cache import Arrays, Key, read_entry, trim_entries, write_entry
from temprel.errors import TempRelError
from temprel.limits import MAX_CANDIDATES, check_limit
from temprel.media.change import Thumbnails, change_curve
from temprel.media.container import VideoPath, thread_count
from temprel.media.decode import Decoder
from temprel.media.frame import Frame
from temprel.media.index import read_index
from temprel.media.motion import MotionTracker
from temprel.outputs import naming_full_disk
from temprel.progress import progress_bar

if TYPE_CHECKING:
    from tqdm import tqdm

# Raise this whenever a change to the code changes what is measured.
MEASUREMENT_VERSION = 2

_FLOWS_UNDER_WAY = 64
_THUMBNAILS_PER_ENTRY = 256
# Thumbnails take ten times the room of embeddings and are far cheaper to make again, so only the newest are kept.
_CACHED_THUMBNAIL_BYTES = 10**9


@dataclass(frozen=True, slots=True)
class Ticks:
    """The times at which a video is sampled: ``fps`` a second, from ``start_s`` and before ``end_s``."""

    fps: float
    start_s: float = 0.0
    end_s: float = math.inf

    def __post_init__(self) -> None:
        if not 0 < self.fps < math.inf:
            raise TempRelError(f"fps is {self.fps:g}; it must be a number above 0, such as 1 or 4.")
        if not 0 <= self.start_s < self.end_s:
            raise TempRelError(
                f"The start is {self.start_s:g} s and the end {self.end_s:g} s. "
                "Give a start of 0 or more, and an end after it."
            )

    @property
    def key(self) -> Key:
        """Its part of a cache key."""
        return tuple(map(float, astuple(self)))


@dataclass(frozen=True, slots=True, eq=False)
class Timeline:
    """Where a video's candidates are, and what was found out about the file on the way.

    Attributes:
        times_s: The time of each candidate.
        frame_indices: The displayed frame that each candidate is.
        frame_count: The displayed frames that were read.
        origins_s: The file's own timestamp of time zero, for each recording that was joined into it.
        restarts: The byte at which each of those after the first starts.
        duration_s: When the last frame that was read ends.
        declared_s: The length that the header claims, or 0.
        lost_start_s: The time before the first frame that can be decoded.
        damaged_packets: Packets that could not be decoded.
    """

    times_s: NDArray[np.float64]
    frame_indices: NDArray[np.int64]
    frame_count: int
    origins_s: NDArray[np.float64]
    restarts: NDArray[np.int64]
    duration_s: float
    declared_s: float = 0.0
    lost_start_s: float = 0.0
    damaged_packets: int = 0


def scan(
    path: VideoPath, digest: str, ticks: Ticks, inputs: Collection[str], estimator: str
) -> tuple[Timeline, Arrays]:
    """The timeline, and those of ``motion``, ``change`` and ``thumbnails`` that are among the ``inputs``."""
    key = (MEASUREMENT_VERSION, digest, *ticks.key)
    curve_keys = {name: key for name, key in (("motion", (*key, estimator)), ("change", key)) if name in inputs}
    timeline = None
    found: Arrays = {}
    if entry := read_entry("timeline", key):
        fields: dict[str, Any] = {name: value if value.ndim else value.item() for name, value in entry.items()}
        timeline = Timeline(**fields)
        for name, curve_key in curve_keys.items():
            found |= read_entry(name, curve_key) or {}
        if "thumbnails" in inputs:
            found |= _cached_thumbnails(key, len(timeline.times_s))
    missing = {"motion", "change", "thumbnails"}.intersection(inputs) - found.keys()
    if not missing and (timeline := timeline or _from_packets(path, ticks)):
        return timeline, found

    timeline, measured = _decode(path, ticks, missing, estimator)
    for name in missing & curve_keys.keys():
        write_entry(name, curve_keys[name], {name: measured[name]})
    if "thumbnails" in missing:
        _cache_thumbnails(key, measured["thumbnails"])
    write_entry("timeline", key, asdict(timeline))
    return timeline, found | {name: measured[name] for name in missing}


def frame_bar(verb: str, path: VideoPath, total: int | None) -> "tqdm[Any]":
    """A bar that counts frames. Pool workers show none, since theirs would overwrite that of the whole job."""
    bar = progress_bar(f"{verb} {Path(str(path)).name}", total, "frames")
    if multiprocessing.parent_process():
        bar.close()
    return bar


def _from_packets(path: VideoPath, ticks: Ticks) -> Timeline | None:
    """The timeline without decoding, where the file's packets can be trusted."""
    index = read_index(path)
    if index is None:
        return None
    frame_indices = index.sample(ticks.fps, ticks.start_s, ticks.end_s)
    _check_count(path, len(frame_indices), ticks, index.duration_s, index.declared_s)
    return Timeline(
        times_s=index.times_s[frame_indices],
        frame_indices=frame_indices,
        frame_count=len(index.times_s),
        origins_s=np.array([index.origin_s]),
        restarts=np.empty(0, np.int64),
        duration_s=index.duration_s,
        declared_s=index.declared_s or 0.0,
    )


def _decode(path: VideoPath, ticks: Ticks, inputs: Collection[str], estimator: str) -> tuple[Timeline, Arrays]:
    decoder = Decoder(path)
    times_s, frame_indices, motion = array("d"), array("q"), array("d")

    def candidates() -> Iterator[Frame]:
        with frame_bar("Reading", path, None) as bar:
            for frame in decoder.samples(ticks.fps, ticks.start_s, ticks.end_s):
                times_s.append(frame.time_s)
                frame_indices.append(frame.frame_index)
                _check_count(path, len(times_s), ticks, frame.time_s)
                if decoder.declared_s:
                    bar.total = math.ceil((min(decoder.declared_s, ticks.end_s) - ticks.start_s) * ticks.fps)
                bar.update(int((frame.time_s - ticks.start_s) * ticks.fps) + 1 - bar.n)
                yield frame
        _check_count(path, len(times_s), ticks, round(decoder.clock.end_s, 6), decoder.declared_s)

    frames = _with_motion(candidates(), estimator, motion) if "motion" in inputs else candidates()
    measured: Arrays = {}
    if "change" in inputs or "thumbnails" in inputs:
        measured["thumbnails"] = _on_disk(frame.thumbnail()[None] for frame in frames)
    else:
        deque(frames, maxlen=0)
    if "change" in inputs:
        measured["change"] = change_curve(measured["thumbnails"])
    timeline = Timeline(
        times_s=np.array(times_s),
        frame_indices=np.array(frame_indices),
        frame_count=decoder.frame_count,
        origins_s=np.array(decoder.clock.origins_s),
        restarts=np.array(decoder.restarts, np.int64),
        duration_s=round(decoder.clock.end_s, 6),
        declared_s=decoder.declared_s or 0.0,
        lost_start_s=decoder.lost_start_s,
        damaged_packets=decoder.damaged_packets,
    )
    return timeline, measured | {"motion": np.array(motion)}


def _check_count(path: VideoPath, count: int, ticks: Ticks, duration_s: float, declared_s: float | None = None) -> None:
    check_limit(f"{path}: the number of candidates", count, MAX_CANDIDATES, "Lower fps.")
    if count == 0:
        ending = f"it ends at {duration_s:.1f} s"
        if declared_s and declared_s > ticks.start_s:
            ending = f"only the first {duration_s:.1f} s of {declared_s:.1f} s can be read"
        raise TempRelError(f"{path}: {ending}, and the start is {ticks.start_s:g} s. Start earlier.")


def _with_motion(frames: Iterable[Frame], estimator: str, motion: "array[float]") -> Iterator[Frame]:
    """Pass the frames on, while threads work out the motion at each and add it to ``motion``."""
    flows: deque[Future[float]] = deque()
    with ThreadPoolExecutor(thread_count()) as threads:
        tracker, previous = MotionTracker(estimator, threads), None
        for frame in frames:
            flows.append(tracker.submit(frame, previous))
            if len(flows) > _FLOWS_UNDER_WAY:
                motion.append(flows.popleft().result())
            previous = frame
            yield frame
    motion.extend(flow.result() for flow in flows)


def _on_disk(blocks: Iterable[NDArray[np.uint8]]) -> NDArray[np.uint8]:
    """Blocks joined into one read-only array that lies in a temporary file, so that its length costs no memory."""
    with naming_full_disk(tempfile.gettempdir(), "Free some space, or set TMPDIR."), tempfile.TemporaryFile() as file:
        for block in blocks:
            file.write(block.tobytes())
        file.flush()
        return np.memmap(file, np.uint8, "r").reshape(-1, *block.shape[1:])


def _cached_thumbnails(key: Key, count: int) -> Arrays:
    starts = range(0, count, _THUMBNAILS_PER_ENTRY)
    try:
        return {"thumbnails": _on_disk((read_entry("thumbnails", (*key, start)) or {})["block"] for start in starts)}
    except KeyError:
        return {}


def _cache_thumbnails(key: Key, thumbnails: NDArray[np.uint8]) -> None:
    if thumbnails.nbytes < _CACHED_THUMBNAIL_BYTES:
        reader = iter(Thumbnails(thumbnails))
        for start in range(0, len(thumbnails), _THUMBNAILS_PER_ENTRY):
            write_entry("thumbnails", (*key, start), {"block": list(islice(reader, _THUMBNAILS_PER_ENTRY))})
        trim_entries("thumbnails", _CACHED_THUMBNAIL_BYTES)
