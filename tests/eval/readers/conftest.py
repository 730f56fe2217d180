import json

import pytest

from tests.eval.readers.server import Server, write_video


@pytest.fixture(autouse=True)
def fresh_replies(tmp_path, monkeypatch):
    monkeypatch.setenv("TEMPREL_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)


@pytest.fixture
def serve():
    servers = []

    def start(respond):
        servers.append(Server(respond))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


@pytest.fixture(scope="session")
def items(tmp_path_factory):
    """Six items. At K = 1, uniform finds the evidence of the first and the fourth, and topk all; the last has none."""
    folder = tmp_path_factory.mktemp("readers")
    lines = []
    for number, red_s in enumerate([5, 1, 8, 5, 2, None]):
        write_video(folder / f"{number}.mp4", red_s, shade=10 * number)
        item = {
            "id": f"q{number}",
            "regime": "plain" if number < 3 else "sparse",
            "video_path": f"{number}.mp4",
            "question": f"Which colour flashes in clip {number}?",
            "options": ["none", "red", "green", "white"],
            "answer": "A" if red_s is None else "B",
            "evidence": [] if red_s is None else [{"clue": 0, "start_s": red_s, "end_s": red_s + 1}],
            "fps": 1,
            "relevance": [float(second == red_s) for second in range(10)],
            "factors": {} if number < 3 else {"event_question": "Does the picture turn red?"},
        }
        lines.append(json.dumps(item))
    (folder / "items.jsonl").write_text("\n".join(lines))
    return folder / "items.jsonl"
