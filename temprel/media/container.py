"""Opening a video file safely, and choosing its tracks."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

import av
from av.container import InputContainer
from av.stream import Disposition

from temprel.errors import TempRelError
from temprel.files import VIDEO_SUFFIXES
from temprel.limits import MAX_DURATION_S, MAX_FRAME_PIXELS, check_limit

VideoPath: TypeAlias = str | os.PathLike[str]

# Only formats that hold their own data: a playlist would make FFmpeg open other files or URLs.
# The sound formats are there so that such a file is told what it lacks.
_OPEN_OPTIONS = {
    "protocol_whitelist": "file",
    "format_whitelist": "mov,matroska,avi,mpegts,mpeg,flv,ogg,asf,mxf,nut,dv,rm,wtv,gif,apng,ivf,obu,h264,hevc,m4v,"
    "mpegvideo,dhav,mjpeg,jpeg_pipe,mpjpeg,yuv4mpegpipe,mp3,wav,flac,aac",
}


def find_videos(paths: Iterable[VideoPath]) -> list[Path]:
    """The files named, and the videos anywhere under the folders named, each once.

    Hidden files and folders are passed over. A path that is not a folder is kept as it is, even if it is missing,
    so that a batch can report it and go on.
    """
    found: dict[Path, Path] = {}
    for path in map(Path, paths):
        videos = _videos_under(path) if path.is_dir() else [path]
        if not videos:
            raise TempRelError(f"{path}: no videos in this folder. Name a file, or a folder of MP4, MOV, MKV, ...")
        for video in videos:
            found.setdefault(video.resolve(), video)
    return list(found.values())


def _videos_under(folder: Path) -> list[Path]:
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in VIDEO_SUFFIXES
        and not path.is_dir()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )


@contextmanager
def open_video(path: VideoPath) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    """Open a local file and yield it with its main video track. Files past the limits are refused."""
    if Path(path).is_dir():
        raise TempRelError(f"{path} is a folder. Name a video file in it.")
    if not Path(path).is_file():
        raise TempRelError(f"{path}: no such file. Check the path; a URL must be downloaded first.")
    try:
        # The prefix keeps a name such as "12:30.mp4" from being read as a protocol.
        container = av.open(f"file:{os.fspath(path)}", container_options=_OPEN_OPTIONS)
    except PermissionError as error:
        raise TempRelError(f"{path}: permission denied. Make the file readable.") from error
    except av.FFmpegError as error:
        raise TempRelError(
            f"{path}: not a video file, or too damaged to open. Check that it is whole and plays in a video player."
        ) from error
    with container:
        stream = _main_video(container, path)
        check_frame_size(path, stream.cctx.width, stream.cctx.height)
        check_duration(path, declared_duration_s(container, stream) or 0.0)
        stream.cctx.thread_type, stream.cctx.thread_count = "AUTO", thread_count()
        yield container, stream


def _main_video(container: InputContainer, path: VideoPath) -> av.VideoStream:
    stills = Disposition.attached_pic | Disposition.timed_thumbnails
    tracks = [stream for stream in container.streams.video if not stream.disposition & stills]
    if not tracks:
        raise TempRelError(f"{path}: this file has no video track, so it has no frames. Give a video file.")
    tracks = [stream for stream in tracks if stream.cctx is not None]
    if not tracks:
        raise TempRelError(f"{path}: FFmpeg has no decoder for its video track. Convert it to H.264.")
    # Some muxers store cover art as an ordinary track, which only its shortness gives away.
    lengths_s = [declared_duration_s(container, stream) or 0.0 for stream in tracks]
    tracks = [stream for stream, length_s in zip(tracks, lengths_s, strict=True) if 2 * length_s >= max(lengths_s)]
    return max(tracks, key=lambda s: (bool(s.disposition & Disposition.default), s.cctx.width * s.cctx.height))


def main_audio(container: InputContainer) -> av.AudioStream | None:
    """The sound track that a player would choose: the default one, else the first."""
    tracks = [stream for stream in container.streams.audio if stream.cctx is not None]
    return max(tracks, key=lambda stream: bool(stream.disposition & Disposition.default), default=None)


def declared_duration_s(container: InputContainer, stream: av.VideoStream) -> float | None:
    """The length that the header claims. Headers lie, so it serves only for progress, limits and warnings."""
    if container.format.name == "avi" and stream.frames and stream.time_base:
        # FFmpeg scales a cut AVI's duration down to what is left; its frame count still tells the whole.
        return float(stream.frames * stream.time_base)
    if container.format.name == "mpegts" and (container.duration or 0) > MAX_DURATION_S * av.time_base:
        # Far likelier than such a length is a joined recording whose clock FFmpeg has taken to wrap.
        return None
    if clock := re.fullmatch(r"(\d+):(\d+):(\d+\.?\d*)", stream.metadata.get("DURATION", "")):
        # Matroska's own length is that of its longest track. This tag holds the time at which the picture ends.
        end_s = int(clock[1]) * 3600 + int(clock[2]) * 60 + float(clock[3])
        return max(0.0, end_s - float((stream.start_time or 0) * (stream.time_base or 0)))
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    return container.duration / av.time_base if container.duration else None


def usual_length_s(stream: av.VideoStream) -> float:
    """How long a frame lasts if it does not say."""
    return 1 / float(stream.guessed_rate or 25)


def check_frame_size(path: VideoPath, width: int, height: int) -> None:
    """Refuse frames past the limit."""
    check_limit(f"{path}: the number of pixels in a frame", width * height, MAX_FRAME_PIXELS, "Scale the video down.")


def check_duration(path: VideoPath, duration_s: float) -> None:
    """Refuse a length past the limit."""
    check_limit(f"{path}: the length in seconds", duration_s, MAX_DURATION_S, "Cut the video into parts.")


def thread_count() -> int:
    """Threads for one video. Pool workers set ``OMP_NUM_THREADS`` to 1, since each has a core of its own."""
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    # Each decoding thread holds frames, so more than eight cost memory for little speed.
    return max(1, min(8, int(allowed) if allowed.isdigit() else os.cpu_count() or 1))
