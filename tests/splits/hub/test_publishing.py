"""The real Hub clients against the stand-in."""

import json
import shutil
import subprocess
import sys
from copy import deepcopy
from dataclasses import replace

import pytest

from temprel import TempRelError
from temprel.eval.evaluate import evaluate
from temprel.interop.importing import import_dataset
from temprel.release import publish
from temprel.splits.hub.publisher import carry_out, plan_publication
from temprel.splits.manifest import Footage, read_manifest
from temprel.splits.source import find_item, open_source
from temprel.splits.validation import validate
from tests.splits.folders import contents, generate_tiny
from tests.splits.hub.stand_in import OUTSIDER, READER, WRITER, Repository, content_tag

REPO = "lab/temprel"
LOAD_BOTH_TAGS = """
import datasets, json
datasets.config.USE_PARQUET_EXPORT = False
print(json.dumps([
    [row["id"] for row in datasets.load_dataset("lab/temprel", name, split="test", revision=tag, streaming=streaming)]
    for tag in ("v1.0.0", "v1.1.0") for name, streaming in (("signals", False), ("signals", True), ("videos", False))
]))
"""


def release(folder, version="1.0.0", public=False, licence=None):
    """`publish` without the leaderboard."""
    plan = plan_publication(folder, REPO, version, public=public, licence=licence, dry_run=False)
    if not plan.already_published:
        carry_out(plan, None)


def listed_in_whole(files):
    """The paths that a commit's manifest lists, after checking that each is there with its hash."""
    listed = json.loads(files["manifest.json"])["files"] if "manifest.json" in files else {}
    assert {path: content_tag(".mp4", files[path]) for path in listed} == {p: f["sha256"] for p, f in listed.items()}
    assert {path for path in files if path.endswith((".parquet", ".md"))} <= listed.keys()
    return set(listed)


def assert_is_exactly(files, folder, others=()):
    assert listed_in_whole(files) == files.keys() - {"manifest.json", ".gitattributes", *others}
    assert all(
        files[path] == data for path, data in contents(folder).items() if path not in ("README.md", "manifest.json")
    )


def test_two_versions_publish_and_load(hub, releases, cli, monkeypatch):
    before = contents(releases[0])
    result = cli("publish", releases[0], "--repo", REPO, "--version", "1.0.0")
    assert "Published lab/temprel@v1.0.0 (private)" in result.stdout and contents(releases[0]) == before
    repository = hub.repositories[REPO]
    repository.history.append(repository.main | {"paper.pdf": b"mine", "videos/teaser.mp4": b"mine too"})
    publish(releases[1], repo=REPO, version="1.1.0")
    assert repository.private
    assert_is_exactly(repository.at("v1.0.0"), releases[0])
    assert_is_exactly(repository.at("v1.1.0"), releases[1], ["paper.pdf", "videos/teaser.mp4"])
    assert repository.main["paper.pdf"] == b"mine" and "videos/teaser.mp4" in repository.main

    crest = evaluate(releases[1], "crest", 8).row("crest", 8)
    card = repository.main["README.md"].decode()
    assert f"| crest | 8 | {crest.hit_rate:.3f} " in card and 'revision="v1.1.0"' in card
    assert "| summit\\* | 8 |" in card and open_source(releases[1]).provenance.digest[:8] in card
    private = [WRITER, "a-user-name", str(releases[0].parents[1])]
    assert not any(text.encode() in data for files in repository.history for data in files.values() for text in private)

    loaded = json.loads(subprocess.check_output([sys.executable, "-c", LOAD_BOTH_TAGS], stderr=subprocess.DEVNULL))
    tiers = ("signals", "signals", "videos")
    assert loaded == [[item.id for item in open_source(data, tier=tier).items()] for data in releases for tier in tiers]
    assert evaluate(REPO, "crest", 8).row("crest", 8).to_dict()["ukss"] == crest.to_dict()["ukss"]
    assert validate(f"{REPO}@v1.0.0").ok
    monkeypatch.delenv("HF_TOKEN")
    with pytest.raises(TempRelError, match="hf auth login"):
        open_source(REPO)


def test_only_the_tier_and_split_asked_for_are_downloaded(hub, releases):
    for folder, version in zip(releases[::-1], ("1.9.0", "1.10.0"), strict=True):
        release(folder, version)
    manifest = read_manifest(releases[0])
    hub.requests.clear()
    source = open_source(REPO)
    assert source.provenance == replace(open_source(releases[0]).provenance, name=f"{REPO}@v1.10.0")
    assert hub.downloads() - {"manifest.json"} == set(manifest.tables[0].paths)
    hub.requests.clear()
    videos = open_source(f"{REPO}@v1.10.0", tier="videos", split="validation")
    assert hub.downloads() == {"videos/validation/metadata.parquet", *manifest.videos("validation")}
    assert all((videos.root / item.video_path).is_file() for item in videos.items())
    source, item = find_item(REPO, next(source.items()).id, "videos")
    assert (source.root / item.video_path).is_file()
    with pytest.raises(TempRelError, match=r"no tag 'v3'. Its releases are: v1.9.0, v1.10.0"):
        open_source(f"{REPO}@v3")


@pytest.mark.parametrize("second", [False, True], ids=["first release", "second release"])
def test_an_outage_at_each_step_leaves_the_tag_absent_or_complete(hub, tmp_path, monkeypatch, second):
    monkeypatch.setattr("temprel.splits.hub.publisher._VIDEOS_PER_COMMIT", 1)
    old, new = tmp_path / "old", tmp_path / "new"
    for seed, folder in enumerate((old, new)):
        generate_tiny(folder, seed=seed, splits=["test"], tiers=["videos"])
    if second:
        release(old)
    start = deepcopy((hub.repositories, hub.blobs))
    hub.requests.clear()
    release(new, "2.0.0")
    # Any request can be lost; one that changes the repository can also take effect and lose its reply.
    outages = [(step, False) for step in range(len(hub.requests))]
    outages += [(step, True) for step, (_, path) in enumerate(hub.requests) if path in hub.writes()]
    assert len(outages) > 25
    for step, lands in outages:
        hub.repositories, hub.blobs = deepcopy(start)
        shutil.rmtree(tmp_path / "hf-home", ignore_errors=True)
        hub.requests.clear()
        hub.outage_from, hub.outage_lands = step, lands
        with pytest.raises(TempRelError, match="again"):
            release(new, "2.0.0")
        if "v2.0.0" in hub.repositories.get(REPO, Repository(True)).tags:
            assert_is_exactly(hub.repositories[REPO].at("v2.0.0"), new)
        hub.outage_from = None
        release(new, "2.0.0")
        repository = hub.repositories[REPO]
        assert_is_exactly(repository.at("v2.0.0"), new)
        assert repository.main == repository.at("v2.0.0")
        for files in repository.history:
            listed_in_whole(files)
        if second:
            assert_is_exactly(repository.at("v1.0.0"), old)


def test_videos_of_an_abandoned_publish_are_removed(hub, releases):
    def go_down(_):
        hub.outage_from = len(hub.requests)

    hub.before_commit = go_down
    with pytest.raises(TempRelError):
        release(releases[0])
    assert any(path.endswith(".mp4") for path in hub.repositories[REPO].main)
    hub.before_commit, hub.outage_from = lambda _: None, None
    release(releases[1])
    assert_is_exactly(hub.repositories[REPO].at("v1.0.0"), releases[1])


@pytest.mark.parametrize("suffix", [".mp4", "item.schema.json"])
def test_a_damaged_upload_is_not_tagged(hub, releases, suffix):
    hub.damage = lambda path, content: content[::-1] if path.endswith(suffix) else content
    with pytest.raises(TempRelError, match="does not match the manifest"):
        release(releases[0])
    assert not hub.repositories[REPO].tags
    hub.damage = lambda _, content: content
    release(releases[0])
    assert_is_exactly(hub.repositories[REPO].at("v1.0.0"), releases[0])


def test_another_writers_commit_stops_the_release(hub, releases):
    hub.before_commit = lambda repository: repository.history.append(dict(repository.main))
    with pytest.raises(TempRelError, match="412"):
        release(releases[0])
    assert not hub.repositories[REPO].tags


def test_a_version_never_changes(hub, releases, cli):
    release(releases[0])
    hub.requests.clear()
    assert "already published" in cli("publish", releases[0], "--repo", REPO, "--version", "v1.0.0").stdout
    with pytest.raises(TempRelError, match="exists with other content"):
        release(releases[1])
    with pytest.raises(TempRelError, match="main must hold the newest"):
        release(releases[1], "0.9.0")
    assert not hub.writes()


@pytest.mark.parametrize(
    ("token", "message"),
    [
        (None, "No Hugging Face token"),
        ("expired", "does not accept"),
        (READER, "read-only"),
        (OUTSIDER, "lacks the right"),
    ],
)
def test_a_useless_token_is_explained_before_any_upload(hub, releases, monkeypatch, token, message):
    hub.repositories[REPO] = Repository(private=False)
    monkeypatch.setenv("HF_TOKEN", token or "")
    with pytest.raises(TempRelError, match=message):
        release(releases[0], public=True)
    assert not hub.writes()


def test_nothing_is_public_without_the_flag(hub, releases):
    release(releases[0], public=True)
    assert not hub.repositories[REPO].private
    hub.requests.clear()
    with pytest.raises(TempRelError, match="pass --public"):
        release(releases[1], "2.0.0")
    assert not hub.writes()


@pytest.mark.parametrize("files", [{"README.md": b"cats"}, {"manifest.json": b'{"name": "an app"}'}])
def test_someone_elses_repository_is_refused(hub, releases, files):
    hub.repositories[REPO] = Repository(True, [files])
    with pytest.raises(TempRelError, match="a TempRel dataset"):
        release(releases[0])
    assert not hub.writes()


def test_only_a_valid_manifests_files_go(hub, tiny, releases):
    (tiny / "videos/test/000/holiday.mp4").write_text("private")
    (tiny / ".env").write_text("private")
    release(tiny)
    assert_is_exactly(hub.repositories[REPO].main, releases[0])
    (tiny / read_manifest(tiny).videos()[0]).unlink()
    hub.requests.clear()
    with pytest.raises(TempRelError, match="is missing"):
        release(tiny, "1.0.1")
    assert not hub.writes()


def test_others_work_needs_a_stated_licence(hub, tiny, tmp_path):
    manifest = read_manifest(tiny)
    origin = replace(manifest.origin, footage=(Footage("a.mp4", "0" * 64, 9, "test"),))
    (tiny / "manifest.json").write_text(replace(manifest, origin=origin).to_json())
    (tmp_path / "labels.csv").write_text(f"id,start,end,video\na,1,2,{tmp_path}/clip.mp4")
    import_dataset("csv", tmp_path / "labels.csv", tmp_path / "imported")
    for folder in (tiny, tmp_path / "imported"):
        with pytest.raises(TempRelError, match="state its licence"):
            release(folder)
        with pytest.raises(TempRelError, match="refuses the card"):
            release(folder, licence="made-up")
    assert not hub.writes()
    publish(tmp_path / "imported", repo=REPO, version="1.0.0", licence="MIT")
    assert b"license: mit" in hub.repositories[REPO].main["README.md"]
    assert next(open_source(REPO).items()).video_id == "clip"


def test_a_dry_run_lists_changes_and_makes_none(hub, releases, cli, monkeypatch):
    release(releases[0])
    hub.requests.clear()
    command = ("publish", releases[1], "--repo", REPO, "--version", "2.0.0", "--dry-run")
    listing = cli(*command).stdout
    old, new = (read_manifest(folder).videos()[0] for folder in releases)
    assert f"upload  {new}" in listing and f"remove  {old}" in listing and "schemas/" not in listing
    assert not hub.writes()
    hub.requests.clear()
    monkeypatch.delenv("HF_TOKEN")
    assert "upload  schemas/" in cli(*command).stdout and not hub.requests


@pytest.mark.parametrize(("repo", "version"), [("temprel", "1.0.0"), (REPO, "1.0"), (REPO, "01.0.0")])
def test_bad_names_are_refused_at_once(hub, releases, repo, version):
    with pytest.raises(TempRelError, match="Write"):
        publish(releases[0], repo=repo, version=version)
    assert not hub.requests


@pytest.mark.parametrize("token", ["", READER])
def test_a_gated_dataset_says_so(hub, releases, monkeypatch, token):
    release(releases[0], public=True)
    hub.repositories[REPO].gated = True
    monkeypatch.setenv("HF_TOKEN", token)
    with pytest.raises(TempRelError, match="is gated"):
        open_source(REPO)
    monkeypatch.setenv("HF_TOKEN", WRITER)
    assert open_source(REPO).count == 2


def test_a_full_quota_is_not_blamed_on_the_token(hub, releases):
    hub.quota_bytes = 1000
    with pytest.raises(TempRelError, match="no storage left") as refusal:
        release(releases[0])
    assert "token" not in str(refusal.value) and not hub.repositories[REPO].tags
    hub.quota_bytes = 10**9
    release(releases[0])
    assert_is_exactly(hub.repositories[REPO].at("v1.0.0"), releases[0])


@pytest.mark.parametrize("cause", ["offline mode", "an outage"])
def test_without_the_hub_the_newest_cached_release_is_used(hub, releases, monkeypatch, caplog, cause):
    for folder, version in zip(releases, ("1.9.0", "1.10.0"), strict=True):
        release(folder, version)
        online = open_source(REPO).provenance
    if cause == "an outage":
        hub.outage_from = 0
    else:
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert open_source(REPO).provenance == online and "v1.10.0, the newest release in the cache" in caplog.text
    with pytest.raises(TempRelError, match="not on this machine yet"):
        open_source(REPO, tier="videos")
    with pytest.raises(TempRelError, match="Check the name and the connection"):
        open_source("lab/other")


def test_a_rate_limit_at_any_request_is_waited_out(hub, releases):
    hub.rate_limited = {position: {"Retry-After": "7"} for position in range(0, 400, 13)}
    for offset in range(13):
        hub.repositories, hub.blobs, hub.requests = {}, {}, [("GET", "")] * offset
        release(releases[0])
        assert_is_exactly(hub.repositories[REPO].at("v1.0.0"), releases[0])
    assert set(hub.waits_s) == {7}


@pytest.mark.parametrize(
    ("headers", "waits_s", "message"),
    [({}, [5, 15, 45, 90, 180], "wait a while"), ({"RateLimit": '"api";r=0;t=3599'}, [], "wait 3,600 s")],
)
def test_a_lasting_rate_limit_ends_in_a_message(hub, releases, headers, waits_s, message):
    hub.rate_limited = dict.fromkeys(range(99), headers)
    with pytest.raises(TempRelError, match=f"rate limit, so {message}"):
        release(releases[0])
    assert hub.waits_s == waits_s


def test_a_licence_that_needs_a_file_is_refused_at_once(hub, releases):
    with pytest.raises(TempRelError, match="a name and a licence file"):
        release(releases[0], licence="Other")
    assert not hub.requests
