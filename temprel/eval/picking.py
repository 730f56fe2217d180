"""Running the selectors that a user named, or the oracle, on one item."""

from collections.abc import Iterable
from dataclasses import replace

from temprel.arguments import checked_k, several
from temprel.errors import TempRelError
from temprel.eval.oracle import ORACLE, oracle_picks
from temprel.measure.source import CandidateSource
from temprel.selectors.candidates import Candidates
from temprel.selectors.registry import SelectorLike, resolve, resolve_sweep
from temprel.selectors.scoring import ScoreCap
from temprel.selectors.selector import Selection, Selector
from temprel.selectors.steps import Picks
from temprel.splits.item import Item


def resolve_all(specs: SelectorLike | Iterable[SelectorLike], *, oracle: bool = False) -> list[Selector]:
    """Expand sweeps and drop repeats. Different selectors of one name are numbered, and a built-in keeps its own.

    Args:
        specs: SPECs, functions, or dicts that give them names.
        oracle: Whether ``"oracle"`` stays in the list, for ``pick_frames``. Otherwise it is dropped.
    """
    given: list[Selector] = []
    for spec in several(specs):
        for selector in [_ORACLE] * oracle if spec == ORACLE else resolve_sweep(spec):
            if not any(_same(selector, other) for other in given):
                given.append(selector)
    owners = [s for s in given if s is _ORACLE or (s.is_built_in and s.spec.partition(":")[0] == s.name)]
    taken = {"uniform", ORACLE, *(selector.spec for selector in owners)}
    selectors = []
    for selector in given:
        name, number = selector.spec, 1
        while name in taken and selector not in owners:
            number += 1
            name = f"{selector.spec}#{number}"
        taken.add(name)
        selectors.append(replace(selector, spec=name))
    return selectors


def _same(a: Selector, b: Selector) -> bool:
    # Parameters may be arrays, which do not compare as values do.
    return (a.spec, a.function, repr(a.parameters)) == (b.spec, b.function, repr(b.parameters))


def resolve_one(spec: SelectorLike) -> Selector:
    """One SPEC, function or ``"oracle"``, for ``pick_frames``."""
    return _ORACLE if spec == ORACLE else resolve(spec)


def pick_frames(source: CandidateSource, item: Item, selector: Selector, k: int) -> tuple[Candidates, Picks]:
    """One item's candidates, and the picks among them."""
    checked_k(k)
    candidates = source.loader.load(item, source.inputs(selector), k)
    if selector.function is _ORACLE.function:
        return candidates, oracle_picks(item.evidence, candidates.times_s, k)
    return candidates, run_selector(selector, item, candidates, k).picks


def run_selector(
    selector: Selector, item: Item, candidates: Candidates, k: int, max_scored: ScoreCap | None = None
) -> Selection:
    """The selector's picks and cost, or an error that also names the item."""
    try:
        return selector.run(candidates, k, max_scored)
    except TempRelError as error:
        raise TempRelError(f"Item {item.id!r}, K = {k}: {error}") from error


# The oracle sees the candidates that uniform sees.
_ORACLE = replace(resolve("uniform"), spec=ORACLE, name=ORACLE, parameters={}, function=oracle_picks)
