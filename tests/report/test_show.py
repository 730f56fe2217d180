import numpy as np
import pytest
from PIL import Image

from temprel import TempRelError
from temprel.eval.evaluate import evaluate
from temprel.generators.item_frames import pictures_at
from temprel.media.decode import frames_at, probe
from temprel.report.colours import selector_looks
from temprel.report.show import reel
from temprel.report.show.show import show
from temprel.report.show.view import view_item
from temprel.splits.source import find_item, open_source
from tests.eval.toy_items import toy_items, write_lines
from tests.splits.folders import write_jsonl


@pytest.fixture(scope="module")
def video_id(smoke):
    return next(open_source(smoke, tier="videos").items(["hierarchical"])).id


def test_it_shows_the_picks_that_eval_scored(board, items_file):
    view = view_item(items_file, "item-5", ["random", "crest", "oracle"], k=8)
    scored = {result.selector: result for result in board.per_item() if (result.id, result.k) == ("item-5", 8)}
    assert len(view.lanes) == 3
    for lane in view.lanes:
        assert lane.picks_s.tolist() == scored[lane.selector].picks_s
        assert lane.in_clue.any(axis=0).mean() == scored[lane.selector].metrics["hit_rate"]


def test_frames_drawn_from_a_plan_are_those_of_the_video(smoke, video_id, tmp_path):
    source, item = find_item(smoke, video_id, "videos")
    decoded, drawn = (np.asarray(pictures_at(item, root, [7.0], 90)[7.0], float) for root in (source.root, tmp_path))
    assert 0 < np.abs(decoded - drawn).mean() < 3


def test_the_figure_has_a_frame_for_each_pick(smoke, tmp_path):
    item_id = evaluate(smoke, "uniform", k=1).ids("sparse")[0]
    figure = show(smoke, item_id, k=2, out=tmp_path / "item.png")
    assert sum(len(axes.images) for axes in figure.axes) == 4 * 2
    assert {"relevance", "motion", "audio", "ears"} <= {text.get_text() for text in figure.texts}
    assert Image.open(tmp_path / "item.png").width == 1600


@pytest.mark.parametrize("name", ["a.png", "a.svg", "a.pdf"])
def test_command_replaces_only_its_own_pictures(cli, tmp_path, name):
    data = write_lines(tmp_path / "items.jsonl", [{**next(toy_items(1)), "question": r"Is it $\oops$?"}])
    assert [cli("show", data, "item-0", "--out", tmp_path / name).exit_code for _ in range(2)] == [0, 0]
    (tmp_path / name).write_text("mine")
    assert cli("show", data, "item-0", "--out", tmp_path / name).exit_code == 1
    assert (tmp_path / name).read_text() == "mine"


def test_the_cursor_lingers_in_brief_evidence(items_file):
    view = view_item(items_file, "item-2")
    times_s = reel.cursor_times_s(view, 100)
    assert (times_s[0], times_s[-1]) == (0, 100)
    assert view.evidence.clues_at(times_s).sum(axis=0).min() >= 16


def test_reels(smoke, video_id, items_file, tmp_path, monkeypatch):
    monkeypatch.setattr(reel, "REEL_S", 3)
    for _ in range(2):
        show(items_file, "item-2", reel=tmp_path / "a.gif")
    assert Image.open(tmp_path / "a.gif").n_frames >= 15
    show(smoke, video_id, "audio", k=1, tier="videos", reel=tmp_path / "a.mp4")
    assert probe(tmp_path / "a.mp4").duration_s == pytest.approx(3)
    first, last = (frame.rgb().astype(float) for frame in frames_at(tmp_path / "a.mp4", [0, 2.9]))
    assert np.abs(first - last).mean() > 1
    assert sorted(path.name for path in tmp_path.glob("[!.]*")) == ["a.gif", "a.mp4"]


def test_a_question_in_another_script_raises_no_warnings(tmp_path, recwarn):
    items = write_lines(tmp_path / "items.jsonl", [{**next(toy_items(1)), "question": "赤い車はどこ"}])
    show(items, "item-0", "topk", out=tmp_path / "item.png")
    assert not [warning for warning in recwarn if "Glyph" in str(warning.message)]


def test_a_zoom_shows_the_same_picks_and_only_the_frames_in_its_range(smoke, cli, tmp_path):
    item = next(open_source(smoke).items())
    (lane,) = view_item(smoke, item.id, "uniform", 4).lanes
    start_s, end_s = lane.picks_s[1] - 1, lane.picks_s[2] + 1
    timeline, *frames = show(smoke, item.id, "uniform", 4, start_s=start_s, end_s=end_s).axes
    assert timeline.get_xlim() == (start_s, end_s) and len(frames) == 2
    assert timeline.collections[0].get_offsets()[:, 0].tolist() == lane.picks_s[1:3].tolist()
    assert lane.colour == selector_looks(["crest", "uniform"])["uniform"].colour
    result = cli("show", smoke, item.id, "--start", "2:00:00", "--out", tmp_path / "a.png")
    assert "from 7200 to" in result.stderr and "outside the item" in result.stderr


def test_a_zoomed_reel_stays_in_its_range(items_file):
    times_s = reel.cursor_times_s(view_item(items_file, "item-2", start_s=41, end_s=70), 50)
    assert (times_s[0], times_s[-1]) == (41, 70) and (np.diff(times_s) > 0).all()


def test_predictions_are_shown_even_for_an_item_without_curves(tmp_path):
    items = [{"id": name, "evidence": [{"start_s": 10, "end_s": 20}]} for name in "ab"]
    picks = write_jsonl(tmp_path / "theirs.jsonl", {"id": "a", "picks_s": [15, 90]})
    view = view_item(items, "a", predictions=picks)
    assert [(lane.selector, lane.in_clue.tolist()) for lane in view.lanes] == [("theirs", [[True], [False]])]
    assert view.k == 2 and view.window_s[1] > 90
    assert "theirs" in {text.get_text() for text in show(items, "a", predictions=picks).texts}
    with pytest.raises(TempRelError, match="no picks for the item 'b'"):
        view_item(items, "b", predictions=picks)


def test_a_changed_video_is_not_shown(tiny):
    first, second = open_source(tiny, tier="videos").items()
    (tiny / first.video_path).write_bytes((tiny / second.video_path).read_bytes())
    with pytest.raises(TempRelError, match="has changed"):
        view_item(tiny, first.id, "uniform", tier="videos")
