"""Everything that a picture of one item shows."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from temprel.eval.inputs import candidates_of
from temprel.eval.lineup import Feed, Supply, resolve_all
from temprel.eval.metrics import Evidence, Floats
from temprel.eval.oracle import ORACLE, oracle_picks
from temprel.limits import MAX_K, check_limit
from temprel.selectors.candidates import Candidates, whole_number
from temprel.selectors.registry import SelectorLike, resolve
from temprel.splits.item import CURVES, Item
from temprel.splits.source import find_item

if TYPE_CHECKING:
    from temprel.scorers.registry import ScorerSpec

_DEFAULT_SELECTORS = ("uniform", "topk", "crest")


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
    check_limit("K", whole_number("K", k, least=1), MAX_K, "Ask for fewer frames.")
    specs = [selectors] if isinstance(selectors, str) or callable(selectors) else list(selectors)
    named = resolve_all(specs)
    source, item = find_item(data, id, tier)
    supply = Supply(source, scorer)
    feeds = [supply.feed(selector) for selector in named] if specs else _default_feeds(supply, item)
    evidence = Evidence.of(item.evidence)

    def candidates_for(feed: Feed) -> Candidates:
        estimator = feed.selector.motion_estimator
        return candidates_of(
            item, source.root, needs=feed.needs, scorer=scorer, min_candidates=k, motion_estimator=estimator
        )

    picks_s, curves = {}, {}
    for feed in feeds:
        candidates = candidates_for(feed)
        picks_s[feed.selector.spec] = candidates.times_s[feed.selector(candidates, k)]
        curves |= {name: (candidates.times_s, candidates.require(name)) for name in feed.needs.intersection(CURVES)}
    plain = candidates_for(supply.feed(resolve("uniform")))
    if ORACLE in specs:
        picks_s[ORACLE] = plain.times_s[oracle_picks(item.evidence, plain.times_s, k)]
    if not curves and plain.relevance is not None:
        curves["relevance"] = (plain.times_s, plain.relevance)
    measured = source.tier == "measured" or any(feed.measured for feed in feeds)
    return ItemView(
        item=item,
        root=source.root,
        k=k,
        duration_s=item.duration_s or float(plain.times_s[-1]) + 1 / plain.fps,
        evidence=evidence,
        curves={name: curves[name] for name in CURVES if name in curves},
        lanes=tuple(Lane(name, times_s, evidence.clues_at(times_s)) for name, times_s in picks_s.items()),
        origin="measured" if measured else "simulated" if source.tier == "signals" else "supplied",
    )


def _default_feeds(supply: Supply, item: Item) -> list[Feed]:
    selectors = [selector for selector in map(resolve, _DEFAULT_SELECTORS) if supply.can_feed(selector)]
    if (item.regime == "sparse" or len(selectors) < 2) and supply.can_feed(ears := resolve("ears")):
        selectors.append(ears)
    return [supply.feed(selector) for selector in selectors]
