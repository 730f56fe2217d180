"""The keyframes of one video. Their pictures are decoded only when asked for."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, overload

from PIL import Image

from temprel.arguments import whole_number
from temprel.cache import content_digest
from temprel.errors import TempRelError
from temprel.keyframes.chat import Style, chat_message, video_input
from temprel.measure.video import Measurement
from temprel.media.container import VideoPath
from temprel.media.decode import frames_at


@dataclass(frozen=True, slots=True)
class Keyframe:
    """One pick.

    Attributes:
        time_s: Seconds from the first displayed frame, by timestamp.
        frame_index: Counts displayed frames from 0.
        path: Where its picture was saved, if it was.
        score: Its relevance to the query, if that is known.
    """

    time_s: float
    frame_index: int
    path: Path | None = None
    score: float | None = None


@dataclass(frozen=True, eq=False)
class Keyframes(Sequence[Keyframe]):
    """The picks from one video: a sequence of ``Keyframe``, in order of time.

    Attributes:
        video: The file, as it was named; for bytes or a file object, only a name.
        selector: The SPEC that chose them.
        query: What was looked for, if anything.
        frames: The picks.
        measurement: The curves that the selector saw.
        source: The file that the pictures are read from: ``video``, or a copy that lasts as long as this object.
        frames_scored: The distinct frames whose scores were used, whether the model or the cache gave them.
        warnings: What was wrong with the file or the result. Each has also been logged.
        folder: Where the pictures, the contact sheet and the JSON were saved, if they were.
    """

    video: Path
    selector: str
    query: str | None
    frames: tuple[Keyframe, ...]
    measurement: Measurement = field(repr=False)
    source: VideoPath = field(repr=False)
    frames_scored: int = 0
    warnings: tuple[str, ...] = ()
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
        if max_side is not None:
            whole_number("max_side", max_side, least=1)
        if not Path(self.source).is_file() or content_digest(Path(self.source)) != self.measurement.video_sha256:
            raise TempRelError(f"{self.video} has moved or changed since its frames were chosen. Select them again.")
        for frame in frames_at(self.source, self.times_s):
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

    def to_video(self, max_side: int | None = 1024) -> dict[str, Any]:
        """Keyword arguments for a Qwen3-VL style processor: the picks as one video, with their true times."""
        return video_input(self.times_s, self.images(max_side), self.measurement.duration_s)

    def to_dict(self) -> dict[str, Any]:
        """What ``temprel select --json`` prints."""
        return {
            "video": str(self.video),
            "selector": self.selector,
            "query": self.query,
            "frames": [asdict(frame) | {"path": frame.path and str(frame.path)} for frame in self.frames],
            "candidates": len(self.measurement.times_s),
            "frames_scored": self.frames_scored,
            "warnings": list(self.warnings),
        }
