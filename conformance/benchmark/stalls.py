"""The costliest requests that one caller can make, and what each does to another project's writes.

Each is played once, through every protocol that can carry it, while another project saves a handoff every 5 ms. The
server's data is capped at 512 MB, and it starts with a soft limit of 1,024 open files.
"""

import http.client
import json
import re
import resource
import socket
import threading
import time
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from uuid import uuid4

import grpc
from a2a import types
from google.protobuf.json_format import ParseDict

from conformance.benchmark import processes
from conformance.benchmark.report import Effort
from handoff import Client

A2A = ("JSON-RPC", "HTTP+JSON", "gRPC")
PROTOCOLS = (*A2A, "MCP", "HTTP")

_MEMORY_CAP = 512 * 1000**2
_USUAL_OPEN_FILES = 1024
_AFTERMATH_SECONDS = 1.5  # Indexing that is put off still counts.
_PATIENCE_SECONDS = 20
_HANDOFFS = "/memory/handoffs"
_ROUTES = {"create": _HANDOFFS, "bulk_cancel": f"{_HANDOFFS}/cancel", "observation_add": "/memory/observations"}
_MCP_TOOLS = {"create": "create", "get": "get", "attach": "update", "comment": "update"}
_LIMIT = re.compile(rb"(?<=\()(?:max_\w+|request_timeout)|(?<=HTTP/1.1 401 )\w+|(?<=is )over [\d,]+ bytes(?=\.)")
_FAULT = re.compile(rb'"(error|isError)":\s*(\{|true)')

Play = Callable[[], str]
"""Makes requests whose bytes are ready, and says how the server answered."""


class Caller(NamedTuple):
    """Writes requests in each protocol. What it returns only sends one, so that building it is not timed."""

    url: str
    grpc_port: int
    token: str

    def operation(self, protocol: str, name: str, **arguments: Any) -> Play:
        if protocol in A2A:
            return self.send(protocol, [{"data": {"operation": name, **arguments}}])
        if protocol == "MCP":
            action = {"action": name} if _MCP_TOOLS[name] == "update" else {}
            call = {"name": f"memory_handoff_{_MCP_TOOLS[name]}", "arguments": arguments | action}
            return self.request("POST", "/mcp", _rpc("tools/call", call))
        if name == "get":
            return self.request("GET", f"{_HANDOFFS}/{arguments['handoff_id']}")
        return self.request("POST", _ROUTES.get(name) or f"{_HANDOFFS}/{arguments['handoff_id']}/{name}", arguments)

    def send(self, protocol: str, parts: list[Any]) -> Play:
        message = {"messageId": uuid4().hex, "role": "ROLE_USER", "parts": parts}
        params = {"message": message, "configuration": {"returnImmediately": True}}
        if protocol == "gRPC":
            return self.grpc("SendMessage", ParseDict(params, types.SendMessageRequest()).SerializeToString())
        if protocol == "JSON-RPC":
            return self.request("POST", "/a2a", _rpc("SendMessage", params))
        return self.request("POST", "/a2a/message:send", params)

    def list_tasks(self, protocol: str) -> Play:
        if protocol == "gRPC":
            return self.grpc("ListTasks", b"")
        if protocol == "JSON-RPC":
            return self.request("POST", "/a2a", _rpc("ListTasks", {}))
        return self.request("GET", "/a2a/tasks")

    def request(self, method: str, path: str, body: Any = None) -> Play:
        content = None if body is None else json.dumps(body, separators=(",", ":")).encode()
        headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
        headers["Authorization"] = f"Bearer {self.token}"

        def play() -> str:
            with closing(http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=_PATIENCE_SECONDS)) as client:
                client.request(method, path, content, headers)
                response = client.getresponse()
                answer = response.read()
            refused = response.status >= 400 or (len(answer) < 10_000 and _FAULT.search(answer))
            return _refusal(answer) if refused else _served(answer)

        return play

    def grpc(self, method: str, content: bytes) -> Play:
        def play() -> str:
            with self.channel() as channel:
                call = channel.unary_unary(f"/lf.a2a.v1.A2AService/{method}")
                try:
                    return _served(call(content, _PATIENCE_SECONDS, [("authorization", f"Bearer {self.token}")]))
                except grpc.RpcError as error:
                    return _refusal(error.details().encode())

        return play

    def channel(self) -> Any:
        options = [("grpc.enable_http_proxy", 0), ("grpc.max_receive_message_length", -1)]
        return grpc.insecure_channel(f"127.0.0.1:{self.grpc_port}", options)

    def connect(self, port: int | None = None) -> socket.socket:
        return socket.create_connection(("127.0.0.1", port or urlsplit(self.url).port), _PATIENCE_SECONDS)


def _rpc(method: str, params: Any) -> dict[str, Any]:
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def _served(answer: bytes) -> str:
    return f"served, {len(answer) / 1000:,.0f} KB"


def _refusal(answer: bytes) -> str:
    named = _LIMIT.search(answer)
    return f"refused, {named[0].decode()}" if named else f"NO LIMIT NAMED: {answer[:200]!r}"


class Stage(NamedTuple):
    """Each row has a project of its own. `held` has the sockets that stay open until the row is over."""

    caller: Caller
    reader: Caller
    client: Client
    other: Caller
    held: ExitStack

    def taken(self, **packet: Any) -> dict[str, Any]:
        made = self.client.create(goal="Write it up", **packet)
        return {"handoff_id": made.handoff_id, "lease": self.client.resume(made.handoff_id).lease}


Plays = Iterator[tuple[str, Play]]


def _many_parts(stage: Stage) -> Plays:
    for protocol in A2A[:2]:
        yield protocol, stage.reader.send(protocol, [1] * 2_000_000)
    parts = types.Message(parts=[types.Part()]).SerializeToString() * 2_000_000
    yield "gRPC", stage.reader.grpc("SendMessage", b"\x12\x80\x92\xf4\x01" + parts)  # Field 2, of 4,000,000 bytes.


def _many_facts(stage: Stage) -> Plays:
    for protocol in PROTOCOLS:
        count = 800_000 if protocol == "gRPC" else 1_000_000  # As many as fit in a request.
        yield protocol, stage.caller.operation(protocol, "create", goal="Remember", facts=["a"] * count)


def _most_data(stage: Stage) -> Plays:
    parts = [{"text": "Add these up"}, {"data": [number % 100 for number in range(540_000)]}]
    for protocol in A2A[:2]:  # Over gRPC it is beyond the limit on bytes.
        yield protocol, stage.caller.send(protocol, parts)
    for protocol in PROTOCOLS[3:]:
        yield protocol, stage.caller.operation(protocol, "create", goal="Add", message={"parts": parts})


def _endless_headers(stage: Stage) -> Plays:
    def play() -> str:
        with stage.caller.connect() as client:
            client.sendall(b"GET /health HTTP/1.1\r\nHost: localhost\r\n")
            with suppress(ConnectionError):
                for _ in range(500):
                    client.sendall(b"X-More: %b\r\n" % (b"a" * 1_000_000))
                    if answer := _said(client):
                        return _refusal(answer)
            return "NOT REFUSED with a reason"

    yield "HTTP", play


def _stalled_uploads(stage: Stage) -> Plays:
    def play(path: str) -> str:
        start = (
            f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: 4000001\r\n\r\n".encode() + b" " * 4_000_000
        )
        clients = [stage.held.enter_context(stage.caller.connect()) for _ in range(100)]
        for client in clients:
            with suppress(ConnectionError):
                client.sendall(start)
        answers = list(filter(None, map(_said, clients)))
        return f"{len(answers)} {_refusal(answers[0])}" if answers else "ALL HELD"

    def over_grpc() -> str:
        over = threading.Event()
        channel = stage.held.enter_context(stage.caller.channel())
        stage.held.callback(over.set)
        start = channel.stream_unary("/lf.a2a.v1.A2AService/SendMessage").future
        calls = [start(iter(over.wait, True), _PATIENCE_SECONDS) for _ in range(100)]
        return f"{sum(call.code() == grpc.StatusCode.UNAUTHENTICATED for call in calls)} refused, Unauthenticated"

    yield "HTTP", partial(play, "/a2a")
    yield "Sign-in", partial(play, "/oauth/register")
    yield "gRPC", over_grpc


def _idle_connections(stage: Stage) -> Plays:
    def play(port: int | None, newcomer: Play) -> str:
        for _ in range(1030):
            stage.held.enter_context(stage.caller.connect(port))
        return f"a new caller is {newcomer()}"

    yield "HTTP", partial(play, None, stage.caller.request("GET", "/whoami"))
    yield "gRPC", partial(play, stage.caller.grpc_port, stage.caller.list_tasks("gRPC"))


def _said(client: socket.socket) -> bytes:
    client.setblocking(False)
    try:
        return client.recv(4096)
    except (BlockingIOError, ConnectionError):
        return b""
    finally:
        client.settimeout(_PATIENCE_SECONDS)


def _chunks(count: int, more: dict[str, Any], stage: Stage) -> Plays:
    for protocol in PROTOCOLS:
        fitting = min(count, 60_000) if protocol == "gRPC" else count
        chunks = [{"artifact_id": "a", "text": "word ", "append": True, **more}] * fitting
        yield protocol, stage.caller.operation(protocol, "attach", **stage.taken(), artifacts=chunks)


def _comment(stage: Stage) -> Plays:
    work = stage.taken(changed_files=[f"src/part{number % 90}/file{number}.py" for number in range(4500)])
    for number in range(2):
        stage.client.attach(**work, artifacts=[" ".join(f"word{number}x{each}" for each in range(100_000))])
    deadline = time.monotonic() + _PATIENCE_SECONDS
    for count in range(700):
        if time.monotonic() > deadline:
            print(f"    Only {count} of the 700 messages were stored in {_PATIENCE_SECONDS} s.")
            break
        stage.client.comment(**work, text=f"Step {count} is done.")
    for protocol in PROTOCOLS:
        yield protocol, stage.caller.operation(protocol, "comment", **work, text="One more thing.")


def _bulk_cancel(stage: Stage) -> Plays:
    paths = [f"src/part{number % 90}/file{number}.py" for number in range(2400)]
    for protocol in (*A2A, "HTTP"):
        for _ in range(10):
            stage.client.create(goal="Rename", target_agent="bot", changed_files=paths)
        yield protocol, stage.caller.operation(protocol, "bulk_cancel", target_agent="bot")


def _ending_sessions(stage: Stage) -> Plays:
    steps: list[dict[str, Any]] = [
        {"kind": "prompt", "text": "Add retries to the payment webhook"},
        {"kind": "edit", "paths": ["webhook.py"]},
        {"kind": "session_end"},
    ]
    for protocol in (*A2A, "HTTP"):
        about = {"agent": "codex", "at": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())}
        sessions = [about | {"session_id": uuid4().hex} for _ in range(200)]
        batch = [session | step | {"observation_id": uuid4().hex} for session in sessions for step in steps]
        yield protocol, stage.caller.operation(protocol, "observation_add", observations=batch)


def _tasks_with_files(stage: Stage) -> Plays:
    file = b64encode(b"\x01" * 1_500_000).decode()
    for _ in range(50):
        stage.client.create(goal="Read the file", message={"raw": file})
    for protocol in A2A:
        yield protocol, stage.caller.list_tasks(protocol)

    def slow_readers() -> str:
        head = f"GET /a2a/tasks HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {stage.caller.token}\r\n\r\n"
        clients = [stage.held.enter_context(stage.caller.connect()) for _ in range(5)]
        for client in clients:
            client.sendall(head.encode())
        return ", ".join({client.recv(12).decode() for client in clients})

    yield "5 slow readers", slow_readers


def _get_of_many_parts(stage: Stage) -> Plays:
    work = stage.taken()
    chunk = {"artifact_id": "a", "parts": [{"text": "word "}] * 5000, "append": True, "last_chunk": False}
    for _ in range(40):
        stage.client.attach(**work, artifacts=[chunk])
    for protocol in PROTOCOLS:
        yield protocol, stage.caller.operation(protocol, "get", handoff_id=work["handoff_id"])


def _silent_receivers(stage: Stage) -> Plays:
    def pushed(caller: Caller, receivers: list[socket.socket]) -> Play:
        with Client(caller.url, caller.token) as client:
            task = client.create(goal="Tell me").handoff_id
        for receiver in receivers:
            config = {"id": uuid4().hex, "url": f"http://127.0.0.1:{receiver.getsockname()[1]}/"}
            if "served" not in (
                answer := caller.request("POST", f"/a2a/tasks/{task}/pushNotificationConfigs", config)()
            ):
                raise RuntimeError(f"A push config was {answer}")
        return caller.request("POST", f"/a2a/tasks/{task}:cancel")

    listening, *silent = (stage.held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(17))
    floods = [pushed(stage.caller, silent[start : start + 8]) for _ in range(16) for start in (0, 8)]
    change = pushed(stage.other, [listening])

    def play() -> str:
        for flood in floods:
            flood()
        time.sleep(1)  # Until they are all under way.
        began = time.perf_counter()
        change()
        listening.settimeout(_PATIENCE_SECONDS)
        stage.held.enter_context(listening.accept()[0])
        return f"the other's push came in {1000 * (time.perf_counter() - began):,.0f} ms"

    yield "HTTP+JSON", play


ROWS: dict[str, Callable[[Stage], Plays]] = {
    "A reader's message of 2,000,000 parts": _many_parts,
    "A packet of a million facts": _many_facts,
    "A data part of 540,000 numbers, just within the limit": _most_data,
    "No token: endless headers": _endless_headers,
    "No token: 100 stalled uploads": _stalled_uploads,
    "No token: 1,030 idle connections": _idle_connections,
    "An attach of 2,000 chunks": partial(_chunks, 2000, {"last_chunk": False}),
    "An attach of 2,000 chunks that each say they are the last": partial(_chunks, 2000, {}),
    "An attach of 75,000 chunks": partial(_chunks, 75_000, {}),
    "A comment on 4,500 paths, two large attachments and 700 messages": _comment,
    "A bulk cancel of ten 84 KB packets": _bulk_cancel,
    "Observations that end 200 sessions": _ending_sessions,
    "ListTasks over 50 tasks with a 1.5 MB file each": _tasks_with_files,
    "A get of 200,000 parts": _get_of_many_parts,
    "256 push configs on 16 silent receivers": _silent_receivers,
}


def run(effort: Effort, rows: dict[str, Callable[[Stage], Plays]] = ROWS) -> None:
    port = processes.free_port()
    with _capped_server(port) as server, Client(server.url, (server.folder / "owner-token").read_text()) as owner:
        other = Caller(server.url, port, server.token)
        with _writing(other) as times:
            time.sleep(1)
        usual = median(times)
        print(
            f"\nAnother project's usual write takes {1000 * usual:.1f} ms. After each answer: its slowest, over that."
        )
        for number, (title, row) in enumerate(rows.items()):
            print(f"\n  {title}", flush=True)
            writer, reader = (
                other._replace(token=owner.token_create(f"{role}{number}", project_id=f"row{number}", role=role).token)
                for role in ("writer", "reader")
            )
            try:
                with Client(server.url, writer.token) as client, ExitStack() as held:
                    for protocol, play in row(Stage(writer, reader, client, other, held)):
                        with _writing(other) as times:
                            began = time.perf_counter()
                            answer = play()
                            took = 1000 * (time.perf_counter() - began)
                            time.sleep(_AFTERMATH_SECONDS)
                        print(f"    {protocol:<16}{took:>7,.0f} ms  {answer:<38}{max(times) / usual:>6.1f} times")
            except Exception:
                print(f"\nThe server {'is still up' if _peak_memory(server) else 'IS DOWN'}.")
                raise
        peak = _peak_memory(server) / 1e6
        print(f"\nThe server {'stayed up' if peak else 'IS DOWN'}. It held at most {peak:.0f} MB.")


@contextmanager
def _capped_server(grpc_port: int) -> Iterator[processes.Running]:
    """It starts with the limit on open files that most shells give."""
    before = soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(soft, _USUAL_OPEN_FILES), hard))
    try:
        with processes.handoff(HANDOFF_GRPC_PORT=str(grpc_port), HANDOFF_ALLOWED_OUTBOUND="loopback") as server:
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, 4 * _USUAL_OPEN_FILES), hard))
            resource.prlimit(server.process_id, resource.RLIMIT_DATA, (_MEMORY_CAP, _MEMORY_CAP))
            yield server
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, before)


def _peak_memory(server: processes.Running) -> int:
    """Resident bytes, or 0 if the process has ended."""
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.process_id}/status").read_text())
    return 1024 * int(found[1]) if found else 0


@contextmanager
def _writing(caller: Caller) -> Iterator[list[float]]:
    """Saves one small handoff after another, each on a new connection. One that fails takes for ever."""
    times, done = list[float](), threading.Event()
    save = caller.operation("HTTP", "create", goal="Ship the release")

    def keep_writing() -> None:
        while not (times and done.wait(0.005)):
            began, answer = time.perf_counter(), ""
            with suppress(OSError, http.client.HTTPException):
                answer = save()
            times.append(time.perf_counter() - began if answer.startswith("served") else float("inf"))

    thread = threading.Thread(target=keep_writing)
    thread.start()
    try:
        yield times
    finally:
        done.set()
        thread.join()
