"""The functions that the exported tasks call. This file is copied beside them, and runs inside lmms-eval."""

from pathlib import Path
from typing import Any

from PIL import Image

Document = dict[str, Any]


def video_visual(doc: Document) -> list[str]:
    """The whole video, from which the model takes its own frames."""
    return [doc["video_file"]]


def frames_visual(doc: Document) -> list[Image.Image]:
    """The selector's frames."""
    return [Image.open(Path(__file__).parent / name).convert("RGB") for name in doc["frame_files"]]


def video_prompt(doc: Document, lmms_eval_specific_kwargs: Any = None) -> str:
    """The question with its options."""
    return "\n".join([doc["question"], *doc["options"], "Reply with the letter of the right option only."])


def frames_prompt(doc: Document, lmms_eval_specific_kwargs: Any = None) -> str:
    """The same after the frames' times, which a list of pictures would otherwise lose."""
    return f"The pictures are frames of one video, at {doc['frame_times']}.\n{video_prompt(doc)}"


def process_results(doc: Document, results: list[str]) -> dict[str, float]:
    """Score a reply, overall and for its regime. A reply that names no option is wrong."""
    from lmms_eval.tasks._task_utils.mcq_extract import extract_mcq_answer  # type: ignore[import-not-found]

    letter = extract_mcq_answer(results[0], [option[0] for option in doc["options"]])
    return dict.fromkeys(doc["metrics"], float(letter == doc["answer"]))
