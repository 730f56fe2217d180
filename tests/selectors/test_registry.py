"""SPECs, sweeps and users' own selectors."""

import functools
import json
import re
import sys
from pathlib import Path

import numpy as np
import pytest

from temprel.errors import TempRelError
from temprel.parallel import run_tasks
from temprel.selectors.candidates import Candidates
from temprel.selectors.registry import registered, resolve, resolve_sweep, select

CANDIDATES = Candidates(fps=1, relevance=np.arange(10))
SOURCE = """
from __future__ import annotations
import dataclasses, threading
from temprel.selectors.selector import declare

LOCK = threading.Lock()

@dataclasses.dataclass
class Window:
    start: int

@declare("relevance")
def pick(candidates, k, *, start: int = 0, note=""):
    "Consecutive frames."
    print("chatter")
    with LOCK:
        return range(Window(start).start, start + k)

def broken(candidates, k):
    return 1 / 0
"""


@pytest.fixture
def mine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "my_picks.py").write_text(SOURCE, encoding="utf-8-sig", newline="\r\n")
    yield tmp_path
    sys.modules.pop("my_picks", None)


def test_parameters_are_typed_and_defaults_filled():
    selector = resolve("crest:decay=False, rho=1")
    assert (selector.spec, selector.name) == ("crest:decay=False, rho=1", "crest")
    assert selector.parameters == {"rho": 1.0, "curvature": True, "decay": False}


def test_a_sweep_is_the_product_of_its_alternatives():
    sweep = resolve_sweep("ears:alpha=0/2,gap_s=0.5/1")
    assert [(s.parameters["alpha"], s.parameters["gap_s"]) for s in sweep] == [(0, 0.5), (0, 1), (2, 0.5), (2, 1)]
    assert all(resolve(selector.spec).parameters == selector.parameters for selector in sweep)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("crset", "Did you mean 'crest'"),
        ("CREST", "Did you mean 'crest'"),
        ("steps", "Unknown selector"),
        ("nms:gap=2", "Did you mean 'gap_s'"),
        ("nms:gap_s=-1", "from 0"),
        ("nms:gap_s=nan", "must be a number"),
        ("nms:gap_s=2,5", "slashes"),
        ("nms:gap_s=2/5", "sweep of 2"),
        ("nms:gap_s=2,gap_s=3", "twice"),
        ("nms:gap_s", "needs a value"),
        ("aks:max_depth=2.5", "whole number"),
        ("crest:decay=maybe", "true or false"),
        ("ears:flow=tvl1", "farneback, dis"),
        ("topk:x=1", "no parameters"),
        ("crest,aks", "one per selector"),
        ("oracle", "reads the evidence"),
        ("ears", "reads motion"),
        ("absent.py:pick", "no such file"),
        ("my_picks.py", "name the function"),
        ("my_picks.py:pik", "Did you mean 'pick'"),
        ("my_picks.py:broken", r"ZeroDivisionError.*my_picks.py, line \d+"),
        ("no_such_module:pick", "No module named"),
        (3, "a name or a function"),
        (lambda candidates: [], "called as function"),
        (lambda candidates, k: [0, 1, 2], "3 picks for K = 2"),
        (lambda candidates, k: [1, 1], "repeated index 1"),
        (lambda candidates, k: [-1], "index -1"),
        (lambda candidates, k: [10], "index 10"),
        (lambda candidates, k: [0.5], "integer indices"),
        (lambda candidates, k: candidates.relevance > 8, "integer indices"),
        (lambda candidates, k: ([0, 1], {"note": 1}), r": it returned several things \(list, dict\)"),
        (lambda candidates, k: candidates.score([1]), '@declare\\("scores"'),
        (lambda candidates, k: None, "returned None"),
        (lambda candidates, k: candidates.motion.argsort(), "were None.*: motion"),
        (lambda candidates, k: candidates.relevance.sort(), "read-only"),
        (lambda candidates, k: sys.exit(), "SystemExit"),
    ],
)
def test_mistakes_get_a_short_message(mine, spec, message):
    with pytest.raises(TempRelError, match=message) as caught:
        select(CANDIDATES, 2, spec)
    assert str(caught.value).count("\n") <= 1


@pytest.mark.parametrize("k", [0, -1, 2.5, True, "8", 5000])
def test_bad_budgets_are_refused(k):
    with pytest.raises(TempRelError, match="K is"):
        select(CANDIDATES, k)


def test_a_function_may_return_any_collection_in_any_order():
    def backwards(candidates, k, step=1):
        return (9 - step * i for i in range(k))

    assert select(CANDIDATES, 2, backwards).tolist() == [8, 9]
    partial = resolve(functools.partial(backwards, step=3))
    assert (partial.spec, partial(CANDIDATES, 2).tolist()) == ("backwards:step=3", [6, 9])


@pytest.mark.parametrize("target", ["my_picks.py:pick", "my_picks:pick"])
def test_a_users_selector_takes_parameters_and_prints_aside(mine, capsys, target):
    selector = resolve(f"{target}:start=3,note='a/b,c'")
    assert selector(CANDIDATES, 2).tolist() == [3, 4]
    assert (selector.reads, selector.summary) == ({"relevance"}, "Consecutive frames.")
    assert selector.parameters == {"start": 3, "note": "a/b,c"}
    assert capsys.readouterr() == ("", "chatter\n")


def test_selectors_reach_worker_processes(mine):
    offset = 7
    specs = ["my_picks.py:pick:start=1", "my_picks:pick:start=2", lambda candidates, k: [offset], "topk"]
    results = run_tasks(lambda selector: selector(CANDIDATES, 1).tolist(), [*map(resolve, specs)], workers=2)
    assert list(results) == [[1], [2], [7], [9]]


def test_entry_points_register_and_a_broken_one_is_left_out(mine, caplog):
    info = mine / "plug-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: plug\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[temprel.selectors]\nrun = my_picks:pick\nlost = my_picks:gone\n")
    sys.path.append(str(mine))
    assert select(CANDIDATES, 1, "run:start=4").tolist() == [4]
    assert {"run", "lost"} & {selector.name for selector in registered()} == {"run"}
    assert "'lost'" in caplog.text


def test_the_manual_names_every_built_in_and_its_example_runs(tmp_path):
    manual = (Path(__file__).parents[2] / "docs/selectors.md").read_text(encoding="utf-8")
    assert [selector.name for selector in registered() if f"`{selector.name}`" not in manual] == []
    (tmp_path / "my.py").write_text(re.search(r"```python\n(# my.py.*?)```", manual, re.DOTALL)[1])
    assert select(CANDIDATES, 2, f"{tmp_path}/my.py:pick").tolist() == [4, 9]


def test_list_shows_every_topic(cli):
    listing = json.loads(cli("list", "--json").stdout)
    assert {row["name"]: row for row in listing["selectors"]}["nms"]["parameters"] == {"gap_s": 5}
    text = cli("list").stdout
    assert all(word in text for word in ("gap_s=5", "siglip", "hierarchical", "smoke", "clutter"))
    assert "gap_s" not in cli("list", "presets").stdout


@pytest.mark.parametrize("helper", ["helpers.py", "helpers/__init__.py", "helpers/choice.py"])
@pytest.mark.parametrize("indent", ["", "    "], ids=["at the top", "when called"])
def test_each_file_imports_its_own_neighbours(tmp_path, helper, indent):
    line = f"{indent}from {'helpers.choice' if 'choice' in helper else 'helpers'} import CHOICE\n"
    head = "def pick(candidates, k):\n"
    for choice in "12":
        (tmp_path / choice / helper).parent.mkdir(parents=True)
        (tmp_path / choice / helper).write_text(f"CHOICE = {choice}")
        (tmp_path / choice / "my.py").write_text((head + line if indent else line + head) + "    return [CHOICE]")
    selectors = [resolve(f"{tmp_path / choice / 'my.py'}:pick") for choice in "12"]
    assert [selector(CANDIDATES, 1).tolist() for selector in selectors * 2] == [[1], [2], [1], [2]]
    assert "helpers" not in sys.modules


def test_neighbours_win_over_the_working_folder_and_over_another_files_path(mine):
    sources = {
        ".": "import helpers",
        "inserting": "import os, sys; sys.path.insert(0, os.path.dirname(__file__) + '/lib'); import helpers",
        "plain": "import helpers",
    }
    for choice, (folder, line) in enumerate(sources.items()):
        (home := mine / folder / ("lib" if "lib" in line else "")).mkdir(parents=True, exist_ok=True)
        (home / "helpers.py").write_text(f"CHOICE = {choice}")
        (mine / folder / "method.py").write_text(
            f"{line}\ndef pick(candidates, k):\n    import helpers\n    yield helpers.CHOICE"
        )
    try:
        selectors = [resolve(spec) for spec in ("inserting/method.py:pick", "method:pick", "plain/method.py:pick")]
        assert [selector(CANDIDATES, 1).tolist() for selector in selectors * 2] == [[1], [0], [2]] * 2
    finally:
        del sys.modules["helpers"], sys.modules["method"]
