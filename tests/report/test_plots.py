import re

import matplotlib as mpl
import pytest
from PIL import Image

from temprel import TempRelError
from temprel.eval.evaluate import evaluate
from temprel.report.colours import selector_looks
from temprel.report.plots import COLUMN_IN, plot
from tests.eval.toy_items import toy_items, write_lines


def lines(axes):
    return {line.get_label(): line for line in axes.lines}


def test_lines_and_bands_are_the_leaderboards_figures(board):
    (axes,) = plot(board, selectors="crest", regimes="far").axes
    line = lines(axes)["crest"]
    assert dict(zip(*line.get_data(), strict=True)) == pytest.approx(board.hit_rate_by_k("far")["crest"])
    estimate = board.row("crest", 8, "far").metrics["hit_rate"]
    band = [y for x, y in axes.collections[0].get_paths()[0].vertices if x == 8]
    assert (min(band), max(band)) == pytest.approx((estimate.low, estimate.high))
    assert line.get_color() == selector_looks(board.selectors)["crest"].colour and axes.get_title() == "far"


def test_a_numeric_factor_has_numeric_positions_and_a_panel_for_each_budget(board):
    panels = plot(board, "gap_s", metric="precision").axes
    assert [axes.get_title() for axes in panels] == ["K = 2", "K = 8"]
    assert (panels[1].get_xlabel(), panels[1].get_ylabel()) == ("Gap (s)", "Precision")
    x, y = lines(panels[1])["topk"].get_data()
    assert x.tolist() == pytest.approx([20.25 + 42 * level for level in range(5)])
    rows = [row for row in board.by("gap_s") if (row.name, row.k) == ("topk", 8)]
    assert y.tolist() == pytest.approx([row.metrics["precision"].mean for row in rows])


def test_levels_that_are_text_are_not_joined(board):
    (axes,) = plot(board, "regime", k=8).axes
    assert [text.get_text() for text in axes.get_xticklabels()] == list(board.regimes)
    assert lines(axes)["crest"].get_linestyle() == "None"


def test_frames_scored(items_file):
    board = evaluate(items_file, "topk", 4, max_scored=["10%", "50%", "100%"], workers=1)
    (axes,) = plot(board, "scored").axes
    assert lines(axes)["topk"].get_xdata().tolist() == pytest.approx([0.1, 0.5, 1])
    assert set(lines(axes)["uniform"].get_ydata()) == {board.row("uniform", 4).hit_rate}
    assert 0.05 < axes.get_xlim()[0] < 0.1 and axes.get_ylim()[0] < board.row("uniform", 4).hit_rate
    with pytest.raises(TempRelError, match="scores a frame"):
        plot(board, "scored", selectors="uniform")


def test_files_have_a_columns_width_and_no_type_3_fonts(cli, board, tmp_path):
    before = dict(mpl.rcParams)
    board.save(tmp_path / "board.parquet")
    for name in ("a.pdf", "a.svg", "a.png", "a.pdf"):
        assert cli("merge", tmp_path / "board.parquet", "--plot", tmp_path / name).exit_code == 0
    plot(board).savefig(tmp_path / "own.pdf")
    for name in ("a.pdf", "own.pdf"):
        content = (tmp_path / name).read_bytes()
        assert b"/FontFile2" in content and b"/Type3" not in content
        assert float(re.search(rb"/MediaBox \[ 0 0 (\S+)", content)[1]) == 72 * COLUMN_IN
    assert Image.open(tmp_path / "a.png").width == 975 and "<svg" in (tmp_path / "a.svg").read_text()
    assert dict(mpl.rcParams) == before
    with pytest.raises(TempRelError, match=r"own\.pdf exists"):
        plot(board, out=tmp_path / "own.pdf")


def test_many_long_names_fit_and_stay_apart(tmp_path):
    names = {
        f"_variant {gap} of a $\\long$ name" + " and longer" * (gap % 5): f"nms:gap_s={gap}" for gap in range(1, 21)
    }
    picks = write_lines(tmp_path / "theirs.jsonl", [{"id": "item-0", "picks_s": [1, 2]}])
    figure = plot(evaluate(toy_items(6), names, [2, 4], predictions=picks, workers=1))
    figure.savefig(tmp_path / "a.png")
    (legend,) = figure.legends
    texts = [text.get_text().replace("\n", " ") for text in legend.get_texts()]
    assert {*names, "theirs (5 items missing)"} <= set(texts)
    box, panel = legend.get_window_extent(), figure.axes[0].get_window_extent()
    assert (
        0 <= box.x0 < box.x1 <= figure.bbox.x1 and 0 <= box.y0 < box.y1 < panel.y0 and panel.height > 1.5 * figure.dpi
    )
    looks = [(line.get_color(), line.get_marker(), line.get_linestyle()) for line in figure.axes[0].lines]
    assert len(set(looks)) == len(looks)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"against": "score"}, "Did you mean 'scored'"),
        ({"selectors": ["crst"]}, "Did you mean 'crest'"),
        ({"k": 7}, "Unknown K"),
        ({"out": "a.jpg"}, "End its name in .pdf"),
        ({"width_in": 800}, "in inches"),
    ],
)
def test_bad_arguments_get_a_remedy(board, options, message):
    with pytest.raises(TempRelError, match=message):
        plot(board, **options)


def test_at_a_single_budget_the_selectors_stand_side_by_side(board):
    (axes,) = plot(board, k=8).axes
    positions = [line.get_xdata()[0] for line in axes.lines]
    assert len(set(positions)) == len(board.selectors) and [tick.get_text() for tick in axes.get_xticklabels()] == ["8"]


def test_one_selectors_caps_differ_where_only_markers_are_drawn(items_file):
    (axes,) = plot(evaluate(items_file, "crest", 8, max_scored="10%/25%/100%"), "regime").axes
    capped = [line for name, line in lines(axes).items() if name.startswith("crest")]
    assert (len({line.get_color() for line in capped}), len({line.get_marker() for line in capped})) == (1, 3)
