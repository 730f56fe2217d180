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
from temprel.report.style import FAINT, INK, RULE, PaperFigure, wrap_name

# Okabe and Ito's colours, which stay apart for colour-blind readers, and two more.
CLUE_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#7b52ab", "#a6761d")
SEPARATOR = "   ·   "

# Lengths are in inches, and vertical positions count from the top.
WIDTH, LEFT, RIGHT = 10.0, 1.35, 0.25
_PLOT_WIDTH = WIDTH - LEFT - RIGHT
_CLUE_BAR, _LANE, _TIME_AXIS = 0.2, 0.27, 0.42
_FRAMES_IN_A_ROW, _MOST_FRAMES = 8, 32
_TICK_STEPS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 7200, 14400)


def draw_figure(view: ItemView) -> Figure:
    """The figure, ten inches wide, with each selector's first 32 frames in the window, if there are any."""
    shown = [np.flatnonzero(view.in_window(lane.picks_s))[:_MOST_FRAMES].tolist() for lane in view.lanes]
    shown_s = [float(lane.picks_s[pick]) for lane, picks in zip(view.lanes, shown, strict=True) for pick in picks]
    images = pictures_at(view.item, view.root, shown_s, height_px=180)
    title = textwrap.wrap(view.item.question or view.item.id, 96, max_lines=3) or [""]
    top = 0.52 + 0.22 * len(title)
    strip_heights = [_strip_height(len(picks), images) for picks in shown] if images else []
    figure = PaperFigure((WIDTH, top + timeline_height(view) + sum(strip_heights) + 0.05), facecolor="white")
    write(figure, LEFT, 0.14, "\n".join(title), size=13, weight="bold", va="top", linespacing=1.3)
    write(figure, LEFT, top - 0.3, SEPARATOR.join(filter(None, caption(view))), size=10, color=FAINT, va="top")
    draw_timeline(figure, view, top)
    top += timeline_height(view)
    for lane, picks, height in zip(view.lanes, shown, strip_heights, strict=False):
        _draw_strip(figure, lane, picks, images, top)
        top += height
    return figure


def caption(view: ItemView) -> tuple[str, str]:
    """The answer, and what kind of item this is."""
    item = view.item
    answer = f"Answer: {textwrap.shorten(item.answer_text, 80)}" if item.answer_text else ""
    kind = [item.regime, f"K = {view.k}", f"{view.origin} curves" if view.curves else None]
    return answer, SEPARATOR.join(filter(None, kind))


def _curve_height(name: str) -> float:
    return 1.25 if name == "relevance" else 0.6


def timeline_height(view: ItemView) -> float:
    """The inches that ``draw_timeline`` fills."""
    return _CLUE_BAR + sum(_curve_height(name) for name in view.curves) + _LANE * len(view.lanes) + _TIME_AXIS + 0.08


def draw_timeline(figure: Figure, view: ItemView, top: float, *, picks: bool = True) -> None:
    """Numbered clues, the curves, and a lane of picks for each selector, all on one time axis."""
    height = timeline_height(view) - _TIME_AXIS
    axes = _axes(figure, LEFT, top, _PLOT_WIDTH, height)
    axes.set(xlim=view.window_s, ylim=(top + height, top), yticks=[])
    _draw_time_axis(axes, view.window_s[1] - view.window_s[0])
    _draw_evidence(axes, view, top)
    label = "clues" if view.item.evidence else "no evidence"
    write(figure, LEFT - 0.1, top + 0.08, label, size=10.5, color=FAINT, ha="right", va="center")
    top += _CLUE_BAR
    for name, (times_s, values) in view.curves.items():
        band = _curve_height(name)
        levels = (values - values.min()) / (np.ptp(values) or 1)
        axes.plot(times_s, top + band - 0.06 - levels * (band - 0.14), color=INK, linewidth=0.8)
        axes.axhline(top + band, color=RULE, linewidth=0.8)
        write(figure, LEFT - 0.1, top + band / 2, name, size=10.5, color=FAINT, ha="right", va="center")
        top += band
    for at, lane in enumerate(view.lanes):
        middle = top + 0.04 + (at + 0.5) * _LANE
        axes.axhline(middle, color=lane.colour, alpha=0.4, linewidth=0.6, zorder=1)
        _write_name(figure, lane.selector, middle)
        if picks:
            visible = view.in_window(lane.picks_s)
            hits = [bool(in_clue.any()) for in_clue in lane.in_clue[visible]]
            axes.scatter(
                lane.picks_s[visible],
                np.full(len(hits), middle),
                s=np.where(hits, 46, 22),
                facecolors=[lane.colour if hit else "white" for hit in hits],
                edgecolors=lane.colour,
                linewidths=1,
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
    """Place text by inches."""
    figure.text(left / WIDTH, 1 - top / figure.get_figheight(), text, **{"color": INK, **style})


def _axes(figure: Figure, left: float, top: float, width: float, height: float) -> Axes:
    tall = figure.get_figheight()
    return figure.add_axes((left / WIDTH, 1 - (top + height) / tall, width / WIDTH, height / tall))


def _draw_time_axis(axes: Axes, duration_s: float) -> None:
    step_s = next((step for step in _TICK_STEPS_S if duration_s / step <= 10), _TICK_STEPS_S[-1])
    axes.xaxis.set_major_locator(MultipleLocator(step_s))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda time_s, _: clock(time_s)))
    axes.tick_params(labelsize=9.5, labelcolor=FAINT, color=RULE, length=3)
    for side, spine in axes.spines.items():
        spine.set(visible=side == "bottom", color=RULE)


def _draw_evidence(axes: Axes, view: ItemView, top: float) -> None:
    evidence = view.evidence
    first_s, last_s = view.window_s
    labelled_s = -np.inf
    for start_s, end_s, clue in sorted(zip(evidence.starts_s, evidence.ends_s, evidence.clues.tolist(), strict=True)):
        colour = CLUE_COLOURS[clue % len(CLUE_COLOURS)]
        # The edge keeps a span of a few seconds visible in a video of an hour.
        band = Rectangle((start_s, top + _CLUE_BAR), end_s - start_s, 100, color=colour, alpha=0.2, linewidth=0.8)
        axes.add_patch(band)
        axes.add_patch(Rectangle((start_s, top + _CLUE_BAR - 0.04), end_s - start_s, 0.04, color=colour, linewidth=0.8))
        middle_s = (max(start_s, first_s) + min(end_s, last_s)) / 2
        if start_s < last_s and end_s > first_s and middle_s - labelled_s > 0.012 * (last_s - first_s):
            axes.text(
                middle_s, top + 0.07, str(clue + 1), color=colour, size=9.5, weight="bold", ha="center", va="center"
            )
            labelled_s = middle_s


def _write_name(figure: Figure, name: str, middle: float) -> None:
    lines = wrap_name(name, 24)
    if len(lines) > 2:
        # A sweep's names differ at their ends, so a name that is too long loses its middle.
        lines = [lines[0], f"…{name[-23:]}"]
    size = 11 if len(name) <= 15 else 7.5
    write(figure, LEFT - 0.1, middle, "\n".join(lines), size=size, weight="bold", ha="right", va="center")


def _frame_size(images: Mapping[float, Image.Image]) -> tuple[float, float]:
    first = next(iter(images.values()))
    height = min((_PLOT_WIDTH / _FRAMES_IN_A_ROW - 0.06) * first.height / first.width, 1.1)
    return height * first.width / first.height, height


def _strip_height(count: int, images: Mapping[float, Image.Image]) -> float:
    rows = max(1, -(-count // _FRAMES_IN_A_ROW))
    return rows * (_frame_size(images)[1] + 0.22) + 0.03


def _draw_strip(figure: Figure, lane: Lane, picks: list[int], images: Mapping[float, Image.Image], top: float) -> None:
    width, height = _frame_size(images)
    step = (_PLOT_WIDTH - width) / (_FRAMES_IN_A_ROW - 1)
    _write_name(figure, lane.selector, top + height / 2 - 0.11)
    if clue_count := lane.in_clue.shape[1]:
        found = f"{lane.in_clue.any(axis=0).sum()} of {clue_count} clue{'s' * (clue_count > 1)}"
        write(figure, LEFT - 0.1, top + height / 2 + 0.13, found, size=10, color=FAINT, ha="right", va="center")
    for at, (time_s, in_clue) in enumerate(zip(lane.picks_s[picks].tolist(), lane.in_clue[picks], strict=True)):
        left, row_top = LEFT + at % _FRAMES_IN_A_ROW * step, top + at // _FRAMES_IN_A_ROW * (height + 0.22)
        colour = clue_colour(in_clue)
        axes = _axes(figure, left, row_top, width, height)
        axes.imshow(images[time_s], aspect="auto", alpha=1 if colour or not clue_count else 0.55)
        axes.set(xticks=[], yticks=[])
        for spine in axes.spines.values():
            spine.set(color=colour or RULE, linewidth=2.6 if colour else 0.6)
        label = clock(time_s) + (f"  clue {np.argmax(in_clue) + 1}" if colour else "")
        style = {"color": colour or FAINT, "weight": "bold" if colour else "normal"}
        write(figure, left + width / 2, row_top + height + 0.045, label, size=9, ha="center", va="top", **style)
