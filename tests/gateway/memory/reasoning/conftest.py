import json
import threading
from collections import deque
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from handoff.adapters.outbound.language_model import ModelReasoner
from handoff.gateway.memory.rules import Reasoners


class ChatServer(ThreadingHTTPServer):
    """Answers in turn: a dict or a string is what the model says, bytes are a whole body, and a number is a status."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answers, self.requests = deque(), []
        self.asked, self.may_answer = threading.Event(), threading.Event()
        self.may_answer.set()

    def will(self, *answers):
        self.answers.extend(answers)

    def handle_error(self, *_):
        pass  # The gateway hangs up on a slow answer.


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(body | {"path": self.path, "authorization": self.headers["Authorization"]})
        answer = self.server.answers.popleft() if self.server.answers else 500
        self.server.asked.set()
        self.server.may_answer.wait()
        if isinstance(answer, int):
            return self.send_error(answer)
        if not isinstance(answer, bytes):
            said = answer if isinstance(answer, str) else json.dumps(answer)
            answer = json.dumps({"choices": [{"message": {"role": "assistant", "content": said}}]}).encode()
        self.send_response(200)
        self.end_headers()
        self.wfile.write(answer)

    def log_message(self, *_):
        pass


@pytest.fixture
def chat():
    with ChatServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.may_answer.set()
        server.shutdown()


@pytest.fixture
def use_model(chat, gateway, settings):
    def use(**changes):
        gateway.shared(Reasoners).model = ModelReasoner(replace(settings, **{"reasoning_url": chat.url} | changes))

    return use
