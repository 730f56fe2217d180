"""The settings of ``select``, checked once before any video is opened."""

import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from temprel.arguments import checked_k, whole_number
from temprel.errors import TempRelError, unknown_name
from temprel.measure.model import check_query
from temprel.measure.scan import Ticks
from temprel.progress import notice
from temprel.scorers.base import DualEncoder, Scorer
from temprel.scorers.registry import DEFAULT_SCORER, ScorerSpec, load_scorer
from temprel.selectors.candidates import MODEL_INPUTS
from temprel.selectors.registry import SelectorLike, resolve
from temprel.selectors.scoring import ScoreCap
from temprel.selectors.selector import Selector

SELECTOR_WITH_QUERY = "summit"
SELECTOR_WITHOUT_QUERY = "summary"
# Each format's suffix, and Pillow's options for it.
IMAGE_FORMATS: dict[str, tuple[str, dict[str, Any]]] = {
    "png": (".png", {"compress_level": 1}),
    "jpeg": (".jpg", {"quality": 90, "subsampling": 0}),
}


@dataclass(frozen=True, slots=True)
class Request:
    """What to do with each video. The fields are ``select_video``'s arguments, and these.

    Attributes:
        k: None to take as many frames as there are distinct pictures.
        queries: One for each result; only None if there is no query.
        scorer: None if no frame is scored.
        distinct_only: Whether the selector sees only settled pictures that differ, in place of every candidate.
        warnings: About settings that have no effect.
    """

    k: int | None
    queries: tuple[str | None, ...]
    selector: Selector
    scorer: Scorer | None
    distinct_only: bool
    ticks: Ticks
    max_scored: ScoreCap | None
    out: Path | None
    image_format: str
    max_side: int | None
    warnings: tuple[str, ...]


def checked_request(
    k: int | Literal["auto"],
    queries: list[str],
    *,
    selector: SelectorLike | None = None,
    scorer: ScorerSpec = DEFAULT_SCORER,
    fps: float | None = None,
    start_s: float = 0.0,
    end_s: float | None = None,
    max_scored: str | int | None = None,
    out: str | os.PathLike[str] | None = None,
    image_format: str = "png",
    max_side: int | None = None,
) -> Request:
    """Fill in the defaults, and refuse what no video could satisfy."""
    for query in queries:
        check_query(query)
    default = SELECTOR_WITH_QUERY if queries else SELECTOR_WITHOUT_QUERY
    method = resolve(default if selector is None else selector)
    summarises = method.is_built_in and method.name == SELECTOR_WITHOUT_QUERY
    if k != "auto":
        checked_k(k)
    elif not summarises:
        raise TempRelError(f"K can be auto only for summary, without a query. Give {method.spec} a number of frames.")
    if fps is None:
        fps = 2.0 if summarises else 1.0 if queries else 4.0
    ticks = Ticks(_number("fps", fps), _number("start_s", start_s, 0), _number("end_s", end_s, math.inf))
    cap = None if max_scored is None else ScoreCap.parse(max_scored)
    image_format = _checked_saving(out, image_format, max_side)

    if not queries and method.reads & {*MODEL_INPUTS, "question"}:
        raise TempRelError(f"The selector {method.spec!r} needs a query. Give one, or choose summary.")
    model = load_scorer(scorer) if queries and method.inputs & MODEL_INPUTS else None
    if model is not None and "embeddings" in method.reads and not isinstance(model, DualEncoder):
        raise TempRelError(f"The selector {method.spec!r} reads embeddings, and {model.name} gives none.")
    warnings = []
    if not queries and scorer != DEFAULT_SCORER:
        warnings.append("The scorer is not used, because there is no query.")
    if cap is not None and model is None:
        warnings.append("max_scored is not used, because no frame is scored.")
    if queries and model is None and "question" not in method.inputs:
        warnings.append(f"The query is not used to choose, because the selector {method.spec!r} reads no scores.")
    for warning in warnings:
        notice(warning)
    return Request(
        k=None if k == "auto" else int(k),
        queries=tuple(dict.fromkeys(queries)) or (None,),
        selector=method,
        scorer=model,
        distinct_only=selector is None and model is not None,
        ticks=ticks,
        max_scored=cap,
        out=None if out is None else Path(out),
        image_format=image_format,
        max_side=None if max_side is None else int(max_side),
        warnings=tuple(warnings),
    )


def _number(name: str, value: float | None, default: float = math.nan) -> float:
    try:
        return float(default if value is None else value)
    except (TypeError, ValueError):
        raise TempRelError(f"{name} is {value!r:.40}; it must be a number.") from None


def _checked_saving(out: str | os.PathLike[str] | None, image_format: str, max_side: int | None) -> str:
    name = image_format.lower().replace("jpg", "jpeg")
    if name not in IMAGE_FORMATS:
        raise unknown_name("image format", image_format, IMAGE_FORMATS)
    if max_side is not None:
        whole_number("max_side", max_side, least=1)
    if out is None and (name != "png" or max_side is not None):
        raise TempRelError("The image format and the longest side apply to saved frames. Give a folder as out (--out).")
    if out is not None and Path(out).exists() and not Path(out).is_dir():
        raise TempRelError(f"{out} is a file. Give a folder to save the frames in.")
    return name
