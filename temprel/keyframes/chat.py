"""Frames as a chat message, with each frame's time stated before it."""

import base64
import io
from collections.abc import Iterable
from typing import Any, Literal, TypeAlias, get_args

from PIL import Image

from temprel.errors import unknown_name

Style: TypeAlias = Literal["openai", "transformers"]


def time_label(time_s: float) -> str:
    """A time as ``m:ss.cc``, or ``h:mm:ss.cc`` from the first hour on."""
    minutes, centiseconds = divmod(round(time_s * 100), 6000)
    hours, minutes = divmod(minutes, 60)
    return (f"{hours}:{minutes:02d}" if hours else f"{minutes}") + f":{centiseconds / 100:05.2f}"


def chat_message(
    frames: Iterable[tuple[float, Image.Image]], question: str | None = None, style: Style = "openai"
) -> dict[str, Any]:
    """One user message: a label and an image for each frame, then the question.

    Args:
        frames: Each frame's time in seconds and its picture, in the order to show them.
        question: Text to put after the frames.
        style: ``openai`` holds JPEG data URLs, for the Chat Completions API and servers that copy it.
            ``transformers`` holds the pictures themselves, for a processor's ``apply_chat_template``.
    """
    if style not in get_args(Style):
        raise unknown_name("message style", style, get_args(Style))
    content: list[dict[str, Any]] = []
    for time_s, image in frames:
        content.append({"type": "text", "text": f"Frame at {time_label(time_s)}:"})
        if style == "openai":
            content.append({"type": "image_url", "image_url": {"url": _data_url(image)}})
        else:
            content.append({"type": "image", "image": image})
    if question:
        content.append({"type": "text", "text": question})
    return {"role": "user", "content": content}


def _data_url(image: Image.Image) -> str:
    encoded = io.BytesIO()
    image.save(encoded, "JPEG", quality=90)
    return "data:image/jpeg;base64," + base64.b64encode(encoded.getvalue()).decode("ascii")
