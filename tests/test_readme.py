import re
import shlex
import shutil
from pathlib import Path

import pytest

from temprel.splits.source import open_source

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "README.md").read_text(), re.S)


def commands(needing_a_model):
    lines = [line for block in blocks("sh") for line in block.splitlines() if line.startswith("temprel ")]
    return [shlex.split(line, comments=True)[1:] for line in lines if ("--query" in line) == needing_a_model]


@pytest.fixture
def workplace(smoke, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(smoke / next(open_source(smoke, tier="videos").items()).video_path, "talk.mp4")


def test_the_commands_and_the_python_run_at_smoke_size(cli, workplace, capsys):
    assert {"generate", "eval", "select"} <= {words[0] for words in commands(False)}
    for words in commands(False):
        result = cli(*words, *(["--preset", "smoke"] if words[0] == "generate" else []))
        assert result.exit_code == 0, (words, result.output)
        assert result.stdout
    for block in blocks("python"):
        exec(block, {})
    assert "hit rate" in capsys.readouterr().out


@pytest.mark.models
def test_the_query_command_runs(cli, workplace):
    (words,) = commands(True)
    assert cli(*words, "--fps", 0.1).exit_code == 0
    assert len(list(Path("picks").glob("*/frame-*.png"))) == 4


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)(?:#([^)]*))?\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
            assert anchor in {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}
