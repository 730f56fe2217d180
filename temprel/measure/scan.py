"""One pass over a video that feeds every meter, and does only the work that the cache lacks."""

import math
import multiprocessing
from array import array
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from temprel.cache import Key, read_entry, write_entry
from temprel.limits import MAX_CANDIDATES, check_limit
from temprel.measure.meters import Meter
from temprel.media.decode import Decoder
from temprel.media.frame import Frame
from temprel.progress import progress_bar


@dataclass(frozen=True, slots=True, eq=False)
class Timeline:
    """What a pass found out about a video, whatever it measured.

    Attributes:
        times_s: The time of each candidate.
        frame_indices: The displayed frame that each candidate is.
        frame_count: All displayed frames.
        origins_s: The file's own timestamp of time zero, for each recording that was joined into it.
        restarts: The byte at which each of those after the first starts.
        duration_s: When the last readable frame ends.
        declared_s: The length that the header claims, or 0.
        damaged_packets: Packets that could not be decoded.
    """

    times_s: NDArray[np.float64]
    frame_indices: NDArray[np.int64]
    frame_count: int
    origins_s: NDArray[np.float64]
    restarts: NDArray[np.int64]
    duration_s: float
    declared_s: float
    damaged_packets: int


class _Blocks:
    """One meter's results for one video, block by block, from the cache where it has them."""

    def __init__(self, meter: Meter, video_key: Key) -> None:
        self._meter = meter
        self._key = (*video_key, *meter.settings, meter.block_size)
        self._done: dict[int, NDArray[Any]] = {}
        self._prepared: list[Any] = []

    def recall(self, count: int) -> bool:
        """Load the blocks of ``count`` candidates, and say whether all were there."""
        return all(self._recall(block) for block in range(math.ceil(count / self._meter.block_size)))

    def _recall(self, block: int) -> bool:
        if block not in self._done and (entry := read_entry(self._meter.kind, (*self._key, block))):
            self._done[block] = entry["rows"]
        return block in self._done

    def feed(self, position: int, frame: Frame, previous: Frame | None) -> None:
        """Take the candidate at ``position``."""
        block, offset = divmod(position, self._meter.block_size)
        if offset == 0:
            self._recall(block)
        if block not in self._done:
            self._prepared.append(self._meter.prepare(frame, previous))
            if len(self._prepared) == self._meter.block_size:
                self.flush(position)

    def flush(self, position: int) -> None:
        """Finish and store the block that ends at ``position``, if it is not done."""
        if self._prepared:
            block = position // self._meter.block_size
            self._done[block], self._prepared = self._meter.finish(self._prepared), []
            write_entry(self._meter.kind, (*self._key, block), {"rows": self._done[block]})

    def rows(self) -> NDArray[Any]:
        """One row for each candidate."""
        return np.concatenate([self._done[block] for block in sorted(self._done)])


def scan(path: Path, digest: str, fps: float, meters: Sequence[Meter]) -> tuple[Timeline, dict[str, NDArray[Any]]]:
    """The timeline of a video at ``fps``, and each meter's rows by kind. If all is cached, nothing is decoded."""
    video_key = (digest, fps)
    results = [_Blocks(meter, video_key) for meter in meters]
    entry = read_entry("timeline", video_key)
    if entry and all(blocks.recall(len(entry["times_s"])) for blocks in results):
        fields: dict[str, Any] = {name: value if value.ndim else value.item() for name, value in entry.items()}
        timeline = Timeline(**fields)
    else:
        timeline = _decode(path, fps, results)
        write_entry("timeline", video_key, asdict(timeline))
    return timeline, {meter.kind: blocks.rows() for meter, blocks in zip(meters, results, strict=True)}


def _decode(path: Path, fps: float, results: Sequence[_Blocks]) -> Timeline:
    decoder = Decoder(path)
    times_s, frame_indices = array("d"), array("q")
    previous = None
    # Pool workers show no bar, since theirs would overwrite that of the whole job.
    with nullcontext() if multiprocessing.parent_process() else progress_bar(path.name, None, "frames") as bar:
        for position, frame in enumerate(decoder.samples(fps)):
            check_limit(f"{path}: the number of candidates", position + 1, MAX_CANDIDATES, "Lower --fps.")
            for blocks in results:
                blocks.feed(position, frame, previous)
            times_s.append(frame.time_s)
            frame_indices.append(frame.frame_index)
            previous = frame
            if bar is not None:
                bar.total = math.ceil(decoder.declared_s * fps) if decoder.declared_s else None
                bar.update(int(frame.time_s * fps) + 1 - bar.n)
        for blocks in results:
            blocks.flush(len(times_s) - 1)
    return Timeline(
        times_s=np.array(times_s),
        frame_indices=np.array(frame_indices),
        frame_count=decoder.frame_count,
        origins_s=np.array(decoder.clock.origins_s),
        restarts=np.array(decoder.restarts, np.int64),
        duration_s=round(decoder.clock.end_s, 6),
        declared_s=decoder.declared_s or 0.0,
        damaged_packets=decoder.damaged_packets,
    )
