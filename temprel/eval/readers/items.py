"""The items that ``answer`` and ``judge`` put to a model."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

from temprel.arguments import several, whole_number
from temprel.errors import TempRelError
from temprel.progress import notice
from temprel.splits.item import Item
from temprel.splits.source import Source, open_source


def open_videos(data: str | Path | Source, tier: str | None, split: str | None) -> Source:
    """Items that have videos: a dataset's tier ``videos`` unless another is named, or a JSONL file."""
    is_dataset = isinstance(data, str | Path) and not Path(data).is_file()
    data = open_source(data, tier=tier or ("videos" if is_dataset else None), split=split)
    if not data.inputs >= {"video_path", "question"}:
        remedy = "Use the tier videos (--tier videos)." if data.tier else "Add them."
        raise TempRelError(f"Not every item of {data.provenance.name} has a video_path and a question. {remedy}")
    return data


def choose_ids(
    source: Source,
    regimes: str | Iterable[str],
    limit: int | None,
    usable: Callable[[Item], bool] = bool,
    lack: str = "",
) -> frozenset[str]:
    """The ids of the usable items, at most ``limit`` of them, taken from each regime in turn.

    A notice counts the others, and says what they ``lack``.
    """
    limit = None if limit is None else whole_number("limit", limit, least=1)
    by_regime, skipped = defaultdict(list), 0
    for item in source.items(several(regimes)):
        if usable(item):
            by_regime[item.regime].append(item.id)
        else:
            skipped += 1
    if not by_regime:
        raise TempRelError(f"Every item of {source.provenance.name} lacks {lack}. Add them.")
    if skipped:
        notice(f"Skipped {skipped:,} items that lack {lack}.")
    in_turn = (id for turn in itertools.zip_longest(*by_regime.values()) for id in turn if id is not None)
    return frozenset(itertools.islice(in_turn, limit))
