"""Running selectors over a dataset."""

from collections.abc import Iterable, Sequence
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING

from temprel.arguments import several
from temprel.errors import TempRelError
from temprel.eval.dispatch import run_job, tasks_for
from temprel.eval.job import Job
from temprel.eval.leaderboard import Leaderboard
from temprel.eval.oracle import ORACLE
from temprel.eval.picking import resolve_all
from temprel.eval.predictions import Predictions, named_apart, read_predictions
from temprel.eval.results import Results
from temprel.eval.runs import Provenance, Run
from temprel.limits import MAX_DURATION_S, MAX_K, check_limit
from temprel.measure.source import CandidateSource
from temprel.progress import notice
from temprel.selectors.candidates import whole_number
from temprel.selectors.registry import SelectorLike, resolve
from temprel.selectors.selector import Selector
from temprel.splits.source import Source, open_source

if TYPE_CHECKING:
    from temprel.scorers.registry import ScorerSpec

DEFAULT_KS = (8, 32)
SWEEP_KS = (1, 2, 4, 8, 16, 32, 64)


def evaluate(
    data: str | Path | Source = "temprel-data",
    selectors: SelectorLike | Iterable[SelectorLike] = (),
    k: int | Iterable[int] = (),
    *,
    tier: str | None = None,
    split: str | None = None,
    regimes: str | Iterable[str] = (),
    scorer: "ScorerSpec | None" = None,
    predictions: str | Path | Iterable[str | Path] = (),
    tolerance_s: float = 0.0,
    baseline: str | None = None,
    sweep_k: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Leaderboard:
    """Score selectors on items with known evidence. The result is the same for any number of workers.

    Args:
        data: A dataset folder, ``org/name[@tag]`` on the Hub, a JSONL file of items, or an open ``Source``.
        selectors: SPECs, sweeps such as ``nms:gap_s=2/5/10``, or functions ``(candidates, k)``. They run beside
            ``uniform`` and ``oracle``. With neither selectors nor predictions, all that can run on the data do.
        k: Budgets. By default 8 and 32, or those of the predictions.
        tier: ``signals`` by default, where there is one.
        split: ``test`` by default. Tune on ``validation``.
        regimes: Only the items of these regimes.
        scorer: The model that measures relevance from videos.
        predictions: Files of picks that were made elsewhere.
        tolerance_s: Widens every span at both ends.
        baseline: The selector that each row's paired difference is taken against. It runs even if not listed.
        sweep_k: Also run K = 1, 2, 4, ..., 64, for ``hit_rate_by_k`` and ``frames_needed``.
        workers: Local processes. By default one for each core, but none for a small job or where a model is loaded.
        scheduler: The address of a Dask scheduler, to use in place of local processes.
    """
    ks = sorted({whole_number("K", value, least=1) for value in several(k)})
    check_limit("K", max(ks, default=1), MAX_K, "Ask for fewer frames.")
    if not (isinstance(tolerance_s, Real) and 0 <= tolerance_s <= MAX_DURATION_S):
        raise TempRelError(f"--tolerance is {tolerance_s}; it must be from 0 to {MAX_DURATION_S} seconds.")
    if not isinstance(baseline, str | None):
        raise TempRelError("baseline takes the name of a row. List a function among the selectors, and give its name.")
    specs, wanted_regimes = several(selectors), list(dict.fromkeys(several(regimes)))
    named = resolve_all(specs)
    supplied = [
        group for path in dict.fromkeys(map(Path, several(predictions))) for group in read_predictions(path, ks)
    ]
    source = open_source(data, tier=tier, split=split)
    chunks = source.chunks(wanted_regimes or None)

    candidates = CandidateSource(source, scorer, open_videos=bool(named) or not supplied)
    chosen = named if specs or supplied else candidates.runnable()
    ks = ks or sorted({group.k for group in supplied}) or list(DEFAULT_KS)
    # The reference rows are worked out afresh: an earlier run's may have had another tolerance, or other items.
    references = {"uniform", ORACLE} if candidates.has_candidates else set()
    supplied = [group for group in supplied if not (group.rescored and group.selector in references)]
    supplied = named_apart(supplied, taken=references | {selector.spec for selector in named})
    entries = _entries(candidates, chosen, supplied, ks, baseline, sweep_k)
    runs, run_selectors = zip(*entries, strict=True)
    inputs = tuple(candidates.inputs(selector) if selector else candidates.times_only for selector in run_selectors)
    uses_model = any(each.uses_model for each in inputs)
    provenance = _provenance(candidates, wanted_regimes, float(tolerance_s), uses_model)

    if any(each.measured for each in inputs):
        source.check_videos(wanted_regimes)
    job = Job(runs, run_selectors, inputs, candidates.loader, float(tolerance_s), candidates.has_candidates)
    total = sum(source.regime_counts[name] for name in wanted_regimes) or source.count
    if uses_model and scheduler is None:
        # The model uses every core itself, and each further process would hold another copy of it.
        workers = 1 if workers is None else workers
    tasks = tasks_for(chunks, supplied, some_regimes=bool(wanted_regimes))
    board = Leaderboard(Results.collect(run_job(job, tasks, total, workers, scheduler), runs, provenance), baseline)
    _count_unreachable(board)
    return board


def _count_unreachable(board: Leaderboard) -> None:
    """Where even the oracle finds nothing, the times or the rate are likely wrong, and every row is dragged down."""
    oracles = [run for run in board.runs if run.selector == ORACLE and run.predictions is None]
    if oracles and (missed := board.values(ORACLE, oracles[-1].k, "any_hit") == 0).any():
        notice(
            f"In {missed.sum():,} of {len(missed):,} items, such as {board.ids()[missed.argmax()]!r}, no candidate "
            "lies inside the evidence, so no selector can find it.\nCheck that times are seconds and fps is "
            "candidates a second, or widen brief spans with --tolerance."
        )


def _entries(
    candidates: CandidateSource,
    selectors: list[Selector],
    supplied: list[Predictions],
    ks: list[int],
    baseline: str | None,
    sweep_k: bool,
) -> list[tuple[Run, Selector | None]]:
    """Every run with its selector: the predictions first, then each selector at each budget."""
    entries: dict[tuple[str, int], tuple[Run, Selector | None]] = {
        (group.selector, group.k): (Run(group.selector, group.k, predictions=group.path.name), None)
        for group in supplied
    }
    by_name: dict[str, Selector | None] = {selector.spec: selector for selector in selectors}
    if candidates.has_candidates:
        by_name = {"uniform": resolve("uniform"), **by_name, ORACLE: None}
    elif supplied:
        notice("Not every item has a duration, so there are no uniform and oracle rows and no localization metrics.")
    else:
        candidates.inputs(resolve("uniform"))
    known = [*(group.selector for group in supplied), *by_name]
    if baseline is not None and baseline not in known:
        try:
            selector = resolve(baseline)
        except TempRelError as error:
            raise TempRelError(f"--baseline is none of {', '.join(dict.fromkeys(known))}. {error}") from error
        by_name[baseline] = selector
    for k in sorted({*ks, *(SWEEP_KS if sweep_k else ())}):
        for name, each in by_name.items():
            about = each.recorded_parameters if each else {}
            run = Run(
                name,
                k,
                about,
                sorted(candidates.inputs(each).names if each else ()),
                ours=bool(each and each.ours),
                listed=k in ks,
            )
            entries.setdefault((name, k), (run, each))
    return list(entries.values())


def _provenance(
    candidates: CandidateSource, regimes: Sequence[str], tolerance_s: float, uses_model: bool
) -> Provenance:
    source, origin = candidates.source, candidates.source.provenance
    if candidates.loader.scorer is not None and not uses_model and "relevance" in candidates.stored:
        raise TempRelError(
            f"--scorer has no effect: {origin.name} already holds the relevance curves that would be used.\n"
            "Leave it out, or measure the videos with --tier videos."
        )
    return Provenance(
        data=origin.name,
        digest=origin.digest,
        tier=source.tier,
        split=source.split,
        regimes=tuple(name for name in source.regimes if name in regimes or not regimes),
        tolerance_s=tolerance_s,
        format_version=origin.format_version,
        generator_version=origin.generator_version,
        scorer=candidates.model.name if uses_model else origin.scorer,
        scorer_revision=candidates.model.revision if uses_model else origin.scorer_revision,
    )
