"""Picturing one item."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from matplotlib.figure import Figure

from temprel.errors import import_extra
from temprel.outputs import FIGURE
from temprel.report.show.figure import draw_figure
from temprel.report.show.reel import write_reel
from temprel.report.show.view import view_item
from temprel.report.style import check_picture_path, paper_style, save_figure
from temprel.selectors.registry import SelectorLike
from temprel.splits.source import Data

if TYPE_CHECKING:
    from temprel.scorers.registry import ScorerSpec


def show(
    data: Data,
    id: str,
    selectors: SelectorLike | Iterable[SelectorLike] = (),
    k: int | None = None,
    *,
    tier: str | None = None,
    scorer: "ScorerSpec | None" = None,
    predictions: str | Path | Iterable[str | Path] = (),
    start_s: float | None = None,
    end_s: float | None = None,
    out: str | Path | None = None,
    reel: str | Path | None = None,
) -> Figure:
    """Draw one item's curves and evidence, with each selector's picks and frames.

    An item without a video has its frames drawn from its plan.

    Args:
        data: A dataset folder, ``org/name[@tag]`` on the Hub, a JSONL file of items, or a list of them.
        id: The item's id, in any split.
        selectors: SPECs, functions or ``oracle``. Without these and ``predictions``: ``uniform``, ``topk`` and
            ``crest``, with ``ears`` for a sparse item or where there is no relevance.
        k: The budget. It is 8 by default, or that of ``predictions``.
        tier: By default the first tier that has the item.
        scorer: The model that measures relevance from a video.
        predictions: Files of picks that were made elsewhere.
        start_s: Zoom in from this time. The selectors still see the whole item.
        end_s: Zoom in up to this time.
        out: A PNG, SVG or PDF file for the figure.
        reel: An MP4 or GIF file for a film in which a cursor runs along the evidence. It needs the moviepy extra.
    """
    if out is not None:
        check_picture_path(out, FIGURE)
    if reel is not None:
        check_picture_path(reel, FIGURE, (".mp4", ".gif"))
        import_extra("moviepy", "moviepy", "A reel")
    view = view_item(
        data, id, selectors, k, tier=tier, scorer=scorer, predictions=predictions, start_s=start_s, end_s=end_s
    )
    with paper_style():
        figure = draw_figure(view)
        if out is not None:
            save_figure(figure, out, FIGURE, dpi=160)
        if reel is not None:
            write_reel(view, Path(reel))
    return figure
