"""The items on which two selectors disagree most, with their curves, picks and frames, within a size budget."""

import base64
import io
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from PIL import Image

from temprel.eval.leaderboard import Leaderboard
from temprel.eval.metrics import Evidence, Floats
from temprel.eval.rows import ALL
from temprel.eval.runs import NO_FRAMES
from temprel.generators.item_frames import pictures_at
from temprel.measure.items import Inputs
from temprel.measure.source import CandidateSource
from temprel.progress import progress_bar
from temprel.selectors.steps import scaled
from temprel.splits.item import CURVES, Item
from temprel.splits.source import Source

if TYPE_CHECKING:
    from temprel.scorers.registry import ScorerSpec

_MOST_ITEMS = 600
_MOST_PICKS = 250_000
_MOST_FRAMES = 1600
_FRAMES_FOR_A_RUN = 8
_FRAME_HEIGHT_PX = 72
_CURVE_POINTS = 1800


class _Pair(NamedTuple):
    """The items of a regime, by position, on which run ``a`` most exceeds run ``b``. Runs count in ``board.shown``."""

    a: int
    b: int
    regime: str
    items: list[int]


def examples(board: Leaderboard, source: Source, scorer: "ScorerSpec | None") -> dict[str, Any]:
    """The page's data on single items."""
    runs = [board.runs[position] for position in board.shown]
    pairs, has_frames = _within_budget(board)
    chosen = np.isin(np.arange(board.results.count), list(has_frames))
    results = board.results.items(board.shown, chosen)
    candidate_source = CandidateSource(source, scorer)
    # Only curves that a run read whole are asked for, so that a video's are answered from the cache.
    read = frozenset(name for run in runs for name in run.reads if name in CURVES)
    stored = candidate_source.stored
    inputs = [Inputs((read | {"relevance"}) & stored, measured=False), Inputs(read - stored, measured=True)]
    frames: dict[str, dict[float, str]] = defaultdict(dict)
    drawn = {}
    for position, item in progress_bar("Drawing", len(has_frames), "items", _items(board, source, list(has_frames))):
        by_run, evidence = [next(results) for _ in runs], Evidence.of(item.evidence, board.provenance.tolerance_s)
        shown = {
            run: _hits_first(by_run[run].picks_s, evidence) * wanted for run, wanted in has_frames[position].items()
        }
        video = item.video_path or item.video_id or item.id
        new_s = {time_s for times_s in shown.values() for time_s in times_s} - frames[video].keys()
        pictures = pictures_at(item, source.root, new_s, _FRAME_HEIGHT_PX) if new_s else {}
        frames[video] |= {time_s: _webp(image) for time_s, image in pictures.items()}
        lanes = [
            {
                "run": run,
                "picks": by_run[run].picks_s,
                "hitRate": by_run[run].metrics["hit_rate"],
                "shown": [time_s for time_s in times_s if time_s in frames[video]],
            }
            for run, times_s in shown.items()
        ]
        number = None if new_s and not pictures else list(frames).index(video)
        drawn[position] = _describe(item, candidate_source, inputs) | {"lanes": lanes, "video": number}
    return {
        "runs": [(run.name, run.k) for run in runs],
        "pairs": pairs,
        "items": list(drawn.items()),
        "frames": [list(by_time.items()) for by_time in frames.values()],
    }


def _within_budget(board: Leaderboard) -> tuple[list[_Pair], dict[int, dict[int, bool]]]:
    """The pairs that fit; and for each of their items, the runs that it is shown with and whether each has frames."""
    kept, picks, frames = [], 0, 0
    has_frames: dict[int, dict[int, bool]] = defaultdict(dict)
    for pairs in _pairs(board):
        if len(has_frames) > _MOST_ITEMS or picks > _MOST_PICKS:
            break
        kept += pairs
        k, affordable = board.runs[board.shown[pairs[0].a]].k, frames < _MOST_FRAMES
        for item, run in ((item, run) for pair in pairs for item in pair.items for run in (pair.a, pair.b)):
            if run not in has_frames[item]:
                has_frames[item][run] = affordable
                picks, frames = picks + k, frames + min(k, _FRAMES_FOR_A_RUN)
    return kept, has_frames


def _pairs(board: Leaderboard) -> Iterator[list[_Pair]]:
    """Each two runs of one budget, both ways in every regime: those with the baseline first, then from the top."""
    blocks = board.results.blocks("hit_rate", board.shown, board.choose())
    hit_rates = np.concatenate([block.astype(np.float32) for block in blocks])
    regimes = board.regimes if len(board.regimes) > 1 else (ALL,)
    members = {regime: np.flatnonzero(board.choose(regime)) for regime in regimes}
    column = {(board.runs[position].name, board.runs[position].k): at for at, position in enumerate(board.shown)}
    ordered, baseline = [], board.baseline or "uniform"
    for k in board.ks:
        names = [row.name for row in board.rows if (row.k, row.regime) == (k, ALL) and row.name != NO_FRAMES]
        for (first, a), (second, b) in combinations(enumerate(names), 2):
            ordered.append((baseline not in (a, b), first if b == baseline else second, column[a, k], column[b, k]))

    def widest(a: int, b: int, regime: str) -> _Pair:
        gaps = hit_rates[members[regime], a] - hit_rates[members[regime], b]
        ahead = np.flatnonzero(gaps > 0)
        best = ahead[np.argsort(-gaps[ahead], kind="stable")[: max(1, round(3 / len(regimes)))]]
        return _Pair(a, b, regime, members[regime][best].tolist())

    for _, _, one, other in sorted(ordered):
        yield [widest(*runs, regime) for regime in regimes for runs in ((one, other), (other, one))]


def _items(board: Leaderboard, source: Source, positions: list[int]) -> Iterator[tuple[int, Item]]:
    """The items at these positions of the board, with their plans."""
    ids = board.ids()
    wanted = {ids[position]: position for position in positions}
    for item in source.items(board.regimes if source.count > len(ids) else None, plans=True, embeddings=False):
        if item.id in wanted:
            yield wanted.pop(item.id), item
        if not wanted:
            return


def _hits_first(picks_s: list[float], evidence: Evidence) -> list[float]:
    """The picks that get a frame, in order of time: first one for each clue found, and then the others spread out."""
    in_clue = evidence.clues_at(np.array(picks_s))
    firsts = [picks_s[int(hits.argmax())] for hits in in_clue.T if hits.any()]
    spread = picks_s[:: max(1, len(picks_s) // _FRAMES_FOR_A_RUN)]
    return sorted(list(dict.fromkeys((*firsts, *spread)))[:_FRAMES_FOR_A_RUN])


def _describe(item: Item, source: CandidateSource, inputs: list[Inputs]) -> dict[str, Any]:
    curves, duration_s = [], item.known_duration_s or 0.0
    for wanted in (each for each in inputs if each.names):
        candidates = source.loader.load(item, wanted)
        times_s, duration_s = candidates.times_s, duration_s or candidates.duration_s
        names = [name for name in CURVES if name in wanted.names & candidates.inputs]
        curves += [(name, times_s[0], times_s[-1], _packed(candidates.require(name))) for name in names]
    evidence = Evidence.of(item.evidence)
    spans = zip(evidence.clues.tolist(), evidence.starts_s.tolist(), evidence.ends_s.tolist(), strict=True)
    about = {"id": item.id, "regime": item.regime, "question": item.question and item.question[:400]}
    return about | {"duration_s": duration_s, "evidence": list(spans), "curves": curves}


def _packed(curve: Floats) -> str:
    """One byte a point. Each point is the highest value in its stretch, so that no peak is lost."""
    count = min(len(curve), _CURVE_POINTS)
    peaks = np.maximum.reduceat(scaled(curve), np.arange(count) * len(curve) // count)
    return base64.b64encode(np.round(255 * peaks).astype(np.uint8).tobytes()).decode()


def _webp(image: Image.Image) -> str:
    encoded = io.BytesIO()
    image.save(encoded, "WEBP", quality=60)
    return base64.b64encode(encoded.getvalue()).decode()
