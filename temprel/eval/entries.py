"""Which runs an evaluation makes: each selector at each budget and cap, beside the predictions and the references."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from temprel.arguments import several
from temprel.errors import TempRelError
from temprel.eval.job import Reading
from temprel.eval.oracle import ORACLE
from temprel.eval.picking import resolve_all
from temprel.eval.predictions import Predictions
from temprel.eval.runs import NO_FRAMES, Run
from temprel.measure.items import Inputs
from temprel.measure.source import CandidateSource
from temprel.selectors.candidates import MODEL_INPUTS
from temprel.selectors.registry import resolve
from temprel.selectors.scoring import ScoreCap
from temprel.selectors.selector import Selector
from temprel.selectors.spec import without_local_paths

SWEEP_KS = (1, 2, 4, 8, 16, 32, 64)
SWEEP_CAPS = ("2%", "5%", "10%", "25%", "50%", None)


@dataclass(frozen=True, slots=True)
class Entry:
    """A run, with what makes its picks: a selector, or None for predictions, the oracle and no frames."""

    run: Run
    selector: Selector | None
    inputs: Inputs


def parse_caps(given: str | int | Iterable[str | int]) -> list[str | None]:
    """Caps in their usual spelling, where None is no cap. Slashes list several, as in ``5%/10%``."""
    caps = (str(ScoreCap.parse(part)) for value in several(given) for part in str(value).split("/"))
    return list(dict.fromkeys(None if cap == "100%" else cap for cap in caps)) or [None]


def baseline_row(
    baseline: str, selectors: Sequence[Selector], others: Sequence[str], caps: Sequence[str | None]
) -> tuple[Selector | None, str | None]:
    """The selector and cap that a baseline stands for; no selector if it names one of the ``others``.

    It takes the cap that all run under, if there is just one, unless it states its own as in ``crest@100%``.
    """
    spec, at, cap = baseline.rpartition("@")
    if baseline in others:
        return None, None
    if at and cap.rstrip("%").replace(".", "").isdecimal():
        caps = parse_caps(cap)
    else:
        spec = baseline
    by_name = {selector.spec: selector for selector in selectors}
    name = without_local_paths(spec)
    if name not in by_name or (name != spec and f"{name}#2" in by_name):
        try:
            wanted = resolve(spec)
        except TempRelError as error:
            raise TempRelError(
                f"The baseline is none of {', '.join(dict.fromkeys([*others, *by_name]))}. {error}"
            ) from error
        same = (s for s in selectors if (s.function, repr(s.parameters)) == (wanted.function, repr(wanted.parameters)))
        by_name[name] = next(same, None) or resolve_all([*selectors, wanted])[-1]
    return by_name[name], caps[0] if len(caps) == 1 else None


def entry_for(candidates: CandidateSource, selector: Selector, cap: str | None) -> Entry:
    """A selector's entry, as yet without its budget. One that scores no frames needs no cap."""
    inputs = candidates.inputs(selector, capped=cap is not None)
    run = Run(
        selector.spec,
        0,
        selector.recorded_parameters,
        sorted(inputs.names),
        selector.ours,
        max_scored=cap if inputs.names & MODEL_INPUTS else None,
        function=selector.name,
        version=selector.version,
        source_sha256=selector.source_sha256,
    )
    return Entry(run, selector, inputs)


def entries_for(
    candidates: CandidateSource,
    supplied: Sequence[Predictions],
    rows: Sequence[Entry],
    ks: Sequence[int],
    reading: Reading | None,
    *,
    sweep_k: bool,
    sweep_scored: bool,
) -> list[Entry]:
    """Every run: the predictions first, then the rows at each budget, then what only traces a curve."""
    references = [ORACLE] * (reading is None or reading.oracle) + [NO_FRAMES] * bool(reading)
    if candidates.has_candidates:
        rows = [*rows, *(Entry(Run(name, 0), None, candidates.times_only) for name in references)]
    wanted = [(row, k, k in ks) for k in sorted({*ks, *(SWEEP_KS if sweep_k else ())}) for row in rows]
    if sweep_scored:
        traced = [entry_for(candidates, row.selector, cap) for row in rows if row.selector for cap in SWEEP_CAPS]
        wanted += [(row, k, False) for k in ks for row in traced]
    entries = {(group.selector, group.k): Entry(group.run, None, candidates.times_only) for group in supplied}
    for row, k, listed in wanted:
        entries.setdefault((row.run.name, k), replace(row, run=replace(row.run, k=k, listed=listed)))
    return list(entries.values())
