"""A model behind an OpenAI-compatible server, reached through the official client."""

import os
import re
from contextlib import suppress
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

from PIL import Image

from temprel.arguments import whole_number
from temprel.errors import TempRelError, import_extra
from temprel.eval.readers.backend import TOO_MUCH_INPUT, Backend, Frames, Reply, cut_off_error
from temprel.eval.readers.replies import THOUGHT_END, opens_with_answer, without_thoughts
from temprel.keyframes.chat import chat_message
from temprel.version import __version__

_OPENAI_URL = re.compile(r"https://([a-z-]+\.)?api\.openai\.com(:443)?(/|$)", re.IGNORECASE)
_TOO_LARGE = re.compile(
    r"context.(length|window|size|limit)|too (many|long|large)|"
    r"(at most|up to|more than|number of|maximum of) (\d+ )?(input )?image|"
    r"max\w*[ _](model[ _]len|images)|multi(ple|-)\s?image|(one|single) image|token (count|limit)",
    re.IGNORECASE,
)
_PLAIN_QUESTION = "Reply with the word OK."
_SHORT_THOUGHT_TOKENS = 1024
_REMEDIES = {
    401: "Check the key, and name the variable that holds it with api_key_env (--api-key-env).",
    404: "Check the model's name and the URL, which usually ends in /v1.",
    413: TOO_MUCH_INPUT,
    429: "Lower concurrency (--concurrency), or try later.",
}


class _RejectedError(TempRelError):
    """The server calls a request invalid, for a reason that may lie in its pictures or its words."""


class Endpoint(Backend):
    """A served model. Requests go to ``url`` and nowhere else: redirects are not followed.

    Args:
        url: The API's base, such as ``http://127.0.0.1:8000/v1``.
        name: The model's name on that server.
        api_key_env: The environment variable that holds the key. By default OpenAI's own host gets
            ``OPENAI_API_KEY``, and any other server gets no key.
        timeout_s: How long to wait for one reply.
        retries: How often to repeat a request after a time-out, a 429 or a server error, and after an empty reply.
        concurrency: The most requests in flight.
    """

    def __init__(
        self,
        url: str,
        name: str,
        *,
        api_key_env: str | None = None,
        timeout_s: float = 120.0,
        retries: int = 4,
        concurrency: int = 4,
    ) -> None:
        self._url = _checked_url(url)
        is_openai = bool(_OPENAI_URL.match(self._url))
        self._key = _read_key(api_key_env, is_openai)
        if not 0 < timeout_s <= 86_400:
            raise TempRelError(f"The time-out is {timeout_s}; it must be above 0 and at most 86,400 seconds.")
        self._retries = whole_number("retries", retries, least=0)
        self.concurrency = whole_number("concurrency", concurrency, least=1)
        self.name, self.identity = name, f"endpoint {self._url} {name}"
        self._openai = import_extra("openai", "openai", "A model behind an endpoint")
        hooks = {"request": [] if is_openai else [self._replace_headers]}
        self._client = self._openai.OpenAI(
            base_url=self._url,
            # The client insists on a key, and would otherwise take one from the environment.
            api_key=self._key or "none",
            timeout=timeout_s,
            max_retries=retries,
            http_client=self._openai.DefaultHttpxClient(follow_redirects=False, event_hooks=hooks),
        )
        self._unsupported: set[str] = set()

    def reply(self, frames: Frames, text: str, max_tokens: int) -> Reply:
        for _ in range(1 + self._retries):
            try:
                reply, is_cut_off = self._complete(frames, text, max_tokens)
            except _RejectedError:
                # A server that takes as many blank frames objects to this content. Any other raises again.
                blanks = [(time_s, Image.new("RGB", image.size, "grey")) for time_s, image in frames]
                self._complete(blanks, _PLAIN_QUESTION, max_tokens)
                return Reply("", refused=True)
            if is_cut_off and not reply.refused and self._is_still_thinking(reply.text):
                raise cut_off_error(self.name, max_tokens)
            if reply.text or reply.refused:
                break
        return reply

    def _is_still_thinking(self, text: str) -> bool:
        if not without_thoughts(text):
            return True
        return not (THOUGHT_END.search(text) or opens_with_answer(text)) and self._thinks_untagged

    @cached_property
    def _thinks_untagged(self) -> bool:
        """Where the server's prompt holds the opening tag, only a whole reply shows that the model thinks."""
        reply, is_cut_off = self._complete([], _PLAIN_QUESTION, _SHORT_THOUGHT_TOKENS)
        return is_cut_off or bool(THOUGHT_END.search(reply.text))

    def _complete(self, frames: Frames, text: str, max_tokens: int) -> tuple[Reply, bool]:
        """The reply, and whether the token limit ended it."""
        unsupported = set(self._unsupported)
        options = {"max_completion_tokens" if "max_tokens" in unsupported else "max_tokens": max_tokens}
        options |= {} if "temperature" in unsupported else {"temperature": 0}
        messages = [chat_message(frames, text, "openai")]
        try:
            return self._read(self._client.chat.completions.create(model=self.name, messages=messages, **options))
        except self._openai.APIStatusError as error:
            # OpenAI's reasoning models refuse these two by name.
            if error.status_code == 400 and error.param in {"max_tokens", "temperature"} - unsupported:
                self._unsupported.add(error.param)
                return self._complete(frames, text, max_tokens)
            raise self._server_error(error.status_code, error.body) from None
        except self._openai.APITimeoutError:
            remedy = "Raise timeout_s (--timeout)."
            raise TempRelError(self._message(f"timed out {1 + self._retries} times", remedy)) from None
        except self._openai.APIConnectionError as error:
            remedy = "Check the URL and the server."
            raise TempRelError(self._message(f"cannot be reached: {error.__cause__}", remedy)) from None
        except TempRelError:
            raise
        except (AttributeError, LookupError, TypeError, ValueError):
            raise TempRelError(self._message("did not answer with a chat completion", _REMEDIES[404])) from None

    def _read(self, response: Any) -> tuple[Reply, bool]:
        for part in (response, *(response.choices or ())):
            if error := getattr(part, "error", None):
                raise self._server_error(200, error)
        if response.choices is None:
            raise self._server_error(200, response.model_extra)
        if not response.choices:
            return Reply(""), False
        message, reason = response.choices[0].message, response.choices[0].finish_reason
        said = self._redacted((message.content or message.refusal or "").strip())
        return Reply(said, refused=bool(message.refusal) or reason == "content_filter"), reason == "length"

    def _server_error(self, status: int, body: object) -> TempRelError:
        detail = body.get("message", body) if isinstance(body, dict) else body
        what = f"answered {status}{' with an error' * (status == 200)}: {detail or 'no reason given'}"
        if status not in _REMEDIES and _TOO_LARGE.search(str(body)):
            return TempRelError(self._message(what, TOO_MUCH_INPUT))
        message = self._message(what, _REMEDIES.get(status, "Check the server and the URL."))
        return _RejectedError(message) if status in (400, 422) else TempRelError(message)

    def _message(self, what: str, remedy: str) -> str:
        line = "".join(filter(str.isprintable, " ".join(self._redacted(what).split())))[:240]
        return f"{self._url} {line}\n{remedy} Replies so far are cached, so running again resumes."

    def _redacted(self, text: str) -> str:
        # Servers quote keys in their errors. A shorter one is a placeholder, and may well be an ordinary word.
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text

    def _replace_headers(self, request: Any) -> None:
        """Keep none of the client's headers: it adds an organisation, a project and others from the environment."""
        request.headers.clear()
        request.headers.update(
            {
                "Host": request.url.netloc.decode(),
                "User-Agent": f"temprel/{__version__}",
                "Accept": "application/json",
                "Content-Type": "application/json",
                "Content-Length": str(len(request.content)),
                **({"Authorization": f"Bearer {self._key}"} if self._key else {}),
            }
        )


def _checked_url(url: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(url.strip())
        is_plain = "@" not in parts.netloc and not parts.query and not parts.fragment
        if is_plain and parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts.geturl().rstrip("/").removesuffix("/chat/completions")
    raise TempRelError("An endpoint is a plain URL such as http://127.0.0.1:8000/v1; keys go in the environment.")


def _read_key(variable: str | None, is_openai: bool) -> str:
    if not (variable or is_openai):
        return ""
    key = os.environ.get(variable or "OPENAI_API_KEY", "").strip()
    # A name that the user gave is never quoted, in case the key itself was typed in its place.
    if variable and not key:
        raise TempRelError("api_key_env (--api-key-env) names no variable that is set. Export the key under that name.")
    if not (key.isascii() and key.isprintable()):
        raise TempRelError("The API key holds a line break or a character that is not ASCII. Copy it again.")
    return key
