"""One item as a figure: its curves over its evidence, and each selector's picks and frames."""

import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import FuncFormatter, MultipleLocator
from PIL import Image

from temprel.generators.item_frames import pictures_at
from temprel.report.show.view import ItemView, Lane

# Okabe and Ito's colours, which stay apart for colour-blind readers, and two more.
CLUE_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#7b52ab", "#a6761d")
INK, FAINT, RULE = "#1f2430", "#6b7280", "#d9dde3"
SEPARATOR = "   ·   "

# Lengths are in inches, and vertical positions count from the top.
WIDTH, LEFT, RIGHT = 10.0, 1.15, 0.25
_PLOT_WIDTH = WIDTH - LEFT - RIGHT
_CURVE_HEIGHTS = {"relevance": 1.25, "motion": 0.6, "audio": 0.6}
_CLUE_BAR, _LANE, _TIME_AXIS = 0.2, 0.27, 0.42
_FRAMES_IN_A_ROW, _MOST_FRAMES = 8, 32
_TICK_STEPS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 7200, 14400)


def draw_figure(view: ItemView, *, frames: bool = True) -> Figure:
    """The figure, ten inches wide. With ``frames``, each selector's first 32 frames are shown, if there are any."""
    shown_s = [time_s for lane in view.lanes for time_s in lane.picks_s[:_MOST_FRAMES].tolist()]
    images = pictures_at(view.item, view.root, shown_s, height_px=180) if frames else {}
    title = textwrap.wrap(view.item.question or view.item.id, 86, max_lines=3) or [""]
    top = 0.52 + 0.22 * len(title)
    strip_heights = [_strip_height(lane, images) for lane in view.lanes] if images else []
    figure = Figure((WIDTH, top + timeline_height(view) + sum(strip_heights) + 0.05), facecolor="white")
    write(figure, LEFT, 0.14, "\n".join(title), size=11.5, weight="bold", va="top", linespacing=1.3)
    write(figure, LEFT, top - 0.3, SEPARATOR.join(filter(None, caption(view))), size=8.5, color=FAINT, va="top")
    draw_timeline(figure, view, top)
    top += timeline_height(view)
    for lane, height in zip(view.lanes, strip_heights, strict=False):
        _draw_strip(figure, lane, images, top)
        top += height
    return figure


def caption(view: ItemView) -> tuple[str, str]:
    """The answer, and what kind of item this is."""
    item = view.item
    answer = f"Answer: {textwrap.shorten(item.answer_text, 80)}" if item.answer_text else ""
    kind = [item.regime, f"K = {view.k}", f"{view.origin} curves" if view.curves else None]
    return answer, SEPARATOR.join(filter(None, kind))


def timeline_height(view: ItemView) -> float:
    """The inches that ``draw_timeline`` fills."""
    return _CLUE_BAR + sum(_CURVE_HEIGHTS[name] for name in view.curves) + _LANE * len(view.lanes) + _TIME_AXIS + 0.08


def draw_timeline(figure: Figure, view: ItemView, top: float, *, picks: bool = True) -> None:
    """Numbered clues, the curves, and a lane of picks for each selector, all on one time axis."""
    height = timeline_height(view) - _TIME_AXIS
    axes = _axes(figure, LEFT, top, _PLOT_WIDTH, height)
    axes.set(xlim=(0, view.duration_s), ylim=(top + height, top), yticks=[])
    _draw_time_axis(axes, view.duration_s)
    _draw_evidence(axes, view, top)
    label = "clues" if view.item.evidence else "no evidence"
    write(figure, LEFT - 0.1, top + 0.08, label, size=9, color=FAINT, ha="right", va="center")
    top += _CLUE_BAR
    for name, (times_s, values) in view.curves.items():
        room = _CURVE_HEIGHTS[name]
        levels = (values - values.min()) / (np.ptp(values) or 1)
        axes.plot(times_s, top + room - 0.06 - levels * (room - 0.14), color=INK, linewidth=0.8)
        axes.axhline(top + room, color=RULE, linewidth=0.8)
        write(figure, LEFT - 0.1, top + room / 2, name, size=9, color=FAINT, ha="right", va="center")
        top += room
    for at, lane in enumerate(view.lanes):
        middle = top + 0.04 + (at + 0.5) * _LANE
        axes.axhline(middle, color=RULE, linewidth=0.6, zorder=1)
        _write_name(figure, lane.selector, middle)
        if picks:
            colours = [clue_colour(in_clue) for in_clue in lane.in_clue]
            axes.scatter(
                lane.picks_s,
                np.full(len(lane.picks_s), middle),
                s=[52 if colour else 24 for colour in colours],
                facecolors=[colour or "white" for colour in colours],
                edgecolors=["white" if colour else FAINT for colour in colours],
                linewidths=0.8,
                zorder=3,
                clip_on=False,
            )


def clue_colour(in_clue: Any) -> str | None:
    """The colour of the first clue that a moment lies in."""
    return CLUE_COLOURS[int(np.argmax(in_clue)) % len(CLUE_COLOURS)] if np.any(in_clue) else None


def clock(time_s: float) -> str:
    """A time as ``m:ss`` or ``h:mm:ss``."""
    minutes, seconds = divmod(int(time_s), 60)
    return f"{minutes}:{seconds:02d}" if minutes < 60 else f"{minutes // 60}:{minutes % 60:02d}:{seconds:02d}"


def write(figure: Figure, left: float, top: float, text: str, **style: Any) -> None:
    """Place text by inches. Dollar signs in a question are not mathematics."""
    figure.text(left / WIDTH, 1 - top / figure.get_figheight(), text, parse_math=False, **{"color": INK, **style})


def _axes(figure: Figure, left: float, top: float, width: float, height: float) -> Axes:
    tall = figure.get_figheight()
    return figure.add_axes((left / WIDTH, 1 - (top + height) / tall, width / WIDTH, height / tall))


def _draw_time_axis(axes: Axes, duration_s: float) -> None:
    step_s = next((step for step in _TICK_STEPS_S if duration_s / step <= 10), _TICK_STEPS_S[-1])
    axes.xaxis.set_major_locator(MultipleLocator(step_s))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda time_s, _: clock(time_s)))
    axes.tick_params(labelsize=8, labelcolor=FAINT, color=RULE, length=3)
    for side, spine in axes.spines.items():
        spine.set(visible=side == "bottom", color=RULE)


def _draw_evidence(axes: Axes, view: ItemView, top: float) -> None:
    evidence = view.evidence
    labelled_s = -np.inf
    for start_s, end_s, clue in sorted(zip(evidence.starts_s, evidence.ends_s, evidence.clues.tolist(), strict=True)):
        colour = CLUE_COLOURS[clue % len(CLUE_COLOURS)]
        # The edge keeps a span of a few seconds visible in a video of an hour.
        band = Rectangle((start_s, top + _CLUE_BAR), end_s - start_s, 100, color=colour, alpha=0.2, linewidth=0.8)
        axes.add_patch(band)
        axes.add_patch(Rectangle((start_s, top + _CLUE_BAR - 0.04), end_s - start_s, 0.04, color=colour, linewidth=0.8))
        middle_s = (start_s + min(end_s, view.duration_s)) / 2
        if middle_s - labelled_s > 0.012 * view.duration_s:
            axes.text(
                middle_s, top + 0.07, str(clue + 1), color=colour, size=8, weight="bold", ha="center", va="center"
            )
            labelled_s = middle_s


def _write_name(figure: Figure, name: str, middle: float) -> None:
    lines = textwrap.wrap(name, 12 if len(name) <= 12 else 19, max_lines=2, placeholder="…")
    size = 9.5 if len(name) <= 12 else 6.5
    write(figure, LEFT - 0.1, middle, "\n".join(lines), size=size, weight="bold", ha="right", va="center")


def _frame_size(images: Mapping[float, Image.Image]) -> tuple[float, float]:
    first = next(iter(images.values()))
    height = min((_PLOT_WIDTH / _FRAMES_IN_A_ROW - 0.06) * first.height / first.width, 1.1)
    return height * first.width / first.height, height


def _strip_height(lane: Lane, images: Mapping[float, Image.Image]) -> float:
    rows = max(1, -(-min(len(lane.picks_s), _MOST_FRAMES) // _FRAMES_IN_A_ROW))
    return rows * (_frame_size(images)[1] + 0.22) + 0.03


def _draw_strip(figure: Figure, lane: Lane, images: Mapping[float, Image.Image], top: float) -> None:
    width, height = _frame_size(images)
    step = (_PLOT_WIDTH - width) / (_FRAMES_IN_A_ROW - 1)
    _write_name(figure, lane.selector, top + height / 2 - 0.09)
    if clue_count := lane.in_clue.shape[1]:
        found = f"{lane.in_clue.any(axis=0).sum()} of {clue_count} clue{'s' * (clue_count > 1)}"
        write(figure, LEFT - 0.1, top + height / 2 + 0.11, found, size=8.5, color=FAINT, ha="right", va="center")
    for at, (time_s, in_clue) in enumerate(zip(lane.picks_s[:_MOST_FRAMES].tolist(), lane.in_clue, strict=False)):
        left, row_top = LEFT + at % _FRAMES_IN_A_ROW * step, top + at // _FRAMES_IN_A_ROW * (height + 0.22)
        colour = clue_colour(in_clue)
        axes = _axes(figure, left, row_top, width, height)
        axes.imshow(images[time_s], aspect="auto", alpha=1 if colour or not clue_count else 0.55)
        axes.set(xticks=[], yticks=[])
        for spine in axes.spines.values():
            spine.set(color=colour or RULE, linewidth=2.6 if colour else 0.6)
        label = clock(time_s) + (f"  clue {np.argmax(in_clue) + 1}" if colour else "")
        style = {"color": colour or FAINT, "weight": "bold" if colour else "normal"}
        write(figure, left + width / 2, row_top + height + 0.045, label, size=7.5, ha="center", va="top", **style)
