"""Each protocol refuses too many of anything, and names the limit."""

import pytest

from conformance.benchmark.processes import free_port
from conformance.benchmark.stalls import A2A, PROTOCOLS, Caller
from handoff.adapters.a2a import grpc_server
from handoff.adapters.common import web
from handoff.adapters.mcp import streamable


@pytest.fixture
def server(serve):
    return serve(grpc_port=free_port(), max_values=500, max_items=50, max_parts=20, max_artifacts=3)


@pytest.fixture
def ana(server):
    return Caller(server.url, server.settings.grpc_port, server.token("ana"))


def test_a_request_at_each_limit_is_served_and_one_more_is_refused(server, ana):
    client = server.client("ana")
    work = client.create(goal="Write it up").handoff_id
    held = {"handoff_id": work, "lease": client.resume(work).lease}
    chunk = {"artifact_id": "a", "text": "la ", "append": True, "last_chunk": False}
    for protocol in PROTOCOLS:
        for more in (0, 1):
            cases = {
                "max_items": ("create", {"goal": "Go", "facts": ["a"] * 25, "next": ["b"] * (25 + more)}),
                "max_parts": ("attach", held | {"artifacts": [chunk] * (20 + more)}),
                "max_artifacts": ("attach", held | {"artifacts": ["whole"] * (3 + more)}),
                "max_values": ("create", {"goal": "Go", "extra": {"rows": [{"n": 1}] * (240 + 11 * more)}}),
            }
            for limit, (operation, arguments) in cases.items():
                said = ana.operation(protocol, operation, **arguments)()
                assert said.startswith(f"refused, {limit}" if more else "served"), (protocol, limit, said)
    for protocol in A2A:
        assert ana.send(protocol, [{"text": "a"}] * 20)().startswith("served")
        assert ana.send(protocol, [{"text": "a"}] * 21)() == "refused, max_parts"
        assert ana.send(protocol, [{"text": "1," * 600}])().startswith("served")
        assert ana.send(protocol, [{"text": f'/create {{"facts": {[1] * 600}}}'}])() == "refused, max_values"


def test_too_many_values_are_never_parsed(ana, monkeypatch):
    for module, parser in [
        (web, "parse_json"),
        (streamable, "_replaying"),
        (grpc_server, "_to_json"),
    ]:
        monkeypatch.delattr(module, parser)
    for protocol in PROTOCOLS:
        assert ana.operation(protocol, "create", goal="Go", facts=["a"] * 501)() == "refused, max_values"


@pytest.mark.parametrize("content", [b"\xff" * 20, b"\x12\x7f\x0a"])
def test_what_is_not_protobuf_is_refused(ana, content):
    assert "not the protobuf message" in ana.grpc("SendMessage", content)()


def test_a_send_that_could_not_be_followed_leaves_no_task(server):
    blind = Caller(server.url, 0, server.token("ben", scopes=["handoff:write"]))
    message = {"messageId": "1", "role": "ROLE_USER", "parts": [{"text": "Ship"}]}
    for path in ("/a2a/message:send", "/a2a/message:stream"):
        assert "needs the handoff:read scope" in blind.request("POST", path, {"message": message})()
    assert server.client("ana").list().items == []
    assert blind.send("HTTP+JSON", [{"text": "Ship"}])().startswith("served")
