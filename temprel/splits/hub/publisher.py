"""Publishing a dataset as a tag on the Hub, which is either absent or complete.

New videos go to main first, where no table names them yet. One last commit switches the card, the manifest and the
tables, and removes what the earlier release alone owned. The tag follows once the remote tree matches the manifest.
"""

import json
import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, DatasetCard, HfApi, get_token

from temprel.errors import TempRelError
from temprel.files import write_text
from temprel.progress import notice, progress_bar
from temprel.splits.card import Edition, Reference, render_card
from temprel.splits.hub.client import HubUnreachable, hub_errors, releases, retried, version_of
from temprel.splits.hub.remote import PENDING, Remote, check_token, holds, list_files, look_at, remote_manifest
from temprel.splits.layout import CARD, HUB_REPO, MANIFEST, is_video
from temprel.splits.manifest import FileHash, Manifest, read_manifest
from temprel.splits.source import Dataset
from temprel.splits.validation import validate_dataset

_VIDEOS_PER_COMMIT = 100
_AGAIN = "No half-made release was tagged. Run the same command again to finish."


@dataclass(frozen=True, slots=True)
class Publication:
    """A checked plan for one release.

    Attributes:
        public: Whether anyone can see the repository, once it exists.
        uploads: The size in bytes of each file to send. The card and the manifest are rewritten for the release.
        removals: Files that an earlier release or an unfinished publish owned, and that this release lacks.
        already_published: The tag exists with this content, so there is nothing to do.
    """

    folder: Path
    repo: str
    tag: str
    public: bool
    manifest: Manifest
    remote: Remote
    uploads: Mapping[str, int]
    removals: tuple[str, ...] = ()
    already_published: bool = False


def plan_publication(
    folder: Path, repo: str, version: str, *, public: bool, licence: str | None, dry_run: bool
) -> Publication:
    """Make every check, and work out what to send. Nothing on the Hub changes."""
    tag = f"v{version.removeprefix('v')}"
    if not version_of(tag):
        raise TempRelError(f"version is {version!r}. Write three numbers, such as 1.0.0.")
    if not HUB_REPO.fullmatch(repo):
        raise TempRelError(f"repo is {repo!r}. Write it as ORG/NAME.")
    manifest = _licensed(read_manifest(folder), licence)
    remote, published = _consult_hub(manifest, repo, tag, public=public, dry_run=dry_run)
    validation = validate_dataset(Dataset(folder.name, folder, manifest))
    if not validation.ok:
        raise TempRelError(f"{validation.problems[0]}\nNothing was published; temprel validate lists every problem.")
    public = not remote.private if remote.commit else public
    if published:
        return Publication(folder, repo, tag, public, manifest, remote, {}, already_published=True)
    if strangers := manifest.files.keys() & (remote.files.keys() - remote.owned):
        raise TempRelError(f"{repo} holds {min(strangers)}, which TempRel did not upload. Move it there, and rerun.")
    uploads = {
        path: file.size_bytes
        for path, file in manifest.files.items()
        if path == CARD or not holds(remote.files.get(path), file, folder / path)
    }
    uploads[MANIFEST] = len(manifest.to_json())
    removals = tuple(sorted(remote.owned - manifest.files.keys() - {MANIFEST, PENDING}))
    return Publication(folder, repo, tag, public, manifest, remote, uploads, removals)


def _licensed(manifest: Manifest, licence: str | None) -> Manifest:
    licence = licence or manifest.licence
    if licence is None and manifest.origin.holds_others_work:
        what = "imported data" if manifest.origin.imported_from else "your own footage"
        raise TempRelError(
            f"The dataset holds {what}, whose licence TempRel cannot know.\n"
            "If you may publish it, state its licence, such as cc-by-4.0, with --licence (in Python, licence=)."
        )
    if licence is not None and not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9.-]*", licence):
        raise TempRelError(f"licence is {licence!r}. Give one of the Hub's identifiers, such as cc-by-4.0.")
    if licence is not None and licence.lower() == "other":
        raise TempRelError(
            "For the licence 'other', the Hub needs a name and a licence file, which TempRel does not send.\n"
            "Give one of its identifiers; or give 'unknown', keep the repository private, and edit its card there."
        )
    return replace(manifest, licence=licence and licence.lower())


def _consult_hub(manifest: Manifest, repo: str, tag: str, *, public: bool, dry_run: bool) -> tuple[Remote, bool]:
    """The repository's state, and whether this very release is in it."""
    unseen = "The list is that for a new repository, since"
    if dry_run and not get_token():
        notice(f"{unseen} no Hugging Face token was found.")
        return Remote(), False
    api = HfApi()
    try:
        with hub_errors(repo, "Nothing was uploaded. Check the connection and run the same command again."):
            check_token(api)
            remote = look_at(api, repo)
            _check_visibility(repo, remote, public=public)
            tags = releases(api, repo) if remote.commit else []
            if tag not in tags:
                if tags and version_of(tag) < version_of(tags[-1]):
                    raise TempRelError(f"{repo} has {tags[-1]}, and main must hold the newest. Use a higher version.")
                return remote, False
            if MANIFEST not in list_files(api, repo, tag) or _content(remote_manifest(api, repo, tag)) != _content(
                manifest
            ):
                raise TempRelError(f"{repo}@{tag} exists with other content, and never changes. Use a new version.")
            return remote, True
    except HubUnreachable:
        if not dry_run:
            raise
        notice(f"{unseen} the Hub could not be reached.")
        return Remote(), False


def _content(manifest: Manifest) -> tuple[str | None, ...]:
    return manifest.digest(), manifest.scorer, manifest.scorer_revision, manifest.licence


def _check_visibility(repo: str, remote: Remote, *, public: bool) -> None:
    if remote.commit and not remote.private and not public:
        raise TempRelError(
            f"{repo} is public. To publish there for everyone to see, pass --public (in Python, public=True)."
        )
    if remote.commit and remote.private and public:
        notice(f"{repo} exists and is private. It stays so until you change that in its settings on the Hub.")


def carry_out(plan: Publication, reference: Reference | None) -> None:
    """Upload a planned release with ``reference`` in its card, compare it with the manifest, and tag it."""
    api = HfApi()
    with TemporaryDirectory() as scratch, hub_errors(plan.repo, _AGAIN):
        local = {path: plan.folder / path for path in plan.manifest.files}
        local |= {path: Path(scratch) / path for path in (CARD, MANIFEST)}
        write_text(local[CARD], render_card(plan.manifest, Edition(plan.repo, plan.tag, reference)))
        _check_card(local[CARD])
        hashes = {**plan.manifest.files, CARD: FileHash.of(local[CARD])}
        write_text(local[MANIFEST], replace(plan.manifest, files=hashes).to_json())
        hashes[MANIFEST] = FileHash.of(local[MANIFEST])

        remote = plan.remote if plan.remote.commit else _create(api, plan)
        changed = [path for path in plan.uploads if not holds(remote.files.get(path), hashes[path], local[path])]
        commit = _upload(api, plan, remote, {path: local[path] for path in changed})

        there = list_files(api, plan.repo, commit)
        wrong = [path for path, expected in hashes.items() if not holds(there.get(path), expected, local[path])]
        if wrong := wrong + [path for path in plan.removals if path in there]:
            raise TempRelError(f"{plan.repo}: after the upload, {wrong[0]} does not match the manifest.\n{_AGAIN}")
        retried(api.create_tag)(plan.repo, tag=plan.tag, revision=commit, repo_type="dataset")


@retried
def _check_card(card: Path) -> None:
    try:
        DatasetCard.load(card).validate()
    except ValueError as error:
        raise TempRelError(
            f"The Hub refuses the card: {textwrap.shorten(str(error), 200)}\nCheck the licence. Nothing was uploaded."
        ) from error


def _create(api: HfApi, plan: Publication) -> Remote:
    # Without exist_ok: a repository that someone made since the checks has passed none of them.
    retried(api.create_repo)(plan.repo, repo_type="dataset", private=not plan.public)
    return look_at(api, plan.repo)


def _upload(api: HfApi, plan: Publication, remote: Remote, files: Mapping[str, Path]) -> str:
    """Bring main to the release. Each commit names its parent, so a second publisher's commit stops this one."""
    head = str(remote.commit)

    @retried
    def commit(message: str, additions: Mapping[str, Path | bytes], removals: Sequence[str] = ()) -> str:
        operations: list[CommitOperationAdd | CommitOperationDelete] = [
            *(CommitOperationAdd(path, content) for path, content in additions.items()),
            *(CommitOperationDelete(path, is_folder=False) for path in removals),
        ]
        done = api.create_commit(plan.repo, operations, commit_message=message, repo_type="dataset", parent_commit=head)
        return str(done.oid)

    early = [path for path in files if is_video(path) and path not in remote.files]
    listing: dict[str, Path | bytes] = {PENDING: json.dumps(sorted({*remote.pending, *early})).encode()}
    starts = range(0, len(early), _VIDEOS_PER_COMMIT)
    for start in progress_bar("Uploading videos", len(starts), "commits", starts):
        batch = {path: files[path] for path in early[start : start + _VIDEOS_PER_COMMIT]}
        head = commit(f"Add videos for {plan.tag}", {**batch, **listing})
        listing = {}
    last = {path: files[path] for path in sorted(files.keys() - set(early))}
    removals = [*plan.removals, *([PENDING] if early or PENDING in remote.files else [])]
    return commit(f"Release {plan.tag}", last, removals) if last or removals else head
