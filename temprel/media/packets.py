"""From packets to timed frames, for picture and sound alike, past damage and broken timestamps."""

from collections.abc import Iterator
from typing import Any

import av
from av.container import InputContainer
from av.stream import Discard

# A step back of this much is a new recording joined on; a smaller one is jitter.
_RESTART_S = 0.5


class Track:
    """Reads one stream of a file, and counts the packets that it had to pass over."""

    def __init__(self, container: InputContainer, stream: av.VideoStream | av.AudioStream) -> None:
        self._container = container
        self._stream = stream
        self.damaged_packets = 0
        for other in container.streams:
            if other.index != stream.index:
                other.discard = Discard.all

    def packets(self) -> Iterator["av.Packet[Any]"]:
        """The stream's packets, up to the end of the file or of its readable part."""
        try:
            yield from (packet for packet in self._container.demux(self._stream) if packet.size)
        except av.FFmpegError:
            self.damaged_packets += 1

    def frames(self) -> Iterator[Any]:
        """Every frame that can be decoded, in display order."""
        for packet in self.packets():
            # A packet cut short is left out here: with threads, its error would take good frames with it.
            if packet.is_corrupt and self._container.format.name != "mpegts":
                self.damaged_packets += 1
            else:
                yield from self._decode(packet)
        yield from self._decode(None)

    def _decode(self, packet: "av.Packet[Any] | None") -> list[Any]:
        try:
            return self._stream.codec_context.decode(packet)
        except av.FFmpegError:
            self.damaged_packets += 1
            return []


class Clock:
    """Turns timestamps into times that always rise.

    Attributes:
        origin_s: The timestamp that counts as time zero: the first one seen, unless it is given.
        end_s: When the latest frame ends.
    """

    def __init__(self, origin_s: float | None = None) -> None:
        self.origin_s = origin_s
        self.end_s = 0.0
        self._shift_s = 0.0
        self._latest_s: float | None = None

    def place(self, stamp_s: float | None, length_s: float) -> float:
        """The time of a frame that lasts ``length_s``. One with no usable timestamp follows the one before."""
        if self.origin_s is None:
            self.origin_s = stamp_s or 0.0
        time_s = self.end_s if stamp_s is None else stamp_s - self.origin_s + self._shift_s
        if self._latest_s is not None and time_s <= self._latest_s:
            if self._latest_s - time_s >= _RESTART_S:
                self._shift_s += self.end_s - time_s
                time_s = self.end_s
            else:
                time_s = self._latest_s + 0.001
        self._latest_s = time_s
        self.end_s = time_s + length_s
        return time_s
