"""From packets to timed frames, for picture and sound alike, past damage and broken timestamps."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import av
from av.container import InputContainer
from av.stream import Discard

from temprel.limits import MAX_DURATION_S

# A step back of this much is a new recording joined on; a smaller one is jitter.
_RESTART_S = 0.5


def _is_restart(step_s: float) -> bool:
    """FFmpeg takes a step back of over a minute for a clock that wrapped, and so makes it a step of 26 hours on."""
    return not -_RESTART_S < step_s <= MAX_DURATION_S


class Track:
    """Reads one stream of a file, and counts the packets that it had to pass over.

    Attributes:
        position: The byte at which the latest packet starts.
        first_stamp_s: The timestamp of the first packet that is meant to be shown, whether or not it can be.
        restarts: The bytes at which the stream's clock stepped back, as it does where recordings are joined.
    """

    def __init__(self, container: InputContainer, stream: av.VideoStream | av.AudioStream) -> None:
        self._container = container
        self._stream = stream
        self.damaged_packets = 0
        self.position = 0
        self.first_stamp_s: float | None = None
        self.restarts: list[int] = []
        for other in container.streams:
            if other.index != stream.index:
                other.discard = Discard.all

    def packets(self) -> Iterator["av.Packet[Any]"]:
        """The stream's packets, up to the end of the file or of its readable part."""
        while True:
            try:
                yield from (packet for packet in self._container.demux(self._stream) if packet.size)
                return
            except av.FFmpegError as error:
                self.damaged_packets += 1
                # A transport stream gives up after searching a stretch of damage, and goes on if asked again.
                if not isinstance(error, BlockingIOError):
                    return

    def frames(self) -> Iterator[Any]:
        """Every frame that can be decoded, in display order."""
        latest_s, tick_s = None, float(self._stream.time_base or 0)
        for packet in self.packets():
            self.position = packet.pos or self.position
            if self.first_stamp_s is None and packet.pts is not None and not packet.is_discard:
                self.first_stamp_s = packet.pts * tick_s
            if packet.dts is not None:
                before_s, latest_s = latest_s, packet.dts * tick_s
                self.restarts += [self.position] * (before_s is not None and _is_restart(latest_s - before_s))
            # A packet cut short is left out here: with threads, its error would take good frames with it.
            if packet.is_corrupt and self._container.format.name != "mpegts":
                self.damaged_packets += 1
            else:
                yield from self._decode(packet)
        yield from self._decode(None)

    def _decode(self, packet: "av.Packet[Any] | None") -> list[Any]:
        try:
            return self._stream.cctx.decode(packet)
        except av.FFmpegError:
            self.damaged_packets += 1
            return []


class Clock:
    """Turns timestamps into times that always rise.

    Attributes:
        origins_s: For each of the joined recordings, the timestamp that counts as time zero. Those that are not
            given make the first frame time zero, and each later recording follow on from the one before.
        end_s: When the latest frame ends.
    """

    def __init__(self, origins_s: Iterable[float] = (), end_s: float = 0.0) -> None:
        self.origins_s = list(origins_s)
        self.end_s = end_s
        self._given = len(self.origins_s)
        self._recording = 0
        self._latest_s = -math.inf

    def reach(self, recording: int) -> None:
        """Go on to this recording, if the timestamps have not yet shown its start."""
        if self._recording < recording < len(self.origins_s):
            self._recording, self._latest_s = recording, -math.inf

    def place(self, stamp_s: float | None, length_s: float) -> float:
        """The time of a frame that lasts ``length_s``. One with no usable timestamp follows the one before."""
        if not self.origins_s:
            self.origins_s.append(stamp_s or 0.0)
        time_s = self.end_s if stamp_s is None else stamp_s - self.origins_s[self._recording]
        if stamp_s is not None and _RESTART_S <= abs(time_s - self._latest_s) < math.inf:
            time_s = self._after_jump(stamp_s, restart=_is_restart(time_s - self._latest_s))
        if time_s <= self._latest_s:
            time_s = self._latest_s + 0.001
        self._latest_s = time_s
        self.end_s = time_s + length_s
        return time_s

    def _after_jump(self, stamp_s: float, *, restart: bool) -> float:
        if restart:
            self._recording += 1
            if self._recording == len(self.origins_s):
                self.origins_s.append(stamp_s - self.end_s)
        elif (
            self._recording >= max(1, self._given)
            and abs(stamp_s - self.origins_s[self._recording - 1] - self.end_s) < _RESTART_S
        ):
            # The clock never restarted: a decoder had held a frame back from before a stretch of damage.
            del self.origins_s[self._recording :]
            self._recording -= 1
        return stamp_s - self.origins_s[self._recording]
