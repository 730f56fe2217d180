"""The keyframes of one video. Their pictures are decoded only when asked for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, overload

from PIL import Image

from temprel.cache import content_digest
from temprel.errors import TempRelError
from temprel.keyframes.chat import Style, chat_message
from temprel.measure.video import Measurement
from temprel.media.decode import frames_at


@dataclass(frozen=True, slots=True)
class Keyframe:
    """One pick.

    Attributes:
        time_s: Seconds from the first displayed frame, by timestamp.
        frame_index: Counts displayed frames from 0.
        path: Where its picture was saved, if it was.
    """

    time_s: float
    frame_index: int
    path: Path | None = None


@dataclass(frozen=True, eq=False)
class Keyframes(Sequence[Keyframe]):
    """The picks from one video: a sequence of ``Keyframe``, in order of time.

    Attributes:
        video: The file, as it was named.
        selector: The SPEC that chose them.
        query: What was looked for, if anything.
        frames: The picks.
        measurement: The curves that the selector saw.
        folder: Where the pictures, the contact sheet and the JSON were saved, if they were.
    """

    video: Path
    selector: str
    query: str | None
    frames: tuple[Keyframe, ...]
    measurement: Measurement = field(repr=False)
    folder: Path | None = None

    def __len__(self) -> int:
        return len(self.frames)

    @overload
    def __getitem__(self, index: int) -> Keyframe: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Keyframe]: ...
    def __getitem__(self, index: int | slice) -> Keyframe | Sequence[Keyframe]:
        return self.frames[index]

    @property
    def times_s(self) -> list[float]:
        """The time of each pick."""
        return [frame.time_s for frame in self.frames]

    def images(self, max_side: int | None = None) -> list[Image.Image]:
        """The very frames that were scored, upright, at full size or shrunk to at most ``max_side`` pixels."""
        return list(self.iter_images(max_side))

    def iter_images(self, max_side: int | None = None) -> Iterator[Image.Image]:
        """As ``images``, holding one picture at a time."""
        if max_side is not None and max_side < 1:
            raise TempRelError(f"max_side is {max_side}; it must be at least 1, or None for full size.")
        if not self.video.is_file() or content_digest(self.video) != self.measurement.video_sha256:
            raise TempRelError(f"{self.video} has moved or changed since its frames were chosen. Select them again.")
        for frame in frames_at(self.video, self.times_s):
            image = frame.image()
            if max_side:
                image.thumbnail((max_side, max_side))
            yield image

    def to_message(
        self, question: str | None = None, *, style: Style = "openai", max_side: int | None = 1024
    ) -> dict[str, Any]:
        """A user's chat message with a time label before each image, and then the question.

        Args:
            question: By default the query.
            style: ``openai`` or ``transformers``.
            max_side: Larger pictures are shrunk to this many pixels. None keeps their full size.
        """
        return chat_message(zip(self.times_s, self.iter_images(max_side), strict=True), question or self.query, style)

    def to_dict(self) -> dict[str, Any]:
        """What ``temprel select --json`` prints."""
        frames = [
            {"time_s": frame.time_s, "frame_index": frame.frame_index, "path": frame.path and str(frame.path)}
            for frame in self.frames
        ]
        return {"video": str(self.video), "selector": self.selector, "frames": frames}
