"""A scripted OpenAI-compatible server on 127.0.0.1, and a tiny video whose evidence is a red picture."""

import base64
import io
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import av
import numpy as np
from PIL import Image

HANG = object()


class Request(NamedTuple):
    body: dict
    headers: dict

    @property
    def authorization(self):
        return self.headers.get("Authorization")

    @property
    def text(self):
        return self.body["messages"][0]["content"][-1]["text"]

    @property
    def reds(self):
        """Whether each frame is red."""
        urls = [part["image_url"]["url"] for part in self.body["messages"][0]["content"] if "image_url" in part]
        return [Image.open(io.BytesIO(base64.b64decode(url.split(",")[1]))).getpixel((8, 8))[0] > 128 for url in urls]


class Server(ThreadingHTTPServer):
    """``respond(request)`` gives a reply's text, ``(status, body[, headers])`` or ``HANG``."""

    def __init__(self, respond):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.respond, self.requests, self.closing = respond, [], threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


def completion(text, finish_reason="stop"):
    return 200, {"choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}]}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = Request(json.loads(self.rfile.read(int(self.headers["Content-Length"]))), dict(self.headers))
        self.server.requests.append(request)
        response = self.server.respond(request)
        if response is HANG:
            self.server.closing.wait()
            return
        status, body, *extra = completion(response) if isinstance(response, str) else response
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Retry-After-Ms": "1", **dict(*extra)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *_):
        pass


def write_video(path, red_s, shade):
    """Ten seconds at one frame a second: red in the second ``red_s``, and blue otherwise."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", rate=1, width=64, height=64)
        for second in range(10):
            pixels = np.full((64, 64, 3), (255, shade, 0) if second == red_s else (0, shade, 255), np.uint8)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, format="rgb24")))
        container.mux(stream.encode())
