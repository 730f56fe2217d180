import json
import math
import os
import re
import shutil
import threading

import numpy as np
import pytest

from temprel.errors import TempRelError
from temprel.eval import dispatch
from temprel.eval.evaluate import evaluate
from temprel.eval.merge import merge
from temprel.eval.metrics import score_picks
from temprel.files import sha256_of
from temprel.measure.score import score
from temprel.selectors.selector import declare
from temprel.splits.source import open_source
from tests.eval.toy_items import toy_items, write_lines
from tests.scorers.toy import ColourScorer

QVHIGHLIGHTS_AT_4 = {
    "uniform": (0.6416, 0.7766, 0.5443, 0.2782, 0.6990),
    "topk": (0.8052, 0.9371, 0.6970, 0.7449, 0.8285),
    "aks": (0.8064, 0.9320, 0.6983, 0.4024, 0.8193),
    "crest": (0.8386, 0.9512, 0.7394, 0.4535, 0.8193),
}


def picks_of(board, selector, k):
    return [result.picks_s for result in board.per_item() if (result.selector, result.k) == (selector, k)]


def test_real_curves_give_the_reference_table(samples):
    board = evaluate(samples / "qvhighlights_curves.jsonl", ["topk", "aks", "crest"], k=4)
    for selector, expected in QVHIGHLIGHTS_AT_4.items():
        metrics = board.row(selector, 4).metrics
        names = ("hit_rate", "any_hit", "solved", "precision", "localization_ap")
        assert [metrics[name].mean for name in names] == pytest.approx(expected, abs=1e-4)


def test_each_result_is_that_of_its_picks(items_file):
    items = {item.id: item for item in open_source(items_file).items()}
    for result in evaluate(items_file, "crest", k=3, tolerance_s=1.5).per_item():
        expected = score_picks(
            result.picks_s, items[result.id].evidence, times_s=range(100), duration_s=100, tolerance_s=1.5
        )
        assert all(result.metrics[name] == (None if math.isnan(value) else value) for name, value in expected.items())


def test_workers_change_nothing(items_file):
    shift = 3
    selectors = ["random", lambda candidates, k: [candidates.relevance[:-shift].argmax() + shift]]
    one, two = (evaluate(items_file, selectors, k=4, workers=workers) for workers in (1, 2))
    assert one.rows == two.rows
    assert list(one.per_item()) == list(two.per_item())
    assert len({tuple(picks) for picks in picks_of(one, "random", 4)}) == 140


def test_a_cluster_changes_nothing(items_file):
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=2, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None
    ) as cluster:
        remote = evaluate(items_file, "random", k=4, scheduler=cluster.scheduler_address)
    assert remote.rows == evaluate(items_file, "random", k=4).rows


def test_the_size_of_a_job_decides_on_a_pool_for_all_its_items(items_file, monkeypatch):
    here, lock = os.getpid(), threading.Lock()

    def where(candidates, k):
        return [int(os.getpid() != here)]

    def locked(candidates, k):
        with lock:
            return where(candidates, k)

    monkeypatch.setattr("loky.cpu_count", lambda: 2)
    assert picks_of(evaluate(items_file, where, k=1), "where", 1) == [[0]] * 140
    monkeypatch.setattr(dispatch, "_POOL_WORTH_SELECTIONS", 140 * 3)
    assert picks_of(evaluate(items_file, where, k=1), "where", 1) == [[1]] * 140
    assert picks_of(evaluate(items_file, locked, k=1), "locked", 1) == [[0]] * 140


@pytest.mark.parametrize(
    ("pick", "complaint"),
    [
        (lambda candidates, k: range(k + 1), "3 picks"),
        (lambda candidates, k: [1, 1], "repeated"),
        (lambda candidates, k: [100], "out of range"),
        (lambda candidates, k: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_a_failing_selector_is_named_with_the_item(items_file, pick, complaint):
    with pytest.raises(TempRelError, match=rf"item-0.*<lambda>.*{complaint}"):
        evaluate(items_file, pick, k=2)


def test_by_default_all_that_can_be_fed_run_and_the_rest_are_explained(tmp_path, caplog):
    board = evaluate(write_lines(tmp_path / "items.jsonl", toy_items(4)))
    assert board.ks == (8, 32)
    assert {"crest", "aks", "uniform", "oracle"} <= set(board.selectors)
    assert "ears" not in board.selectors
    assert any("ears" in line and "has motion" in line for line in caplog.messages)


def test_sweeps_repeats_and_namesakes(items_file):
    selectors = ["nms:gap_s=1/9", "nms:gap_s=1", "uniform", "oracle", lambda c, k: [0], lambda c, k: [1]]
    board = evaluate(items_file, selectors, k=2, regimes="far")
    assert board.selectors == ("uniform", "nms:gap_s=1", "nms:gap_s=9", "<lambda>", "<lambda>#2", "oracle")
    assert (board.regimes, board.row("uniform", 2).n) == (("far",), 70)
    assert board.to_dict()["provenance"]["selectors"]["nms:gap_s=9"]["parameters"] == {"gap_s": 9}


def test_authors_selectors_are_marked_and_adaptive_ones_show_their_frames(items_file):
    @declare("relevance", ours=True)
    def frugal(candidates, k):
        return [0, 1]

    board = evaluate(items_file, frugal, k=8)
    assert board.row("frugal", 8).frames == 2
    assert re.search(r"hit rate +frames.*frugal\* +[\d.]+ ±[\d.]+ +2\.0 ", str(board), re.DOTALL)
    assert "* Designed by the benchmark's authors." in str(board)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"k": 0}, "at least 1"),
        ({"k": 10**6}, "limit"),
        ({"selectors": "crst"}, "Did you mean 'crest'"),
        ({"selectors": "ears"}, "has motion"),
        ({"tolerance_s": math.nan}, "tolerance is nan"),
        ({"regimes": "neer"}, "Did you mean 'near'"),
        ({"selectors": "crest", "baseline": "nobody"}, "baseline is none of"),
        ({"selectors": "crest", "metric": "solvd"}, "Did you mean 'solved'"),
        ({"predictions": {"item-1": [4.0]}}, "paths of files"),
        ({"max_scored": "0.1"}, "such as 10%"),
        ({"selectors": "crest", "scorer": "siglip"}, "no effect"),
        ({"selectors": "crest", "workers": 0}, "workers is 0"),
    ],
)
def test_bad_settings(items_file, options, complaint):
    with pytest.raises(TempRelError, match=complaint):
        evaluate(items_file, **options)


def test_signal_ap_is_about_the_curve_that_the_selector_reads(tmp_path):
    evidence = [{"clue": 0, "start_s": 0, "end_s": 1}]
    item = {
        "id": 1,
        "fps": 1,
        "evidence": evidence,
        "relevance": [0, 1, 2, 3],
        "motion": [2, 3, 0, 0],
        "audio": [1, 0, 0, 0],
    }
    board = evaluate(write_lines(tmp_path / "items.jsonl", [item]), ["topk", "motion", "ears"], k=1)
    assert [board.values(name, 1, "signal_ap")[0] for name in ("topk", "motion", "ears")] == [1 / 4, 1 / 2, 1]


def test_videos_and_their_measured_tier_agree(smoke, tmp_path):
    data = shutil.copytree(smoke, tmp_path / "data")
    settings = {"selectors": ["crest", "ears", "mmr"], "k": 4, "regimes": "hierarchical"}
    from_videos = evaluate(data, tier="videos", scorer=ColourScorer(), **settings)
    score(data, scorer=ColourScorer(), splits=["test"], workers=1)
    stored = evaluate(data, tier="measured", **settings)
    assert from_videos.provenance.scorer == stored.provenance.scorer == "colours"
    for selector in ("uniform", "crest", "ears", "oracle"):
        assert picks_of(stored, selector, 4) == picks_of(from_videos, selector, 4)


def test_a_large_budget_on_a_short_clip_leaves_other_budgets_alone(smoke):
    alone, beside = (evaluate(smoke, "audio", k, tier="videos", regimes="extended") for k in (4, [4, 100]))
    assert picks_of(alone, "audio", 4) == picks_of(beside, "audio", 4)
    assert beside.row("audio", 100).frames == 100


def test_stored_curves_are_kept_when_another_selector_measures_the_video(smoke, tmp_path):
    video = smoke / next(open_source(smoke, tier="videos").items()).video_path
    item = {"id": "a", "evidence": [], "fps": 1, "relevance": [0, 0, 9, 0], "video_path": str(video)}
    board = evaluate(write_lines(tmp_path / "items.jsonl", [item]), ["topk", "audio"], k=[1, 6])
    assert picks_of(board, "topk", 1) == [[2]]
    assert (board.row("topk", 6).frames, board.row("audio", 6).frames) == (4, 6)
    assert board.row("topk", 1).hit_rate is None


@pytest.mark.models
def test_real_siglip_finds_evidence_in_a_generated_video(smoke):
    board = evaluate(smoke, "topk", k=2, tier="videos", regimes="extended")
    assert board.provenance.scorer == "google/siglip-base-patch16-224"
    # By chance, AP is the share of the video that the evidence covers. Indirect wording is meant to defeat SigLIP.
    direct = board.to_pandas(per_item=True).query("name == 'topk' and wording == 'direct'")
    assert direct.signal_ap.mean() > 2 * direct.coverage.mean()


def test_command_prints_json_and_writes_per_item(cli, smoke, tmp_path):
    result = cli("eval", smoke, "--selector", "crest", "--json", "--per-item", tmp_path / "items.jsonl")
    document = json.loads(result.stdout)
    row = next(row for row in document["rows"] if (row["selector"], row["k"], row["regime"]) == ("crest", 8, "all"))
    lines = [json.loads(line) for line in (tmp_path / "items.jsonl").read_text().splitlines()]
    own = [line["hit_rate"] for line in lines if (line["selector"], line["k"]) == ("crest", 8)]
    assert row["n"] == len(own)
    assert row["hit_rate"] == pytest.approx(np.mean([value for value in own if value is not None]))
    assert row["hit_rate_ci"][0] < row["hit_rate"] < row["hit_rate_ci"][1]
    assert (document["provenance"]["tier"], document["provenance"]["split"]) == ("signals", "test")


@pytest.mark.parametrize("option", ["--per-item", "--save", "--report"])
def test_command_replaces_its_own_output_and_nothing_else(cli, tmp_path, option):
    data = write_lines(tmp_path / "items", toy_items(4))
    before = data.read_bytes()
    arguments = ("eval", data, "--selector", "topk", "-k", 2, option)
    assert "not an earlier" in cli(*arguments, data).stderr
    assert data.read_bytes() == before
    assert [cli(*arguments, tmp_path / "out").exit_code for _ in range(2)] == [0, 0]


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (("--report", "k.pdf"), "End the name in .html"),
        (("--plot", "k.html"), "End the name in .pdf"),
        (("--per-item", "out", "--save", "out"), "two outputs"),
        (("--columns", "hit_rate,solvd"), "Did you mean 'solved'"),
        (("--against", "scored"), "Add --plot"),
    ],
)
def test_command_refuses_bad_output_options_before_any_work(cli, items_file, tmp_path, monkeypatch, options, complaint):
    monkeypatch.chdir(tmp_path)
    result = cli("eval", items_file, "--selector", "never.py:run", *options)
    assert complaint in result.stderr
    assert not list(tmp_path.iterdir())


def test_no_output_holds_a_local_path(cli, items_file, tmp_path):
    folder = tmp_path / "private"
    folder.mkdir()
    (folder / "my.py").write_text(f"def pick(candidates, k, weights={str(folder / 'w.pt')!r}):\n    return range(k)\n")
    spec = f"{folder / 'my.py'}:pick"
    picks = write_lines(folder / "p.jsonl", [{"id": "item-0", "selector": f"{folder}/old.py:f", "picks_s": [1]}])
    files = {option: tmp_path / option.strip("-") for option in ("--per-item", "--save", "--report")}
    arguments = ("--selector", spec, "--baseline", spec, "--predictions", picks, "-k", 2, "--json")
    texts = [cli("eval", items_file, *arguments, *(part for pair in files.items() for part in pair)).stdout]
    board = merge(files["--save"])
    texts += [files["--per-item"].read_text(), files["--report"].read_text(), repr(board.runs), board.caption()]
    assert all("my.py:pick" in text and "private" not in text for text in texts)
    assert board.row(spec, 2).name == "my.py:pick"
    assert json.loads(texts[0])["provenance"]["selectors"]["my.py:pick"]["source_sha256"] == sha256_of(folder / "my.py")


def test_data_that_is_replaced_during_the_run_gives_no_result(tiny, releases):
    def replacing(candidates, k):
        shutil.copytree(releases[1], tiny, dirs_exist_ok=True)
        return [0]

    with pytest.raises(TempRelError, match="was replaced"):
        evaluate(tiny, replacing, k=1)


def test_items_in_memory_and_named_rows(board):
    named = evaluate(toy_items(140), {"Ours": "crest", "First": lambda candidates, k: [0]}, k=2, baseline="crest")
    assert (named.selectors, named.baseline) == (("uniform", "Ours", "First", "oracle"), "Ours")
    assert named.row("Ours", 2).metrics == board.row("crest", 2).metrics


def test_command_refuses_a_mistyped_factor_before_any_work(cli, items_file, tmp_path):
    result = cli("eval", items_file, "--by", "lowd", "--save", tmp_path / "saved")
    assert "Did you mean 'loud'" in result.stderr
    assert not (tmp_path / "saved").exists()
