"""Auditing a dataset. docs/audit.md lists the checks."""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress
from pathlib import Path
from typing import Any

from temprel.auditing.blind import BlindGuesser
from temprel.auditing.checks import Audit, Check, Sample, corrected_level, judge
from temprel.auditing.overlap import overlap_checks
from temprel.auditing.shortcuts import shortcut_aucs, timeline_shares
from temprel.eval.evaluate import evaluate
from temprel.eval.leaderboard import Leaderboard
from temprel.eval.oracle import ORACLE
from temprel.generators.plan import Plan
from temprel.generators.regime import Regime
from temprel.generators.regimes import REGIMES, find_regimes
from temprel.measure.items import video_number
from temprel.progress import progress_bar
from temprel.splits.source import Source, open_dataset, open_source

_BLIND_BAND, _AUC_BAND, _FIFTH_BAND = (-0.03, 0.03), (0.45, 0.55), (0.1, 0.3)
_K = 8

Regimes = Mapping[str, Regime[Any]]


def audit(
    data: str | Path = "temprel-data", *, tier: str | None = None, regimes: Sequence[str | Path | Regime[Any]] = ()
) -> Audit:
    """Check that a dataset is a fair test, over all splits of one tier.

    Args:
        data: A dataset folder, ``org/name[@tag]`` on the Hub, or a JSONL file of items.
        tier: ``signals`` by default, where there is one. No model is run, so on ``videos`` the checks that need
            relevance are inconclusive; ``measured`` has it.
        regimes: Your own regimes, or their files, if their checks are to run too.
    """
    known = REGIMES | find_regimes(regimes)
    if Path(data).is_file():
        sources, checks = [open_source(data, tier=tier)], []
    else:
        dataset = open_dataset(data)
        tier = tier or dataset.manifest.tiers[0]
        tables = [dataset.table(tier, split) for split in dataset.manifest.splits(tier) or [None]]
        sources, checks = [dataset.source(table) for table in tables], overlap_checks(dataset)
    samples = list(_item_samples(sources, known))
    for regime in known.values():
        if boards := list(_boards(sources, regime)):
            samples += _ceiling_samples(boards, regime)
            checks.append(_oracle_check(boards, regime.name))
    level = corrected_level(len(samples))
    checks += [judge(sample, level) for sample in samples]
    checks.sort(key=lambda check: check.regime)
    return Audit(tier, sum(source.count for source in sources), level, tuple(checks))


def _item_samples(sources: Sequence[Source], regimes: Regimes) -> Iterator[Sample]:
    guessers: defaultdict[str, BlindGuesser] = defaultdict(BlindGuesser)
    columns: defaultdict[tuple[str, str, tuple[float, float]], tuple[array[float], array[int]]]
    columns = defaultdict(lambda: (array("d"), array("q")))
    for source in sources:
        for item in progress_bar("Auditing", source.count, "items", source.items(plans=True)):
            label, video = item.regime or "all", video_number(item)
            found = [(_BLIND_BAND, guessers[label].gains(item))]
            regime = regimes.get(label)
            if regime and regime.hidden:
                found += [(_AUC_BAND, shortcut_aucs(item, source.root)), (_FIFTH_BAND, timeline_shares(item))]
            if regime and regime.checks and item.plan:
                plan = Plan.from_json(item.plan)
                if asked := next((each for each in plan.questions if each.text == item.question), None):
                    found += [(check.band, {check.name: check.measure(plan, asked)}) for check in regime.checks]
            for band, measures in found:
                for name, value in measures.items():
                    values, videos = columns[name, label, band]
                    values.append(value)
                    videos.append(video)
    return (Sample(name, regime, values, videos, band) for (name, regime, band), (values, videos) in columns.items())


def _boards(sources: Sequence[Source], regime: Regime[Any]) -> Iterator[Leaderboard]:
    for source in sources:
        if regime.ceilings and regime.name in source.regimes:
            selectors = {each.selector for each in regime.ceilings} if "relevance" in source.inputs else {"uniform"}
            yield evaluate(source, sorted(selectors), _K, regimes=[regime.name])


def _ceiling_samples(boards: Sequence[Leaderboard], regime: Regime[Any]) -> Iterator[Sample]:
    for selector, metric, most in regime.ceilings:
        ran = [board for board in boards if selector in board.selectors]
        values = [value for board in ran for value in board.values(selector, _K, metric, regime.name)]
        videos = [video for board in ran for video in board.videos(regime.name)]
        yield Sample(f"{metric} of {selector}, K = {_K}", regime.name, values, videos, (0, most))


def _oracle_check(boards: Sequence[Leaderboard], regime: str) -> Check:
    """A question with more clues than K frames can find fails here, as does a span that holds no candidate."""
    unsolved = [
        item_id
        for board in boards
        for item_id in compress(board.ids(regime), board.values(ORACLE, _K, "solved", regime) == 0)
    ]
    return Check.exact(f"unsolved by oracle, K = {_K}", regime, unsolved)
