"""Finding a release on the Hugging Face Hub, and downloading only the files that are needed."""

import re
import textwrap
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from json import JSONDecodeError
from pathlib import Path
from typing import Any

import httpx2
from huggingface_hub import HfApi, errors
from huggingface_hub.utils.tqdm import tqdm as hub_tqdm

from temprel.errors import TempRelError
from temprel.progress import progress_bar
from temprel.splits.layout import MANIFEST

_VERSION = re.compile(r"v(0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*)", re.ASCII)
_DOWNLOADS_AT_ONCE = 8


class _NoBar(hub_tqdm):
    """Keeps the client from drawing a bar for each file beside the one for all."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options | {"disable": True})  # type: ignore[no-untyped-call]


class HubUnreachable(TempRelError):
    """The Hub did not answer at all."""


def version_of(tag: str) -> tuple[int, ...] | None:
    """The three numbers in a release's tag, or None for any other tag."""
    match = _VERSION.fullmatch(tag)
    return tuple(map(int, match.groups())) if match else None


def releases(api: HfApi, repo: str) -> list[str]:
    """A repository's release tags, oldest version first."""
    names = (tag.name for tag in api.list_repo_refs(repo, repo_type="dataset").tags)
    return sorted(filter(version_of, names), key=lambda name: version_of(name) or ())


@contextmanager
def hub_errors(repo: str, remedy: str) -> Iterator[None]:
    """Turn the client's failures into short messages. ``remedy`` is for those that may pass."""
    try:
        yield
    except errors.RepositoryNotFoundError as error:
        raise TempRelError(
            f"{repo} is neither a local path nor a dataset that you can see on the Hub.\n"
            "Check the name; for a private one, log in with: hf auth login"
        ) from error
    except errors.HFValidationError as error:
        raise TempRelError(f"{repo!r} is not a name on the Hub. Write it as ORG/NAME.") from error
    except errors.HfHubHTTPError as error:
        if error.response.status_code in (401, 403):
            remedy = "Your token lacks the right to do this. Check its permissions, and the ORG in the name."
        said = " ".join(str(error.server_message or error.response.reason_phrase).split())
        raise TempRelError(f"{repo}: the Hub answered {error.response.status_code} ({said}).\n{remedy}") from error
    except (
        httpx2.TransportError,
        JSONDecodeError,
        errors.OfflineModeIsEnabled,
        errors.LocalEntryNotFoundError,
    ) as error:
        raise HubUnreachable(f"{repo}: the Hub could not be reached ({type(error).__name__}).\n{remedy}") from error
    # Both of the client's ways of moving large files report a failure like this.
    except (RuntimeError, ConnectionError) as error:
        raise TempRelError(f"{repo}: {textwrap.shorten(str(error), 200)}\n{remedy}") from error


@dataclass(frozen=True, slots=True)
class Release:
    """One commit of a dataset, and its folder in the client's cache."""

    repo: str
    tag: str
    root: Path

    @property
    def name(self) -> str:
        """The name to cite."""
        return f"{self.repo}@{self.tag}"

    def download(self, paths: Collection[str]) -> None:
        """Bring files into ``root``. They come from the manifest's commit, even if the tag has moved since."""
        api = HfApi()
        missing = [path for path in paths if not (self.root / path).is_file()]

        def fetch(path: str) -> None:
            api.hf_hub_download(self.repo, path, repo_type="dataset", revision=self.root.name, tqdm_class=_NoBar)

        with hub_errors(self.name, "Run the command again to resume."), ThreadPoolExecutor(_DOWNLOADS_AT_ONCE) as pool:
            list(progress_bar("Downloading", len(missing), "files", pool.map(fetch, missing)))


def find_release(repo: str, tag: str | None) -> Release:
    """Download the manifest of a tag, by default that of the highest version."""
    api = HfApi()
    with hub_errors(repo, "Check the name and the connection, or give the path of a local dataset."):
        if tag is None:
            if not (tags := releases(api, repo)):
                raise TempRelError(f"{repo} has no release tag such as v1.0.0. Publish one, or name {repo}@main.")
            tag = tags[-1]
        try:
            manifest = api.hf_hub_download(repo, MANIFEST, repo_type="dataset", revision=tag)
        except errors.RevisionNotFoundError:
            known = ", ".join(releases(api, repo)) or "none"
            raise TempRelError(f"{repo} has no tag {tag!r}. Its releases are: {known}.") from None
        except errors.RemoteEntryNotFoundError:
            raise TempRelError(f"{repo}@{tag} has no {MANIFEST}, so it is not a TempRel dataset.") from None
    return Release(repo, tag, Path(str(manifest)).parent)
