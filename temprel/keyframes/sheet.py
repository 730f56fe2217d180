"""The contact sheet: the curves that the selector saw, above the frames that it chose."""

import io
import math
import textwrap

import numpy as np
from matplotlib.figure import Figure
from PIL import Image, ImageDraw, ImageFont

from temprel.keyframes.chat import time_label
from temprel.keyframes.result import Keyframes
from temprel.progress import no_font_warnings

_WIDTH = 1600
_MARGIN = 8
_CURVE_COLOURS = {"relevance": "#1f6fb2", "motion": "#2e8b57", "audio": "#8a5cb8", "change": "#6c757d"}
_PICK_COLOUR = "#d9480f"
_MOST_NUMBERED = 32
_LABEL_SHARE = 0.02


class ContactSheet:
    """Collects thumbnails one by one, so that full-size frames need not be kept."""

    def __init__(self, keyframes: Keyframes) -> None:
        self._keyframes = keyframes
        self._thumbnails: list[Image.Image] = []
        self._columns = max(4, math.ceil(math.sqrt(len(keyframes))))
        self._side = max(100, (_WIDTH - _MARGIN) // self._columns - _MARGIN)

    def add(self, image: Image.Image) -> None:
        """Take the next keyframe's picture."""
        thumbnail = image.copy()
        thumbnail.thumbnail((self._side, self._side))
        self._thumbnails.append(thumbnail)

    def render(self) -> Image.Image:
        """The whole sheet."""
        plot = _plot(self._keyframes)
        font_size = min(16, self._side // 9)
        font = ImageFont.load_default(font_size)
        picture_height = max((thumbnail.height for thumbnail in self._thumbnails), default=0)
        cell_width, cell_height = self._side + _MARGIN, picture_height + font_size + 2 * _MARGIN
        rows = math.ceil(len(self._thumbnails) / self._columns)
        size = (max(_WIDTH, self._columns * cell_width + _MARGIN), plot.height + rows * cell_height)
        sheet = Image.new("RGB", size, "white")
        sheet.paste(plot)
        pen = ImageDraw.Draw(sheet)
        for position, (thumbnail, frame) in enumerate(zip(self._thumbnails, self._keyframes, strict=True)):
            row, column = divmod(position, self._columns)
            left, top = _MARGIN + column * cell_width, plot.height + row * cell_height
            sheet.paste(thumbnail, (left, top))
            score = "" if frame.score is None else f"   score {frame.score:.3f}"
            label = f"{position + 1}.  {time_label(frame.time_s)}" + (score if self._side > 200 else "")
            pen.text((left, top + thumbnail.height + 3), label, "black", font)
        return sheet


def _numbers(keyframes: Keyframes) -> tuple[list[float], list[str]]:
    """Where to write the picks' numbers. Those too close to read apart share a label, such as 3-5."""
    times_s = np.array(keyframes.times_s)
    apart = np.diff(times_s) > _LABEL_SHARE * (keyframes.measurement.duration_s - keyframes.measurement.start_s)
    groups = [group for group in np.split(np.arange(len(times_s)), np.flatnonzero(apart) + 1) if len(group)]
    labels = ["-".join(map(str, np.unique(group[[0, -1]]) + 1)) for group in groups]
    return [times_s[group].mean() for group in groups], labels


def _plot(keyframes: Keyframes) -> Image.Image:
    measurement = keyframes.measurement
    names = [name for name in _CURVE_COLOURS if np.any(getattr(measurement, name))]
    # With no curve, or only silence and stillness, one empty panel still shows the time line.
    panels = max(1, len(names))
    figure = Figure(figsize=(_WIDTH / 100, 1.2 + 1.3 * panels), dpi=100, layout="constrained")
    axes = figure.subplots(panels, sharex=True, squeeze=False)[:, 0]
    for panel, name in zip(axes, names, strict=False):
        curve = getattr(measurement, name)
        # Where only some frames were scored, a line would skip those that stand alone.
        marker = "." if np.isnan(curve).any() else ""
        panel.plot(measurement.times_s, curve, color=_CURVE_COLOURS[name], linewidth=1.2, marker=marker, markersize=3)
        panel.set_ylabel(name)
    for panel in axes:
        panel.vlines(keyframes.times_s, 0, 1, _PICK_COLOUR, linewidth=0.8, transform=panel.get_xaxis_transform())
    if not names:
        axes[0].set_yticks([])
    if len(keyframes) <= _MOST_NUMBERED:
        axes[0].secondary_xaxis("top").set_xticks(*_numbers(keyframes), color=_PICK_COLOUR)
    start_s, end_s = min(measurement.start_s, measurement.times_s[0]), measurement.duration_s
    axes[-1].set(xlabel="seconds", xlim=(start_s - 0.005 * (end_s - start_s), end_s))
    title = f"{keyframes.video.name}: {keyframes.selector}" + (f', "{keyframes.query}"' if keyframes.query else "")
    printable = "".join(character if character.isprintable() else " " for character in title)
    figure.suptitle(textwrap.wrap(printable, 150, max_lines=1)[0], parse_math=False, usetex=False)
    encoded = io.BytesIO()
    with no_font_warnings():
        figure.savefig(encoded, format="png", dpi=100)
    return Image.open(encoded).convert("RGB")
