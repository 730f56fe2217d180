"""Picturing one item."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from matplotlib.figure import Figure

from temprel.errors import TempRelError, import_extra
from temprel.outputs import PICTURE_MARK, check_output, output_path
from temprel.progress import no_font_warnings
from temprel.report.show.figure import draw_figure
from temprel.report.show.reel import write_reel
from temprel.report.show.view import view_item
from temprel.selectors.registry import SelectorLike

if TYPE_CHECKING:
    from temprel.scorers.registry import ScorerSpec

_FIGURE_SUFFIXES = (".png", ".svg", ".pdf")
_REEL_SUFFIXES = (".mp4", ".gif")


@no_font_warnings()
def show(
    data: str | Path,
    id: str,
    selectors: SelectorLike | Iterable[SelectorLike] = (),
    k: int = 8,
    *,
    tier: str | None = None,
    scorer: "ScorerSpec | None" = None,
    out: str | Path | None = None,
    reel: str | Path | None = None,
) -> Figure:
    """Draw one item's curves and evidence, with each selector's picks and frames.

    An item without a video has its frames drawn from its plan. ``view_item`` describes the first six arguments.

    Args:
        out: A PNG, SVG or PDF file for the figure.
        reel: An MP4 or GIF file for a film in which a cursor runs along the evidence. It needs the moviepy extra.
    """
    for path, suffixes in ((out, _FIGURE_SUFFIXES), (reel, _REEL_SUFFIXES)):
        if path is not None:
            if Path(path).suffix.lower() not in suffixes:
                raise TempRelError(f"{path}: cannot write this kind of file. End its name in {' or '.join(suffixes)}.")
            check_output(Path(path), PICTURE_MARK)
    if reel is not None:
        import_extra("moviepy", "moviepy", "--reel")
    view = view_item(data, id, selectors, k, tier=tier, scorer=scorer)
    figure = draw_figure(view)
    if out is not None:
        kind = Path(out).suffix.lower().removeprefix(".")
        with output_path(Path(out), PICTURE_MARK) as partial:
            figure.savefig(partial, format=kind, dpi=160, metadata={"Creator": PICTURE_MARK.text.decode()})
    if reel is not None:
        write_reel(view, Path(reel))
    return figure
