import pytest

from temprel.report.show.show import show

QUICK = ("--selector", "topk", "-k", 1)
MENTIONS = """row = {"localization_auc": 1}  # temprel-results, <meta name="generator" content="TempRel">\n"""


@pytest.mark.parametrize("option", ["--per-item", "--save", "--report"])
def test_earlier_output_is_replaced_but_a_file_that_mentions_its_mark_is_not(cli, items_file, tmp_path, option):
    path = tmp_path / "out"
    assert [cli("eval", items_file, *QUICK, option, path).exit_code for _ in range(2)] == [0, 0]
    path.write_text(MENTIONS)
    assert "not earlier output" in cli("eval", items_file, *QUICK, option, path).stderr
    assert path.read_text() == MENTIONS


def test_a_saved_json_board_is_not_per_item_output(cli, items_file, tmp_path):
    path = tmp_path / "board.json"
    path.write_text(cli("eval", items_file, *QUICK, "--json").stdout)
    assert "not earlier output" in cli("eval", items_file, *QUICK, "--per-item", path).stderr


def test_two_outputs_cannot_share_a_file(cli, items_file, tmp_path):
    path = tmp_path / "out"
    assert "two outputs" in cli("eval", items_file, "--per-item", path, "--save", path).stderr
    assert not path.exists()


@pytest.mark.parametrize("suffix", ["png", "svg", "pdf"])
def test_a_figure_replaces_an_earlier_one(items_file, tmp_path, suffix):
    path = tmp_path / f"item.{suffix}"
    show(items_file, "item-0", "topk", out=path)
    first = path.read_bytes()
    show(items_file, "item-1", "topk", out=path)
    assert path.read_bytes() != first
