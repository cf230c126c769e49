"""An HTTP proxy on loopback that records what passes, and can lose a field on purpose."""

import json
import ssl
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

from tests.relay import legacy
from tests.relay.bindings import documents, listed

_SENDS_AND_CANCELS = {"send": "SendMessage", "stream": "SendStreamingMessage", "cancel": "CancelTask"}
_NOT_FORWARDED = {"connection", "content-length", "transfer-encoding", "accept-encoding", "host", "keep-alive"}


def http_client():
    no_roots = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    return httpx.Client(verify=no_roots, trust_env=False, timeout=120, limits=httpx.Limits(max_keepalive_connections=0))


@dataclass
class Exchange:
    path: str
    headers: Message
    body: bytes
    reply: list = field(default_factory=list)

    def as_call(self):
        """A send or a cancel, in 1.0's JSON whatever its binding, with the ids that the agent answered under."""
        body = json.loads(self.body or "{}")
        name = body.get("method") or _SENDS_AND_CANCELS.get(self.path.rpartition(":")[2])
        method = next((new for new in _SENDS_AND_CANCELS.values() if name in (new, legacy.METHODS[new])), None)
        if not method:
            return None
        params, old = body.get("params", body), name != method
        if self.path.endswith(":cancel"):
            params = params | {"id": self.path.removesuffix(":cancel").rpartition("/")[2]}
        call = {
            "method": method,
            "params": legacy.from_0_3(params) if old else params,
            "A2A-Extensions": listed(self.headers["X-A2A-Extensions" if old else "A2A-Extensions"]),
            "baggage": listed(self.headers["baggage"]),
        }
        if method != "CancelTask" and (first := next(documents(self.reply), None)):
            answer = first.get("result", first)
            [answer] = [answer] if old or "error" in answer else answer.values()
            call["answered"] = {"taskId": answer.get("taskId", answer.get("id")), "contextId": answer.get("contextId")}
        return call


class Wiretap(ThreadingHTTPServer):
    """`lose` is the end of a path into a request's or reply's JSON, such as `artifact.name`, or a header's name."""

    def __init__(self, target):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.target = f"http://127.0.0.1:{self.server_port}", target
        self.exchanges, self.http = [], http_client()
        self.lose = {"request": None, "reply": None}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
        self.http.close()

    def calls(self):
        return [call for exchange in self.exchanges if (call := exchange.as_call())]

    def said(self):
        return "\n".join(line for exchange in self.exchanges for line in exchange.reply)


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_POST(self):
        tap, lose = self.server, self.server.lose
        exchange = Exchange(self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"] or 0)))
        tap.exchanges.append(exchange)
        request = {
            "headers": _forwarded(self.headers.items(), lose["request"]),
            "content": _line_without(exchange.body.decode(), lose["request"]),
        }
        with (
            suppress(ConnectionError, httpx.TransportError),
            tap.http.stream(self.command, tap.target + self.path, **request) as reply,
        ):
            self.send_response_only(reply.status_code)
            for header in _forwarded(reply.headers.multi_items(), lose["reply"]):
                self.send_header(*header)
            self.end_headers()
            for line in reply.iter_lines():
                exchange.reply.append(line)
                self.wfile.write(f"{_line_without(line, lose['reply'])}\n".encode())

    do_GET = do_POST

    def log_message(self, *_):
        pass


def _forwarded(headers, lost):
    return [(name, value) for name, value in headers if name.lower() not in {*_NOT_FORWARDED, (lost or "").lower()}]


def _line_without(line, lost):
    before, brace, rest = line.partition("{")
    return before + json.dumps(_without(json.loads(brace + rest), lost)) if lost and brace else line


def _without(value, lost, path=""):
    if isinstance(value, list):
        return [_without(item, lost, path) for item in value]
    if isinstance(value, dict):
        paths = {key: f"{path}.{key}" for key in value}
        return {key: _without(value[key], lost, at) for key, at in paths.items() if not at.endswith(f".{lost}")}
    return value
