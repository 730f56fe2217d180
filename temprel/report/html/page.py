"""Writing the report. Python computes every figure; the page's script only rounds and draws them."""

import json
import math
from collections.abc import Iterable, Iterator
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING, Any

from temprel.errors import TempRelError
from temprel.eval.captions import heading
from temprel.eval.curves import Curve
from temprel.eval.leaderboard import Leaderboard
from temprel.eval.rows import ALL
from temprel.eval.tables import heading_of
from temprel.outputs import REPORT
from temprel.report.colours import selector_looks
from temprel.report.html.examples import examples
from temprel.report.html.factors import Breakdown
from temprel.splits.source import Data, Source, open_source
from temprel.version import __version__

if TYPE_CHECKING:
    from temprel.scorers.registry import ScorerSpec

_SCRIPTS = ("draw.js", "state.js", "examples.js", "page.js")
_COLUMNS = (
    *("accuracy", "hit_rate", "missing", "unparsed", "refused", "frames_scored", "scored_share"),
    *("any_hit", "solved", "precision", "localization_ap", "localization_auc", "signal_ap", "ukss"),
    *("accuracy_found", "accuracy_missed", "event_accuracy", "event_f1", "frames", "ms_per_item"),
)


def write_report(
    board: Leaderboard, path: str | Path, data: "Data | None" = None, scorer: "ScorerSpec | None" = None
) -> None:
    """Write one HTML page that works offline.

    Args:
        board: Evaluate with ``sweep_k=True`` to trace K from 1 to 64, and ``sweep_scored=True`` to trace frames scored.
        path: The file. Only an earlier report is replaced.
        data: What was evaluated. Without it, the page draws no single items.
        scorer: The model that measured the videos, if its recorded name is not enough to find it again.
    """
    REPORT.check(path)
    about = board.provenance
    source = data if data is None or isinstance(data, Source) else open_source(data, tier=about.tier, split=about.split)
    if source is not None and source.provenance.digest != about.digest:
        raise TempRelError(f"{source.provenance.name} is not the data that these results came from. Name that data.")
    content = _figures(board) | {"examples": source and examples(board, source, scorer or about.scorer)}
    folder = files("temprel.report.html")
    page = Template((folder / "page.html").read_text(encoding="utf-8")).substitute(
        version=__version__,
        style=(folder / "page.css").read_text(encoding="utf-8"),
        script="\n".join((folder / name).read_text(encoding="utf-8") for name in _SCRIPTS),
        # With every "<" escaped, no question or id can close the script element that holds it.
        content=json.dumps(_without_nan(content), separators=(",", ":")).replace("<", "\\u003c"),
    )
    with REPORT.file(path) as partial:
        partial.write_text(page, encoding="utf-8")


def _figures(board: Leaderboard) -> dict[str, Any]:
    """All but the examples. A name is never a key, since JavaScript gives some keys a meaning."""
    others = [name for name in ("accuracy", "hit_rate") if any(name in row.metrics for row in board.rows)]
    boards = {name: Leaderboard(board.results, board.baseline, name) for name in others if name != board.metric}
    boards = {board.metric: board, **boards}
    regimes, factors = [ALL, *(board.regimes if len(board.regimes) > 1 else ())], board.factors()
    looks = selector_looks(name for run in board.runs for name in (run.selector, run.name))
    headings = {name: heading_of(name) for name in (*_COLUMNS, board.metric)} | {"scored_share": "share scored"}
    capped = {run.name for run in board.runs if run.max_scored}
    return {
        "title": board.provenance.data,
        "summary": heading(board.provenance, board.results.count),
        "notes": board.notes(),
        "provenance": list(_provenance(board)),
        "tolerance_s": board.provenance.tolerance_s,
        "baseline": board.baseline or "uniform",
        "metrics": list(boards),
        "ks": board.ks,
        "regimes": regimes,
        "headings": list(headings.items()),
        "looks": [(name, look._asdict() | {"dashed": name in capped}) for name, look in looks.items()],
        "budgets": [
            {"metric": metric, "regime": regime, "curves": _points(ranked.curves("k", regime))}
            for metric, ranked in boards.items()
            for regime in regimes
        ],
        "views": [view for ranked in boards.values() for regime in regimes for view in _views(ranked, regime, factors)],
    }


def _views(board: Leaderboard, regime: str, factors: list[str]) -> Iterator[dict[str, Any]]:
    """What the page shows of one metric in one regime, for each K. Lists follow the order of the rows."""
    breakdown = Breakdown(board, regime, factors)
    for k in board.ks:
        rows = [row for row in board.rows if (row.k, row.regime) == (k, regime)]
        runs, gaps = [board.run_position(row.name, k) for row in rows], board.differences(k, regime)
        by_pair = [[gaps[b.name][a.name] for a in rows] for b in rows]
        yield {
            "metric": board.metric,
            "k": k,
            "regime": regime,
            "rows": [row.to_dict() for row in rows],
            "scored": _points(board.curves("scored", regime, k)),
            "differences": [[(gap.mean, gap.low, gap.high) for gap in of] for of in by_pair],
            "factors": breakdown.means(runs),
            "drops": list(filter(None, map(breakdown.largest_drop, runs))),
        }


def _points(curves: Iterable[Curve]) -> list[tuple[str, list[tuple[float | None, ...]]]]:
    """Caps that change nothing, as for a selector that scores no frames, give one point."""
    by_x = {curve.selector: {point.x: point.estimate for point in curve.points} for curve in curves}
    return [(name, [(x, at.mean, at.low, at.high) for x, at in points.items()]) for name, points in by_x.items()]


def _provenance(board: Leaderboard) -> Iterator[tuple[str, str]]:
    settings = board.to_dict()["provenance"]
    selectors = [
        (name, {**about.pop("parameters"), **about, "ours": None}) for name, about in settings.pop("selectors").items()
    ]
    return ((name, text) for name, value in (*settings.items(), *selectors) if (text := _text(value)))


def _text(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name}={part}" for name, part in value.items() if part is not None)
    return ", ".join(value) if isinstance(value, tuple) else "" if value is None else str(value)


def _without_nan(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nan(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_without_nan(entry) for entry in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
