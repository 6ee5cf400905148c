"""A chat endpoint on loopback that does as a test tells it."""

import json
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-KEY-CANARY-0123456789"


@dataclass
class Asked:
    body: dict
    headers: object
    at: float = field(default_factory=time.monotonic)

    @property
    def text(self):
        content = self.body["messages"][-1]["content"]
        return content if isinstance(content, str) else content[0]["text"]

    @property
    def what(self):
        return self.body["model"], self.text


def completion(content="Rest.", finish="stop", model="m-2026-01", usage=(100, 20), **message):
    choice = {"index": 0, "finish_reason": finish, "message": {"content": content, **message}}
    counted = usage and {"prompt_tokens": usage[0], "completion_tokens": usage[1]}
    return 200, {"model": model, "choices": [choice], "usage": counted}, {}


def error(status, headers=None, **details):
    return status, {"error": {"message": f"Incorrect key {KEY}", **details}}, headers or {}


class Mock:
    def __init__(self):
        self.asked, self.busy, self.most_busy = [], 0, 0
        self.reply, self.lock = lambda asked: completion(), threading.Lock()

    def in_turn(self, *replies):
        """And after these, an ordinary answer. A function among them is called."""
        left = list(replies)

        def reply(asked):
            with self.lock:
                given = left.pop(0) if left else completion()
            return given() if callable(given) else given

        self.reply = reply


@contextmanager
def mock_endpoint(tls=None):
    mock = Mock()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            with mock.lock:
                mock.asked.append(asked := Asked(body, self.headers))
                mock.busy += 1
                mock.most_busy = max(mock.most_busy, mock.busy)
            reply = mock.reply(asked) if self.path == "/v1/chat/completions" else error(404)
            with mock.lock:
                mock.busy -= 1
            if reply is None:  # It hangs up.
                return
            status, given, headers = reply
            content = given if isinstance(given, bytes) else json.dumps(given).encode()
            with suppress(ConnectionError):
                self.send_response(status)
                usual = {"Content-Type": "application/json", "Content-Length": len(content)}
                for name, value in (usual | headers).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(content)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        mock.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield mock
        server.shutdown()
