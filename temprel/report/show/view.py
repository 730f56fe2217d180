"""Everything that a picture of one item shows."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from temprel.arguments import several
from temprel.errors import TempRelError
from temprel.eval.metrics import Evidence, Floats
from temprel.eval.picking import pick_frames, resolve_all
from temprel.eval.predictions import named_apart, read_predictions
from temprel.measure.items import Inputs
from temprel.measure.source import CandidateSource
from temprel.report.colours import selector_looks
from temprel.selectors.registry import SelectorLike, resolve
from temprel.selectors.selector import Selector
from temprel.splits.item import CURVES, Item
from temprel.splits.source import Data, find_item

if TYPE_CHECKING:
    from temprel.scorers.registry import ScorerSpec

_DEFAULT_K = 8


@dataclass(frozen=True, slots=True, eq=False)
class Lane:
    """One selector's picks. ``in_clue`` says, for each pick and clue, whether the pick lies in the clue."""

    selector: str
    colour: str
    picks_s: Floats
    in_clue: NDArray[np.bool_]


@dataclass(frozen=True, slots=True, eq=False)
class ItemView:
    """An item with the curves that its selectors read, and their picks.

    Attributes:
        root: The folder that the item's ``video_path`` is relative to.
        window_s: The first and last time in the picture.
        curves: Each curve's times and values, by name.
        origin: Where the curves came from, in a word or two.
    """

    item: Item
    root: Path
    k: int
    window_s: tuple[float, float]
    evidence: Evidence
    curves: dict[str, tuple[Floats, Floats]]
    lanes: tuple[Lane, ...]
    origin: str

    def in_window(self, times_s: Floats) -> NDArray[np.bool_]:
        """Which times are in the picture."""
        return (times_s >= self.window_s[0]) & (times_s <= self.window_s[1])


def view_item(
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
) -> ItemView:
    """Run selectors on one item of any split. ``show`` describes the arguments."""
    named = resolve_all(selectors, oracle=True)
    source, item = find_item(data, id, tier)
    if source.tier == "videos" or (item.video_path and (source.root / item.video_path).exists()):
        source.check_videos(items=[item])
    k, predicted_s = _predicted(several(predictions), item, k, taken={selector.spec for selector in named})
    candidate_source = CandidateSource(source, scorer)
    if not named and not predicted_s:
        named = _default_selectors(candidate_source, item)
    inputs = {selector: candidate_source.inputs(selector) for selector in named}
    picks_s: dict[str, Floats] = {}
    curves: dict[str, tuple[Floats, Floats]] = {}
    covered_s = item.known_duration_s
    with source.unchanged():
        for selector, given in inputs.items():
            candidates, picks = pick_frames(candidate_source, item, selector, k)
            picks_s[selector.spec] = candidates.times_s[picks]
            covered_s = covered_s or float(candidates.times_s[-1]) + 1 / candidates.fps
            if "scores" in given.names:
                given = Inputs(given.names - {"scores"} | {"relevance"}, given.measured, given.motion_estimator)
                candidates = candidate_source.loader.load(item, given, k)
            curves |= {name: (candidates.times_s, candidates.require(name)) for name in given.names & set(CURVES)}
    if not curves and item.relevance is not None and item.fps:
        curves["relevance"] = np.arange(len(item.relevance)) / item.fps, item.relevance.astype(np.float64)
    picks_s |= predicted_s
    evidence, looks = Evidence.of(item.evidence), selector_looks(picks_s)
    last_s = max([0.0, *evidence.ends_s, *np.concatenate(list(picks_s.values()))])
    measured = source.tier == "measured" or any(given.measured for given in inputs.values())
    return ItemView(
        item=item,
        root=source.root,
        k=k,
        window_s=_window(start_s, end_s, covered_s or 1.05 * last_s + 1),
        evidence=evidence,
        curves={name: curves[name] for name in CURVES if name in curves},
        lanes=tuple(Lane(name, looks[name].colour, at_s, evidence.clues_at(at_s)) for name, at_s in picks_s.items()),
        origin="measured" if measured else "simulated" if source.tier == "signals" else "supplied",
    )


def _predicted(paths: list[str | Path], item: Item, k: int | None, taken: set[str]) -> tuple[int, dict[str, Floats]]:
    """The budget, which the files decide where they have nothing at the default one, and their picks for the item."""
    groups = [group for path in paths for group in read_predictions(Path(path), several(k))]
    groups = [group for group in named_apart(groups, taken) if item.id in group.by_id]
    if lacking := [path for path in paths if all(group.path != Path(path) for group in groups)]:
        raise TempRelError(f"{lacking[0]} has no picks for the item {item.id!r}. Check the id.")
    if k is None:
        k = min((group.k for group in groups), key=lambda k: (k != _DEFAULT_K, k), default=_DEFAULT_K)
    # A method that has no picks at that budget is shown at its nearest, under a name that says so.
    nearest = {group.selector: group for group in sorted(groups, key=lambda group: -abs(group.k - k))}
    shown = [group for group in groups if nearest[group.selector] is group]
    return k, {group.selector + f" (K = {group.k})" * (group.k != k): group.by_id[item.id].picks_s for group in shown}


def _window(start_s: float | None, end_s: float | None, duration_s: float) -> tuple[float, float]:
    start_s, end_s = start_s or 0.0, duration_s if end_s is None else end_s
    if not 0 <= start_s < min(end_s, duration_s) or np.isnan(end_s):
        raise TempRelError(
            f"The range from {start_s:g} to {end_s:g} s is empty or outside the item, which lasts {duration_s:g} s."
        )
    return start_s, min(end_s, duration_s)


def _default_selectors(source: CandidateSource, item: Item) -> list[Selector]:
    selectors = [selector for selector in map(resolve, ("topk", "crest")) if source.can_run(selector)]
    if (item.regime == "sparse" or not selectors) and source.can_run(ears := resolve("ears")):
        selectors.append(ears)
    return [resolve("uniform"), *selectors]
