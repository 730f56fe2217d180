"""Putting prompts to a model through the cache, so that no reply is paid for twice and runs resume."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from multiprocessing.pool import ThreadPool
from pathlib import Path

from PIL import Image

from temprel.arguments import whole_number
from temprel.cache import Key, content_digest, read_entry, write_entry
from temprel.eval.readers.backend import Backend, Reply
from temprel.eval.readers.local import LocalModel
from temprel.media.decode import frames_at

DEFAULT_MAX_SIDE = 768

_KIND = "replies"
# Raise this whenever a change to a back end changes its replies.
_VERSION = 2


@dataclass(frozen=True, slots=True)
class Prompt:
    """Text, after the frames at some ascending times of a video."""

    text: str
    times_s: tuple[float, ...] = ()


class Reader:
    """A model with its limits on reply length and picture size. A name or a folder stands for a ``LocalModel``."""

    def __init__(self, model: Backend | str | Path, max_tokens: int, max_side: int = DEFAULT_MAX_SIDE) -> None:
        self.max_tokens = whole_number("max_tokens", max_tokens, least=1)
        self.max_side = whole_number("max_side", max_side, least=16)
        self.backend = model if isinstance(model, Backend) else LocalModel(model)

    def describe(self) -> dict[str, object]:
        """The settings behind the replies, for a result's provenance."""
        about = {"name": self.backend.name, "revision": self.backend.revision}
        return {**about, "max_tokens": self.max_tokens, "max_side": self.max_side}

    def ask(self, video: Path, prompts: Iterable[Prompt]) -> dict[Prompt, Reply]:
        """The reply to each prompt. The video is decoded once, and only for replies that are not cached."""
        keys = {prompt: self._key(video, prompt) for prompt in prompts}
        replies = {prompt: reply for prompt, key in keys.items() if (reply := _recall(key))}
        missing = [prompt for prompt in keys if prompt not in replies]
        pictures = self._pictures(video, sorted({time_s for prompt in missing for time_s in prompt.times_s}))

        def fetch(prompt: Prompt) -> tuple[Prompt, Reply]:
            # Saving a picture changes it, so threads do not share one.
            frames = [(time_s, pictures[time_s].copy()) for time_s in prompt.times_s]
            reply = self.backend.reply(frames, prompt.text, self.max_tokens)
            if reply.text and not reply.refused:
                write_entry(_KIND, keys[prompt], {"text": reply.text, "confidence": reply.confidence or math.nan})
            return prompt, reply

        threads = min(self.backend.concurrency, len(missing))
        if threads <= 1:
            return replies | dict(map(fetch, missing))
        # Unlike an executor's, these threads are daemons, so Ctrl-C does not wait for a slow server.
        with ThreadPool(threads) as pool:
            return replies | dict(pool.imap_unordered(fetch, missing))

    def _key(self, video: Path, prompt: Prompt) -> Key:
        frames: Key = (content_digest(video), self.max_side, *prompt.times_s) if prompt.times_s else ()
        return (_VERSION, self.backend.identity, self.max_tokens, prompt.text, *frames)

    def _pictures(self, video: Path, times_s: list[float]) -> dict[float, Image.Image]:
        pictures = {}
        for time_s, frame in zip(times_s, frames_at(video, times_s), strict=False):
            pictures[time_s] = frame.image()
            pictures[time_s].thumbnail((self.max_side, self.max_side))
        return pictures


def _recall(key: Key) -> Reply | None:
    entry = read_entry(_KIND, key)
    if entry is None:
        return None
    confidence = float(entry["confidence"])
    return Reply(str(entry["text"]), None if math.isnan(confidence) else confidence)
