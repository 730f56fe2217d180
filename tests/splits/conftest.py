import socket
from types import SimpleNamespace

import pytest

from tests.splits.hub.stand_in import WRITER, StandInHub


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """The stand-in, with the real client of this process and of its children pointed at it and at nothing else."""
    from huggingface_hub import constants
    from huggingface_hub.utils import _http

    server = StandInHub()
    home = tmp_path / "hf-home"
    switches = ("HF_HUB_DISABLE_XET", "HF_HUB_DISABLE_TELEMETRY")
    environment = {"HF_ENDPOINT": server.url, "HF_HOME": home, "HF_TOKEN": WRITER, "HF_UPDATE_DOWNLOAD_COUNTS": 0}
    for name, value in (environment | dict.fromkeys(switches, 1) | {"no_proxy": "127.0.0.1"}).items():
        monkeypatch.setenv(name, str(value))
    for name in ("HF_HUB_OFFLINE", "HF_HUB_CACHE", "HF_DATASETS_CACHE", "HUGGING_FACE_HUB_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    # The client reads its environment once, on import.
    for name, value in {
        "ENDPOINT": server.url,
        "HUGGINGFACE_CO_URL_TEMPLATE": server.url + "/{repo_id}/resolve/{revision}/{filename}",
        "HF_HOME": str(home),
        "HF_HUB_CACHE": str(home / "hub"),
        "HF_TOKEN_PATH": str(home / "token"),
        "HF_HUB_OFFLINE": False,
        **dict.fromkeys(switches, True),
    }.items():
        monkeypatch.setattr(constants, name, value)
    monkeypatch.setattr(_http, "time", SimpleNamespace(**vars(_http.time) | {"sleep": lambda _: None}))
    server.waits_s = []
    monkeypatch.setattr("temprel.splits.hub.client.time", SimpleNamespace(sleep=server.waits_s.append))
    look_up = socket.getaddrinfo

    def only_the_stand_in(host, port, *arguments, **options):
        assert (host, port) == ("127.0.0.1", server.server_port)
        return look_up(host, port, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_the_stand_in)
    _http.close_session()
    yield server
    _http.close_session()
    server.shutdown()
    server.server_close()
