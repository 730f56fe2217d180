import json

import pytest

from temprel.errors import TempRelError
from temprel.eval.readers.endpoint import Endpoint
from temprel.eval.readers.judge import judge

PAIR = ("topk", "uniform")


def respond(request):
    if request.reds:
        return "It is red." if any(request.reds) else "It is blue."
    red_first = "Description 1:\nIt is red." in request.text
    verdicts = {"fair": "21"[red_first], "contrary": "12"[red_first], "first": "1", "vague": "Both are fine."}
    return verdicts[request.body["model"]]


def run(items, server, judges, **options):
    models = [Endpoint(server.url, name) for name in judges]
    return judge(items, PAIR, 1, model=Endpoint(server.url, "fair"), judges=models, **options)


def overall(board):
    return {row.judge: row for row in board.rows if row.regime == "all"}


def test_wins_ties_and_the_binomial_test_count_items(items, serve):
    rows = overall(run(items, serve(respond), ["fair", "contrary", "vague"]))
    fair, vague = rows["fair"], rows["vague"]
    assert (fair.win_rate.mean, fair.wins, fair.losses, fair.ties, fair.p_value) == (1, 3, 0, 3, 0.25)
    assert (rows["contrary"].win_rate.mean, rows["contrary"].losses) == (0, 3)
    assert (vague.win_rate.n, vague.unparsed, vague.unparsed_runs, vague.p_value) == (0, 3, 9, None)


def test_agreement_is_over_items_that_both_judges_decide(items, serve):
    judges = [Endpoint(serve(respond).url, name) for name in ("fair", "fair", "contrary")]
    board = judge(items, PAIR, 1, model=judges[0], judges=judges)
    assert [(entry.agreement.mean, entry.agreement.n) for entry in board.agreements] == [(1, 3), (0, 3), (0, 3)]


def test_a_judge_that_goes_by_position_favours_neither_selector(items, serve):
    server = serve(respond)
    row = overall(run(items, server, ["first"], runs=101))["first"]
    assert row.first_shown_rate == 1 and row.win_rate.mean == pytest.approx(0.5, abs=0.1)
    assert not any(name in request.text for request in server.requests for name in PAIR)


def test_exactly_two_selectors_are_compared(items, serve):
    with pytest.raises(TempRelError, match="exactly two"):
        judge(items, ["topk", "topk"], model=Endpoint(serve(respond).url, "fair"))


def test_the_command_keeps_each_key_to_its_own_server(items, serve, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "first-made-up-key")
    monkeypatch.setenv("OTHER_KEY", "second-made-up-key")
    first, second = serve(respond), serve(respond)
    command = ["judge", items, "--selector", "oracle", "--selector", "uniform", "-k", 1]
    command += ["--model", "fair", "--endpoint", first.url, "--api-key-env", "OPENAI_API_KEY"]
    command += ["--judge-endpoint", second.url, "--judge", "fair"]
    table = cli(*command, "--judge", "contrary", "--per-item", tmp_path / "out.jsonl").stdout
    assert "Agreement of fair and contrary: 0.00" in table and max(map(len, table.splitlines())) <= 80
    assert {request.authorization for request in second.requests} == {None}
    line = json.loads((tmp_path / "out.jsonl").read_text().splitlines()[1])
    assert [ballot["winner"] for ballot in line["ballots"]["fair"]] == ["oracle"] * 3

    document = json.loads(cli(*command, "--judge", "vague", "--judge-api-key-env", "OTHER_KEY", "--json").stdout)
    assert document["rows"][0]["win_rate"] == 1
    assert second.requests[-1].authorization == "Bearer second-made-up-key"
    assert {request.authorization for request in first.requests} == {"Bearer first-made-up-key"}
