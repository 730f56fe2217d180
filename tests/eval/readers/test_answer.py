import json
import shutil

import pytest

from temprel.errors import TempRelError
from temprel.eval.evaluate import evaluate
from temprel.eval.merge import merge
from temprel.eval.readers.answer import answer
from temprel.eval.readers.endpoint import Endpoint
from temprel.eval.readers.judge import judge


def sighted(request):
    """A reader that never errs about what it is shown."""
    if "yes or no" in request.text:
        return "Yes." if any(request.reds) else "No."
    return "B" if any(request.reds) else "A. none"


def rows_of(board):
    return {(row["selector"], row["regime"]): row for row in board.to_dict()["rows"]}


def test_accuracy_follows_the_frames_that_were_picked(items, serve):
    board = answer(items, ["uniform", "topk"], 1, model=Endpoint(serve(sighted).url, "m"))
    rows = rows_of(board)
    accuracies = [rows[name, "all"]["accuracy"] for name in ("uniform", "topk", "oracle", "no frames")]
    assert accuracies == pytest.approx([3 / 6, 1, 1, 1 / 6])
    assert rows["uniform", "plain"]["accuracy"] == pytest.approx(1 / 3)
    split = [rows["uniform", "all"][f"accuracy_{name}"] for name in ("found", "found_n", "missed", "missed_n")]
    assert split == [1, 2, 0, 3]
    gap = board.by_evidence["found_minus_missed"]
    assert (gap.mean, gap.n) == (1, 3)
    events = [rows["uniform", "sparse"][f"event_{name}"] for name in ("accuracy", "precision", "recall", "f1")]
    assert events == pytest.approx([2 / 3, 1, 1 / 2, 2 / 3])
    assert rows["no frames", "sparse"]["event_precision"] is None
    assert rows["uniform", "plain"]["event_f1"] is None


def test_localization_is_the_leaderboards_when_the_model_never_errs_and_lower_when_it_does(items, serve):
    def localization_ap(respond):
        board = answer(items, "uniform", 4, model=Endpoint(serve(respond).url, "m"), regimes="sparse")
        return rows_of(board)["oracle", "all"]["event_localization_ap"]

    ideal = evaluate(items, "uniform", 4, regimes="sparse").row("oracle", 4).metrics["localization_ap"].mean
    assert localization_ap(sighted) == pytest.approx(ideal)
    assert localization_ap(lambda request: "No") == pytest.approx(0.1) != ideal


def test_unparsed_replies_are_counted_and_never_right(items, serve):
    board = answer(items, "topk", 1, model=Endpoint(serve(lambda request: "A hard question.").url, "m"))
    row = rows_of(board)["topk", "all"]
    assert (row["accuracy"], row["unparsed"], row["event_accuracy"], row["event_unparsed"]) == (0, 6, 0, 3)


def test_per_frame_shows_single_frames_and_a_tied_vote_is_no_answer(items, serve):
    server = serve(sighted)
    board = answer(items, "topk", 2, model=Endpoint(server.url, "m"), per_frame=True, regimes="sparse")
    assert {len(request.reds) for request in server.requests} == {0, 1}
    first = next(result.details for result in board.per_item() if result.selector == "topk")
    assert (first["replies"], first["choice"], first["event_said"]) == (["A. none", "B"], None, True)


def test_a_failed_run_resumes_and_a_finished_one_asks_nothing(items, serve):
    server = serve(lambda request: (500, {}) if "clip 2" in request.text else sighted(request))
    model = Endpoint(server.url, "m", retries=0, concurrency=1)
    with pytest.raises(TempRelError, match="resumes"):
        answer(items, "topk", 1, model=model, regimes="plain")
    server.respond, server.requests = sighted, []
    first = answer(items, "topk", 1, model=model, regimes="plain")
    assert [request.text.count("clip 2") for request in server.requests] == [1, 1, 1]
    assert answer(items, "topk", 1, model=model, regimes="plain").rows == first.rows
    assert len(server.requests) == 3
    answer(items, "topk", 1, model=Endpoint(server.url, "another"), limit=1)
    assert len(server.requests) == 5


def test_the_command_prints_writes_and_keeps_the_key_to_itself(items, serve, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-made-up-for-this-test")
    command = ("answer", items, "-k", 1, "--limit", 4, "--model", "m", "--endpoint", serve(sighted).url)
    command += ("--api-key-env", "OPENAI_API_KEY")
    table = cli(*command, "--per-item", tmp_path / "out.jsonl")
    assert "Found minus missed" in table.stdout and max(map(len, table.stdout.splitlines())) <= 80
    lines = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert {line["id"] for line in lines} == {"q0", "q1", "q3", "q4"}
    assert (lines[0]["picks_s"], lines[0]["evidence"], lines[0]["correct"]) == ([5], "found", True)
    document = cli(*command, "--json", "--per-item", tmp_path / "out.jsonl").stdout
    assert json.loads(document)["provenance"]["reader"]["name"] == "m"
    assert "NaN" not in document and "sk-made" not in document + table.output
    assert not any(b"sk-made" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


def test_a_refused_frame_counts_as_refused_and_the_run_goes_on(items, serve):
    def respond(request):
        return (400, {"error": "unsafe"}) if "clip 1" in request.text and any(request.reds) else sighted(request)

    board = answer(items, "topk", 1, model=Endpoint(serve(respond).url, "m"), regimes="plain")
    row = rows_of(board)["topk", "all"]
    assert (row["accuracy"], row["refused"], row["unparsed"]) == (pytest.approx(2 / 3), 1, 0)
    assert "refused" in str(board)


def test_accuracy_is_saved_merged_and_plotted(items, serve, cli, tmp_path):
    served = ("-k", 1, "--model", "m", "--endpoint", serve(sighted).url)
    for name in ("topk", "random"):
        assert cli("answer", items, "--selector", name, *served, "--save", tmp_path / f"{name}.parquet").exit_code == 0
    merged = merge(sorted(tmp_path.glob("*.parquet")))
    together = answer(items, ["random", "topk"], 1, model=Endpoint(served[-1], "m"))
    assert merged.metric == "accuracy" and merged.rows == together.rows
    assert merged.by_evidence["found_minus_missed"].n == together.by_evidence["found_minus_missed"].n > 0
    assert cli("answer", items, *served, "--plot", tmp_path / "accuracy.svg").exit_code == 0
    assert "accuracy" in (tmp_path / "accuracy.svg").read_text().lower()
    with pytest.raises(TempRelError, match="reader"):
        merge(merged, answer(items, "topk", 1, model=Endpoint(served[-1], "another")))


@pytest.mark.parametrize("command", [answer, judge])
def test_a_limit_leaves_the_other_videos_unopened(items, serve, tmp_path, command):
    copy = shutil.copytree(items.parent, tmp_path / "data")
    (copy / "1.mp4").unlink()
    arguments, model = (copy / items.name, ["topk", "uniform"], 1), Endpoint(serve(sighted).url, "m")
    assert "2 items" in str(command(*arguments, model=model, limit=2))
    with pytest.raises(TempRelError, match=r"1\.mp4"):
        command(*arguments, model=model, limit=3)


def test_mistakes_are_refused_before_any_request(items, serve, cli):
    server = serve(sighted)
    served = ("--model", "m", "--endpoint", server.url)
    for arguments, message in [
        (("--model", "gpt-4o"), "--endpoint"),
        (("--endpoint", server.url), "needs --model"),
        ((*served, "--per-item", items), items.name),
        ((*served, "-k", 0), "K is 0"),
        ((*served, "--limit", 0), "limit is 0"),
        ((*served, "--regime", "plane"), "Did you mean 'plain'"),
        ((*served, "--api-key-env", "NO_SUCH_VARIABLE"), "no variable"),
    ]:
        result = cli("answer", items, *arguments)
        assert result.exit_code == 1 and message in result.stderr
    assert server.requests == []


def test_a_generated_dataset_is_read_from_its_videos(smoke, serve):
    model = Endpoint(serve(lambda request: "No" if "yes or no" in request.text else "A").url, "m")
    rows = rows_of(answer(smoke, "uniform", 1, model=model, regimes=["extended", "sparse"]))
    assert rows["oracle", "extended"]["unparsed"] == 0 and rows["oracle", "sparse"]["event_accuracy_n"] == 1
    with pytest.raises(TempRelError, match="--tier videos"):
        answer(smoke, model=model, tier="signals")


def test_picks_made_elsewhere_are_read_in_order_of_time(items, serve, tmp_path):
    lines = [{"id": "q0", "picks_s": [7, 5.5, 5.5]}, {"id": "q1", "picks_s": [3, 10]}]
    (tmp_path / "mine.jsonl").write_text("\n".join(map(json.dumps, lines)))
    server = serve(sighted)
    board = answer(items, k=3, model=Endpoint(server.url, "m"), predictions=tmp_path / "mine.jsonl", regimes="plain")
    assert board.values("mine", 3, "accuracy").tolist() == [1, 0, 0] and board.row("mine", 3).missing == 1
    assert [True, True, False] in [request.reds for request in server.requests]
