"""Secrets sent through every door come back in no reply, and reach no log or span of a real `handoff serve`."""

import base64
import json
import os
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count, cycle
from urllib.parse import quote

import httpx
import pytest
from a2a.client import ClientConfig, create_client
from a2a.helpers import new_data_part, new_raw_part, new_text_part
from a2a.types import CancelTaskRequest, GetTaskRequest, ListTasksRequest, Part, SubscribeToTaskRequest
from a2a.utils.errors import A2AError
from mcp import MCPError

from conformance.planted import HARMLESS, SECRETS
from handoff import Client
from handoff.gateway.handoffs.packet import Packet
from handoff.gateway.registry import OPERATIONS
from tests.across_doors.samples import SAMPLES, offered
from tests.across_doors.staging import stage
from tests.across_doors.support import DOORS, outcome

LINES = [planted.line for planted in SECRETS.values()]
NOT_IN_THE_CLIENT = {("whoami", "agent"), ("whoami", "project_id"), ("project_link", "agent")}


class Collector(ThreadingHTTPServer):
    """Takes OTLP over HTTP. Protobuf keeps strings as they are, so its bytes can be searched."""

    def __init__(self, delay=0):
        received = self.received = []

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                time.sleep(delay)
                received.append(body.decode(errors="replace"))
                self.send_response(200)
                self.end_headers()

            def log_message(self, *arguments):
                pass

        super().__init__(("127.0.0.1", 0), Handler)
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()


@pytest.fixture
def watched(spawn, tmp_path):
    """A gateway that logs at DEBUG, in every library too, and exports its spans. Both are checked at the end."""
    (tmp_path / "sitecustomize.py").write_text("import logging\nlogging.basicConfig(level=logging.DEBUG)\n")
    with Collector() as collector:
        endpoint = f"http://127.0.0.1:{collector.server_port}"
        path = os.pathsep.join([str(tmp_path), *filter(None, [os.environ.get("PYTHONPATH")])])
        server = spawn(environment={"PYTHONPATH": path, "OTEL_EXPORTER_OTLP_ENDPOINT": endpoint})
        server.owner_token = (server.home / "owner-token").read_text().strip()
        server.owner = server.enter_context(Client(server.url, server.owner_token))
        yield server
        server.stop()
        collector.shutdown()
    spans = "".join(collector.received)
    assert "DEBUG" in server.log
    assert "handoff.create" in spans
    for record in (server.log, spans):
        assert leaks(record) == []
        assert server.owner_token not in record
        assert "zeppelin" not in record, "a packet's text"


def leaks(text):
    """In any letter case, and in a URL's encoding too."""
    text = text.lower()
    return [name for name, (_, secret) in SECRETS.items() if secret.lower() in text or quote(secret).lower() in text]


class Replies:
    """Gathers what a caller is shown, and where it leaked."""

    def __init__(self, door):
        self.leaked = {}
        self._on_the_wire = []
        if hasattr(door, "http"):  # A driver drops the text part of a reply, which must be clean too.
            door.http.event_hooks["response"].append(self._overhear)

    async def _overhear(self, response):
        if "event-stream" not in response.headers.get("content-type", ""):
            self._on_the_wire.append((await response.aread()).decode())

    async def of(self, what, call):
        try:
            reply = await outcome(call)
        except (A2AError, MCPError) as error:
            reply = {"refused": repr(error)}
        assert not isinstance(reply, dict) or reply.get("refused") not in ("internal", "unavailable"), (what, reply)
        if found := leaks(" ".join([str(reply), *self._on_the_wire])):
            self.leaked[what] = found
        self._on_the_wire.clear()
        return reply


def fields_for(door):
    """Every field of every operation, dealt in turn to the doors that can carry it."""
    turn, offers = count(), {name: offered(name) for name in DOORS}
    for operation, declared in OPERATIONS.items():
        shared = () if operation in ("create", "update") else Packet.model_fields
        for field in (name for name in declared.request.model_fields if name not in shared and name != "repository"):
            able = [name for name in DOORS if operation in offers[name]]
            able = [name for name in able if name != "http" or (operation, field) not in NOT_IN_THE_CLIENT]
            if able[next(turn) % len(able)] == door:
                yield operation, field


async def in_every_field(door, owner, replies):
    """Where text is not what a field takes, this makes a bad request, whose error must not repeat it."""
    lines, staged = cycle(LINES), {}
    for operation, field in fields_for(door.name):
        sample, what = SAMPLES[operation][0], f"{field} of {operation}"
        work = staged[sample.state] = staged.get(sample.state) or stage(owner, sample.state)
        reply = await replies.of(what, door.call(operation, **sample.arguments(work) | {field: next(lines)}))
        if "refused" not in reply and OPERATIONS[operation].writes:
            del staged[sample.state]
            await replies.of(
                f"{what}, read back", door.call("get", handoff_id=reply.get("handoff_id", work.handoff_id))
            )


async def every_secret(door, owner, replies):
    """Each in an item of its own, so that masking one cannot hide that another was missed."""
    made = await replies.of("a packet", door.call("create", goal="Price the zeppelin", next_steps=LINES, notes=LINES))
    assert f"Redacted {2 * len(LINES)} " in made["notices"][0]
    about = {"handoff_id": made["code"]}
    await replies.of("unknown fields", door.call("update", **about, **dict.fromkeys(LINES, "x"), more=LINES))
    await replies.of("the brief", door.call("resume", **about, budget=100_000))
    await replies.of("a question", door.call("ask", **about, message={"parts": LINES, "metadata": {"all": LINES}}))
    await replies.of("a result", door.call("complete", **about, result={"all": LINES}, artifacts=LINES))
    read = await replies.of("the whole handoff", door.call("get", **about))
    assert len(read["next_steps"]) == len(read["messages"][0]["parts"]) == len(read["result"]["all"]) == len(LINES)
    assert read["next_steps"][0].startswith("The uploader runs as ")

    if door.name == "cli":
        return  # Its unknown arguments are options and stray words, which `around_cli` tries.
    for name, (line, _) in SECRETS.items():
        refused = await replies.of(f"{name} as an unknown argument", door.call("list", **{line: "x"}))
        assert refused["refused"] == "invalid_input"


async def around_http(door, owner, replies):
    async with httpx.AsyncClient(base_url=door.url, headers={"Authorization": f"Bearer {door.token}"}) as http:

        async def send(method, path, **request):
            response = await http.request(method, path, **request)
            assert response.status_code < 500
            return f"{response.headers} {response.text}"

        for name, (line, _) in SECRETS.items():
            escaped = quote(line, safe="")
            await replies.of(f"{name} as a path", send("GET", f"/{escaped}"))
            await replies.of(f"{name} as an agent", send("GET", "/whoami", headers={"Handoff-Agent": escaped}))
            await replies.of(
                f"{name} as a token", send("GET", "/whoami", headers={"Authorization": f"Bearer {escaped}"})
            )
            for path in ("/memory/handoffs", "/a2a", "/mcp"):
                headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
                for body in (f'{{"goal": {json.dumps(line)},, }}', json.dumps({"jsonrpc": "2.0", "params": line})):
                    await replies.of(
                        f"{name} in a bad body at {path}", send("POST", path, headers=headers, content=body)
                    )


async def around_mcp(door, owner, replies):
    for name, (line, _) in SECRETS.items():
        await replies.of(f"{name} as a tool", door.client.call_tool(line, {}))
        await replies.of(f"{name} as a resource", door.client.read_resource(f"handoff://handoffs/{line}"))
        await replies.of(f"{name} as a memory", door.client.read_resource(f"memory://records/{line}"))
        await replies.of(f"{name} as a cursor", door.client.list_resources(cursor=line))
        await replies.of(f"{name} in a prompt", door.client.get_prompt("create_handoff", {"name": line}))
        await replies.of(
            f"{name} in _meta", door.client.call_tool("memory_handoff_search", {"limit": 1}, meta={"x": line})
        )


async def around_a2a(door, owner, replies):
    everything = {"all": LINES, **dict.fromkeys(LINES, "x")}
    parts = [*map(new_text_part, LINES), new_data_part(everything), Part(text="And", metadata=everything)]
    sent = await replies.of("a delegation", door.send(new_text_part("Price the zeppelin"), *parts, metadata=everything))
    task_id = sent.task.id
    assert len(sent.task.history[0].parts) == len(parts) + 1
    streaming = await create_client(door.url, ClientConfig(httpx_client=door.http))
    events = streaming.subscribe(SubscribeToTaskRequest(id=task_id))
    await replies.of("a subscription", anext(events))
    owner.resume(task_id)
    owner.ask(task_id, message={"parts": LINES})
    await replies.of("an answer", door.send(*parts, task_id=task_id, metadata=everything))
    await replies.of("a cancel", door.client.cancel_task(CancelTaskRequest(id=task_id, metadata={"reason": LINES[0]})))
    with suppress(StopAsyncIteration):
        while True:
            await replies.of("a stream", anext(events))
    await replies.of("the task", door.client.get_task(GetTaskRequest(id=task_id)))

    for name, (line, _) in SECRETS.items():
        await replies.of(f"{name} as the only text", door.send(new_text_part(line)))
        file = await replies.of(f"{name} in a file", door.send(new_raw_part(line.encode())))
        assert file["refused"] == "invalid_input"
        assert base64.b64encode(line.encode()).decode() not in str(file)
        await replies.of(f"{name} as a file's name", door.send(Part(url=line, filename=line[:255])))
        await replies.of(f"{name} in a command", door.send(new_text_part(f"/create {line}")))
        await replies.of(f"{name} as a task", door.follow(line))
    line, hello = SECRETS["github"].line, new_text_part("Hello")
    await replies.of("a message id", door.send(hello, message_id=line))
    await replies.of("a context", door.send(hello, context_id=line))
    await replies.of("a skill's context", door.send(new_text_part("/whoami"), context_id=line))
    await replies.of("the tasks", door.client.list_tasks(ListTasksRequest(page_size=100, include_artifacts=True)))


async def around_cli(door, owner, replies):
    markdown = "# Price the zeppelin\n\n" + "".join(f"## Part {n}\n\n{line}\n\n" for n, line in enumerate(LINES))
    assert (await replies.of("Markdown", door.run("create", "--name=Notes", door.file(markdown.encode())))).status == 0
    for words in (["get"], ["get", "--markdown"], ["resume", "--budget=100000"]):
        assert "zeppelin" in (await replies.of(f"what {words} prints", door.run(*words, "Notes"))).stdout
    for name, (line, _) in SECRETS.items():
        await replies.of(f"{name} as a stray word", door.run("get", "Notes", "--", line))
        await replies.of(f"{name} as a command", door.run(line))
        await replies.of(f"{name} as a number", door.run("list", f"--limit={line}"))
        attached = await replies.of(f"{name} in a file", door.run("attach", "Notes", door.file(line.encode())))
        assert attached.status == 1


AROUND = {"http": around_http, "mcp": around_mcp, "a2a": around_a2a, "cli": around_cli}
"""What each protocol can carry besides an operation's arguments."""


@pytest.mark.parametrize(
    ("door", "database"), [*((door, "sqlite") for door in DOORS), ("http", "postgresql")], indirect=["database"]
)
async def test_planted_secrets_appear_in_no_reply_log_or_span(door, database, watched):
    async with DOORS[door](watched.url, watched.owner_token) as opened:
        replies = Replies(opened)
        for plant in (every_secret, AROUND[door], in_every_field):
            await plant(opened, watched.owner, replies)

    assert not replies.leaked, json.dumps(replies.leaked)
    trail = watched.owner.audit()
    while True:
        assert leaks(trail.model_dump_json()) == []
        if not trail.next_cursor:
            break
        trail = watched.owner.audit(cursor=trail.next_cursor)


@pytest.mark.parametrize("door", DOORS)
async def test_what_only_looks_like_a_secret_passes_unharmed(server, door):
    async with DOORS[door](server.url, server.token("ana")) as ana:
        made = await ana.call("create", goal=HARMLESS[0], next_steps=HARMLESS, summary="\n".join(HARMLESS))
        about = {"handoff_id": made["code"]}
        await ana.call("resume", **about)
        asked = await ana.call("ask", **about, message={"parts": HARMLESS})
        done = await ana.call("complete", **about, result=HARMLESS)
        read = await ana.call("get", **about)

    assert made["notices"] == asked["notices"] == done["notices"] == []
    assert (read["goal"], read["summary"]) == (HARMLESS[0], "\n".join(HARMLESS))
    assert read["next_steps"] == read["result"] == [part["text"] for part in read["messages"][0]["parts"]] == HARMLESS
