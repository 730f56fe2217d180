"""From an item to the candidates that a selector sees. Stored and measured curves are never mixed."""

import hashlib
import math
from pathlib import Path
from typing import TYPE_CHECKING

from temprel.errors import TempRelError
from temprel.selectors.candidates import ACTIVITY_INPUTS, DEFAULT_MOTION_ESTIMATOR, INPUTS, MODEL_INPUTS, Candidates
from temprel.splits.item import Item
from temprel.splits.records import at

if TYPE_CHECKING:
    from temprel.scorers.registry import ScorerSpec


def stable_number(text: str) -> int:
    """A 63-bit number that depends on the text alone."""
    return int.from_bytes(hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()) >> 1


def video_number(item: Item) -> int:
    """What the items of one video share, so that intervals resample videos."""
    return stable_number(item.video_id or item.video_path or item.id)


def candidates_of(
    item: Item,
    root: Path,
    *,
    needs: frozenset[str] = frozenset(),
    scorer: "ScorerSpec | None" = None,
    min_candidates: int = 1,
    motion_estimator: str = DEFAULT_MOTION_ESTIMATOR,
) -> Candidates:
    """The item's stored curves if they hold all of ``needs``; otherwise ``needs`` measured from its video.

    Args:
        item: Its id decides the candidates' seed.
        root: The folder that ``video_path`` is relative to.
        needs: Among relevance, motion, audio and embeddings.
        scorer: The model that measures relevance and embeddings; the default one if None.
        min_candidates: A video too short to give this many is sampled more densely.
        motion_estimator: How motion is measured.
    """
    stored = {name for name in INPUTS if getattr(item, name) is not None}
    if item.video_path is None or (stored and needs <= stored):
        if lacking := sorted(needs - stored):
            raise TempRelError(f"Item {item.id!r} has no {' or '.join(lacking)}. Add it, or a video_path to measure.")
        return stored_candidates(item)
    return measured_candidates(item, root, needs, scorer, min_candidates, motion_estimator)[0]


def stored_candidates(item: Item) -> Candidates:
    """The item's own curves, or with none the ticks over its duration. No video is opened."""
    curves = {name: getattr(item, name) for name in INPUTS}
    count = None
    if all(curve is None for curve in curves.values()):
        if item.duration_s is None:
            raise TempRelError(f"Item {item.id!r} has no candidates. Add a curve, duration_s or video_path.")
        count = max(1, math.ceil(item.duration_s * fps_of(item) - 1e-9))
    seed = stable_number(item.id)
    with at(f"Item {item.id!r}"):
        return Candidates(fps_of(item), **curves, query_embedding=item.query_embedding, seed=seed, count=count)


def measured_candidates(
    item: Item,
    root: Path,
    needs: frozenset[str],
    scorer: "ScorerSpec | None",
    min_candidates: int,
    motion_estimator: str,
) -> tuple[Candidates, float]:
    """Curves measured from the item's video, and the video's length in seconds."""
    from temprel.measure.video import measure_video
    from temprel.scorers.registry import DEFAULT_SCORER

    if needs & MODEL_INPUTS and item.question is None:
        raise TempRelError(f"Item {item.id!r} has no question to score its frames against. Add one.")
    measured = measure_video(
        root / str(item.video_path),
        fps=fps_of(item),
        query=item.question if needs & MODEL_INPUTS else None,
        scorer=scorer or DEFAULT_SCORER,
        activity=needs & ACTIVITY_INPUTS,
        min_candidates=min_candidates,
        motion_estimator=motion_estimator,
    )
    candidates = Candidates(
        measured.fps,
        measured.times_s,
        **{name: getattr(measured, name) for name in INPUTS},
        query_embedding=measured.query_embedding,
        seed=stable_number(item.id),
        motion_estimator=motion_estimator,
    )
    return candidates, measured.duration_s


def fps_of(item: Item) -> float:
    """Candidates a second: the item's own rate, else 4 for brief events or a video without a question, else 1."""
    return item.fps or (4.0 if item.regime == "sparse" or (item.video_path and item.question is None) else 1.0)
