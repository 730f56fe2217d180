"""Writing the report. Python computes every figure; the page's script only draws them."""

import json
import math
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from temprel.errors import TempRelError
from temprel.eval.leaderboard import Leaderboard
from temprel.eval.rows import ALL, resample
from temprel.eval.tables import notes
from temprel.outputs import REPORT_MARK, check_output, output_path
from temprel.report.html.examples import examples
from temprel.splits.source import Source, open_source
from temprel.version import __version__

if TYPE_CHECKING:
    from temprel.scorers.registry import ScorerSpec

_MOST_FACTORS = 40


def write_report(
    board: Leaderboard, path: str | Path, data: str | Path | Source | None = None, scorer: "ScorerSpec | None" = None
) -> None:
    """Write one HTML page that works offline.

    Args:
        board: Evaluate with ``sweep_k=True`` to trace hit rate from K = 1 to 64.
        path: The file. Only an earlier report is replaced.
        data: What was evaluated. Without it, the page draws no single items.
        scorer: The model that measured the videos, if its recorded name is not enough to find it again.
    """
    check_output(Path(path), REPORT_MARK)
    about = board.provenance
    source = data if data is None or isinstance(data, Source) else open_source(data, tier=about.tier, split=about.split)
    if source is not None and source.provenance.digest != about.digest:
        raise TempRelError(f"{source.provenance.name} is not the data that these results came from. Name that data.")
    regimes = [ALL, *(board.regimes if len(board.regimes) > 1 else ())]
    listed = [position for position, run in enumerate(board.runs) if run.k in board.ks]
    blocks = board.results.value_blocks(listed, ["hit_rate"], board.choose())
    hit_rates = np.concatenate([block[..., 0].astype(np.float32) for block in blocks])
    content = {
        **board.to_dict(),
        "count": board.results.count,
        "notes": notes(board),
        "ks": board.ks,
        "regimes": regimes,
        "runs": [{"selector": board.runs[at].selector, "k": board.runs[at].k} for at in listed],
        "curves": [[[name, list(curve.items())] for name, curve in board.hit_rate_by_k(r).items()] for r in regimes],
        "differences": [[_differences(board, k, regime) for regime in regimes] for k in board.ks],
        "factors": _factors(board, regimes, hit_rates),
        "examples": None if source is None else examples(board, listed, hit_rates, source, scorer or about.scorer),
    }
    folder = files("temprel.report.html")
    page = Template((folder / "page.html").read_text(encoding="utf-8")).substitute(
        version=__version__,
        style=(folder / "page.css").read_text(encoding="utf-8"),
        script="\n".join((folder / name).read_text(encoding="utf-8") for name in ("draw.js", "page.js")),
        # With every "<" escaped, no question or id can close the script element that holds it.
        content=json.dumps(_rounded(content), separators=(",", ":")).replace("<", "\\u003c"),
    )
    with output_path(Path(path), REPORT_MARK) as partial:
        partial.write_text(page, encoding="utf-8")


def _differences(board: Leaderboard, k: int, regime: str) -> list[list[list[float]]]:
    """``[b][a]`` is the mean, low and high of a's hit rate less b's, for the runs of one budget in order."""
    runs = [position for position, run in enumerate(board.runs) if run.k == k]
    hit_rates = resample(board.results, runs, ["hit_rate"], board.choose(regime))["hit_rate"]
    return [[[gap.mean, gap.low, gap.high] for gap in hit_rates.minus(b).estimates()] for b in range(len(runs))]


def _factors(board: Leaderboard, regimes: list[str], hit_rates: NDArray[np.float32]) -> list[dict[str, Any]]:
    """For each factor that varies, and each regime, the listed runs' mean hit rates at each level."""
    in_regime = [board.choose(regime) & ~np.isnan(hit_rates[:, 0]) for regime in regimes]
    factors = []
    for name in board.factors()[:_MOST_FACTORS]:
        try:
            levels = board.levels(name)
        except TempRelError:  # Text with too many values to show.
            continue
        by_regime = [
            [
                {"name": level, "n": int(both.sum()), "means": hit_rates[both].mean(axis=0, dtype=np.float64).tolist()}
                for level, at_level in levels
                if (both := chosen & at_level).any()
            ]
            for chosen in in_regime
        ]
        if len(by_regime[0]) > 1:
            factors.append({"name": name, "levels": by_regime})
    return factors


def _rounded(value: Any) -> Any:
    """Five decimals are more than the page shows, and JSON has no NaN."""
    if isinstance(value, dict):
        return {key: _rounded(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_rounded(entry) for entry in value]
    if isinstance(value, float):
        return round(value, 5) if math.isfinite(value) else None
    return value
