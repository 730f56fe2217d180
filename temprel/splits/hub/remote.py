"""A Hub repository as a publisher sees it: who may write, what is there, and which files are TempRel's."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from huggingface_hub import HfApi, errors, get_token
from huggingface_hub.hf_api import RepoFile

from temprel.errors import TempRelError
from temprel.splits.hub.client import retried
from temprel.splits.layout import MANIFEST, is_video
from temprel.splits.manifest import FileHash, Manifest, parse_manifest
from temprel.splits.records import at, read_json

# Lists the videos that an unfinished publish put on main, so that the next one knows them as TempRel's.
PENDING = ".temprel-upload.json"
_LOG_IN = "Make a write token in the Hub's settings, then run hf auth login or set HF_TOKEN."


@dataclass(frozen=True, slots=True)
class Remote:
    """The head of a repository's main branch. ``commit`` is None if there is no such repository."""

    commit: str | None = None
    private: bool = True
    files: Mapping[str, RepoFile] = field(default_factory=dict)
    released: frozenset[str] = frozenset()
    pending: frozenset[str] = frozenset()

    @property
    def owned(self) -> frozenset[str]:
        """The files there that TempRel uploaded."""
        return (self.released | self.pending | {MANIFEST, PENDING}).intersection(self.files)


@retried
def check_token(api: HfApi) -> None:
    """Explain a token that is missing, invalid or read-only."""
    if not get_token():
        raise TempRelError(f"No Hugging Face token was found.\n{_LOG_IN}")
    try:
        account = api.whoami()
    except errors.HfHubHTTPError as error:
        if error.response.status_code == 401:
            raise TempRelError(f"The Hub does not accept your token.\n{_LOG_IN}") from None
        raise
    if account.get("auth", {}).get("accessToken", {}).get("role") == "read":
        raise TempRelError(f"Your Hugging Face token is read-only.\n{_LOG_IN}")


@retried
def list_files(api: HfApi, repo: str, revision: str) -> dict[str, RepoFile]:
    """Every file of a revision, by path."""
    tree = api.list_repo_tree(repo, recursive=True, revision=revision, repo_type="dataset")
    return {entry.path: entry for entry in tree if isinstance(entry, RepoFile)}


def _download_json(api: HfApi, repo: str, revision: str, path: str) -> Any:
    return read_json(Path(str(api.hf_hub_download(repo, path, repo_type="dataset", revision=revision))))


def remote_manifest(api: HfApi, repo: str, revision: str) -> Manifest:
    """The manifest at a revision."""
    with at(f"{repo}, {MANIFEST}"):
        return parse_manifest(_download_json(api, repo, revision, MANIFEST))


def look_at(api: HfApi, repo: str) -> Remote:
    """Read main, and refuse a repository that holds something other than a TempRel dataset."""
    try:
        info = retried(api.dataset_info)(repo)
    except errors.RepositoryNotFoundError:
        return Remote()
    commit = str(info.sha)
    files = list_files(api, repo, commit)
    if MANIFEST not in files and PENDING not in files and (strangers := files.keys() - {".gitattributes"}):
        raise TempRelError(
            f"{repo} holds something other than a TempRel dataset, such as {min(strangers)}. Name a new repository."
        )
    released = remote_manifest(api, repo, commit).files if MANIFEST in files else ()
    pending = filter(is_video, map(str, _download_json(api, repo, commit, PENDING))) if PENDING in files else ()
    return Remote(commit, bool(info.private), files, frozenset(released), frozenset(pending))


def holds(entry: RepoFile | None, expected: FileHash, local: Path) -> bool:
    """Whether a remote file has the expected content, of which ``local`` is a copy."""
    if entry is None or entry.size != expected.size_bytes:
        return False
    if entry.lfs:
        return entry.lfs.sha256 == expected.sha256
    # The Hub knows a small file only by git's hash of it.
    content = local.read_bytes()
    git_hash = hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()
    return entry.blob_id == git_hash and hashlib.sha256(content).hexdigest() == expected.sha256
