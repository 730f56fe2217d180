"""What a video packet says about the frames that depend on it, read from its first bytes.

A container's keyframe flag is no proof that decoding may start there: H.264 also sets it on pictures that only begin
a gradual refresh, and some files set it everywhere. Each codec's own headers are.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import av


class Role(NamedTuple):
    """A packet's part in decoding.

    Attributes:
        restarts: Nothing that is shown from this packet's frame on depends on an earlier packet's picture.
        sets_parameters: It carries settings that later packets may need.
        referenced: Frames of its own layer or a lower one may depend on it.
        layer: Its temporal layer. Frames of a higher layer may depend on it in any case.
        shown: It gives a frame.
    """

    restarts: bool
    sets_parameters: bool = False
    referenced: bool = True
    layer: int = 0
    shown: bool = True


RoleReader = Callable[[memoryview, bool], Role | None]


def role_reader(context: av.VideoCodecContext) -> RoleReader | None:
    """Reads a role from a packet's bytes and keyframe flag, or None if it holds no picture. None for other codecs."""
    codec, header = context.codec.canonical_name, context.extradata or b""
    if codec == "h264" and len(header) > 4 and header[0] == 1:
        return partial(_h264, (header[4] & 3) + 1)
    if codec == "hevc" and len(header) > 21 and header[0] == 1:
        return partial(_hevc, (header[21] & 3) + 1)
    if codec == "vp8":
        return lambda data, _: Role(not data[0] & 1, shown=bool(data[0] & 16))
    if codec in ("vp9", "av1"):
        # Their decoders give an error, never a wrong picture, when started on a packet that is no keyframe.
        return lambda _, is_keyframe: Role(is_keyframe)
    if codec in ("mjpeg", "prores", "dnxhd", "rawvideo"):
        return lambda *_: Role(True, referenced=False)
    return None


def _h264(length_bytes: int, data: memoryview, _is_keyframe: bool) -> Role | None:
    at, sets_parameters = length_bytes, False
    while at < len(data):
        kind = data[at] & 31
        if kind in (1, 5):
            return Role(kind == 5, sets_parameters, bool(data[at] & 96))
        sets_parameters |= kind in (7, 8)
        at += int.from_bytes(data[at - length_bytes : at]) + length_bytes
    return None


def _hevc(length_bytes: int, data: memoryview, _is_keyframe: bool) -> Role | None:
    at, sets_parameters = length_bytes, False
    while at + 1 < len(data):
        kind = data[at] >> 1 & 63
        if kind <= 21:
            return Role(kind >= 16, sets_parameters, kind >= 16 or kind % 2 == 1, (data[at + 1] & 7) - 1)
        sets_parameters |= 32 <= kind <= 34
        at += int.from_bytes(data[at - length_bytes : at]) + length_bytes
    return None
