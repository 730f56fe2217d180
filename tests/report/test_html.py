"""The report in a real browser."""

import itertools
import json
import re
import shutil

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from temprel.errors import TempRelError
from temprel.eval.evaluate import evaluate
from temprel.eval.formats import format_board
from temprel.eval.readers.answer import answer
from temprel.eval.readers.backend import Backend, Reply
from temprel.report.colours import selector_looks
from temprel.report.html.page import write_report
from tests.eval.toy_items import toy_items, write_lines

SWEEP = "crest:rho=0.25/0.5,curvature=true/false"


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def opened(browser, tmp_path):
    """Write and open a report, and check afterwards that it raised nothing and fetched nothing."""
    page, troubles, numbers = browser.new_page(offline=True), [], itertools.count()
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("console", lambda message: troubles.append(message.text))
    page.on("request", lambda request: request.url.startswith(("file:", "data:")) or troubles.append(request.url))

    def open_report(board, data=None, view=""):
        path = tmp_path / f"{next(numbers)}.html"
        write_report(board, path, data)
        page.goto(f"{path.as_uri()}#{view}")
        return page

    yield open_report
    page.close()
    assert troubles == []


def names_in(page):
    return page.locator("#leaderboard td.name").all_inner_texts()


def cells_of(page, section):
    """A section's table, as each row's cells by heading."""
    headings = [text.split("\n")[0] for text in page.locator(f"#{section} th").all_inner_texts()]
    rows = page.locator(f"#{section} tbody tr").evaluate_all(
        "rows => rows.map(r => [...r.cells].map(c => c.innerText))"
    )
    return {(cells := dict(zip(headings, row, strict=False)))["selector"]: cells for row in rows}


def press(page, name, within="controls"):
    page.locator(f"#{within}").get_by_role("button", name=name, exact=True).click()


def peaked_items(count, describe):
    """Items of 100 s with one clue, where ``describe(number)`` gives more fields and whether topk finds the clue."""
    for number in range(count):
        fields, is_found = describe(number)
        relevance = [float(second == (10 if is_found else 80)) for second in range(100)]
        evidence = [{"clue": 0, "start_s": 10, "end_s": 11}]
        yield {"id": f"q{number}", "fps": 1, "relevance": relevance, "evidence": evidence, **fields}


def test_the_page_shows_the_board_and_follows_its_controls(opened, board, items_file):
    page = opened(board, items_file)
    assert names_in(page) == [row.selector for row in board.rows[:5]]
    press(page, "selector", "leaderboard")
    assert names_in(page) == ["crest", "random", "topk", "uniform", "oracle"]

    press(page, "8")
    press(page, "far")
    page.locator("#controls select").select_option("random")
    for name, cells in cells_of(page, "leaderboard").items():
        metrics = board.row(name, 8, "far").metrics
        assert [cells[key] for key in ("hit rate", "UKSS")] == [f"{metrics[m].mean:.3f}" for m in ("hit_rate", "ukss")]
    gap = board.difference("crest", "random", 8, regimes="far")
    assert f"{gap.mean:+.3f} [{gap.low:+.3f}, {gap.high:+.3f}]" in page.locator("#differences").text_content()
    need = next(need for need in board.frames_needed(0.8, "far") if need.selector == "uniform")
    assert (
        page.locator("#budget .legend button", has_text="uniform").inner_text().endswith(f"{need.interpolated_k:.1f}")
    )


def test_figures_are_rounded_once_and_as_in_the_terminal(opened, tmp_path):
    data = write_lines(tmp_path / "items.jsonl", list(peaked_items(16, lambda number: ({}, number == 0))))
    board = evaluate(data, "topk", 1)
    page = opened(board)
    assert cells_of(page, "leaderboard")["topk"]["hit rate"] == "0.062" and "0.062" in str(board)
    values = [*(np.arange(-64, 65) / 64).tolist(), 0.1234951, 0.1235, *np.random.default_rng(0).random(200).tolist()]
    for digits in (1, 2, 3):
        shown = page.evaluate(
            "([values, digits]) => values.map(value => Number(fixed(value, digits)))", [values, digits]
        )
        assert shown == [float(f"{value:.{digits}f}") for value in values]


def test_a_regimes_factor_has_the_ranges_and_figures_of_by(opened, tmp_path):
    def describe(number):
        regime, length_s = ("brief", 2 + number / 20) if number % 2 else ("long", 3 + number)
        return {"regime": regime, "factors": {"clue_s": length_s}}, number % 7 < 3

    data = write_lines(tmp_path / "items.jsonl", list(peaked_items(120, describe)))
    alone = json.loads(format_board(evaluate(data, "topk", 1, regimes="brief"), "json", by="clue_s"))["by"]
    page = opened(evaluate(data, "topk", 1), view="regime=brief&factor=clue_s")
    expected = {row["level"]: f"{row['hit_rate']:.2f}" for row in alone if row["selector"] == "topk"}
    assert len(expected) == 5 and cells_of(page, "factors")["topk"] == {"selector": "topk", **expected}


def test_the_factor_that_hurts_most_is_named_and_chance_is_not(opened, tmp_path):
    rng = np.random.default_rng(0)

    def describe(number):
        factors = {f"idle{at}": int(rng.integers(12)) for at in range(10)} | {"fog": bool(number % 2)}
        return {"factors": factors}, rng.random() < (0.3 if factors["fog"] else 0.9)

    data = write_lines(tmp_path / "items.jsonl", list(peaked_items(200, describe)))
    board = evaluate(data, ["topk", "random"], [1, 32])
    page = opened(board)
    clear, foggy = (row.hit_rate for row in board.by("fog") if (row.selector, row.k) == ("topk", 1))
    assert list(cells_of(page, "hardest")["topk"].values())[1:4] == [
        "fog",
        f"{clear:.2f} at false",
        f"{foggy:.2f} at true",
    ]
    press(page, "32")
    assert "no factor" in cells_of(page, "hardest")["random"]["factor that hurts most"]


def test_hit_rate_is_drawn_against_frames_scored(opened, items_file):
    board = evaluate(items_file, "crest", 4, max_scored=["10%", "25%", "100%"])
    page = opened(board)
    assert page.locator("#scored .curve", has_text="crest").locator("polygon").count() == 3
    press(page, "+ Values", "scored")
    shown = page.locator("#scored tbody tr", has_text="crest").inner_text()
    assert re.findall(r": ([\d.]+)", shown) == [
        f"{board.row(n, 4).hit_rate:.3f}" for n in ("crest@10%", "crest@25%", "crest")
    ]
    assert (
        cells_of(page, "leaderboard")["crest@10%"]["frames scored"] == f"{board.row('crest@10%', 4).frames_scored:.0f}"
    )


def test_missing_predictions_are_counted(opened, items_file, tmp_path):
    picks = [{"id": item["id"], "selector": "mine", "picks_s": [1.0]} for item in list(toy_items(140))[7:]]
    page = opened(evaluate(items_file, predictions=write_lines(tmp_path / "picks.jsonl", picks)), items_file)
    assert cells_of(page, "leaderboard")["mine"]["missing"] == "7"
    assert "7 of 140 items are missing" in page.locator("#notes").inner_text()


def test_accuracy_leads_where_a_model_has_answered(opened, smoke):
    class AlwaysB(Backend):
        name = identity = "always B"

        def reply(self, frames, text, max_tokens):
            return Reply("B")

    board = answer(smoke, "random", 1, model=AlwaysB(), events=False, limit=4)
    page = opened(board, smoke)
    assert (
        cells_of(page, "leaderboard")["random"]["accuracy"] == f"{board.row('random', 1).metrics['accuracy'].mean:.3f}"
    )
    assert "Accuracy against K" in page.locator("h2").all_inner_texts()
    press(page, "hit rate")
    assert "Hit rate against K" in page.locator("h2").all_inner_texts()


def test_a_selector_keeps_its_colour(opened, board):
    def colours():
        script = "curves => curves.map(c => [c.textContent, c.querySelector('polyline').getAttribute('stroke')])"
        return dict(page.locator("#budget .curve").evaluate_all(script))

    page, expected = opened(board), {name: look.colour for name, look in selector_looks(board.selectors).items()}
    assert colours() == expected
    press(page, "far")
    page.locator("#budget .legend button", has_text="crest").click()
    assert colours() == {name: colour for name, colour in expected.items() if name != "crest"}


def test_a_click_after_editing_the_target_counts_and_the_view_survives_a_reload(opened, board, items_file):
    page = opened(board, items_file)
    page.locator("#target").press("Control+a")
    page.keyboard.type("0.55")
    page.locator("#budget .legend button", has_text="topk").click()
    assert page.locator("#budget .legend [aria-pressed=false]").inner_text().startswith("topk")
    press(page, "8")
    press(page, "far")
    page.locator("#controls select").select_option("uniform")
    page.locator(".item select").first.select_option("all the evidence")
    before = page.locator("body").inner_html()
    page.reload()
    assert page.locator("body").inner_html() == before and page.locator("#target").input_value() == "0.55"
    assert page.locator("#controls [aria-pressed=true]").all_inner_texts() == ["8", "far"]
    stale = opened(board, items_file, "k=3&regime=gone&baseline=x&metric=&sort=__proto__&target=no&zoom=1:99")
    assert names_in(stale) == [row.selector for row in board.rows[:5]]


def test_a_report_of_one_regime_names_it(opened, items_file):
    assert "regime far" in opened(evaluate(items_file, "topk", 2, regimes="far")).locator("header").inner_text()


def test_sweeps_are_told_apart_and_all_is_readable_on_a_phone_by_keyboard(opened, items_file):
    board = evaluate(items_file, SWEEP, 4, sweep_k=True)
    page = opened(board, items_file)
    for width in (1280, 390):
        page.set_viewport_size({"width": width, "height": 800})
        page.wait_for_function("() => document.querySelector('#budget svg').width.baseVal.value <= innerWidth")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        for names in ("#leaderboard td.name", "#budget .legend span", ".forest .name", "#factors td.name"):
            assert len({name for name in page.locator(names).all_inner_texts() if "rho" in name}) >= 3
            assert page.locator(names).evaluate_all("all => all.every(n => n.scrollWidth <= n.clientWidth)")
        assert page.locator("svg text").evaluate_all("all => all.every(n => n.getBoundingClientRect().height >= 12)")
    page.locator("#leaderboard .scroll").evaluate("node => node.scrollLeft = 1000")
    assert page.locator("#leaderboard td.name").first.bounding_box()["x"] >= 0

    page.locator("#budget .legend button").last.focus()
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    assert f"64: {board.hit_rate_by_k()['uniform'][64]:.3f}" in page.locator("#budget table").inner_text()
    assert page.evaluate("document.activeElement.textContent") == "Values"


@pytest.mark.parametrize("baseline", ["topk", "oracle"])
def test_the_first_example_is_the_widest_gap(opened, board, items_file, baseline):
    page = opened(board, items_file, f"baseline={baseline}&other=crest")
    gaps = (board.values("crest", 2) - board.values(baseline, 2)) * (-1 if baseline == "oracle" else 1)
    card = page.locator(".item").first
    assert gaps[board.ids().index(card.locator("small").inner_text().split()[-1])] == np.nanmax(gaps)
    assert card.locator("polyline").count() == 1 and "No frames" in card.inner_text()
    assert "left out" not in page.locator("#examples").inner_text()


def test_close_clues_can_be_enlarged(opened, tmp_path):
    times_s = [900, 904, 908, 912, 916]
    evidence = [{"clue": clue, "start_s": at, "end_s": at + 2} for clue, at in enumerate(times_s)]
    item = {"id": "a", "fps": 1, "evidence": evidence, "relevance": [float(at in times_s) for at in range(3000)]}
    data = write_lines(tmp_path / "items.jsonl", [item])
    page = opened(evaluate(data, "topk", 5), data)

    def least_gap_px():
        return np.diff(
            page.locator(".timeline svg").nth(1).locator(".hit").evaluate_all("all => all.map(n => n.cx.baseVal.value)")
        ).min()

    assert least_gap_px() < 5
    page.get_by_label("Zoom to").select_option("all the evidence")
    assert least_gap_px() > 100
    assert re.search("minutes:seconds.*15:00.*15:10", page.locator(".timeline").text_content())


@pytest.mark.parametrize(("tier", "selector"), [("signals", "crest"), ("videos", "audio")])
def test_examples_show_frames_from_the_plan_or_the_video(opened, smoke, tier, selector):
    page = opened(evaluate(smoke, selector, k=2, tier=tier), smoke)
    widths = page.locator(".strip img").evaluate_all("images => images.map(image => image.naturalWidth)")
    assert len(widths) == 4 * page.locator(".item").count() and min(widths) > 50


def test_users_text_stays_text(opened, tmp_path):
    text = "</script><img src=x><i>$style</i><!--&#"
    items = [
        {
            **item,
            "id": text + item["id"],
            "question": text,
            "regime": text + "ab"[at % 2],
            "factors": {text: text * (at % 3 + 1)},
        }
        for at, item in enumerate(toy_items(6))
    ]
    picks = [
        {"id": item["id"], "selector": name, "picks_s": [item["evidence"][0]["start_s"]]}
        for item in items
        for name in (text, "__proto__")
    ]
    data = write_lines(tmp_path / "items.jsonl", items)
    page = opened(evaluate(data, predictions=write_lines(tmp_path / "picks.jsonl", picks)), data)
    assert {text, "__proto__"} <= set(names_in(page))
    assert page.locator(".item p").first.inner_text() == text
    press(page, text + "b")
    page.reload()
    assert page.locator("#controls [aria-pressed=true]").last.inner_text() == text + "b"
    assert page.locator("img, i").count() == 0


def test_the_page_copes_without_data_or_evidence(opened, tmp_path):
    data = write_lines(tmp_path / "items.jsonl", [{"id": "a", "evidence": [], "duration_s": 9}])
    page = opened(evaluate(data, "random"))
    assert "No item has evidence" in page.locator("#budget").inner_text()
    assert "--data" in page.locator("#examples").inner_text()


def test_other_data_is_refused(board, tmp_path):
    with pytest.raises(TempRelError, match="not the data"):
        write_report(board, tmp_path / "report.html", write_lines(tmp_path / "other.jsonl", toy_items(3)))
