"""Decoding chosen frames from only the packets that they need."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from temprel.media.container import VideoPath, check_frame_size, open_video
from temprel.media.display import Display
from temprel.media.frame import Frame
from temprel.media.index import FrameIndex
from temprel.media.packets import Track

# Decoding this many packets more costs about as much as emptying the decoder's threads and starting again.
_WORTH_DECODING_ON = 4
# Reading this many costs about as much as a seek.
_WORTH_READING_ON = 100


class IndexMismatchError(Exception):
    """The file does not decode as its packets promised, so it must be decoded in order."""


def seek_frames(path: VideoPath, index: FrameIndex, frame_indices: NDArray[np.int64]) -> Iterator[Frame]:
    """The frames with these distinct, ascending indices: the same pictures as decoding every frame would give."""
    # The first packet is always decoded, since it may hold the rotation, or settings, for all the others.
    wanted = np.union1d(frame_indices, [0])
    first_is_asked = 0 in frame_indices[:1]
    needed = ~index.disposable
    needed[index.packets[wanted]] = True
    with open_video(path) as (container, stream):
        # Damage must stop this pass, since how a decoder hides it depends on what it has decoded before.
        stream.cctx.options = {"err_detect": "explode"}
        pictures = _pictures(container, stream, index, _runs(index, wanted), needed)
        display = None
        for frame_index in map(int, wanted):
            picture = _next_with_stamp(pictures, index.stamps[index.packets[frame_index]])
            display = display or Display(stream, picture)
            frame = Frame(float(index.times_s[frame_index]), frame_index, picture, display)
            check_frame_size(path, *frame.size)
            if frame_index or first_is_asked:
                yield frame


def _runs(index: FrameIndex, wanted: NDArray[np.int64]) -> Iterator[range]:
    """The stretches of packets that hold the wanted frames and all that they depend on."""
    first, last = 0, 0
    for start, packet in zip(index.starts[wanted].tolist(), index.packets[wanted].tolist(), strict=True):
        if start > last + _WORTH_DECODING_ON:
            yield range(first, last + 1)
            first = start
        last = max(last, packet)
    yield range(first, last + 1)


def _pictures(
    container: InputContainer,
    stream: av.VideoStream,
    index: FrameIndex,
    runs: Iterator[range],
    needed: NDArray[np.bool_],
) -> Iterator[av.VideoFrame]:
    track, position = Track(container, stream), 0
    packets: Iterator[av.Packet[Any]] = track.packets()
    for run in runs:
        if run.start - position > _WORTH_READING_ON:
            container.seek(int(index.stamps[run.start]), stream=stream)
            packets = track.packets()
            # A seek may land early. One that lands late finds nothing, which ends the pass.
            found = (packet for packet in packets if packet.pts == index.stamps[run.start] and packet.is_keyframe)
            packets, position = chain(list(islice(found, 1)), packets), run.start
        for number, packet in zip(run, islice(packets, run.start - position, None), strict=False):
            if packet.pts != index.stamps[number]:
                raise IndexMismatchError
            if needed[number]:
                yield from stream.cctx.decode(packet)
        position = run.stop
        yield from stream.cctx.decode(None)
        stream.cctx.flush_buffers()


def _next_with_stamp(pictures: Iterator[av.VideoFrame], stamp: int) -> av.VideoFrame:
    try:
        for picture in pictures:
            if picture.pts is None or picture.pts > stamp or picture.is_corrupt or picture.decode_error_flags:
                break
            if picture.pts == stamp:
                return picture
    except av.FFmpegError as error:
        raise IndexMismatchError from error
    raise IndexMismatchError
