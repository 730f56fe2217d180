"""Everything that a picture of one item shows."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from temprel.eval.metrics import Evidence, Floats
from temprel.eval.picking import pick_frames, resolve_all
from temprel.measure.source import CandidateSource
from temprel.selectors.registry import SelectorLike, resolve
from temprel.selectors.selector import Selector
from temprel.splits.item import CURVES, Item
from temprel.splits.source import find_item

if TYPE_CHECKING:
    from temprel.scorers.registry import ScorerSpec


@dataclass(frozen=True, slots=True, eq=False)
class Lane:
    """One selector's picks. ``in_clue`` says, for each pick and clue, whether the pick lies in the clue."""

    selector: str
    picks_s: Floats
    in_clue: NDArray[np.bool_]


@dataclass(frozen=True, slots=True, eq=False)
class ItemView:
    """An item with the curves that its selectors read, and their picks.

    Attributes:
        root: The folder that the item's ``video_path`` is relative to.
        curves: Each curve's times and values, by name.
        origin: Where the curves came from, in a word or two.
    """

    item: Item
    root: Path
    k: int
    duration_s: float
    evidence: Evidence
    curves: dict[str, tuple[Floats, Floats]]
    lanes: tuple[Lane, ...]
    origin: str


def view_item(
    data: str | Path,
    id: str,
    selectors: SelectorLike | Iterable[SelectorLike] = (),
    k: int = 8,
    *,
    tier: str | None = None,
    scorer: "ScorerSpec | None" = None,
) -> ItemView:
    """Run selectors on one item of any split.

    Args:
        data: A dataset folder, ``org/name[@tag]`` on the Hub, or a JSONL file of items.
        id: The item's id.
        selectors: SPECs, functions or ``oracle``. By default ``uniform``, ``topk`` and ``crest``, with ``ears`` for a
            sparse item or where there is no relevance.
        k: The budget.
        tier: By default the first tier that has the item.
        scorer: The model that measures relevance from a video.
    """
    named = resolve_all(selectors, oracle=True)
    source, item = find_item(data, id, tier)
    candidate_source = CandidateSource(source, scorer)
    inputs = {each: candidate_source.inputs(each) for each in named or _default_selectors(candidate_source, item)}
    evidence = Evidence.of(item.evidence)
    picks_s: dict[str, Floats] = {}
    curves: dict[str, tuple[Floats, Floats]] = {}
    for selector, given in inputs.items():
        candidates, picks = pick_frames(candidate_source, item, selector, k)
        picks_s[selector.spec] = candidates.times_s[picks]
        shown = given.names.intersection(CURVES) or candidates.inputs & {"relevance"}
        curves |= {name: (candidates.times_s, candidates.require(name)) for name in shown.intersection(CURVES)}
    measured = source.tier == "measured" or any(given.measured for given in inputs.values())
    return ItemView(
        item=item,
        root=source.root,
        k=k,
        duration_s=item.duration_s or float(candidates.times_s[-1]) + 1 / candidates.fps,
        evidence=evidence,
        curves={name: curves[name] for name in CURVES if name in curves},
        lanes=tuple(Lane(name, times_s, evidence.clues_at(times_s)) for name, times_s in picks_s.items()),
        origin="measured" if measured else "simulated" if source.tier == "signals" else "supplied",
    )


def _default_selectors(source: CandidateSource, item: Item) -> list[Selector]:
    selectors = [selector for selector in map(resolve, ("topk", "crest")) if source.can_run(selector)]
    if (item.regime == "sparse" or not selectors) and source.can_run(ears := resolve("ears")):
        selectors.append(ears)
    return [resolve("uniform"), *selectors]
