from contextlib import suppress

import grpc
import httpx
import pytest
from a2a import types
from a2a.types.a2a_pb2_grpc import A2AServiceStub

from conformance.benchmark.processes import free_port
from handoff import errors


def rpc(method, **params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def http_as(server, subject):
    headers = {"Authorization": f"Bearer {server.token(subject)}", "Accept": "application/json, text/event-stream"}
    return server.enter_context(httpx.Client(base_url=server.url, headers=headers, timeout=30))


def refusals(server):
    server.portal.call(server.gateway.check_store)
    return [
        (event.subject, event.detail["limit"])
        for event in server.client("owner", role="admin").audit(refusals=True).items
    ]


def test_every_door_slows_a_flood_down_and_nobody_else(serve):
    server = serve(rate_limit=1, grpc_port=free_port())
    ana = http_as(server, "ana")
    for method, path, body in [
        ("GET", "/memory/handoffs", None),
        ("GET", "/a2a/tasks", None),
        ("POST", "/a2a", rpc("ListTasks")),
        ("POST", "/a2a", rpc("SubscribeToTask", id="nothing")),
        ("POST", "/mcp", rpc("tools/list")),
    ]:
        replies = (ana.request(method, path, json=body) for _ in range(30))
        refusal = next(reply for reply in replies if reply.status_code == 429)
        assert (refusal.headers["Retry-After"], "rate_limit" in refusal.text) == ("1", True), path
    with grpc.insecure_channel(f"127.0.0.1:{server.settings.grpc_port}", [("grpc.enable_http_proxy", 0)]) as channel:
        token = [("authorization", ana.headers["Authorization"])]
        with pytest.raises(grpc.RpcError, match=r"(?s)RESOURCE_EXHAUSTED.*rate_limit"):
            [A2AServiceStub(channel).ListTasks(types.ListTasksRequest(), metadata=token) for _ in range(30)]
    assert server.client("ben").list().items == []
    server.portal.call(server.gateway.check_store)
    trail = server.client("owner", role="admin").audit(refusals=True).items
    assert [event.subject for event in trail if event.detail["code"] == "rate_limited"] == ["ana"]


def test_a_streams_own_steps_are_free(serve):
    server = serve(rate_limit=1)
    code = server.client("ana").create(goal="Talk a lot").code
    with http_as(server, "ben").stream("POST", "/a2a", json=rpc("SubscribeToTask", id=code)) as stream:
        lines = stream.iter_lines()
        for number in range(4):
            worker = server.client(f"worker{number}")
            for move, state in ((worker.resume, "WORKING"), (worker.release, "SUBMITTED")):
                move(code)
                assert any(state in line for line in lines)


def test_streams_and_waits_share_one_cap_which_frees_up(serve):
    server = serve(max_streams=1)
    ana, http = server.client("ana"), http_as(server, "ana")
    code = ana.create(goal="Wait for me").code
    message = {"messageId": "m", "role": "ROLE_USER", "parts": [{"text": "More work"}]}
    waiting = {"name": "memory_handoff_get", "arguments": {"handoff_id": code, "wait": 1}}
    with http.stream("POST", "/a2a", json=rpc("SubscribeToTask", id=code)) as stream:
        assert stream.status_code == 200
        for method in ("SendMessage", "SendStreamingMessage"):
            assert http.post("/a2a", json=rpc(method, message=message)).status_code == 429
        with pytest.raises(errors.RateLimited, match="max_streams"):
            ana.get(code, wait=1)
        assert "max_streams" in http.post("/mcp", json=rpc("tools/call", **waiting)).text
        assert len(ana.list().items) == 1
        assert server.client("ben").get(code, wait=0.01).state == "open"
    for _ in range(500):
        with suppress(errors.RateLimited):
            assert ana.get(code, wait=0.01).state == "open"
            break
    else:
        pytest.fail("The closed stream kept its place.")
    assert refusals(server) == [("ana", "max_streams")]


def test_a_full_project_takes_no_more_but_its_work_can_end(database, serve):
    server = serve(max_project_bytes=3000)
    ana, ben = server.client("ana"), server.client("ben")
    first, second = (ana.create(goal=goal, summary="é" * 600).code for goal in ("One", "Two"))
    ben.resume(first)
    for grow in (
        lambda: ana.create(goal="Three", summary="é" * 600),
        lambda: ana.create(goal="Done already", summary="é" * 600, status="complete"),
        lambda: ben.update(first, next_steps=["Go on"]),
        lambda: ben.comment(first, "word " * 200),
        lambda: ben.attach(first, [{"parts": [{"text": "word " * 200}]}]),
    ):
        with pytest.raises(errors.TooLarge, match="max_project_bytes"):
            grow()
    assert (len(ana.list().items), ana.get(first).version) == (2, 1)
    assert server.client("cy", project="other").create(goal="Elsewhere", summary="é" * 600).state == "open"

    assert ben.complete(first, "word " * 200, summary="All done").state == "completed"
    assert ana.cancel(second, "No longer needed").state == "cancelled"
    ana.delete(first)
    ana.delete(second)
    assert ana.create(goal="Room again", summary="é" * 1400).state == "open"
    assert ("ana", "max_project_bytes") in refusals(server)
