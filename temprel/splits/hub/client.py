"""Talking to the Hub: its release tags, its rate limits, and its failures as short messages."""

import re
import textwrap
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import wraps
from json import JSONDecodeError
from typing import ParamSpec, TypeVar

import httpx2
from huggingface_hub import HfApi, errors
from huggingface_hub.utils import parse_ratelimit_headers  # type: ignore[attr-defined]

from temprel.errors import TempRelError
from temprel.progress import notice

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

_VERSION = re.compile(r"v(0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*)", re.ASCII)
# The waits after a 429 that names none. Together they outlast the Hub's window of five minutes.
_WAITS_S = (5, 15, 45, 90, 180)
_LONGEST_WAIT_S = 600


class HubUnreachable(TempRelError):
    """The Hub did not answer, or is down."""


def version_of(tag: str) -> tuple[int, ...]:
    """The three numbers in a release's tag, or none for any other tag."""
    match = _VERSION.fullmatch(tag)
    return tuple(map(int, match.groups())) if match else ()


def in_version_order(tags: Iterable[str]) -> list[str]:
    """The release tags among these, oldest version first."""
    return sorted(filter(version_of, tags), key=version_of)


def retried(call: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Repeat a call that a rate limit refused. Such a request has no effect, so even a commit is safe to repeat."""

    @wraps(call)
    def patient(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> _Result:
        for usual_s in _WAITS_S:
            try:
                return call(*arguments, **options)
            except errors.HfHubHTTPError as error:
                wait_s = _asked_wait_s(error.response) or usual_s
                if error.response.status_code != 429 or wait_s > _LONGEST_WAIT_S:
                    raise
                notice(f"The Hub's rate limit was reached. Trying again in {wait_s} s.")
                time.sleep(wait_s)
        return call(*arguments, **options)

    return patient


def _asked_wait_s(response: httpx2.Response) -> int | None:
    if (limit := parse_ratelimit_headers(response.headers)) and not limit.remaining:
        return limit.reset_in_seconds + 1
    after = response.headers.get("Retry-After", "")
    return int(after) if after.isdecimal() else None


@retried
def releases(api: HfApi, repo: str) -> list[str]:
    """A repository's release tags, oldest version first."""
    return in_version_order(tag.name for tag in api.list_repo_refs(repo, repo_type="dataset").tags)


@contextmanager
def hub_errors(repo: str, remedy: str) -> Iterator[None]:
    """Turn the client's failures into short messages. ``remedy`` is for those that may pass."""
    try:
        yield
    except errors.HFValidationError as error:
        raise TempRelError(f"{repo!r} is not a name on the Hub. Write it as ORG/NAME.") from error
    except errors.HfHubHTTPError as error:
        raise _refusal(repo, error, remedy) from error
    except (
        httpx2.TransportError,
        JSONDecodeError,
        errors.OfflineModeIsEnabled,
        errors.LocalEntryNotFoundError,
    ) as error:
        # A download that the Hub refused is reported as a file that is not in the cache.
        if isinstance(error.__cause__, errors.HfHubHTTPError):
            raise _refusal(repo, error.__cause__, remedy) from error
        raise HubUnreachable(f"{repo}: the Hub could not be reached ({type(error).__name__}).\n{remedy}") from error
    # Both of the client's ways of moving large files report a failure like this.
    except (RuntimeError, ConnectionError) as error:
        raise TempRelError(f"{repo}: {textwrap.shorten(str(error), 200)}\n{remedy}") from error


def _refusal(repo: str, error: errors.HfHubHTTPError, remedy: str) -> TempRelError:
    if isinstance(error, errors.GatedRepoError):
        return TempRelError(
            f"{repo} is gated, and you have no access to its files.\n"
            "Ask for access on its page on the Hub, and log in to that account with: hf auth login"
        )
    if isinstance(error, errors.RepositoryNotFoundError):
        return TempRelError(
            f"{repo} is neither a local path nor a dataset that you can see on the Hub.\n"
            "Check the name; for a private one, log in with: hf auth login"
        )
    status = error.response.status_code
    said = textwrap.shorten(str(error.server_message or error.response.reason_phrase), 300)
    if status == 429:
        wait_s = _asked_wait_s(error.response)
        remedy = f"That is its rate limit, so wait {f'{wait_s:,} s' if wait_s else 'a while'}. {remedy}"
    # A full quota has the status of a missing permission, so only its words tell the two apart.
    elif re.search(r"storage|quota", said, re.IGNORECASE):
        remedy = f"The account has no storage left: free some, or raise its quota. {remedy}"
    elif status in (401, 403) and not isinstance(error, errors.EgressLimitError | errors.DisabledRepoError):
        remedy = "Your token lacks the right to do this. Check its permissions, and the ORG in the name."
    kind = HubUnreachable if status >= 500 else TempRelError
    return kind(f"{repo}: the Hub answered {status} ({said}).\n{remedy}")
