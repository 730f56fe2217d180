import errno
import shlex
import shutil
import signal
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

from temprel import TempRelError
from temprel.generators import build, video
from temprel.splits.folder import open_draft
from temprel.splits.manifest import read_manifest
from temprel.splits.source import open_source
from temprel.splits.validation import validate
from tests.splits.folders import TINY, add_measured, contents, edit_manifest, generate_tiny

KILLED_IN_THIRD_VIDEO = f"""
import os, signal, sys
from temprel.generators import build, video
render, left = video.render_video, [3]
def render_or_die(plan, path, footage):
    render(plan, path, footage)
    left[0] -= 1
    if not left[0]:
        os.truncate(path, 100)
        os.kill(os.getpid(), signal.SIGKILL)
video.render_video = render_or_die
build.generate(sys.argv[1], seed=1, overwrite=True, **{TINY!r})
"""


def watch(monkeypatch, owner, name, fail_at=None, error=None):
    """Record the calls of a function, and make one of them fail."""
    calls, original = [], getattr(owner, name)

    def watched(*arguments):
        calls.append(arguments)
        if len(calls) - 1 == fail_at:
            raise error or OSError(errno.ENOSPC, "No space left on device")
        return original(*arguments)

    monkeypatch.setattr(owner, name, watched)
    return calls


def test_the_recorded_command_gives_the_same_bytes_on_two_workers(releases, cli, tmp_path):
    result = cli(*shlex.split(read_manifest(releases[1]).origin.command)[1:], "--out", tmp_path, "--workers", 2)
    assert "2 test + 2 validation items in 4 videos" in result.stdout
    assert contents(tmp_path) == contents(releases[1])


def test_shards_hold_the_same_items_whatever_their_size(tmp_path, monkeypatch):
    options = {"preset": "smoke", "tiers": ["signals"], "regimes": ["extended"], "splits": ["test"], "workers": 1}
    build.generate(tmp_path / "whole", items=9, **options)
    monkeypatch.setattr(build, "_PLANS_PER_SHARD", 2)
    assert len(build.generate(tmp_path / "cut", items=7, **options).tables[0].paths) > 1
    whole, cut = ([(i.id, i.relevance.tolist()) for i in open_source(tmp_path / n).items()] for n in ("whole", "cut"))
    assert cut == whole[:7]


def test_replacing_keeps_what_the_user_added(tiny, releases):
    mine = {"notes.txt": b"mine", "videos/test/000/holiday.mp4": b"mine", "signals/mine.parquet": b"mine"}
    for path, content in (mine | {"README.md": b"my card"}).items():
        (tiny / path).write_bytes(content)
    generate_tiny(tiny, seed=1, overwrite=True)
    (card,) = tiny.glob("README-edited-*.md")
    assert contents(tiny) == contents(releases[1]) | mine | {card.name: b"my card"}


@pytest.mark.parametrize("name", ["README.md", "manifest.json", "thesis.tex"])
def test_a_strangers_folder_is_left_alone(tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(TempRelError, match="TempRel dataset"):
        generate_tiny(tmp_path, overwrite=True)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "{}")]


def test_a_file_in_the_way_is_not_overwritten(tiny, releases, monkeypatch):
    mine = tiny / read_manifest(releases[1]).videos()[0]
    mine.write_text("mine")
    with pytest.raises(TempRelError, match="in the way"):
        generate_tiny(tiny, seed=1, overwrite=True)
    assert mine.read_text() == "mine" and validate(tiny).ok
    mine.unlink()
    rendered, simulated = watch(monkeypatch, video, "render_video"), watch(monkeypatch, build, "signal_items")
    generate_tiny(tiny, seed=1, overwrite=True)
    assert not rendered and not simulated and contents(tiny) == contents(releases[1])


def test_nothing_is_deleted_through_a_link(tiny, tmp_path):
    (tiny / "videos").rename(tmp_path / "elsewhere")
    (tiny / "videos").symlink_to(tmp_path / "elsewhere")
    before = contents(tmp_path / "elsewhere")
    with pytest.raises(TempRelError, match="points outside"):
        generate_tiny(tiny, tiers=["signals"], overwrite=True)
    assert contents(tmp_path / "elsewhere") == before


@pytest.mark.parametrize(
    ("change", "lost"),
    [
        ({"tiers": ["signals"]}, ["videos, test: 2 items in 2 videos", "videos, validation: 2 items in 2 videos"]),
        ({"splits": ["test"]}, ["signals, validation: 2 items", "videos, validation: 2 items in 2 videos"]),
        *[
            (change, 4)
            for change in ({"seed": 5}, {"items": 1}, {"duration_s": 21}, {"regimes": ["dense"], "duration_s": 90})
        ],
    ],
)
def test_finished_data_is_deleted_only_on_request(tiny, releases, change, lost):
    with pytest.raises(TempRelError, match="--overwrite") as refusal:
        generate_tiny(tiny, **change)
    listed = [line.strip() for line in str(refusal.value).splitlines()[1:-1]]
    assert lost in (listed, len(listed)) and contents(tiny) == contents(releases[0])


def test_a_run_that_makes_everything_again_needs_no_permission(tmp_path):
    options = {"tiers": ["signals"], "splits": ["test"], "duration_s": 90}
    ids = []
    for change in ({}, {}, {"items": 3, "regimes": ["dense", "sparse"]}):
        generate_tiny(tmp_path, **options, **change)
        ids.append({item.id for item in open_source(tmp_path).items()})
    assert ids[0] == ids[1] < ids[2]
    with pytest.raises(TempRelError, match="signals, test: 3 items of dense\n"):
        generate_tiny(tmp_path, **options, items=3)


def test_another_generators_data_is_not_made_again(tiny):
    edit_manifest(tiny, lambda manifest: manifest["origin"].update(generator_version=0))
    with pytest.raises(TempRelError, match="signals, test: 2 items"):
        generate_tiny(tiny)


def test_a_measured_tier_is_lost_only_on_request(tiny, releases):
    add_measured(tiny)
    with pytest.raises(TempRelError, match=r"(?s)measured, test: 2 items by toy.*--overwrite"):
        generate_tiny(tiny)
    generate_tiny(tiny, overwrite=True)
    assert contents(tiny) == contents(releases[0]) and not (tiny / "measured").exists()


def test_a_killed_run_resumes(tiny, releases, monkeypatch):
    assert subprocess.run([sys.executable, "-c", KILLED_IN_THIRD_VIDEO, tiny]).returncode == -signal.SIGKILL
    assert contents(tiny) == contents(releases[0])
    with pytest.raises(TempRelError, match="an unfinished run with other settings"):
        generate_tiny(tiny)
    rendered = watch(monkeypatch, video, "render_video")
    generate_tiny(tiny, seed=1, overwrite=True)
    assert len(rendered) == 2 and contents(tiny) == contents(releases[1])
    assert not (tiny / ".temprel-work").exists()


def test_a_full_disk_keeps_the_earlier_dataset_and_the_finished_work(tiny, releases, monkeypatch):
    watch(monkeypatch, build, "signal_items", fail_at=3)
    with pytest.raises(TempRelError, match="no room left"):
        generate_tiny(tiny, seed=1, overwrite=True)
    assert contents(tiny) == contents(releases[0]) and not list(tiny.rglob("*.partial"))
    rendered, simulated = watch(monkeypatch, video, "render_video"), watch(monkeypatch, build, "signal_items")
    generate_tiny(tiny, seed=1, overwrite=True)
    assert (len(rendered), len(simulated)) == (0, 2) and contents(tiny) == contents(releases[1])


@pytest.mark.parametrize("error", [KeyboardInterrupt, SystemExit], ids=["Ctrl-C", "kill"])
def test_a_stop_at_any_rename_is_made_good(tmp_path, monkeypatch, error):
    """Nothing catches SystemExit, so it stands for a kill. Ctrl-C has to leave a whole dataset by itself."""
    options = {"tiers": ["signals"], "splits": ["test"], "items": 1, "overwrite": True}
    wholes = []
    for seed in (0, 1):
        generate_tiny(tmp_path / str(seed), seed=seed, **options)
        wholes.append(contents(tmp_path / str(seed)))
    for step in count():
        folder = shutil.copytree(tmp_path / "0", tmp_path / f"step-{step}")
        with monkeypatch.context() as patch:
            watch(patch, Path, "replace", fail_at=step, error=error())
            try:
                generate_tiny(folder, seed=1, **options)
                break
            except error:
                assert validate(folder).ok or error is SystemExit
        generate_tiny(folder, seed=1, **options)
        assert contents(folder) == wholes[1]
    assert step > 10


def test_two_runs_cannot_write_one_folder(tiny, releases):
    with open_draft(tiny, "measured", None), pytest.raises(TempRelError, match="Another run is writing"):
        generate_tiny(tiny, seed=1, overwrite=True)
    assert contents(tiny) == contents(releases[0])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--preset", "smoek"], "Did you mean 'smoke'"),
        (["--set", "clues"], "KEY=VALUE"),
        (["--set", "clues=3", "--set", "clues=4"], "given twice"),
        (["--workers", "0"], "at least 1"),
    ],
)
def test_bad_options_get_a_short_error(cli, tmp_path, words, message):
    result = cli("generate", "--out", tmp_path, *words)
    assert result.exit_code == 1 and message in result.stderr and contents(tmp_path) == {}
