"""A video's frame rate, of which AKS's files keep only the whole part: the step between their frame numbers."""

from pathlib import Path

from temprel.errors import TempRelError
from temprel.media.container import declared_duration_s, open_video

# Each whole part has one rate that cameras and video sites use: 29 is 29.97, and 30 is 30.
_NTSC = [rate / 1.001 for rate in (15, 24, 30, 48, 60, 120)]
STANDARD_RATES = {int(rate): float(rate) for rate in (*_NTSC, 15, 24, 25, 30, 48, 50, 60, 120)}


def rate_from_video(video: Path, step: int, count: int) -> float:
    """The file's own rate. A copy that was converted to another rate still tells the original's by its length."""
    with open_video(video) as (container, stream):
        rate, duration_s = float(stream.average_rate or 0), declared_duration_s(container, stream)
    if int(rate) == step:
        return rate
    if not duration_s:
        raise TempRelError(f"the frames step by {step}, but {video} has {rate:g} fps. Give the video that was scored.")
    return rate_from_duration(duration_s, step, count)


def rate_from_duration(duration_s: float, step: int, count: int) -> float:
    """The usual rate at which ``count`` steps last this long, or else an estimate."""
    # The video has between count and count + 1 steps, so the middle is off by at most half a second at its end.
    estimate = (count + 0.5) * step / duration_s
    usual = min((step, (step + 1) / 1.001), key=lambda rate: abs(rate - estimate))
    for rate in (usual, min(max(estimate, step), step + 1)):
        if abs(rate - estimate) * duration_s <= 1.5 * step:
            return rate
    raise TempRelError(f"{count:,} frames {step} apart do not fit a duration of {duration_s:g} s. Check the row order.")
