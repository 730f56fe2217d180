"""The functions that the exported tasks call. This file is copied beside them, and runs inside lmms-eval."""

import runpy
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from PIL import Image

Document = dict[str, Any]

_FOLDER = Path(__file__).parent
# lmms-eval loads this file by its path, so the one beside it cannot be imported by name.
_read_choice = runpy.run_path(str(_FOLDER / "temprel_replies.py"))["read_choice"]


def video_visual(doc: Document) -> list[str]:
    """The whole video, from which the model takes its own frames."""
    return [doc["video_file"]]


def clip_visual(doc: Document) -> list[str]:
    """The selector's frames as a video of one frame a second."""
    return [str(_FOLDER / doc["clip_file"])]


def frames_visual(doc: Document, lmms_eval_specific_kwargs: Any = None) -> list[Image.Image] | list[str]:
    """The selector's frames as pictures, unless the task marks this model as one that takes only videos."""
    if (lmms_eval_specific_kwargs or {}).get("videos_only"):
        return clip_visual(doc)
    return [Image.open(_FOLDER / name).convert("RGB") for name in doc["frame_files"]]


def video_prompt(doc: Document, lmms_eval_specific_kwargs: Any = None) -> str:
    """The question with its options."""
    options = (f"{letter}. {option}" for letter, option in zip(ascii_uppercase, doc["options"], strict=False))
    return "\n".join([doc["question"], *options, "Reply with the letter of the right option only."])


def frames_prompt(doc: Document, lmms_eval_specific_kwargs: Any = None) -> str:
    """The same after the frames' times, which a list of pictures would otherwise lose."""
    return f"The pictures are frames of one video, at {doc['frame_times']}.\n{video_prompt(doc)}"


def process_results(doc: Document, results: list[str]) -> dict[str, float]:
    """Score a reply, overall and for its regime. A reply that names no option is wrong."""
    return dict.fromkeys(doc["metrics"], float(_read_choice(results[0], doc["options"]) == doc["answer"]))
