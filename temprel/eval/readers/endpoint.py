"""A model behind an OpenAI-compatible server, reached through the official client."""

import os
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from temprel.errors import TempRelError, import_extra
from temprel.eval.readers.backend import Backend, Frames, Reply
from temprel.eval.readers.replies import without_thoughts
from temprel.keyframes.chat import chat_message
from temprel.selectors.candidates import whole_number

DEFAULT_KEY_VARIABLE = "OPENAI_API_KEY"

_REMEDIES = {
    401: "Check the key; --api-key-env names the variable that holds it.",
    404: "Check the model's name and the URL, which usually ends in /v1.",
    429: "Lower --concurrency, or try later.",
}


class Endpoint(Backend):
    """A served model. Requests go to ``url`` and nowhere else: redirects are not followed.

    Args:
        url: The API's base, such as ``http://127.0.0.1:8000/v1``.
        name: The model's name on that server.
        api_key_env: The environment variable that holds the key; None sends no key.
        timeout_s: How long to wait for one reply.
        retries: How often to repeat a request after a time-out, a 429 or a server error, and after an empty reply.
        concurrency: The most requests in flight.
    """

    def __init__(
        self,
        url: str,
        name: str,
        *,
        api_key_env: str | None = DEFAULT_KEY_VARIABLE,
        timeout_s: float = 120.0,
        retries: int = 4,
        concurrency: int = 4,
    ) -> None:
        self._url, self._key = _checked_url(url), _read_key(api_key_env)
        if not 0 < timeout_s <= 86_400:
            raise TempRelError(f"--timeout is {timeout_s}; it must be above 0 and at most 86,400 seconds.")
        self._retries = whole_number("--retries", retries, least=0)
        self.concurrency = whole_number("--concurrency", concurrency, least=1)
        self.name, self.identity = name, f"endpoint {self._url} {name}"
        self._openai = import_extra("openai", "openai", "--endpoint")
        self._client = self._openai.OpenAI(
            base_url=self._url,
            # The client insists on a key, and would otherwise take one from the environment.
            api_key=self._key or "none",
            timeout=timeout_s,
            max_retries=retries,
            http_client=self._openai.DefaultHttpxClient(follow_redirects=False),
        )
        self._refused: set[str] = set()

    def reply(self, frames: Frames, text: str, max_tokens: int) -> Reply:
        message = chat_message(frames, text, "openai")
        for _ in range(1 + self._retries):
            said, cut_off = self._complete(message, max_tokens)
            if cut_off and not without_thoughts(said):
                raise TempRelError(f"{self.name} used all {max_tokens} tokens before it answered. Raise --max-tokens.")
            if said:
                break
        return Reply(self._redacted(said))

    def _complete(self, message: dict[str, Any], max_tokens: int) -> tuple[str, bool]:
        """The reply's text, and whether the token limit ended it."""
        refused = set(self._refused)
        options = {"max_completion_tokens" if "max_tokens" in refused else "max_tokens": max_tokens}
        options |= {} if "temperature" in refused else {"temperature": 0}
        try:
            response = self._client.chat.completions.create(model=self.name, messages=[message], **options)
            if not response.choices:
                return "", False
            choice = response.choices[0]
            return (choice.message.content or choice.message.refusal or "").strip(), choice.finish_reason == "length"
        except self._openai.APIStatusError as error:
            # OpenAI's reasoning models refuse these two by name.
            if error.status_code == 400 and error.param in {"max_tokens", "temperature"} - refused:
                self._refused.add(error.param)
                return self._complete(message, max_tokens)
            detail = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
            remedy = _REMEDIES.get(error.status_code, "Check the server and the URL.")
            raise self._failure(f"answered {error.status_code}: {detail or 'no reason given'}", remedy) from None
        except self._openai.APITimeoutError:
            raise self._failure(f"timed out {1 + self._retries} times", "Raise --timeout.") from None
        except self._openai.APIConnectionError as error:
            raise self._failure(f"cannot be reached: {error.__cause__}", "Check the URL and the server.") from None
        except (AttributeError, LookupError, TypeError, ValueError):
            raise self._failure("did not answer with a chat completion", _REMEDIES[404]) from None

    def _failure(self, what: str, remedy: str) -> TempRelError:
        line = "".join(filter(str.isprintable, " ".join(self._redacted(what).split())))[:240]
        return TempRelError(f"{self._url} {line}\n{remedy} Replies so far are cached, so running again resumes.")

    def _redacted(self, text: str) -> str:
        # Servers quote keys in their errors. A shorter one is a placeholder, and may well be an ordinary word.
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text


def _checked_url(url: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(url.strip())
        is_plain = "@" not in parts.netloc and not parts.query and not parts.fragment
        if is_plain and parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts.geturl().rstrip("/").removesuffix("/chat/completions")
    raise TempRelError("--endpoint must be a plain URL such as http://127.0.0.1:8000/v1; keys go in the environment.")


def _read_key(variable: str | None) -> str:
    # The variable's name is never quoted, in case the key itself was typed in its place.
    key = os.environ.get(variable, "").strip() if variable else ""
    if not key and variable not in (None, DEFAULT_KEY_VARIABLE):
        raise TempRelError("--api-key-env names no variable that is set. Export the key, and give the variable's name.")
    if not (key.isascii() and key.isprintable()):
        raise TempRelError("The API key holds a line break or a character that is not ASCII. Copy it again.")
    return key
