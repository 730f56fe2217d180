import csv
import io
import json
from xml.etree import ElementTree

import pytest

from temprel.eval.evaluate import evaluate
from temprel.eval.formats import format_board
from temprel.splits.source import open_source
from temprel.version import __version__
from tests.eval.toy_items import toy_items, write_lines

ODD_NAME = "=1+1 | <b>50%</b> \\input{x}\x1b[31m"


@pytest.fixture(scope="module")
def odd_board(tmp_path_factory):
    folder = tmp_path_factory.mktemp("odd")
    items = [{**item, "regime": f"a rather long regime {at % 9}"} for at, item in enumerate(toy_items(18))]
    names = (ODD_NAME, "long_" * 30)
    picks = write_lines(folder / "p.jsonl", [{"id": "item-0", "selector": name, "picks_s": [1]} for name in names])
    return evaluate(write_lines(folder / "items.jsonl", items), predictions=picks, baseline="uniform")


def test_the_default_table_shows_every_regime_on_one_line(smoke):
    lines = str(evaluate(smoke, ["crest", "ecoframe-lite"], k=8)).splitlines()
    assert max(map(len, lines)) <= 80
    assert "tolerance 0 s" in lines[0]
    assert "hit rate by regime" in lines[3]
    assert set(lines[4].split()) >= {"scored", *open_source(smoke).regimes}
    assert sum("crest" in line for line in lines) == 1


def test_long_names_and_many_regimes_still_fit(odd_board):
    text = format_board(odd_board, by=["gap_s", "regime"], frames_for=0.5)
    assert max(map(len, text.splitlines())) <= 80
    assert all(str(at) in text.split() for at in range(9))
    assert "\x1b" not in text


def test_csv_holds_the_json_figures(board):
    rows = json.loads(format_board(board, "json"))["rows"]
    records = list(csv.DictReader(io.StringIO(format_board(board, "csv", by=["loud"]))))
    assert [float(record["hit_rate_low"]) for record in records[: len(rows)]] == [row["hit_rate_ci"][0] for row in rows]
    assert {record["level"] for record in records[len(rows) :]} == {"true", "false"}
    assert any(record["difference"].startswith("-") for record in records)


def test_a_paper_gets_one_table_for_all_budgets_with_the_best_in_bold(board):
    latex, markdown = (format_board(board, format, columns="solved,near") for format in ("latex", "markdown"))
    assert latex.count(r"\begin{tabular}") == 1
    header, _, *lines = (line.strip("| ").split(" | ") for line in markdown.splitlines() if line.startswith("|"))
    assert header[:3] == ["selector", "K = 2: solved", "K = 2, hit rate by regime: near"]
    for column, k in ((1, 2), (3, 8)):
        solved = {name: board.row(name, k).metrics["solved"].mean for name in board.selectors}
        best = max(value for name, value in solved.items() if name != "oracle")
        expected = {name: f"**{value:.3f}**" if value == best else f"{value:.3f}" for name, value in solved.items()}
        assert {line[0]: line[column] for line in lines} == expected
        assert rf"\textbf{{{best:.3f}}}" in latex


def test_a_breakdown_stacks_the_budgets_and_has_a_best_in_each(board):
    lines = format_board(board, "markdown", by="loud").partition("Hit rate by loud")[2].splitlines()
    for k in (2, 8):
        cells = [line.split(" | ")[2] for line in lines if line.startswith(f"| {k} |")]
        best = max(row.hit_rate for row in board.by("loud") if (row.k, row.regime) == (k, "false") and row.rank)
        assert len(cells) == len(board.selectors)
        assert {cell[:6] for cell in cells if cell.startswith("**")} == {f"**{best:.2f}"}


def test_a_caption_says_how_to_reproduce_the_table(smoke):
    board = evaluate(smoke, "Ours=nms:gap_s=3", k=4, regimes=["dense", "sparse"], tolerance_s=0.5)
    facts = [f"TempRel {__version__}", board.provenance.digest[:8], "temprel generate --preset smoke", "dense, sparse"]
    facts += ["simulated", "Tolerance 0.5 s", "Ours: nms:gap_s=3"]
    assert [fact for fact in facts if fact not in format_board(board, "markdown")] == []


def test_a_notebook_shows_a_table(odd_board):
    page = ElementTree.fromstring(f"<div>{odd_board._repr_html_()}</div>")
    assert "=1+1 | <b>50%</b> \\input{x} [31m" in [cell.text for cell in page.iter("td")]


def test_names_stay_text(odd_board):
    selectors = {record["selector"] for record in csv.DictReader(io.StringIO(format_board(odd_board, "csv")))}
    assert "'=1+1 | <b>50%</b> \\input{x} [31m" in selectors
    assert r"=1+1 \| \<b\>50%\</b\> \\input{x}" in format_board(odd_board, "markdown")
    assert r"50\%\textless{}/b\textgreater{} \textbackslash{}input\{x\}" in format_board(odd_board, "latex")
