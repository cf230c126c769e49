"""Trace context comes in through every door, and goes on to whoever gets the work or is told of it."""

import json
import os
import subprocess
import sys

import httpx
import pytest
from opentelemetry import trace

from handoff import Worker
from tests.adapters.a2a.conftest import NO_TLS, send_params
from tests.adapters.mcp.test_telemetry import spans
from tests.support.programs import run_isolated
from tests.support.receivers import receiving
from tests.support.remote_agents import RemoteAgent, eventually, says
from tests.support.servers import HANDOFF

__all__ = ["spans"]

TRACE, SPAN = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
GIVEN = {"traceparent": f"00-{TRACE}-{SPAN}-01", "tracestate": "vendor=7"}
OTHER = {"traceparent": f"00-{'a' * 32}-{'b' * 16}-01"}
VARIABLES = {name.upper(): value for name, value in GIVEN.items()}
MALFORMED = ["", "nonsense", f"00-{'0' * 32}-{SPAN}-01", f"ff-{TRACE}-{SPAN}-01", f"00-{TRACE}-{SPAN}", "0" * 3000]


def called_from(span):
    """The caller's span is the parent, or else is linked."""
    contexts = [span.parent, *(link.context for link in span.links)]
    return (int(TRACE, 16), int(SPAN, 16)) in [(each.trace_id, each.span_id) for each in contexts if each]


def first(spans, name):
    return eventually(lambda: [span for span in spans() if span.name == name], 5)[0]


def continues(carrier):
    return (carrier["traceparent"].split("-")[1], carrier["tracestate"]) == (TRACE, "vendor=7")


def tool_call(tool, meta, **arguments):
    params = {"name": f"memory_handoff_{tool}", "arguments": arguments, "_meta": meta}
    return {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}


def create(server, headers=GIVEN, **packet):
    headers = {"Authorization": f"Bearer {server.token('ana')}", **headers}
    made = httpx.post(
        f"{server.url}/memory/handoffs", json={"goal": "Price it", **packet}, headers=headers, verify=NO_TLS
    )
    return made.raise_for_status().json()


async def test_a2a_takes_it_from_headers_or_grpc_metadata(binding, served, connect, spans):
    ana = await connect(served, "ana", headers=GIVEN)
    task = await ana.submit("Price it", messageId="m-1", referenceTaskIds=["t-0"])
    events = ana.subscribe(task["id"])
    await anext(events)
    await ana.cancel(task["id"])
    assert [event async for event in events]

    assert all(called_from(first(spans, method)) for method in ("SendMessage", "SubscribeToTask", "CancelTask"))
    assert {
        "a2a.method.name": "SendMessage",
        "a2a.protocol.version": "1.0",
        "a2a.task.state": "TASK_STATE_SUBMITTED",
        "a2a.message.id": "m-1",
        "a2a.message.reference_task_ids": ("t-0",),
        "handoff.id": task["id"],
        "gen_ai.conversation.id": task["contextId"],
    }.items() <= dict(first(spans, "SendMessage").attributes).items()
    assert first(spans, "CancelTask").attributes["a2a.task.id"] == task["id"]
    assert [span for span in spans() if span.name == "CancelTask"][-1].attributes["a2a.task.state"].endswith("CANCELED")


@pytest.mark.parametrize(("in_request", "in_message"), [(GIVEN, OTHER), ({"traceparent": [1]}, GIVEN)])
async def test_a2a_metadata_outranks_headers(served, connect, spans, in_request, in_message):
    ana = await connect(served, "ana", headers=OTHER)
    params = send_params("Price it", configuration={"returnImmediately": True}, metadata=in_message)
    await ana.rpc("SendMessage", params | {"metadata": in_request})

    assert called_from(first(spans, "SendMessage"))


async def test_a_retry_in_another_trace_is_the_same_task(served, connect):
    ana = await connect(served, "ana")
    tasks = [await ana.submit("Price it", messageId="m-1", metadata=each | {"tier": "gold"}) for each in (GIVEN, OTHER)]

    assert tasks[0]["id"] == tasks[1]["id"]
    assert tasks[1]["history"][0]["metadata"] == {"tier": "gold"}


async def test_an_id_that_is_a_sentence_or_a_secret_reaches_no_span(served, connect, spans):
    ana, secret = await connect(served, "ana"), "ghp_" + "Zx9Kq2Lm" * 4 + "Ab12"
    for text in ("the zanzibar deal", secret):
        await ana.rpc_send("Price it", messageId=text, referenceTaskIds=[text])
        await ana.rpc("GetTask", {"id": text})
        await ana.post(tool_call("search", {}) | {"id": text}, "/mcp")

    assert first(spans, "SendMessage")
    assert first(spans, "tools/call memory_handoff_search")
    exported = "".join(span.to_json() for span in spans())
    assert "zanzibar" not in exported
    assert secret not in exported


async def test_a_malformed_one_is_ignored_and_the_call_succeeds(served, connect, spans):
    ana = await connect(served, "ana")
    for broken in [*MALFORMED, 7, None, {"a": []}]:
        carrier = {"traceparent": broken, "tracestate": broken}
        assert (await ana.rpc_send("Price it", metadata=carrier))["result"]["task"]["id"]
        assert (await ana.post(tool_call("search", carrier), "/mcp"))["result"]["structuredContent"]["items"]
    for broken in [*MALFORMED, b"\xff\xfe"]:
        assert create(served, {"traceparent": broken, "tracestate": broken})["state"] == "open"

    assert not any(map(called_from, spans()))


async def test_one_requests_context_does_not_reach_the_next_on_its_connection(served, connect, spans):
    ana = await connect(served, "ana")
    await ana.rpc("ListTasks", **GIVEN)
    await ana.http.post("/memory/handoffs", json={"goal": "Price it"})

    later = first(spans, "handoff.create")
    assert not called_from(later)
    assert "a2a.method.name" not in later.attributes
    assert later.attributes["http.route"] == "/memory/handoffs"


def test_the_python_client_sends_its_current_span(served, spans):
    with trace.get_tracer("planner").start_as_current_span("plan") as own:
        served.client("ana").create(goal="Price it")

    assert first(spans, "handoff.create").context.trace_id == own.get_span_context().trace_id


def test_the_command_line_sends_the_variable_on(served, spans, tmp_path):
    place = {"HANDOFF_URL": served.url, "HANDOFF_TOKEN": served.token("ana")}
    run_isolated([*HANDOFF, "create", "--goal", "Price it"], tmp_path, **place, **VARIABLES)

    assert called_from(first(spans, "handoff.create"))


def test_the_stdio_server_takes_the_variable_unless_a_request_has_its_own(served, tmp_path):
    """By hand, as the SDK's client writes its own context into `_meta`. The stdio server has no exporter."""
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "planner", "version": "1"}}
    variables = os.environ | VARIABLES | {"HANDOFF_HOME": str(served.settings.home)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*HANDOFF, "mcp"], env=variables, cwd=tmp_path, **pipes) as server:
        for request in (
            {"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello},
            tool_call("create", {"traceparent": "nonsense"}, goal="Price it"),
            tool_call("create", OTHER, goal="Draw it"),
        ):
            print(json.dumps(request), file=server.stdin, flush=True)
            assert "result" in json.loads(server.stdout.readline())

    owner = served.client("owner", role="admin")
    assert continues(owner.claim(unaddressed=True).trace_context)
    assert "a" * 32 in owner.claim(unaddressed=True).trace_context["traceparent"]


async def test_push_and_webhooks_carry_it(serve, connect):
    server = serve(allowed_outbound=("loopback",))
    ana = await connect(server, "ana", role="admin", headers=GIVEN)
    async with receiving() as push, receiving() as webhook:
        server.client("ana", role="admin").webhook_add(webhook.url)
        configuration = {"returnImmediately": True, "taskPushNotificationConfig": {"url": push.url}}
        task = await ana.send("Price it", configuration=configuration)
        assert continues((await webhook.next()).headers)
        server.client("ben").resume(task["id"])
        assert continues((await push.next()).headers)


def test_a_remote_agent_gets_it_in_headers_and_in_the_message(serve):
    async def finish(agent, task, message):
        await task.complete(says(task, "Done"))

    server = serve(allowed_outbound=("loopback",))
    with RemoteAgent(finish).start() as agent:
        server.client("adam", role="admin").agent_add("pricer", card_url=agent.url)
        create(server, target_agent="pricer")
        [message] = eventually(lambda: agent.messages)

    assert continues(message.metadata)
    assert message.metadata["traceparent"] in [headers.get("traceparent") for headers in agent.headers]


def test_a_workers_own_spans_fall_in_the_handoffs_trace(served, spans):
    def price(job):
        with trace.get_tracer("pricer").start_as_current_span("look up prices"):
            return job.trace_context

    code, ben = create(served, target_agent="pricer")["code"], served.client("ben", "pricer")
    Worker(ben, price).run(until_idle=True)

    given, own = ben.get(code).result, first(spans, "look up prices")
    assert continues(given)
    assert f"{own.parent.trace_id:032x}-{own.parent.span_id:016x}" in given["traceparent"]


def test_a_workers_command_gets_the_handoffs_context_not_the_workers(served, tmp_path):
    code = create(served, target_agent="pricer")["code"]
    script = "import os; print(os.environ['TRACEPARENT'], os.environ['TRACESTATE'])"
    place = {"HANDOFF_URL": served.url, "HANDOFF_TOKEN": served.token("ben", "pricer")}
    command = [*HANDOFF, "work", "--until-idle", "--", sys.executable, "-c", script]
    run_isolated(command, tmp_path, **place, TRACEPARENT=OTHER["traceparent"], TRACESTATE="stale=1")

    assert continues(dict(zip(GIVEN, served.client("ana").get(code).result.split(), strict=True)))
