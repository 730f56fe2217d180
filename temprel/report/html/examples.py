"""The items on which two selectors disagree most, with their curves, picks and frames, within a size budget."""

import base64
import io
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from temprel.eval.leaderboard import Leaderboard
from temprel.eval.metrics import Evidence
from temprel.eval.rows import ALL
from temprel.generators.item_frames import pictures_at, video_of
from temprel.measure.items import CandidateLoader
from temprel.progress import progress_bar
from temprel.selectors.candidates import INPUTS
from temprel.selectors.steps import scaled
from temprel.splits.item import CURVES, Item
from temprel.splits.source import Source

if TYPE_CHECKING:
    from temprel.scorers.registry import ScorerSpec

_MOST_ITEMS = 900
_MOST_PICKS = 250_000
_MOST_FRAMES = 2400
_FRAMES_FOR_A_RUN = 8
_FRAME_HEIGHT_PX = 63
_CURVE_POINTS = 600


@dataclass(slots=True)
class _Pool:
    """The items to draw. Runs are columns of the hit rates, and the first pairs to be added matter most.

    Attributes:
        pairs: ``[a, b, regime, items]``: the items, by position, on which run a most exceeds run b.
        runs_of_item: The runs whose picks each item is shown with.
    """

    pairs: list[tuple[int, int, int, list[int]]] = field(default_factory=list)
    runs_of_item: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))


def examples(
    board: Leaderboard,
    listed: Sequence[int],
    hit_rates: NDArray[np.float32],
    source: Source,
    scorer: "ScorerSpec | None",
) -> dict[str, Any]:
    """The page's data on single items. ``hit_rates`` has a column for each position in ``listed``."""
    pool = _pool(board, listed, hit_rates)
    chosen = np.zeros(board.results.count, dtype=np.bool_)
    chosen[list(pool.runs_of_item)] = True
    results = board.results.items(listed, chosen)
    # Curves were measured together, so asking for all of them again is answered from the cache.
    reads = frozenset(name for run in board.runs for name in run.reads if name in CURVES)
    stored = source.inputs.intersection(INPUTS)
    drawn: dict[int, dict[str, Any]] = {}
    frames: dict[str, dict[float, str]] = defaultdict(dict)
    for position, item in progress_bar("Drawing", len(pool.runs_of_item), "items", _items(board, source, chosen)):
        by_run = [next(results) for _ in listed]
        picks_s = {run: by_run[run].picks_s for run in pool.runs_of_item[position]}
        drawn[position] = {
            **_describe(item, source, frozenset() if stored else reads, scorer),
            "picks": [[run, times_s, by_run[run].metrics["hit_rate"]] for run, times_s in picks_s.items()],
        }
        if video_of(item, source.root):
            frames_left = _MOST_FRAMES - sum(map(len, frames.values()))
            budget = frames_left // (len(pool.runs_of_item) - len(drawn) + 1)
            _add_frames(frames[str(item.video_path)], item, source, picks_s, budget)
            drawn[position]["video"] = list(frames).index(str(item.video_path))
    return {
        "pairs": pool.pairs,
        "items": list(drawn.items()),
        "frames": [list(by_time.items()) for by_time in frames.values()],
    }


def _pool(board: Leaderboard, listed: Sequence[int], hit_rates: NDArray[np.float32]) -> _Pool:
    regimes = board.regimes if len(board.regimes) > 1 else (ALL,)
    members = [np.flatnonzero(board.choose(regime) & ~np.isnan(hit_rates[:, 0])) for regime in regimes]
    pool, picks = _Pool(), 0
    for first, second in _pairs(board, listed):
        if len(pool.runs_of_item) > _MOST_ITEMS or picks > _MOST_PICKS:
            break
        for regime, items in enumerate(members, len(regimes) > 1):
            for a, b in ((first, second), (second, first)):
                gaps = hit_rates[items, a] - hit_rates[items, b]
                ahead = np.flatnonzero(gaps > 0)
                widest = items[ahead[np.argsort(-gaps[ahead], kind="stable")[: max(2, 4 // len(regimes))]]].tolist()
                pool.pairs.append((a, b, regime, widest))
                for runs in (pool.runs_of_item[item] for item in widest):
                    new = [run for run in (a, b) if run not in runs]
                    runs += new
                    picks += len(new) * board.runs[listed[a]].k
    return pool


def _pairs(board: Leaderboard, listed: Sequence[int]) -> list[tuple[int, int]]:
    """Pairs of ranked runs of one budget: those with the baseline first, then those near the top."""
    column = {(board.runs[position].selector, board.runs[position].k): at for at, position in enumerate(listed)}
    pairs = []
    for k in board.ks:
        names = [row.selector for row in board.rows if (row.k, row.regime) == (k, ALL) and row.rank]
        for (_, a), (place, b) in combinations(enumerate(names), 2):
            pairs.append(((board.baseline or "uniform") not in (a, b), place, column[a, k], column[b, k]))
    return [(a, b) for _, _, a, b in sorted(pairs)]


def _items(board: Leaderboard, source: Source, chosen: NDArray[np.bool_]) -> Iterator[tuple[int, Item]]:
    """The chosen items with their positions. Chunks that hold none are not read."""
    done = 0
    for chunk in source.chunks(None if board.results.count == source.count else board.regimes):
        if len(rows := np.flatnonzero(chosen[done : done + chunk.count])):
            items = chunk.items()
            yield from ((done + row, items[row]) for row in rows.tolist())
        done += chunk.count


def _describe(item: Item, source: Source, measured: frozenset[str], scorer: "ScorerSpec | None") -> dict[str, Any]:
    curves = {}
    duration_s = item.duration_s or 0.0
    if measured or any(getattr(item, name) is not None for name in CURVES):
        candidates = CandidateLoader(source.root, scorer).load_named(item, measured)
        last_s = float(candidates.times_s[-1])
        duration_s = duration_s or last_s + 1 / candidates.fps
        curves = {name: [last_s, _packed(candidates.require(name))] for name in CURVES if name in candidates.inputs}
    evidence = Evidence.of(item.evidence)
    return {
        "id": item.id,
        "regime": item.regime,
        "question": item.question and item.question[:400],
        "duration_s": duration_s,
        "evidence": list(
            zip(evidence.clues.tolist(), evidence.starts_s.tolist(), evidence.ends_s.tolist(), strict=True)
        ),
        "curves": curves,
    }


def _packed(curve: NDArray[np.float64]) -> str:
    """One byte a point. Each point is the highest value in its stretch, so that no peak is lost."""
    count = min(len(curve), _CURVE_POINTS)
    peaks = np.maximum.reduceat(scaled(curve), np.arange(count) * len(curve) // count)
    return base64.b64encode(np.round(255 * peaks).astype(np.uint8).tobytes()).decode()


def _add_frames(
    known: dict[float, str], item: Item, source: Source, picks_s: dict[int, list[float]], budget: int
) -> None:
    """Add small pictures of each run's picks, hits first, to those of the item's video."""
    evidence = Evidence.of(item.evidence)
    wanted: dict[float, None] = {}
    for times_s in picks_s.values():
        misses = ~evidence.labels(np.array(times_s))
        shown_s = [times_s[at] for at in np.argsort(misses, kind="stable")[:_FRAMES_FOR_A_RUN]]
        wanted |= dict.fromkeys(time_s for time_s in shown_s if time_s not in known)
    for time_s, image in pictures_at(item, source.root, list(wanted)[:budget], _FRAME_HEIGHT_PX).items():
        encoded = io.BytesIO()
        image.save(encoded, "WEBP", quality=55)
        known[time_s] = base64.b64encode(encoded.getvalue()).decode()
