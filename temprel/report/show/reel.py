"""One item as a short film, in which a cursor runs along the evidence and reveals the picks."""

import textwrap
from pathlib import Path

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont, ImageOps

from temprel.errors import import_extra
from temprel.eval.metrics import Floats
from temprel.generators.item_frames import pictures_at
from temprel.outputs import FIGURE
from temprel.report.show import figure as drawing
from temprel.report.show.view import ItemView
from temprel.report.style import FAINT, INK

REEL_S, REEL_FPS = 12, 10

_DPI = 96
_HOLD_FRAMES = 15
# Left, top, width and height of the video, in pixels; and in inches, where the text beside it and the timeline start.
_SCREEN = (round(drawing.LEFT * _DPI), 18, 448, 252)
_TEXT_LEFT, _TIMELINE_TOP = drawing.LEFT + 4.9, 3.0


def write_reel(view: ItemView, path: Path) -> None:
    """Write an MP4, or a GIF if the name ends so. The cursor slows down inside evidence, however brief that is."""
    moviepy = import_extra("moviepy", "moviepy", "A reel")
    times_s = cursor_times_s(view, REEL_S * REEL_FPS - _HOLD_FRAMES).tolist()
    screens = pictures_at(view.item, view.root, times_s, height_px=_SCREEN[3])
    ahead, behind = (_backdrop(view, has_screen=bool(screens), picks=picks) for picks in (False, True))

    def frame_at(reel_s: float) -> NDArray[np.uint8]:
        time_s = times_s[min(round(reel_s * REEL_FPS), len(times_s) - 1)]
        return _compose(view, ahead, behind, screens.get(time_s), time_s, finished=time_s == times_s[-1])

    clip = moviepy.VideoClip(frame_at, duration=REEL_S).with_fps(REEL_FPS)
    with FIGURE.file(path) as partial:
        if path.suffix.lower() == ".gif":
            # MoviePy's own GIF writer spends its palette on the scenery, and the clues lose their colours.
            first, *rest = (
                Image.fromarray(rgb).quantize(method=Image.Quantize.FASTOCTREE) for rgb in clip.iter_frames()
            )
            first.save(partial, "GIF", save_all=True, append_images=rest, duration=1000 // REEL_FPS, loop=0)
        else:
            options = ["-f", "mp4", "-movflags", "+faststart"]
            clip.write_videofile(str(partial), codec="libx264", preset="veryfast", ffmpeg_params=options, logger=None)


def cursor_times_s(view: ItemView, count: int) -> Floats:
    """The video's time at each of ``count`` steps: half are spread over the video, and half shared among the spans."""
    evidence = view.evidence
    first_s, last_s = view.window_s
    knots_s = np.unique(np.clip([first_s, last_s, *evidence.starts_s, *evidence.ends_s], first_s, last_s))
    progress = (knots_s - first_s) / (last_s - first_s)
    for start_s, end_s in zip(evidence.starts_s, evidence.ends_s, strict=True):
        progress += np.clip((knots_s - start_s) / (end_s - start_s), 0, 1) / len(evidence.starts_s)
    times_s: Floats = np.interp(np.linspace(progress[0], progress[-1], count), progress, knots_s)
    return times_s


def _backdrop(view: ItemView, *, has_screen: bool, picks: bool) -> Image.Image:
    left, top, width = (_TEXT_LEFT, _TIMELINE_TOP, 36) if has_screen else (drawing.LEFT, 1.2, 86)
    # H.264 needs an even height.
    height_px = 2 * round((top + drawing.timeline_height(view)) * _DPI / 2)
    figure = Figure((drawing.WIDTH, height_px / _DPI), dpi=_DPI, facecolor="white")
    title = textwrap.wrap(view.item.question or view.item.id, width, max_lines=6 if has_screen else 2)
    drawing.write(figure, left, 0.2, "\n".join(title), size=13, weight="bold", va="top", linespacing=1.3)
    caption = "\n".join(textwrap.fill(part, width * 3 // 2) for part in drawing.caption(view) if part)
    drawing.write(figure, left, 0.3 + 0.23 * len(title), caption, size=10.5, color=FAINT, va="top", linespacing=1.4)
    drawing.draw_timeline(figure, view, top, picks=picks)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()  # type: ignore[no-untyped-call]
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")  # type: ignore[no-untyped-call]


def _compose(
    view: ItemView, ahead: Image.Image, behind: Image.Image, screen: Image.Image | None, time_s: float, finished: bool
) -> NDArray[np.uint8]:
    plot_width = drawing.WIDTH - drawing.LEFT - drawing.RIGHT
    cursor_px = round((drawing.LEFT + plot_width * np.interp(time_s, view.window_s, (0, 1))) * _DPI)
    frame = ahead.copy()
    frame.paste(behind if finished else behind.crop((0, 0, cursor_px, behind.height)))
    pen = ImageDraw.Draw(frame)
    colour = drawing.clue_colour(in_clue := view.evidence.clues_at(np.array(time_s)))
    if not finished:
        top_px = frame.height - drawing.timeline_height(view) * _DPI
        pen.line([(cursor_px, top_px + 14), (cursor_px, frame.height - 38)], fill=colour or INK, width=2)
    if screen is not None:
        left, top, width, height = _SCREEN
        frame.paste(ImageOps.pad(screen, (width, height), color=INK), (left, top))
        if colour:
            pen.rectangle((left - 5, top - 5, left + width + 4, top + height + 4), outline=colour, width=5)
        label = drawing.clock(time_s) + (f"   clue {np.argmax(in_clue) + 1}" if colour else "")
        place = (_TEXT_LEFT * _DPI, top + height)
        pen.text(place, label, fill=colour or FAINT, font=ImageFont.load_default(26), anchor="ls")
    return np.asarray(frame)
