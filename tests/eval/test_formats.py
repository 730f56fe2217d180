import csv
import io
import json

import pytest

from temprel.eval.evaluate import evaluate
from temprel.eval.formats import format_board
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
    assert "hit rate by regime" in lines[2] and "localization AP" in lines[2]
    assert lines[3].count("hier") == 2
    assert sum("crest" in line for line in lines) == 1


def test_long_names_and_many_regimes_still_fit(odd_board):
    text = format_board(odd_board, by=["gap_s", "regime"], frames_for=0.5)
    assert max(map(len, text.splitlines())) <= 80
    assert all(f"regime {at}" in text for at in range(9))
    assert "\x1b" not in text


def test_csv_holds_the_json_figures(board):
    rows = json.loads(format_board(board, "json"))["rows"]
    records = list(csv.DictReader(io.StringIO(format_board(board, "csv", by=["loud"]))))
    assert [float(record["hit_rate_low"]) for record in records[: len(rows)]] == [row["hit_rate_ci"][0] for row in rows]
    assert {record["level"] for record in records[len(rows) :]} == {"true", "false"}
    assert any(record["difference"].startswith("-") for record in records)


def test_markdown_and_latex_show_the_same_figures(board):
    figure = f"{board.row('crest', 2).hit_rate:.3f}"
    assert f"| crest | {figure} |" in format_board(board, "markdown")
    assert f"& crest & {figure} &" in format_board(board, "latex")


def test_names_stay_text(odd_board):
    selectors = {record["selector"] for record in csv.DictReader(io.StringIO(format_board(odd_board, "csv")))}
    assert "'=1+1 | <b>50%</b> \\input{x} [31m" in selectors
    assert r"=1+1 \| \<b\>50%\</b\> \\input{x}" in format_board(odd_board, "markdown")
    assert r"50\%\textless{}/b\textgreater{} \textbackslash{}input\{x\}" in format_board(odd_board, "latex")
