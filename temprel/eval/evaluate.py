"""Running selectors over a dataset."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING

from temprel.arguments import checked_k, several
from temprel.errors import TempRelError, unknown_name
from temprel.eval.dispatch import run_job
from temprel.eval.entries import baseline_row, entries_for, entry_for, parse_caps
from temprel.eval.job import Job, Reading
from temprel.eval.joining import tasks_for
from temprel.eval.leaderboard import Leaderboard
from temprel.eval.metrics import METRICS
from temprel.eval.oracle import ORACLE
from temprel.eval.picking import resolve_all
from temprel.eval.predictions import named_apart, read_predictions
from temprel.eval.results import Results
from temprel.eval.runs import CURVES_OF_TIER, NO_FRAMES, Provenance
from temprel.limits import MAX_DURATION_S
from temprel.measure.source import CandidateSource
from temprel.progress import notice
from temprel.selectors.registry import SelectorLike, resolve
from temprel.selectors.spec import without_local_paths
from temprel.splits.item import Item
from temprel.splits.source import Data, open_source

if TYPE_CHECKING:
    from temprel.scorers.registry import ScorerSpec

DEFAULT_KS = (8, 32)


def evaluate(
    data: Data = "temprel-data",
    selectors: SelectorLike | Iterable[SelectorLike] = (),
    k: int | Iterable[int] = (),
    *,
    tier: str | None = None,
    split: str | None = None,
    regimes: str | Iterable[str] = (),
    scorer: "ScorerSpec | None" = None,
    predictions: str | Path | Iterable[str | Path] = (),
    max_scored: str | int | Iterable[str | int] = (),
    tolerance_s: float = 0.0,
    baseline: str | None = None,
    metric: str | None = None,
    sweep_k: bool = False,
    sweep_scored: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    reading: Reading | None = None,
) -> Leaderboard:
    """Score selectors on items with known evidence. The result is the same for any number of workers.

    Args:
        data: A dataset folder, ``org/name[@tag]`` on the Hub, a JSONL file, items in memory, or an open ``Source``.
        selectors: SPECs, sweeps such as ``nms:gap_s=2/5/10``, functions ``(candidates, k)``, or a dict that names
            them. They run beside ``uniform`` and ``oracle``. With neither selectors nor predictions, every selector
            runs whose inputs the data has.
        k: Budgets. By default 8 and 32, or those of the predictions.
        tier: ``signals`` by default, where there is one.
        split: ``test`` by default. Tune on ``validation``.
        regimes: Only the items of these regimes.
        scorer: The model that measures relevance from videos.
        predictions: Files of picks that were made elsewhere.
        max_scored: Caps on the frames that a selector may score, such as ``"10%"`` or 64. Each gives a row.
        tolerance_s: Widens every span at both ends.
        baseline: The selector that each row's paired difference is taken against. It runs even if not listed.
        metric: What ranks the rows; hit rate by default.
        sweep_k: Also run K = 1, 2, 4, ..., 64, for ``hit_rate_by_k``, ``frames_needed`` and plots.
        sweep_scored: Also run under caps from 2% to 100%, for plots against the frames scored.
        workers: Local processes. By default one for each core, but none for a small job or where a model is loaded.
        scheduler: The address of a Dask scheduler, to use in place of local processes.
        reading: How ``answer`` adds its model's figures.
    """
    ks, caps = sorted({checked_k(value) for value in several(k)}), parse_caps(max_scored)
    if not (isinstance(tolerance_s, Real) and 0 <= tolerance_s <= MAX_DURATION_S):
        raise TempRelError(f"The tolerance is {tolerance_s}; it must be from 0 to {MAX_DURATION_S} seconds.")
    if not isinstance(baseline, str | None):
        raise TempRelError("baseline takes the name of a row. List a function among the selectors, and give its name.")
    if metric not in (None, *(known := (*METRICS, *(reading.columns if reading else ())))):
        raise unknown_name("metric", str(metric), known)
    specs, regimes = several(selectors), list(dict.fromkeys(several(regimes)))
    named = resolve_all(specs)
    if isinstance(predictions, Mapping):
        raise TempRelError('predictions takes the paths of files, with lines such as {"id": "a", "picks_s": [4, 9.5]}.')
    supplied = [
        group for path in dict.fromkeys(map(Path, several(predictions))) for group in read_predictions(path, ks)
    ]
    source = open_source(data, tier=tier, split=split)
    chunks = source.chunks(regimes)
    ks = ks or sorted({group.k for group in supplied}) or list(DEFAULT_KS)

    supplied_baseline = baseline in (None, "uniform", ORACLE, *(group.selector for group in supplied))
    candidates = CandidateSource(source, scorer, open_videos=bool(named) or not supplied or not supplied_baseline)
    chosen = named if specs or supplied else candidates.runnable()
    if candidates.has_candidates or not supplied:
        chosen = [resolve("uniform"), *chosen]
    else:
        notice("Not every item has a duration, so there are no uniform and oracle rows and no localization metrics.")
    rows = [entry_for(candidates, selector, cap) for selector in chosen for cap in caps]
    # The reference rows are worked out afresh: an earlier run's may have had another tolerance, or other items.
    references = ["uniform", ORACLE, NO_FRAMES] * candidates.has_candidates
    supplied = [group for group in supplied if not (group.rescored and group.selector in references)]
    supplied = named_apart(supplied, taken={*references, *(row.run.name for row in rows)})
    if baseline is not None:
        others = [*(group.selector for group in supplied), *references[: 2 + bool(reading)]]
        selector, cap = baseline_row(baseline, chosen, others, caps)
        if selector is not None:
            rows.append(entry_for(candidates, selector, cap))
            baseline = rows[-1].run.name
    entries = entries_for(candidates, supplied, rows, ks, reading, sweep_k=sweep_k, sweep_scored=sweep_scored)
    runs, run_selectors, inputs = zip(*((entry.run, entry.selector, entry.inputs) for entry in entries), strict=True)
    job = Job(runs, run_selectors, inputs, candidates.loader, float(tolerance_s), candidates.has_candidates, reading)

    items: Iterable[Item] = source.items(regimes, embeddings=False)
    total = sum(source.regime_counts[name] for name in regimes) or source.count
    held = regimes
    if reading and reading.ids is not None:
        items = [item for item in items if item.id in reading.ids]
        total, held = len(items), [item.regime or "" for item in items]
    provenance = provenance_of(candidates, held, job.tolerance_s, any(each.uses_model for each in inputs))
    origins = sorted({"measured" if each.measured else "supplied" for each in inputs if each.names})
    curves = CURVES_OF_TIER.get(source.tier) or " and ".join(origins) or None
    provenance = replace(provenance, curves=curves, reader=reading.about if reading else None)
    if reading or any(each.measured for each in inputs):
        source.check_videos(items=items)
    first = next(source.items(regimes, embeddings=False))
    with source.unchanged():
        batches = run_job(job, tasks_for(chunks, supplied), total, first, workers, scheduler)
        results = Results.collect(batches, runs, provenance)
    board = Leaderboard(results, baseline, metric)
    _warn_of_unreachable_items(board)
    return board


def _warn_of_unreachable_items(board: Leaderboard) -> None:
    """Where the oracle often finds nothing, the times or the rate are likely wrong. A few such items are usual."""
    oracles = [run for run in board.runs if run.selector == ORACLE and run.predictions is None]
    if oracles and (missed := board.values(ORACLE, oracles[-1].k, "any_hit") == 0).mean() > 0.02:
        notice(
            f"In {missed.sum():,} of {len(missed):,} items, such as {board.ids()[missed.argmax()]!r}, no candidate "
            "lies inside the evidence, so no selector can find it.\nCheck that times are seconds and fps is "
            "candidates a second, or widen brief spans with a tolerance."
        )


def provenance_of(
    candidates: CandidateSource, regimes: Sequence[str], tolerance_s: float, uses_model: bool
) -> Provenance:
    """The data and the scorer behind a run on these regimes, or on all if there are none."""
    source, origin = candidates.source, candidates.source.provenance
    if candidates.loader.scorer is not None and not uses_model and "relevance" in candidates.stored:
        raise TempRelError(
            f"The scorer has no effect: {origin.name} already holds the relevance curves that would be used.\n"
            "Leave it out, or choose the tier videos."
        )
    scorer = candidates.model.name if uses_model else origin.scorer
    return Provenance(
        data=origin.name,
        digest=origin.digest,
        tier=source.tier,
        split=source.split,
        regimes=tuple(name for name in source.regimes if name in regimes or not regimes),
        tolerance_s=tolerance_s,
        format_version=origin.format_version,
        generator_version=origin.generator_version,
        scorer=scorer and without_local_paths(scorer),
        scorer_revision=candidates.model.revision if uses_model else origin.scorer_revision,
        command=origin.command,
    )
