"""The formats ``ucf-crime`` and ``xd-violence``: a line for each video, with frame numbers in pairs."""

import re

from temprel.errors import TempRelError
from temprel.interop.importers.request import Imported, ImportRequest, video_stem
from temprel.splits.checks import check_item
from temprel.splits.item import Item, Span
from temprel.splits.records import at, text_lines, wrong_value

_PADDING = -1


def read_ucf_crime(request: ImportRequest) -> Imported:
    """Lines of video, class and frame numbers. The videos run at 30 frames a second."""
    return _read(request, request.fps or 30.0, has_class=True)


def read_xd_violence(request: ImportRequest) -> Imported:
    """Lines of video and frame numbers. The videos run at 24 frames a second."""
    return _read(request, request.fps or 24.0, has_class=False)


def _read(request: ImportRequest, fps: float, *, has_class: bool) -> Imported:
    imported = Imported()
    for path in request.files:
        for number, line in text_lines(path):
            with at(f"{path}, line {number}"):
                video, *words = line.split()
                if has_class and not (words and words[0][0].isalpha()):
                    raise wrong_value("the second word", next(iter(words), None), "a class, such as Abuse or Normal")
                factors = {"class": words.pop(0)} if has_class else {}
                item = Item(video_stem(video), _spans(words, fps), factors=factors, video_path=video)
                check_item(item)
                imported.add(item)
    return imported


def _spans(words: list[str], fps: float) -> tuple[Span, ...]:
    for word in words:
        if not re.fullmatch(r"-1|[0-9]{1,9}", word):
            raise wrong_value("a frame number", word, "a whole number, or -1 as padding")
    frames = [int(word) for word in words]
    if len(frames) % 2:
        raise TempRelError(f"{len(frames)} frame numbers, but they come in pairs: an event's first and last frame.")
    events = [pair for pair in zip(frames[::2], frames[1::2], strict=True) if pair != (_PADDING, _PADDING)]
    for first, last in events:
        if not 0 <= first <= last:
            raise TempRelError(
                f"an event runs from frame {first} to frame {last}. Give its first frame, then its last."
            )
    # The last frame belongs to the event, so the span ends where the next frame starts.
    return tuple(Span(clue, first / fps, (last + 1) / fps) for clue, (first, last) in enumerate(events))
