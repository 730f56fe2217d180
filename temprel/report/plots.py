"""A leaderboard as a figure for a paper: hit rate against K, against frames scored, or against a factor."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator
from matplotlib.transforms import ScaledTranslation, Transform

from temprel.arguments import several
from temprel.errors import TempRelError, unknown_name
from temprel.eval.curves import Curve
from temprel.eval.leaderboard import Leaderboard
from temprel.eval.metrics import Floats
from temprel.eval.oracle import ORACLE
from temprel.eval.rows import ALL
from temprel.eval.tables import heading_of
from temprel.outputs import PLOT
from temprel.report.colours import MARKERS, selector_looks
from temprel.report.style import INK, RULE, PaperFigure, check_picture_path, paper_style, save_figure, wrap_name

# The column of ICML, CVPR and most other two-column papers is this wide, or a little wider.
COLUMN_IN = 3.25

Styles = Mapping[str, Mapping[str, Any]]

_DASHES = ("-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (5, 1.5, 1, 1.5)), (0, (2, 2)), (0, (8, 1.5)), (0, (1, 3)))
# More bands than this hide each other, so their intervals become bars.
_MOST_BANDS = 6
_MOST_TICKS = 9
_LEGEND_PT = 8
_AXIS_LABELS = {"k": "Frames picked (K)", "scored": "Share of frames scored"}


def plot(
    board: Leaderboard,
    against: str = "k",
    out: str | Path | None = None,
    *,
    k: int | Iterable[int] | None = None,
    regimes: str | Iterable[str] | None = None,
    selectors: str | Iterable[str] | None = None,
    metric: str | None = None,
    width_in: float = COLUMN_IN,
) -> Figure:
    """Draw a line for each selector, with its 95% intervals.

    Args:
        board: The result of ``evaluate`` or ``merge``.
        against: ``k``, ``scored`` for the share of frames scored, or one of ``board.factors()``.
        out: A PDF, SVG or PNG file to write.
        k: The budgets to draw. Against anything but ``k``, each has a panel.
        regimes: The regimes whose items count; all by default.
        selectors: The lines to draw; all by default. Leaving one out changes no other's colour.
        metric: By default the one that ranks the leaderboard.
        width_in: The figure's width in inches. Panels stand side by side where there is room.
    """
    if not 2 <= width_in <= 30:
        raise TempRelError(f"width_in is {width_in}. Give the width in inches, from 2 to 30.")
    if out is not None:
        check_picture_path(out, PLOT)
    metric, regimes = metric or board.metric, several(regimes)
    curves = _curves(board, against, several(k), regimes, several(selectors), metric)
    panels = {k: [curve for curve in curves if curve.k == k] for k in dict.fromkeys(curve.k for curve in curves)}
    styles = _styles(board, curves)
    points = [point for curve in curves for point in curve.points]
    # Selectors stand side by side at a level that is text, and at a single position, where they would hide each other.
    single = against != "scored" and len({point.x for point in points}) == 1
    labels = list(dict.fromkeys(point.label for point in points if point.x is None or single))
    with paper_style():
        across = min(len(panels), max(1, int(width_in / 2.1)))
        down = -(-len(panels) // across)
        panel_in = min(0.66 * width_in / across, 2.6) * (1 if down == 1 else 0.78)
        figure = PaperFigure((width_in, 0.4 + down * panel_in), layout="constrained", facecolor="white")
        grid = figure.subplots(down, across, sharex=True, sharey=True, squeeze=False).ravel()
        for position, (axes, (panel_k, shown)) in enumerate(zip(grid, panels.items(), strict=False)):
            for curve in shown:
                _draw_curve(axes, curve, against, styles, labels)
            _draw_frame(axes, labels)
            title = [
                " + ".join(regimes or board.regimes * (len(board.regimes) == 1)),
                f"K = {panel_k}" if panel_k else "",
            ]
            axes.set_title(", ".join(filter(None, title)), size=9, pad=3)
            if position % across == 0:
                axes.set_ylabel(_words(metric))
            if position >= len(panels) - across:
                axes.tick_params(labelbottom=True)
                axes.set_xlabel(_AXIS_LABELS.get(against) or _words(against))
        for axes in grid[len(panels) :]:
            axes.remove()
        if labels:
            _set_levels(figure, labels, width_in / across)
        else:
            _set_numbers(grid[0], curves, against)
        _add_legend(figure, styles, {row.name: row.missing for row in board.rows if row.regime == ALL})
    if out is not None:
        save_figure(figure, out, PLOT, dpi=300)
    return figure


def _curves(
    board: Leaderboard, against: str, ks: Sequence[int], regimes: Sequence[str], selectors: Sequence[str], metric: str
) -> list[Curve]:
    if against == "k":
        curves = board.curves("k", regimes, metric=metric)
        for k in set(ks) - (ran := {run.k for run in board.runs}):
            raise unknown_name("K", str(k), map(str, sorted(ran)))
        kept = (replace(c, points=tuple(point for point in c.points if not ks or point.x in ks)) for c in curves)
        curves = [curve for curve in kept if curve.points]
    else:
        if against not in (known := ["k", "scored", *board.factors()]):
            raise unknown_name("axis", against, known)
        curves = [curve for k in sorted(set(ks)) or board.ks for curve in board.curves(against, regimes, k, metric)]
    names = dict.fromkeys(curve.selector for curve in curves)
    for name in selectors:
        if name not in names:
            raise unknown_name("selector", name, names)
    if not curves:
        raise TempRelError(f"No row has a {heading_of(metric)} against {against}, so there is nothing to plot.")
    return [curve for curve in curves if not selectors or curve.selector in selectors]


def _styles(board: Leaderboard, curves: Sequence[Curve]) -> dict[str, dict[str, Any]]:
    """Each line's properties, best first. Lines that share a colour differ in their dashes and markers."""
    means: dict[str, list[float]] = {}
    for curve in curves:
        means.setdefault(curve.selector, []).extend(point.estimate.mean for point in curve.points)
    looks = selector_looks([*board.selectors, *means])
    styles: dict[str, dict[str, Any]] = {}
    uses = Counter[str]()
    for name in sorted(means, key=lambda name: -float(np.mean(means[name]))):
        colour, marker = looks[name]
        # One selector's rows under several caps share its look.
        taken = [style["marker"] for style in styles.values() if style["color"] == colour]
        marker = min((marker, *MARKERS), key=taken.count)
        styles[name] = {
            "color": colour,
            "marker": "none" if name == ORACLE else marker,
            "markersize": 5.2 if marker == "*" else 3.4,
            "markeredgewidth": 0.9 if marker in "x+" else 0,
            "linewidth": 1.1 if len(means) <= _MOST_BANDS else 0.85,
            "linestyle": _DASHES[2 if name == ORACLE else uses[colour] % len(_DASHES)],
            "zorder": 3 - len(styles) / 1000,
        }
        uses[colour] += 1
    return styles


def _draw_curve(axes: Axes, curve: Curve, against: str, styles: Styles, labels: Sequence[str]) -> None:
    style = {**styles[curve.selector], "label": curve.selector, "clip_on": False}
    place = (list(styles).index(curve.selector) + 0.5) / len(styles) - 0.5
    x = np.array([labels.index(p.label) + 0.76 * place if labels else p.x for p in curve.points], dtype=np.float64)
    mean, low, high = np.array([(p.estimate.mean, p.estimate.low, p.estimate.high) for p in curve.points]).T
    if curve.selector == ORACLE:
        low = high = mean
    transform: Transform = axes.transData
    if against == "scored" and not x.any():
        # It scores nothing, which a logarithmic axis has no place for, so its line runs right across.
        transform, x = axes.get_yaxis_transform(), np.array([0.0, 1.0])
        mean, low, high = (np.full(2, values[0]) for values in (mean, low, high))
        style["markevery"] = [0]
    elif labels or len(x) == 1:
        style["linestyle"] = "none"
        style |= {"marker": "_", "markeredgewidth": 1.1, "markersize": 6} if curve.selector == ORACLE else {}
    (line,) = axes.plot(x, mean, transform=transform, **style)
    if len(styles) <= _MOST_BANDS and style["linestyle"] != "none":
        axes.fill_between(x, low, high, color=style["color"], alpha=0.14, linewidth=0, transform=transform)
        return
    marked = style.get("markevery", slice(None))
    bars = axes.vlines(x[marked], low[marked], high[marked], style["color"], linewidth=0.5, transform=transform)
    if len(styles) > _MOST_BANDS and not labels and against != "scored":
        # Bars at one position would hide each other, so each selector moves sideways by a hair.
        shift = ScaledTranslation(place * min(0.007 * len(styles), 0.1), 0, axes.figure.dpi_scale_trans)
        line.set_transform(transform + shift)
        bars.set(transform=transform + shift, alpha=0.55)


def _draw_frame(axes: Axes, labels: Sequence[str]) -> None:
    axes.grid(axis="y", color=RULE, linewidth=0.5)
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["bottom", "left"]].set(color=INK, linewidth=0.6)
    axes.tick_params(labelsize=8, width=0.6, length=2.5, color=INK)
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    for edge in range(1, len(labels)):
        axes.axvline(edge - 0.5, color=RULE, linewidth=0.5)


def _set_levels(figure: Figure, labels: Sequence[str], panel_in: float) -> None:
    """The x axis of a factor whose values are not numbers. Labels turn where they would touch."""
    for axes in figure.axes:
        axes.set_xlim(-0.5, len(labels) - 0.5)
        axes.set_xticks(range(len(labels)), ["\n".join(wrap_name(label, 20)) for label in labels])
        if len(labels) * max(map(len, labels)) > 15 * panel_in:
            axes.tick_params(axis="x", labelrotation=35)
            for text in axes.get_xticklabels():
                text.set(horizontalalignment="right", rotation_mode="anchor")


def _set_numbers(axes: Axes, curves: Sequence[Curve], against: str) -> None:
    x = np.unique([point.x for curve in curves for point in curve.points if point.x or against != "scored"])
    if not len(x):
        raise TempRelError("None of these selectors scores a frame, so there is nothing to plot against.")
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    if x[0] > 0 and (against in ("k", "scored") or _closest(np.log(x)) > 1.5 * _closest(x)):
        axes.set_xscale("log")
        axes.xaxis.set_minor_locator(NullLocator())
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if x[-1] < 300 * x[0] else (1,)))
    if against == "k" and len(x) > _MOST_TICKS:
        axes.xaxis.set_major_locator(LogLocator(2))
    elif against != "scored" and (against == "k" or np.ptp(x) < 12) and not (x % 1).any():
        axes.set_xticks(x)
    scale, unit = (100, "%") if against == "scored" else (1, "")
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value * scale:,.6g}{unit}"))


def _closest(x: Floats) -> float:
    """The smallest gap between ascending positions, as a share of the axis."""
    return float(np.diff(x).min() / np.ptp(x)) if len(x) > 1 else 1.0


def _add_legend(figure: Figure, styles: Styles, missing: Mapping[str, int]) -> None:
    """Put the names below the panels, in as many columns as fit, and make the figure that much taller."""
    drawn = {line.get_label(): line for axes in figure.axes for line in axes.lines}
    notes = {name: f" ({count:,} items missing)" for name, count in missing.items() if count}
    names = ["\n".join(wrap_name(name + notes.get(name, ""), int(15 * figure.get_figwidth()))) for name in styles]
    handles = [drawn[name] for name in styles]
    spacing = {"handlelength": 1.8, "handletextpad": 0.4, "columnspacing": 0.9, "labelspacing": 0.25, "borderpad": 0}
    for columns in sorted({-(-len(names) // rows) for rows in range(1, len(names) + 1)}, reverse=True):
        legend = figure.legend(
            handles, names, loc="outside lower center", ncols=columns, fontsize=_LEGEND_PT, frameon=False, **spacing
        )
        box = legend.get_window_extent()
        if columns == 1 or box.width < 0.97 * figure.bbox.width:
            break
        legend.remove()
    figure.set_figheight(figure.get_figheight() + box.height / figure.dpi)


def _words(name: str) -> str:
    """A column's or factor's name as an axis label."""
    words = heading_of(name.removesuffix("_s"))
    return words[:1].upper() + words[1:] + " (s)" * name.endswith("_s")
