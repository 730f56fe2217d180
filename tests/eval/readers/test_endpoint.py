"""The official client against a scripted server."""

import pytest

from temprel.errors import TempRelError
from temprel.eval.readers.endpoint import Endpoint
from tests.eval.readers.server import HANG, completion

KEY = "sk-made-up-for-this-test"


def scripted(serve, *responses):
    queue = list(responses)
    return serve(lambda request: queue.pop(0) if len(queue) > 1 else queue[0])


@pytest.mark.parametrize("trouble", [(429, {}), (503, {}), HANG, "", completion(None), (200, {"choices": []})])
def test_passing_trouble_is_retried(serve, trouble):
    server = scripted(serve, trouble, "B")
    assert Endpoint(server.url, "m", timeout_s=1).reply([], "?", 8).text == "B"
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("trouble", "message", "requests"),
    [
        ((429, {"error": {"message": "slow down"}}), "429: slow down", 2),
        (HANG, "timed out 2 times", 2),
        ((404, {}), "/v1", 1),
        ((200, b"<html>", {"Content-Type": "text/html"}), "chat completion", 1),
        ((200, b"{"), "chat completion", 1),
        (completion("", "length"), "--max-tokens", 1),
    ],
)
def test_lasting_trouble_stops_within_the_bound(serve, trouble, message, requests):
    server = scripted(serve, trouble)
    with pytest.raises(TempRelError, match=message):
        Endpoint(server.url, "m", timeout_s=0.5 if trouble is HANG else 30, retries=1).reply([], "?", 8)
    assert len(server.requests) == requests


def test_replies_that_stay_empty_are_returned_as_such(serve):
    server = scripted(serve, "")
    assert Endpoint(server.url, "m", retries=2).reply([], "?", 8).text == ""
    assert len(server.requests) == 3


def test_parameters_that_a_model_refuses_are_dropped(serve):
    def respond(request):
        refused = [name for name in ("max_tokens", "temperature") if name in request.body]
        return (400, {"error": {"message": "unsupported", "param": refused[0]}}) if refused else "B"

    server = serve(respond)
    assert Endpoint(server.url, "m").reply([], "?", 8).text == "B"
    assert server.requests[-1].body["max_completion_tokens"] == 8


def test_the_key_is_sent_but_never_repeated(serve, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY + "\n")
    server = scripted(serve, f"B {KEY}", (401, {"error": {"message": f"Wrong key {KEY}"}}))
    endpoint = Endpoint(server.url, "m")
    assert endpoint.reply([], "?", 8).text == "B [key]"
    with pytest.raises(TempRelError, match=r"Wrong key \[key\]"):
        endpoint.reply([], "?", 8)
    assert server.requests[0].authorization == f"Bearer {KEY}"


def test_requests_go_only_to_the_named_server(serve, monkeypatch):
    other = scripted(serve, "B")
    monkeypatch.setenv("OPENAI_BASE_URL", other.url)
    named = scripted(serve, (307, {}, {"Location": f"{other.url}/chat/completions"}))
    with pytest.raises(TempRelError, match="307"):
        Endpoint(named.url, "m").reply([], "?", 8)
    assert other.requests == []


@pytest.mark.parametrize("form", ["{address}/v1", "http://me:{key}@{address}/v1", "http://{address}/v1?key={key}", ""])
def test_a_url_with_a_secret_or_no_scheme_is_refused_unquoted(serve, form):
    with pytest.raises(TempRelError, match="plain URL") as caught:
        Endpoint(form.format(address=f"127.0.0.1:{scripted(serve, 'B').server_port}", key=KEY), "m")
    assert KEY not in str(caught.value)


def test_a_reply_that_ends_while_thinking_stops_the_run(serve):
    choice = {"message": {"role": "assistant", "content": "<think>The frames show"}, "finish_reason": "length"}
    with pytest.raises(TempRelError, match="Raise --max-tokens"):
        Endpoint(scripted(serve, (200, {"choices": [choice]})).url, "m").reply([], "?", 8)
