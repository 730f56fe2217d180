import shutil
from pathlib import Path

import numpy as np
import pytest

from temprel import TempRelError
from temprel.eval.evaluate import evaluate
from temprel.splits.item import Span
from temprel.splits.manifest import read_manifest
from temprel.splits.measured import replace_measured
from temprel.splits.source import open_source
from temprel.splits.validation import validate
from tests.splits.folders import add_measured, contents, edit_manifest, random_curves, rewrite_first_item, write_jsonl


def test_smoke_is_intact(smoke, cli):
    result = cli("validate", smoke)
    assert result.exit_code == 0 and "is intact" in result.stdout


def test_every_damaged_file_is_named(tiny, cli):
    missing, flipped, *_ = read_manifest(tiny).videos()
    (tiny / missing).unlink()
    (tiny / flipped).write_bytes((tiny / flipped).read_bytes()[::-1])
    result = cli("validate", tiny)
    assert result.exit_code == 1
    assert f"{missing} is missing" in result.stdout and f"{flipped} has changed" in result.stdout


@pytest.mark.parametrize(
    ("tier", "changes", "message"),
    [
        ("signals", {"evidence": (Span(0, 5, 4),)}, "before it starts"),
        ("signals", {"evidence": (Span(0, 5.01, 5.1),)}, "holds no candidate"),
        ("signals", {"evidence": (Span(0, 5, 500),)}, "ends after the video"),
        ("signals", {"relevance": np.full(80, np.nan)}, "NaN"),
        ("signals", {"duration_s": 40.0}, "80 values for 40 s"),
        ("signals", {"answer": "E"}, "capital letter"),
        ("signals", {"id": None}, "breaks the item schema"),
        ("signals", {"regime": "dense"}, "regimes and inputs are"),
        ("videos", {"video_path": "videos/test/000/other.mp4"}, "not among the manifest's files"),
    ],
)
def test_faults_behind_true_hashes_are_found(tiny, tier, changes, message):
    rewrite_first_item(tiny, tier, **changes)
    assert message in "\n".join(validate(tiny).problems)


@pytest.mark.parametrize(("field", "message"), [("id", "appears twice"), ("video_id", "in the split test too")])
def test_a_leak_between_splits_is_found(tiny, field, message):
    rewrite_first_item(tiny, "signals", "validation", **{field: getattr(next(open_source(tiny).items()), field)})
    assert message in validate(tiny).problems[0]


def test_false_counts_are_found(tiny):
    edit_manifest(tiny, lambda manifest: manifest["tables"][0].update(items=3))
    assert not validate(tiny).ok


def test_jsonl_videos_must_be_present(tmp_path):
    path = write_jsonl(tmp_path / "items.jsonl", {"id": 1, "evidence": [], "video_path": "a.mp4"})
    assert "a.mp4 is missing" in validate(path).problems[0]
    (tmp_path / "a.mp4").touch()
    assert validate(path).ok


def test_measured_is_added_split_by_split_and_replaced(tiny, monkeypatch):
    monkeypatch.setattr("temprel.splits.measured._SHARD_BYTES", 1)
    before = open_source(tiny).provenance
    assert add_measured(tiny, splits=["test"]).splits("measured") == ("test",)
    assert validate(tiny).ok
    with pytest.raises(TempRelError, match="a tier has one scorer"):
        add_measured(tiny, "other", splits=["validation"])
    assert add_measured(tiny, splits=["validation"]).splits("measured") == ("test", "validation")
    with pytest.raises(TempRelError, match=r"measured, test: 2 items by toy(.|\n)*overwrite"):
        add_measured(tiny, "other")
    manifest = add_measured(tiny, "other", overwrite=True)
    source = open_source(tiny, tier="measured")
    assert (source.provenance.scorer, source.provenance.scorer_revision) == ("other", "r1")
    for stored, made in zip(source.items(), random_curves(open_source(tiny, tier="videos")), strict=True):
        np.testing.assert_equal((stored.relevance, stored.embeddings), (made.relevance, made.embeddings))
    assert validate(tiny).ok and open_source(tiny).provenance == before
    assert contents(tiny).keys() == {*manifest.files, "manifest.json"}


def test_failed_scoring_changes_nothing(tiny):
    add_measured(tiny)
    before = contents(tiny)

    def fail_late(source):
        yield from random_curves(source)
        if source.split == "validation":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        replace_measured(tiny, fail_late, scorer="other", scorer_revision=None, overwrite=True)
    assert contents(tiny) == before


def test_format_1_still_opens(tmp_path):
    """The fixture was written by the first release. Never regenerate it: a later format gets a fixture of its own."""
    folder = shutil.copytree(Path(__file__).parent / "format_1", tmp_path / "format_1")
    result = validate(folder)
    assert result.ok and result.items == 3
    for tier in ("signals", "videos", "measured"):
        assert evaluate(folder, "uniform", 2, tier=tier).row("oracle", 2).hit_rate == 1
