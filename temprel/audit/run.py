"""Auditing a dataset. docs/validity.md lists the checks."""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress
from pathlib import Path

from temprel.audit.blind import BlindGuesser
from temprel.audit.checks import Audit, Check, Sample, corrected_level, judge
from temprel.audit.overlap import overlap_checks
from temprel.audit.shortcuts import shortcut_aucs, timeline_shares
from temprel.eval.evaluate import evaluate
from temprel.eval.leaderboard import Leaderboard
from temprel.eval.oracle import ORACLE
from temprel.measure.items import video_number
from temprel.progress import progress_bar
from temprel.splits.source import Source, open_dataset, open_source

# In the other regimes, motion, sound or position are meant to point at the evidence.
_HIDDEN = ("extended", "hierarchical")
_BLIND_BAND, _AUC_BAND, _FIFTH_BAND = (-0.03, 0.03), (0.45, 0.55), (0.1, 0.3)
_K = 8
# (selector, metric, regime, the most it may reach)
_CEILINGS = (
    ("topk", "solved", "extended", 0.15),
    ("uniform", "solved", "hierarchical", 0.10),
    *((selector, "hit_rate", regime, 0.9) for regime in _HIDDEN for selector in ("crest", "aks")),
)


def audit(data: str | Path = "temprel-data", *, tier: str | None = None) -> Audit:
    """Check that a dataset is a fair test, over all splits of one tier.

    Args:
        data: A dataset folder, ``org/name[@tag]`` on the Hub, or a JSONL file of items.
        tier: ``signals`` by default, where there is one. No model is run, so on ``videos`` the checks that need
            relevance are inconclusive; ``measured`` has it.
    """
    if Path(data).is_file():
        sources, checks = [open_source(data, tier=tier)], []
    else:
        dataset = open_dataset(data)
        tier = tier or dataset.manifest.tiers[0]
        tables = [dataset.table(tier, split) for split in dataset.manifest.splits(tier) or [None]]
        sources, checks = [dataset.source(table) for table in tables], overlap_checks(dataset)
    boards = list(_boards(sources))
    samples = [*_item_samples(sources), *_ceiling_samples(boards)]
    level = corrected_level(len(samples))
    checks += [*(judge(sample, level) for sample in samples), *_oracle_checks(boards)]
    checks.sort(key=lambda check: check.regime)
    return Audit(tier, sum(source.count for source in sources), level, tuple(checks))


def _item_samples(sources: Sequence[Source]) -> Iterator[Sample]:
    guessers: defaultdict[str, BlindGuesser] = defaultdict(BlindGuesser)
    columns: defaultdict[tuple[str, str, tuple[float, float]], tuple[array[float], array[int]]]
    columns = defaultdict(lambda: (array("d"), array("q")))
    for source in sources:
        for item in progress_bar("Auditing", source.count, "items", source.items(plans=True)):
            regime, video = item.regime or "all", video_number(item)
            found = {_BLIND_BAND: guessers[regime].gains(item)}
            if regime in _HIDDEN:
                found |= {_AUC_BAND: shortcut_aucs(item, source.root), _FIFTH_BAND: timeline_shares(item)}
            for band, measures in found.items():
                for name, value in measures.items():
                    values, videos = columns[name, regime, band]
                    values.append(value)
                    videos.append(video)
    return (Sample(name, regime, values, videos, band) for (name, regime, band), (values, videos) in columns.items())


def _boards(sources: Sequence[Source]) -> Iterator[Leaderboard]:
    for source in sources:
        if regimes := [regime for regime in _HIDDEN if regime in source.regimes]:
            selectors = {selector for selector, *_ in _CEILINGS} if "relevance" in source.inputs else {"uniform"}
            yield evaluate(source, sorted(selectors), _K, regimes=regimes)


def _ceiling_samples(boards: Sequence[Leaderboard]) -> Iterator[Sample]:
    for selector, metric, regime, most in _CEILINGS:
        if having := [board for board in boards if regime in board.regimes]:
            ran = [board for board in having if selector in board.selectors]
            values = [value for board in ran for value in board.values(selector, _K, metric, regime)]
            videos = [video for board in ran for video in board.videos(regime)]
            yield Sample(f"{metric} of {selector}, K = {_K}", regime, values, videos, (0, most))


def _oracle_checks(boards: Sequence[Leaderboard]) -> Iterator[Check]:
    """A question with more clues than K frames can find fails here, as does a span that holds no candidate."""
    for regime in _HIDDEN:
        if having := [board for board in boards if regime in board.regimes]:
            unsolved = [
                item_id
                for board in having
                for item_id in compress(board.ids(regime), board.values(ORACLE, _K, "solved", regime) == 0)
            ]
            yield Check.exact(f"unsolved by oracle, K = {_K}", regime, unsolved)
