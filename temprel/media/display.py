"""From a decoded picture to the pixels that a player would show."""

import av
import numpy as np
from av.filter import Graph
from av.video.reformatter import ColorPrimaries, ColorTrc, VideoReformatter
from numpy.typing import NDArray
from PIL import Image

_HDR_TRANSFERS = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)

# Colour matrices, by their numbers in ITU-T H.273.
_SCALER_MATRICES = frozenset({0, 1, 2, 4, 5, 6, 7, 9})
_YCGCO = 8
_FULL_RANGE = 2

# Titles on a transparent ground are as often black as white, and both can be read on grey.
_BACKDROP = (128, 128, 128, 255)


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
        # Setting a scaler up costs more than using it, so each kind of output keeps its own.
        self._scalers: dict[tuple[str, int, int], VideoReformatter] = {}

    def size(self, picture: av.VideoFrame) -> tuple[int, int]:
        """Width and height on screen."""
        width = max(1, round(picture.width * self._pixel_aspect))
        return (picture.height, width) if self._transposed else (width, picture.height)

    def pixels(self, picture: av.VideoFrame, size: tuple[int, int], pixel_format: str) -> NDArray[np.uint8]:
        """The upright picture at ``size``, in ``rgb24`` or ``gray``."""
        width, height = size[::-1] if self._transposed else size
        tone_mapped = pixel_format == "rgb24" and picture.color_trc in _HDR_TRANSFERS
        # At half the height or less, scaling blends the two fields anyway.
        if picture.interlaced_frame and 2 * height > picture.height:
            picture = _deinterlaced(picture)
        if picture.colorspace == _YCGCO:
            picture = _from_ycgco(picture)
        if picture.format.has_palette or any(component.is_alpha for component in picture.format.components):
            picture = _on_backdrop(picture)
        # The scaler refuses the other matrices. Those in use, constant luminance and ICtCp, are near BT.2020's.
        matrix = None if picture.colorspace in _SCALER_MATRICES else "BT2020"
        if (pixel_format, width, height) not in self._scalers:
            self._scalers[pixel_format, width, height] = VideoReformatter()
        converted = self._scalers[pixel_format, width, height].reformat(
            picture,
            width,
            height,
            pixel_format,
            src_colorspace=matrix,
            dst_colorspace=matrix,
            interpolation="AREA" if width < picture.width else "BICUBIC",
            dst_color_range="JPEG",
            dst_color_trc=ColorTrc.BT709 if tone_mapped else None,
            dst_color_primaries=ColorPrimaries.BT709 if tone_mapped else None,
            threads=1,
        )
        stored = converted.to_ndarray()
        upright = stored.swapaxes(0, 1) if self._transposed else stored
        return np.ascontiguousarray(upright[:: self._row_step, :: self._column_step], dtype=np.uint8)


def _deinterlaced(picture: av.VideoFrame) -> av.VideoFrame:
    """The first field at full height. It needs no other frame, so it is the same however the frame was reached."""
    graph = Graph()
    graph.threads = 1
    source = graph.add_buffer(picture, time_base=picture.time_base or av.AVRational(1, 1000))
    graph.link_nodes(source, graph.add("estdif", "mode=frame"), graph.add("buffersink")).configure()
    graph.vpush(picture)
    graph.vpush(None)
    return graph.vpull()


def _from_ycgco(picture: av.VideoFrame) -> av.VideoFrame:
    planes = picture.reformat(format="yuv444p", src_colorspace="ITU709", dst_colorspace="ITU709", threads=1)
    luma, green, orange = planes.to_ndarray().astype(np.float32)
    green, orange = green - 128, orange - 128
    rgb = np.stack([luma - green + orange, luma + green, luma - green - orange], axis=-1)
    if picture.color_range != _FULL_RANGE:
        rgb = (rgb - 16) * (255 / 219)
    return av.VideoFrame.from_ndarray(rgb.round().clip(0, 255).astype(np.uint8), "rgb24")


def _on_backdrop(picture: av.VideoFrame) -> av.VideoFrame:
    rgba = picture.to_ndarray(format="rgba", threads=1)
    # Some recorders leave the whole alpha channel at zero to mean that there is none.
    if rgba[..., 3].min() == 255 or not rgba[..., 3].any():
        return picture
    shown = Image.new("RGBA", (picture.width, picture.height), _BACKDROP)
    shown.alpha_composite(Image.fromarray(rgba))
    return av.VideoFrame.from_image(shown.convert("RGB"))
