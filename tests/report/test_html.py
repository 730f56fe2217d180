import shutil

import pytest
from playwright.sync_api import sync_playwright

from temprel.errors import TempRelError
from temprel.eval.evaluate import evaluate
from temprel.report.html.page import write_report
from tests.eval.toy_items import toy_items, write_lines


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def opened(browser, tmp_path):
    """Write and open a report, and check afterwards that it raised nothing and fetched nothing."""
    page, troubles = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("console", lambda message: troubles.append(message.text))
    page.on("request", lambda request: request.url.startswith(("file:", "data:")) or troubles.append(request.url))

    def open_report(board, data):
        write_report(board, tmp_path / "report.html", data)
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield open_report
    page.close()
    assert troubles == []


def names_in(page):
    return page.locator("#leaderboard td.name").all_inner_texts()


def test_the_page_shows_the_board_and_follows_its_controls(opened, board, items_file):
    page = opened(board, items_file)
    assert names_in(page) == [row.selector for row in board.rows[:5]]
    page.locator("#leaderboard").get_by_role("button", name="selector").click()
    assert names_in(page) == ["crest", "random", "topk", "uniform", "oracle"]

    for name in ("8", "far"):
        page.locator("#controls").get_by_role("button", name=name, exact=True).click()
    page.locator("#controls select").select_option("random")
    assert f"{board.row('crest', 8, 'far').hit_rate:.3f}" in page.locator("#leaderboard tbody tr").first.inner_text()
    gap = board.difference("crest", "random", 8, regimes="far")
    assert f"{gap.mean:+.3f}[{gap.low:+.3f}, {gap.high:+.3f}]" in page.locator("#differences").text_content()
    need = next(need for need in board.frames_needed(0.8, "far") if need.selector == "uniform")
    assert page.locator(".legend button", has_text="uniform").inner_text().endswith(f"{need.interpolated_k:.1f}")
    assert page.locator("#budget circle", has_text="K = 64").count() == 5

    page.locator("#controls").get_by_role("button", name="all").click()
    page.locator("#factors select").select_option("loud")
    expected = [f"{row.hit_rate:.2f}" for row in board.by("loud") if (row.selector, row.k) == ("crest", 8)]
    assert page.locator(".heat tr", has_text="crest").locator("td").all_inner_texts()[1:] == expected


def test_the_first_example_is_the_widest_gap(opened, board, items_file):
    page = opened(board, items_file)
    page.locator("#examples select").select_option("crest")
    gaps = dict(zip(board.ids(), board.values("crest", 2) - board.values("topk", 2), strict=True))
    card = page.locator(".item").first
    assert gaps[card.locator("small").inner_text().split()[-1]] == max(gap for gap in gaps.values() if gap == gap)
    assert (card.locator("polyline").count(), card.locator("circle").count()) == (1, 4)


def test_users_text_stays_text(opened, tmp_path):
    text = "</script><img src=x><b>$style</b><!--"
    items = [{**item, "id": text + item["id"], "question": text} for item in toy_items(6)]
    picks = [{"id": item["id"], "selector": text, "picks_s": [item["evidence"][0]["start_s"]]} for item in items]
    data = write_lines(tmp_path / "items.jsonl", items)
    page = opened(evaluate(data, predictions=write_lines(tmp_path / "picks.jsonl", picks)), data)
    assert text in names_in(page)
    assert page.locator(".item p").first.inner_text() == text
    assert page.locator("img, b").count() == 0


def test_videos_show_their_frames(opened, smoke):
    page = opened(evaluate(smoke, "audio", k=[2, 4], tier="videos"), smoke)
    widths = page.locator(".strip img").evaluate_all("images => images.map(image => image.naturalWidth)")
    assert widths and min(widths) > 50


def test_the_page_copes_without_data_or_evidence(opened, tmp_path):
    data = write_lines(tmp_path / "items.jsonl", [{"id": "a", "evidence": [], "duration_s": 9}])
    page = opened(evaluate(data, "random"), None)
    assert "No item has evidence" in page.locator("#budget").inner_text()
    assert "--data" in page.locator("#examples").inner_text()


def test_other_data_is_refused(board, tmp_path):
    with pytest.raises(TempRelError, match="not the data"):
        write_report(board, tmp_path / "report.html", write_lines(tmp_path / "other.jsonl", toy_items(3)))
