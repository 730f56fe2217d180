"""Statistics of relevance curves, which the scorer profiles are fitted to. None of them involves a selector."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import distance_transform_edt, maximum_filter1d
from scipy.stats import rankdata

from temprel.splits.item import Item

LAGS_S = (2, 4, 8, 16, 32, 64, 128)
PERCENTILES = (10, 50, 90)
# Peaks nearer than this to a higher one, or to the evidence, are not counted.
_PEAK_GAP_S = 10


def half_of(items: Iterable[Item], half: str) -> list[Item]:
    """Videos in the order of their ids: the even places are for ``fitting``, the odd ones ``held out``."""
    items = list(items)
    videos = sorted({str(item.video_id) for item in items})
    kept = set({"fitting": videos[::2], "held out": videos[1::2], "all": videos}[half])
    return [item for item in items if str(item.video_id) in kept]


def describe(item: Item) -> dict[str, float] | None:
    """One curve's statistics. Heights are in standard deviations of the scores outside the evidence."""
    scores, fps = np.asarray(item.relevance, float), float(item.fps)
    times_s = np.arange(len(scores)) / fps
    inside = np.any([(times_s >= span.start_s) & (times_s < span.end_s) for span in item.evidence], axis=0)
    if not 0 < inside.mean() < 0.5 or not scores[~inside].std():
        return None
    z = (scores - scores[~inside].mean()) / scores[~inside].std()
    away_s = distance_transform_edt(~inside) / fps
    # The ramp breaks ties, so that a plateau is one peak.
    ramped = z + 1e-9 * np.arange(len(z))
    peaks = z[(ramped == maximum_filter1d(ramped, 2 * int(_PEAK_GAP_S * fps) + 1)) & (away_s > _PEAK_GAP_S)]
    found = {
        "AUC": (rankdata(z)[inside].mean() - (inside.sum() + 1) / 2) / (~inside).sum(),
        "Mean score": scores.mean(),
        "Standard deviation": scores.std(),
        "Mean height of the evidence": z[inside].mean(),
        "Highest false peak": peaks.max(initial=0),
        "False peaks over 2, in 10 minutes": (peaks > 2).sum() * 600 / ((~inside).sum() / fps),
        "False peaks over the evidence's best, in 10 minutes": (peaks > z[inside].max()).sum() * 600 / times_s[-1],
        "Spread inside the evidence": z[inside].std(ddof=1) if inside.sum() > 3 else np.nan,
        "Skew": np.mean(z[~inside] ** 3),
        "Height within 10 s of the evidence": _mean(z[~inside & (away_s <= 10)]),
        "Height 10-40 s from it": _mean(z[(away_s > 10) & (away_s <= 40)]),
    }
    top, background = z.argmax(), np.where(inside, 0, z)
    for lag_s in (lag_s for lag_s in LAGS_S if lag_s * fps >= 1):
        lag = round(lag_s * fps)
        if lag_s <= 8:
            beside = [z[at] for at in (top - lag, top + lag) if 0 <= at < len(z)]
            found[f"Share of the highest peak left after {lag_s} s"] = np.mean(beside) / z[top]
        pairs = np.count_nonzero(~inside[lag:] & ~inside[:-lag])
        found[f"Autocorrelation at {lag_s} s"] = background[lag:] @ background[:-lag] / pairs if pairs else np.nan
    return found


def spreads(items: Iterable[Item], percentiles: Sequence[int] = PERCENTILES) -> dict[str, NDArray[np.float64]]:
    """The percentiles of each statistic over items."""
    rows = [row for row in map(describe, items) if row]
    return {name: np.nanpercentile([row[name] for row in rows], percentiles) for name in rows[0]}


def _mean(values: NDArray[np.float64]) -> float:
    return float(values.mean()) if values.size else np.nan
