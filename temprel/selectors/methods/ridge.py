"""RIDGE: region-informed derivative-guided evidence selection (Xu et al. 2026), with fixed weights."""

import itertools

import numpy as np

from temprel.jit import compiled
from temprel.selectors.candidates import Candidates, Curve
from temprel.selectors.parameters import NonNegative, Positive
from temprel.selectors.selector import declare
from temprel.selectors.steps import Picks, best, fill, scaled, suppress

_PEAK, _RISING, _FALLING, _BOUNDARY, _BACKGROUND = range(5)


@declare("relevance")
def ridge(
    candidates: Candidates,
    k: int,
    *,
    peak: Positive = 8.0,
    slope: NonNegative = 6.0,
    rise: NonNegative = 8.0,
    fall: NonNegative = 5.0,
    boundary: NonNegative = 6.0,
    context: NonNegative = 3.0,
) -> Picks:
    """Share the budget among peaks, their rising and falling sides, boundaries and background."""
    from scipy.ndimage import gaussian_filter1d  # SciPy takes a second to load, so only its users wait.

    if k == len(candidates):  # A single frame has no gradient.
        return np.arange(k)
    u = gaussian_filter1d(scaled(candidates.require("relevance")), 2)
    du = np.gradient(u)
    labels = _label(u, du, c=(rise + fall + context) / (peak + rise + fall + context))
    regions = [(labels == label).nonzero()[0] for label in range(5)]
    counts = _share_out(k, [peak, rise, fall, boundary + slope, context], [len(region) for region in regions])
    picks = [
        region[_choose(np.abs(du[region]) if label == _BOUNDARY else u[region], region, count, label)]
        for label, (region, count) in enumerate(zip(regions, counts, strict=True))
        if count
    ]
    return np.concatenate(picks)


def _label(u: Curve, du: Curve, c: float) -> Picks:
    from scipy.signal import find_peaks

    peaks = find_peaks(u, prominence=0.15, distance=5)[0]
    if not peaks.size:
        peaks = best(u, 1)
    bend = np.abs(np.gradient(du))
    sharpness = np.maximum(bend[peaks] / max(float(np.median(bend)), 1e-12), 0.25)
    widths = np.maximum((3 / np.sqrt(sharpness)).round(), 2).astype(np.int64)  # The floor on sharpness caps these at 6.
    theta = (0.5 * (1 - c) + 0.1 * c) * float(du.std())
    labels = np.full(len(u), _BACKGROUND)
    _mark_peaks_and_sides(labels, du, peaks, widths, theta, min(round(8 * (1 + c)), len(u) // 4))

    rest = (labels == _BACKGROUND).nonzero()[0]
    if rest.size:
        steepness = np.abs(du[rest])
        labels[rest[steepness > np.median(steepness) + 2 * steepness.std()]] = _BOUNDARY
    return labels


@compiled
def _mark_peaks_and_sides(labels: Picks, du: Curve, peaks: Picks, widths: Picks, theta: float, steps: int) -> None:
    for p in range(len(peaks)):
        for t in range(max(peaks[p] - widths[p], 0), min(peaks[p] + widths[p] + 1, len(labels))):
            labels[t] = _PEAK
    for p in range(len(peaks)):
        for way, label in ((-1, _RISING), (1, _FALLING)):
            for step in range(1, steps + 1):
                t = peaks[p] + way * (widths[p] + step)
                if not (0 <= t < len(labels) and labels[t] == _BACKGROUND and -way * du[t] > theta):
                    break
                labels[t] = label


def _share_out(k: int, weights: list[float], sizes: list[int]) -> list[int]:
    """Heaviest label first, each gets its rounded share; what is left goes where there is room."""
    heaviest = sorted((label for label, size in enumerate(sizes) if size), key=lambda label: -weights[label])
    total = sum(weights[label] for label in heaviest)
    counts = [0] * len(sizes)
    for label in heaviest[:-1]:
        counts[label] = min(round(k * weights[label] / total), sizes[label], k - sum(counts))
    for label in (heaviest[-1], *heaviest):
        counts[label] += min(sizes[label] - counts[label], k - sum(counts))
    return counts


def _choose(scores: Curve, frames: Picks, count: int, label: int) -> Picks:
    """Which ``count`` of one label's frames to take, as positions in ``frames``."""
    if label not in (_RISING, _FALLING) or count < 3:
        return fill(suppress(scores, count, 1, frames), scores, count)
    size, longer = divmod(len(frames), count)
    edges = [group * size + min(group, longer) for group in range(count + 1)]
    return np.array([start + scores[start:stop].argmax() for start, stop in itertools.pairwise(edges)])
