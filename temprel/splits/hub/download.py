"""Finding a release on the Hugging Face Hub, and downloading only the files that are needed."""

from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from huggingface_hub import HfApi, constants, errors
from huggingface_hub.file_download import repo_folder_name
from huggingface_hub.utils.tqdm import tqdm as hub_tqdm

from temprel.errors import TempRelError
from temprel.progress import notice, progress_bar
from temprel.splits.hub.client import HubUnreachable, hub_errors, in_version_order, releases
from temprel.splits.layout import MANIFEST

_DOWNLOADS_AT_ONCE = 8
_CHECK = "Check the name and the connection, or give the path of a local dataset."


class _NoBar(hub_tqdm):
    """Keeps the client from drawing a bar for each file beside the one for all."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options | {"disable": True})  # type: ignore[no-untyped-call]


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

        with (
            hub_errors(self.name, "Some files are not on this machine yet. Run again to resume."),
            ThreadPoolExecutor(_DOWNLOADS_AT_ONCE) as pool,
        ):
            list(progress_bar("Downloading", len(missing), "files", pool.map(fetch, missing)))


def find_release(repo: str, tag: str | None) -> Release:
    """Download the manifest of a tag, by default that of the highest version."""
    api = HfApi()
    tag = tag or _newest_tag(api, repo)
    with hub_errors(repo, _CHECK):
        try:
            manifest = api.hf_hub_download(repo, MANIFEST, repo_type="dataset", revision=tag)
        except errors.RevisionNotFoundError:
            known = ", ".join(releases(api, repo)) or "none"
            raise TempRelError(f"{repo} has no tag {tag!r}. Its releases are: {known}.") from None
        except errors.RemoteEntryNotFoundError:
            raise TempRelError(f"{repo}@{tag} has no {MANIFEST}, so it is not a TempRel dataset.") from None
    return Release(repo, tag, Path(str(manifest)).parent)


def _newest_tag(api: HfApi, repo: str) -> str:
    """The highest version on the Hub or, where that cannot be reached, in the client's cache."""
    try:
        with hub_errors(repo, _CHECK):
            tags = releases(api, repo)
    except HubUnreachable:
        refs = Path(constants.HF_HUB_CACHE, repo_folder_name(repo_id=repo, repo_type="dataset"), "refs")
        if not (tags := in_version_order(path.name for path in refs.glob("*"))):
            raise
        notice(f"The Hub could not be reached, so this is {repo}@{tags[-1]}, the newest release in the cache.")
    if not tags:
        raise TempRelError(f"{repo} has no release tag such as v1.0.0. Publish one, or name {repo}@main.")
    return tags[-1]
