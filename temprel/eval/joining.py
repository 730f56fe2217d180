"""Giving each chunk of items its share of the predictions, and saying what did not fit."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from temprel.errors import TempRelError
from temprel.eval.job import Task
from temprel.eval.metrics import Evidence, Floats
from temprel.eval.predictions import Predictions
from temprel.progress import notice
from temprel.splits.item import Item
from temprel.splits.source import Chunk
from temprel.tables import plural

# Stated durations are often rounded, so a pick must pass one by this much to look like a mistake.
_END_MARGIN_S = 1.0
# Picks are tried as seconds, and as frame numbers at these rates.
_RATES = np.array([1, 24, 25, 30, 50, 60])


@dataclass(slots=True)
class _Fit:
    """How one method's lines fit the items.

    Attributes:
        found: Of the ``whole`` items, which have no duration and only whole picks, those hit at each of ``_RATES``.
    """

    joined: int = 0
    late: int = 0
    whole: int = 0
    found: Floats = field(default_factory=lambda: np.zeros(len(_RATES)))

    def add(self, item: Item, picks_s: Floats) -> None:
        self.joined += 1
        if item.known_duration_s:
            self.late += int((picks_s > item.known_duration_s + _END_MARGIN_S).sum())
        elif item.evidence and not (picks_s % 1).any():
            self.whole += 1
            self.found += Evidence.of(item.evidence).clues_at(picks_s / _RATES[:, None]).any(axis=(1, 2))

    def doubts(self, lines: int, total: int) -> Iterator[str]:
        if self.joined < total:
            yield f"{total - self.joined:,} of {total:,} items are missing, and score as no picks."
        if self.joined < lines:
            yield f"skipped {plural(lines - self.joined, 'id')} not among the items evaluated."
        if self.late:
            yield f"found {plural(self.late, 'pick')} past a video's end. Picks are seconds, not frame numbers."
        if self.found.max() > max(2 * self.found[0], self.whole / 4):
            yield (
                f"these look like frame numbers: as seconds they find evidence in {self.found[0]:,.0f} of "
                f"{self.whole:,} items, and at {_RATES[self.found.argmax()]} frames a second in "
                f"{self.found.max():,.0f}. Divide each by its video's frame rate."
            )


def tasks_for(chunks: Iterable[Chunk], supplied: Sequence[Predictions]) -> Iterator[Task]:
    """A task for each chunk. The position of a method in ``supplied`` is that of its run."""
    total, fits = 0, [_Fit() for _ in supplied]
    for chunk in chunks:
        items, share = chunk.items(embeddings=False) if supplied else [], {}
        for position, group in enumerate(supplied):
            for item in items:
                if line := group.by_id.get(item.id):
                    share[position, item.id] = line
                    fits[position].add(item, line.picks_s)
        total += len(items)
        yield Task(chunk, share)
    for group, fit in zip(supplied, fits, strict=True):
        place = f"{group.path}: {group.selector} at K = {group.k}"
        if fit.joined == 0:
            raise TempRelError(
                f"{place}: none of its ids, such as {next(iter(group.by_id))!r}, is among the data's, such as "
                f"{items[0].id!r}.\nCheck the data, its tier and split, and the regimes."
            )
        for doubt in fit.doubts(len(group.by_id), total):
            notice(f"{place}: {doubt}")
