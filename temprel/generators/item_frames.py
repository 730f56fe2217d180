"""An item's frames at given times, from its video or else drawn from its plan."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import av
from PIL import Image

from temprel.generators.picture import pictures
from temprel.generators.plan import Plan
from temprel.media.decode import frames_at
from temprel.splits.item import Item


def video_of(item: Item, root: Path) -> Path | None:
    """The item's video, if it is on this machine."""
    return root / item.video_path if item.video_path and (root / item.video_path).is_file() else None


def pictures_at(item: Item, root: Path, times_s: Iterable[float], height_px: int) -> dict[float, Image.Image]:
    """Frames by time, scaled to one height. Empty if the item has neither a video nor a plan that can be drawn."""
    ordered_s = sorted(set(times_s))
    images: Iterator[Image.Image]
    if video := video_of(item, root):
        images = (frame.image() for frame in frames_at(video, ordered_s))
    elif item.plan is not None and not (plan := Plan.from_json(item.plan)).footage:
        images = (_drawn(plan, time_s) for time_s in ordered_s)
    else:
        return {}
    return {
        time_s: image.resize((max(1, round(image.width * height_px / image.height)), height_px), reducing_gap=2)
        for time_s, image in zip(ordered_s, images, strict=True)
    }


def _drawn(plan: Plan, time_s: float) -> Image.Image:
    packed = next(pictures(plan, start_frame=min(int(time_s * plan.video_fps + 1e-6), plan.frames - 1)))
    return Image.fromarray(av.VideoFrame.from_numpy_buffer(packed, format="yuv420p").to_ndarray(format="rgb24"))
