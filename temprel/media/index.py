"""A video's frames, listed from its packets without decoding, and the packets that each frame needs."""

import math
from array import array
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from temprel.media.bitstream import role_reader
from temprel.media.container import VideoPath, check_duration, declared_duration_s, open_video, usual_length_s
from temprel.media.packets import Track
from temprel.media.ticks import at_ticks

# These store one whole frame and its display time in each packet.
_CONTAINERS = ("mov", "matroska")
# No codec holds more frames back than this, so more disorder means a clock that restarts.
_MOST_REORDERED = 32


@dataclass(frozen=True, slots=True, eq=False)
class FrameIndex:
    """Every displayed frame of a video. Packets are numbered in the order of the file.

    Attributes:
        times_s: The time of each displayed frame.
        duration_s: When the last one ends.
        declared_s: The length that the header claims, if it claims one.
        origin_s: The file's own timestamp of time zero.
        packets: For each frame, the packet that holds it.
        starts: For each frame, the latest packet from which decoding gives it exactly.
        stamps: For each packet, its timestamp.
        disposable: For each packet, whether no other frame depends on it.
    """

    times_s: NDArray[np.float64]
    duration_s: float
    declared_s: float | None
    origin_s: float
    packets: NDArray[np.int64]
    starts: NDArray[np.int64]
    stamps: NDArray[np.int64]
    disposable: NDArray[np.bool_]

    def sample(self, fps: float, start_s: float = 0.0, end_s: float = math.inf) -> NDArray[np.int64]:
        """The indices of the frames that ``Decoder.samples`` gives."""
        frames = zip(map(float, self.times_s), count(self.duration_s, 0), count())
        return np.fromiter(at_ticks(frames, fps, start_s, end_s), np.int64)


_latest: dict[tuple[int, ...], FrameIndex | None] = {}


def read_index(path: VideoPath) -> FrameIndex | None:
    """The index of a video, or None if only decoding can tell its frames. The latest file's is remembered."""
    global _latest
    with open_video(path) as (container, stream):
        status, known = Path(path).stat(), _latest
        state = (status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        if state in known:
            return known[state]
        index = _from_packets(container, stream) if container.format.name.startswith(_CONTAINERS) else None
    if index is not None:
        check_duration(path, index.times_s[-1])
    _latest = {state: index}
    return index


def _from_packets(container: InputContainer, stream: av.VideoStream) -> FrameIndex | None:
    read_role = role_reader(stream.cctx)
    if read_role is None:
        return None
    track, rows = Track(container, stream), array("q")
    for packet in track.packets():
        role = read_role(memoryview(packet), packet.is_keyframe)
        if role is None or packet.pts is None or packet.is_corrupt or packet.has_sidedata("new_extradata"):
            return None
        rows.extend((packet.pts, packet.duration or 0, packet.is_discard, *role))
    stamps, lengths, hidden, restarts, sets_parameters, referenced, layers, shown = np.reshape(rows, (-1, 8)).T
    packets = np.flatnonzero(shown > hidden)
    packets = packets[stamps[packets].argsort(kind="stable")]
    if track.damaged_packets or not len(packets) or not _stamps_are_sound(stamps, packets, stream):
        return None

    # Once settings have come in a packet, a start that does not repeat them would use stale ones.
    # Those of the first packet are safe, since it is always decoded.
    changed = np.cumsum(sets_parameters) > sets_parameters[0]
    clean = np.flatnonzero((restarts > 0) & ((sets_parameters > 0) | ~changed))
    if not len(clean) or clean[0] > 0 or (np.diff(stamps[clean]) <= 0).any() or stamps[0] > stamps[packets[0]]:
        return None
    starts = clean[np.searchsorted(stamps[clean], stamps[packets], "right") - 1]
    if (starts > packets).any():
        return None

    tick_s = float(stream.time_base)
    origin_s = int(stamps[packets[0]]) * tick_s
    times_s = np.round(stamps[packets] * tick_s - origin_s, 6)
    duration_s = round(float(times_s[-1]) + (int(lengths[packets[-1]]) * tick_s or usual_length_s(stream)), 6)
    disposable = (referenced == 0) & (layers == layers.max()) & (sets_parameters == 0)
    declared_s = declared_duration_s(container, stream)
    return FrameIndex(times_s, duration_s, declared_s, origin_s, packets, starts, stamps.copy(), disposable)


def _stamps_are_sound(stamps: NDArray[np.int64], packets: NDArray[np.int64], stream: av.VideoStream) -> bool:
    """Whether the timestamps alone give the order in which a decoder shows the frames."""
    in_file_order = np.sort(packets)
    distinct = (np.diff(stamps[packets]) > 0).all()
    # A bare stream that was copied into a container has been stamped in the order of decoding.
    ignores_reordering = stream.cctx.has_b_frames and (packets == in_file_order).all()
    return bool(distinct and not ignores_reordering and np.abs(packets - in_file_order).max() <= _MOST_REORDERED)
