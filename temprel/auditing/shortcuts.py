"""Finding the evidence without the question."""

from pathlib import Path

import numpy as np

from temprel.eval.metrics import Evidence, ranking_quality
from temprel.generators.plan import Plan
from temprel.measure.items import CandidateLoader
from temprel.splits.item import Item

_CURVES = ("motion", "audio", "change")
_PARTS = 5


def shortcut_aucs(item: Item, root: Path) -> dict[str, float]:
    """How well motion, sound, change and nearness to a cut each rank an item's evidence, where the item has them."""
    names = [name for name in _CURVES if item.video_path is not None or getattr(item, name) is not None]
    if not names:
        return {}
    candidates = CandidateLoader(root).load_named(item, names)
    times_s = candidates.times_s
    curves = {name: candidates.require(name) for name in names}
    plan = Plan.from_json(item.plan) if item.plan else None
    if plan and len(plan.shots) > 1:
        cuts_s = np.array([shot.start_frame for shot in plan.shots[1:]]) / plan.video_fps
        nearest = np.searchsorted((cuts_s[:-1] + cuts_s[1:]) / 2, times_s)
        curves["nearness to a cut"] = -np.abs(cuts_s[nearest] - times_s)
    _, aucs = ranking_quality(np.array(list(curves.values())), Evidence.of(item.evidence).labels(times_s))
    return {f"AUC of {name}": auc for name, auc in zip(curves, aucs.tolist(), strict=True)}


def timeline_shares(item: Item) -> dict[str, float]:
    """The share of an item's evidence in each fifth of its video."""
    if not item.evidence or not item.duration_s:
        return {}
    spans, edges_s = Evidence.of(item.evidence), np.linspace(0, item.duration_s, _PARTS + 1)[:, None]
    before_s = (np.clip(edges_s, spans.starts_s, spans.ends_s) - spans.starts_s).sum(axis=1)
    shares = np.diff(before_s) / (spans.ends_s - spans.starts_s).sum()
    return {f"evidence in fifth {part}": share for part, share in enumerate(shares.tolist(), 1)}
