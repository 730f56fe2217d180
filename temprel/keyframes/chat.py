"""Frames as input to a model, with their times: as a chat message, or as a video."""

import base64
import io
from collections.abc import Iterable, Sequence
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from PIL import Image, ImageOps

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


def video_input(times_s: Sequence[float], images: Sequence[Image.Image], duration_s: float) -> dict[str, Any]:
    """Keyword arguments that give a transformers processor these frames as one video, and stop it sampling again.

    Qwen's models merge frames in pairs and give each pair its mean time, so every frame is given twice. The
    processor works times out from frame numbers and a rate, so the video is described as one frame a millisecond.
    """
    pixels = [np.asarray(ImageOps.pad(image, images[0].size)) for image in images]
    metadata = {
        "total_num_frames": round(duration_s * 1000),
        "fps": 1000.0,
        "duration": duration_s,
        "frames_indices": [round(time_s * 1000) for time_s in times_s for _ in range(2)],
    }
    return {"videos": [np.repeat(pixels, 2, axis=0)], "video_metadata": [metadata], "do_sample_frames": False}


def _data_url(image: Image.Image) -> str:
    encoded = io.BytesIO()
    image.save(encoded, "JPEG", quality=90)
    return "data:image/jpeg;base64," + base64.b64encode(encoded.getvalue()).decode("ascii")
