import json
import shutil
from dataclasses import asdict, replace

import numpy as np
import pytest

import temprel
from temprel.auditing.checks import Sample, judge
from temprel.eval.metrics import Evidence
from temprel.files import sha256_of
from temprel.splits.item import Span
from tests.generators.plans import signals


@pytest.fixture(scope="module")
def items():
    return signals("extended", 160, duration_s=200)


def failures(items, tmp_path):
    lines = [json.dumps(asdict(item), default=np.ndarray.tolist) for item in items]
    (tmp_path / "items.jsonl").write_text("\n".join(lines))
    return {check.name for check in temprel.audit(tmp_path / "items.jsonl").checks if check.verdict == "fail"}


def labels(item):
    return Evidence.of(item.evidence).labels(np.arange(len(item.motion), dtype=float))


def with_answer(item, text):
    options = [text if option == item.answer_text else option for option in item.options]
    return replace(item, options=tuple(options), answer_text=text)


def answer_first(item):
    return replace(item, options=tuple(sorted(item.options, key=item.answer_text.__ne__)), answer="A")


def answer_central(item):
    wrong = iter(["x b c", "a x c", "a b x"])
    options = tuple("a b c" if option == item.answer_text else next(wrong) for option in item.options)
    return replace(item, options=options, answer_text="a b c")


def evidence_at_cuts(item):
    cuts_s = [shot["start_frame"] / 8 for shot in json.loads(item.plan)["shots"][1:6]]
    return replace(item, evidence=tuple(Span(clue, max(0, at - 0.5), at + 0.5) for clue, at in enumerate(cuts_s)))


def only_clues_score(item):
    relevance = np.zeros(len(item.motion))
    relevance[[int(np.ceil(span.start_s)) for span in item.evidence]] = 1
    return replace(item, relevance=relevance)


def only_the_asked_stay(item):
    plan, start_s, end_s = json.loads(item.plan), item.evidence[0].start_s, item.evidence[-1].end_s
    actors = [actor for actor in plan["actors"] if start_s <= actor["start_frame"] / 8 < end_s]
    return replace(item, plan=json.dumps(plan | {"actors": actors}))


def answer_shared(item):
    return with_answer(item, item.video_id)


LEAKS = {
    "blind: most like a sibling's": answer_shared,
    "blind: always A": answer_first,
    "blind: longest option": lambda item: with_answer(item, item.answer_text + " and nothing else at all"),
    "blind: most frequent words": lambda item: with_answer(item, "surely"),
    "blind: most like the others": answer_central,
    "AUC of motion": lambda item: replace(item, motion=item.motion + labels(item)),
    "AUC of audio": lambda item: replace(item, audio=item.audio * (1 - 0.5 * labels(item))),
    "AUC of change": lambda item: replace(item, change=item.change + labels(item)),
    "AUC of nearness to a cut": evidence_at_cuts,
    "gain of a tracker, K = 8": only_the_asked_stay,
    "evidence in fifth 3": lambda item: replace(item, evidence=(Span(0, 90, 110),)),
    "solved of topk, K = 8": only_clues_score,
    "hit_rate of crest, K = 8": lambda item: replace(item, evidence=(Span(0, 0, 190),)),
    "unsolved by oracle, K = 8": lambda item: replace(item, evidence=(*item.evidence, Span(9, 0.2, 0.4))),
}


@pytest.mark.parametrize("check", LEAKS)
def test_a_planted_leak_fails_its_check(items, tmp_path, check):
    assert check in failures(map(LEAKS[check], items), tmp_path)


@pytest.mark.parametrize("seed", [0, 1])
def test_fair_data_passes(cli, tmp_path, seed):
    temprel.generate(tmp_path / "d", seed=seed, tiers=["signals"], splits=["test"], items=80, workers=1)
    result = cli("audit", tmp_path / "d")
    assert result.exit_code == 0, result.output
    assert " 0 fail" in result.stdout
    assert max(map(len, result.stdout.splitlines())) <= 80


@pytest.mark.parametrize("tier", ["signals", "videos"])
def test_a_small_sample_is_inconclusive(cli, smoke, tier):
    report = json.loads(cli("audit", smoke, "--tier", tier, "--json").stdout)
    assert report["ok"]
    assert {check["verdict"] for check in report["checks"] if check["band"]} == {"inconclusive"}


def test_a_plan_in_two_splits_fails(cli, smoke, tmp_path):
    folder = shutil.copytree(smoke, tmp_path / "data")
    manifest = json.loads((folder / "manifest.json").read_text())
    tables = {table["split"]: table for table in manifest["tables"] if table["tier"] == "signals"}
    copy = tables["validation"]["paths"][0]
    shutil.copy(folder / tables["test"]["paths"][0], folder / copy)
    manifest["files"][copy] = {"sha256": sha256_of(folder / copy), "size_bytes": (folder / copy).stat().st_size}
    (folder / "manifest.json").write_text(json.dumps(manifest))
    result = cli("audit", folder)
    assert result.exit_code == 1
    assert "Failed: plans in two splits, such as" in result.stdout


@pytest.mark.parametrize(
    ("mean", "spread", "videos", "verdict"),
    [(0.5, 0.1, 400, "pass"), (0.6, 0.1, 400, "fail"), (0.56, 0.3, 400, "inconclusive"), (0.9, 0, 10, "inconclusive")],
)
def test_a_check_fails_only_when_its_whole_interval_is_outside_the_band(mean, spread, videos, verdict):
    values = mean + spread * np.resize([-1, 1], videos)
    assert judge(Sample("x", "all", values, np.arange(videos), (0.45, 0.55)), 0.999).verdict == verdict
