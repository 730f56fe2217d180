"""Measuring a dataset's videos once, so that others can evaluate on real curves without a model."""

import math
import os
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import loky
import numpy as np

from temprel.arguments import several
from temprel.errors import TempRelError
from temprel.measure.items import fps_of
from temprel.measure.video import Measurement, measure_video
from temprel.media.ticks import on_screen
from temprel.parallel import run_tasks
from temprel.progress import progress_bar
from temprel.scorers.base import Scorer
from temprel.scorers.hardware import TorchScorer, best_hardware
from temprel.scorers.registry import DEFAULT_SCORER, ScorerSpec, load_scorer
from temprel.splits.item import CURVES, Item
from temprel.splits.manifest import Manifest, read_manifest
from temprel.splits.measured import replace_measured
from temprel.splits.source import Chunk, Source

# Each worker holds a copy of the model.
_MOST_DEFAULT_WORKERS = 8


def score(
    data: str | os.PathLike[str],
    *,
    scorer: ScorerSpec = DEFAULT_SCORER,
    splits: Collection[str] = (),
    workers: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
) -> Manifest:
    """Add the tier ``measured`` to a dataset folder: curves and embeddings of its videos.

    An interrupted run leaves the dataset as it was, and the next one takes the finished work from the cache.

    Args:
        data: A dataset folder with the tier ``videos``.
        scorer: The model that scores frames against each item's question.
        splits: The splits to measure; by default all.
        workers: Local processes; by default one on a GPU, else one per core up to eight.
        scheduler: The address of a Dask scheduler whose workers see the folder at the same path.
        overwrite: Allow losing a tier ``measured`` that another scorer made.
    """
    folder = Path(data)
    read_manifest(folder)
    model = load_scorer(scorer)
    if not isinstance(scorer, Scorer) and Path(scorer).is_dir() and model.name == Path(scorer).resolve().name:
        scorer = Path(scorer).resolve()
    if workers is None:
        on_gpu = isinstance(model, TorchScorer) and best_hardware().device != "cpu"
        workers = 1 if on_gpu else min(loky.cpu_count(), _MOST_DEFAULT_WORKERS)

    def measure(source: Source) -> Iterator[Item]:
        source.check_videos()
        task = partial(_measure_chunk, source.root, scorer, model.revision)
        with progress_bar(f"Scoring {source.split}", source.count, "items") as bar:
            for items in run_tasks(task, source.chunks(), workers=workers, scheduler=scheduler):
                bar.update(len(items))
                yield from items

    return replace_measured(
        folder, measure, scorer=model.name, scorer_revision=model.revision, splits=several(splits), overwrite=overwrite
    )


def _measure_chunk(root: Path, spec: ScorerSpec, revision: str, chunk: Chunk) -> list[Item]:
    """Measure the items of one video. After the first, its frames' embeddings come from the cache."""
    scorer = load_scorer(spec)
    if scorer.revision != revision:
        raise TempRelError(f"A worker has revision {scorer.revision} of {scorer.name}, not {revision}. Update it.")
    items = []
    for item in chunk.items(plans=True):
        measured = measure_video(
            root / str(item.video_path), CURVES, fps=fps_of(item), query=item.question, scorer=scorer
        )
        items.append(_with_curves(item, measured))
    return items


def _with_curves(item: Item, measured: Measurement) -> Item:
    """Stored curves have a value for each tick, so a frame that answers several ticks is repeated."""
    ticks = math.ceil(measured.duration_s * measured.fps - 1e-3)
    rows = on_screen(measured.times_s, np.arange(ticks) / measured.fps)
    curves: dict[str, Any] = {
        name: curve[rows] for name in (*CURVES, "embeddings") if (curve := getattr(measured, name)) is not None
    }
    return replace(
        item,
        fps=measured.fps,
        duration_s=item.duration_s or measured.duration_s,
        query_embedding=measured.query_embedding,
        **curves,
    )
