"""What ``answer`` and ``judge`` share: the items that are read, and the frames that each selector picks."""

import itertools
import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from temprel.arguments import several
from temprel.errors import TempRelError
from temprel.eval.picking import resolve_all
from temprel.eval.rows import ALL
from temprel.measure.source import CandidateSource
from temprel.outputs import Mark, output_path
from temprel.progress import notice, progress_bar
from temprel.selectors.candidates import whole_number
from temprel.selectors.registry import SelectorLike
from temprel.splits.item import Item
from temprel.splits.source import Source, open_source
from temprel.version import __version__

if TYPE_CHECKING:
    from temprel.scorers.registry import ScorerSpec


def open_videos(data: str | Path | Source, tier: str | None, split: str | None) -> Source:
    """Items that have videos: a dataset's tier ``videos`` unless another is named, or a JSONL file."""
    has_default = not isinstance(data, Source) and not Path(data).is_file()
    data = open_source(data, tier=tier or ("videos" if has_default else None), split=split)
    if not data.inputs >= {"video_path", "question"}:
        remedy = "Use --tier videos." if data.tier else "Add them."
        raise TempRelError(f"Not every item of {data.provenance.name} has a video_path and a question. {remedy}")
    return data


class Study:
    """Some items of a source, with selectors to pick their frames. ``limit`` is shared evenly among the regimes."""

    def __init__(
        self,
        source: Source,
        selectors: SelectorLike | Iterable[SelectorLike],
        regimes: str | Iterable[str],
        limit: int | None,
        scorer: "ScorerSpec | None",
    ) -> None:
        self.source, self.candidates = source, CandidateSource(source, scorer)
        self._regimes = list(dict.fromkeys(several(regimes)))
        source.check_videos(self._regimes)
        self._limit = None if limit is None else whole_number("--limit", limit, least=1)
        self.selectors = resolve_all(selectors, oracle=True)
        self._inputs = [self.candidates.inputs(selector) for selector in self.selectors]

    def items(self, label: str, usable: Callable[[Item], bool] = bool, lack: str = "") -> Iterator[Item]:
        """The usable items, with a progress bar. Those that ``lack`` something are counted aloud."""
        census = Counter(item.regime if usable(item) else False for item in self.source.items(self._regimes or None))
        skipped = census.pop(False, 0)
        if not census:
            raise TempRelError(f"Every item of {self.source.provenance.name} lacks {lack}. Add them.")
        if skipped:
            notice(f"Skipped {skipped:,} items that lack {lack}.")
        turns = (regime for turn in range(max(census.values())) for regime, count in census.items() if turn < count)
        quotas = Counter(itertools.islice(turns, self._limit))
        with progress_bar(label, quotas.total(), "items") as bar:
            for item in self.source.items(self._regimes or None):
                if quotas[item.regime] and usable(item):
                    quotas[item.regime] -= 1
                    yield item
                    bar.update()

    def video(self, item: Item) -> Path:
        return self.source.root / str(item.video_path)

    def provenance(self) -> dict[str, Any]:
        """The data, the scorer and the selectors' parameters."""
        about = asdict(self.source.provenance)
        about |= {"data": about.pop("name"), "tier": self.source.tier, "split": self.source.split}
        if any(inputs.uses_model for inputs in self._inputs):
            about |= {"scorer": self.candidates.model.name, "scorer_revision": self.candidates.model.revision}
        parameters = {selector.spec: selector.recorded_parameters for selector in self.selectors}
        return about | {"limit": self._limit, "selectors": parameters, "temprel_version": __version__}


def regime_levels(regimes: Iterable[str | None]) -> list[str]:
    """``all``, then each regime that is named."""
    return [ALL, *dict.fromkeys(filter(None, regimes))]


def write_lines(path: str | Path, mark: Mark, records: Iterable[Mapping[str, object]]) -> None:
    """Write JSONL, replacing only an earlier file that holds ``mark``."""
    with output_path(Path(path), mark) as partial, partial.open("w", encoding="utf-8", newline="\n") as stream:
        stream.writelines(json.dumps(record) + "\n" for record in records)
