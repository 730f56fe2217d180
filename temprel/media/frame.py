"""A decoded frame, turned into pixels only when asked, and as a player would show it."""

from dataclasses import dataclass, field

import av
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorTrc, VideoReformatter
from numpy.typing import NDArray
from PIL import Image

_HDR_TRANSFERS = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)


class Display:
    """How one track is shown: its rotation or mirroring, and the shape of its pixels."""

    def __init__(self, stream: av.VideoStream, first: av.VideoFrame) -> None:
        self._pixel_aspect = float(stream.sample_aspect_ratio or 1)
        side_data = first.side_data.get("DISPLAYMATRIX")
        # FFmpeg's matrix sends the stored point (x, y) to (a x + c y, b x + d y).
        a, b, _, c, d = (1, 0, 0, 0, 1) if side_data is None else np.frombuffer(bytes(side_data), np.int32)[:5].tolist()
        self._transposed = abs(b) > abs(a)
        across, down = (c, b) if self._transposed else (a, d)
        self._column_step, self._row_step = (-1 if across < 0 else 1), (-1 if down < 0 else 1)
        # Setting a scaler up costs more than using it, so each pixel format keeps its own.
        self._scalers = {"rgb24": VideoReformatter(), "gray": VideoReformatter()}

    def size(self, picture: av.VideoFrame) -> tuple[int, int]:
        """Width and height on screen."""
        width = max(1, round(picture.width * self._pixel_aspect))
        return (picture.height, width) if self._transposed else (width, picture.height)

    def pixels(self, picture: av.VideoFrame, size: tuple[int, int], pixel_format: str) -> NDArray[np.uint8]:
        """The upright picture at ``size``, in ``rgb24`` or ``gray``."""
        width, height = size[::-1] if self._transposed else size
        tone_mapped = pixel_format == "rgb24" and picture.color_trc in _HDR_TRANSFERS
        converted = self._scalers[pixel_format].reformat(
            picture,
            width,
            height,
            pixel_format,
            interpolation="AREA" if width < picture.width else "BICUBIC",
            dst_color_range="JPEG",
            dst_color_trc=ColorTrc.BT709 if tone_mapped else None,
            dst_color_primaries=ColorPrimaries.BT709 if tone_mapped else None,
            threads=1,
        )
        stored = converted.to_ndarray()
        upright = stored.swapaxes(0, 1) if self._transposed else stored
        return np.ascontiguousarray(upright[:: self._row_step, :: self._column_step], dtype=np.uint8)


@dataclass(frozen=True, slots=True, eq=False)
class Frame:
    """One displayed frame.

    Attributes:
        time_s: Seconds from the first displayed frame, by timestamp.
        frame_index: Displayed frames before this one; -1 after a seek, when that is not known.
    """

    time_s: float
    frame_index: int
    _picture: av.VideoFrame = field(repr=False)
    _display: Display = field(repr=False)

    @property
    def size(self) -> tuple[int, int]:
        """Width and height when upright, with square pixels."""
        return self._display.size(self._picture)

    def rgb(self, size: tuple[int, int] | None = None) -> NDArray[np.uint8]:
        """Upright pixels of shape (height, width, 3), at full size or stretched to ``size`` = (width, height)."""
        return self._display.pixels(self._picture, size or self.size, "rgb24")

    def grey(self, size: tuple[int, int]) -> NDArray[np.uint8]:
        """Upright full-range luma of shape (height, width), stretched to ``size`` = (width, height)."""
        return self._display.pixels(self._picture, size, "gray")

    def image(self) -> Image.Image:
        """The upright picture at full size."""
        return Image.fromarray(self.rgb())
