"""The official client against a scripted server."""

import pytest
from PIL import Image

from temprel.errors import TempRelError
from temprel.eval.readers.backend import Reply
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
        (completion("<think>The frames show", "length"), "--max-tokens", 1),
        (completion("A, I think.</think>", "length"), "--max-tokens", 1),
        ((200, {"error": {"message": "out of credit"}}), "200 with an error: out of credit", 1),
        ((200, {"object": "error", "message": "no GPU"}), "200 with an error: no GPU", 1),
        ((200, {"choices": [{"message": {"content": "A"}, "error": "provider down"}]}), "provider down", 1),
        ((400, {"error": {"message": "no such model"}}), "400: no such model", 2),
        ((400, {"message": "At most 4 image(s) may be provided in one prompt."}), r"\(-k\).*--max-side", 1),
        ((400, {"error": {"message": "Too many images in request"}}), r"\(-k\).*--max-side", 1),
        ((400, {"error": {"message": "This model's maximum context length is 4096"}}), r"\(-k\).*--max-side", 1),
        ((413, b"<html>"), r"\(-k\).*--max-side", 1),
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
    endpoint = Endpoint(server.url, "m", api_key_env="OPENAI_API_KEY")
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


@pytest.fixture
def openai_account(monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", f"made-up-{name}")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: made-up-team\nAuthorization: made-up\nUser-Agent: made-up")


def test_another_server_gets_nothing_of_the_openai_account(serve, openai_account, monkeypatch):
    monkeypatch.setenv("MY_KEY", "mine")
    server = scripted(serve, (503, {}), "B")
    Endpoint(server.url, "m").reply([], "?", 8)
    Endpoint(server.url, "m", api_key_env="MY_KEY").reply([], "?", 8)
    assert [request.authorization for request in server.requests] == [None, None, "Bearer mine"]
    assert "made-up" not in repr(server.requests)


@pytest.mark.parametrize(
    ("url", "is_openai"),
    [
        ("https://api.openai.com/v1", True),
        ("https://eu.api.openai.com/v1/", True),
        ("http://api.openai.com/v1", False),
        ("https://api.openai.com.example/v1", False),
        ("https://127.0.0.1/api.openai.com/v1", False),
    ],
)
def test_only_openais_own_host_is_set_up_with_the_account(openai_account, url, is_openai):
    """Nothing is sent: these are the client's settings."""
    client = Endpoint(url, "m")._client
    assert (client.api_key == "made-up-API_KEY") == is_openai
    assert (client._client.event_hooks["request"] == []) == is_openai


@pytest.mark.parametrize("refusal", [(400, {"error": {"message": "unsafe image"}}), completion("", "content_filter")])
def test_a_refused_picture_is_one_refused_reply(serve, refusal):
    endpoint = Endpoint(serve(lambda request: refusal if any(request.reds) else "B").url, "m")
    replies = [endpoint.reply([(0, Image.new("RGB", (16, 16), colour))], "?", 8) for colour in ("red", "blue")]
    assert replies == [Reply("", refused=True), Reply("B")]


def test_a_server_that_takes_no_pictures_stops_the_run(serve):
    server = serve(lambda request: (400, {"error": {"message": "not a multimodal model"}}) if request.reds else "B")
    with pytest.raises(TempRelError, match="not a multimodal model"):
        Endpoint(server.url, "m").reply([(0, Image.new("RGB", (16, 16)))], "?", 8)


def test_a_thought_with_no_opening_tag_is_told_from_a_long_reply(serve):
    cut = completion("So the answer is A. But wait", "length")
    with pytest.raises(TempRelError, match="--max-tokens"):
        Endpoint(scripted(serve, cut, "They want an OK.</think>OK").url, "m").reply([], "?", 8)
    server = scripted(serve, cut, "OK", cut)
    wordy = Endpoint(server.url, "m")
    assert [wordy.reply([], "?", 8).text for _ in range(2)] == ["So the answer is A. But wait"] * 2
    assert len(server.requests) == 3
    assert Endpoint(scripted(serve, completion("B. It is", "length")).url, "m").reply([], "?", 8).text == "B. It is"
