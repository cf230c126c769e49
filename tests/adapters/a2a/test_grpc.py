import logging
import socket
import sys
import threading

import grpc
import pytest
from a2a import types
from a2a.types.a2a_pb2_grpc import A2AServiceStub
from google.protobuf.json_format import MessageToDict

from conformance.benchmark.processes import free_port
from handoff import errors


def test_a_call_is_checked_for_its_token_size_and_shape(serve):
    server = serve(grpc_port=free_port(), max_request_bytes=10_000)
    token = [("authorization", f"Bearer {server.token('ana')}")]

    def sending(**part):
        message = types.Message(message_id="m", role="ROLE_USER", parts=[part])
        return types.SendMessageRequest(message=message, configuration={"return_immediately": True})

    with grpc.insecure_channel(f"127.0.0.1:{server.settings.grpc_port}", [("grpc.enable_http_proxy", 0)]) as channel:
        stub = A2AServiceStub(channel)
        for call, request, metadata, status, words in [
            (stub.SendMessage, sending(text="Hi"), [], "UNAUTHENTICATED", "Bearer"),
            (stub.SendMessage, sending(text="Hi"), [("authorization", "Bearer wrong")], "UNAUTHENTICATED", "unknown"),
            (stub.SendMessage, sending(text="x" * 10_000), token, "RESOURCE_EXHAUSTED", "10000"),
            (stub.SendMessage, sending(data={"number_value": float("nan")}), token, "INVALID_ARGUMENT", "finite"),
            (stub.ListTasks, types.ListTasksRequest(status=99), token, "INVALID_ARGUMENT", "TASK_STATE_WORKING"),
            (stub.ListTasks, types.ListTasksRequest(tenant="team"), token, "INVALID_ARGUMENT", "project/agent"),
            (stub.GetTask, types.GetTaskRequest(id="nothing"), token, "NOT_FOUND", "No task"),
            (channel.unary_unary("/lf.a2a.v1.A2AService/Dance"), b"", token, "UNIMPLEMENTED", "not found"),
        ]:
            with pytest.raises(grpc.RpcError) as refusal:
                call(request, metadata=metadata, timeout=30)
            assert (refusal.value.code().name, words in refusal.value.details()) == (status, True), refusal.value
        assert stub.ListTasks(types.ListTasksRequest(), metadata=token).total_size == 0


def test_an_upload_that_stalls_is_refused_at_once_with_no_token_and_in_time_with_one(serve):
    server, over = serve(grpc_port=free_port(), request_timeout=0.5), threading.Event()
    with grpc.insecure_channel(f"127.0.0.1:{server.settings.grpc_port}", [("grpc.enable_http_proxy", 0)]) as channel:
        start = channel.stream_unary("/lf.a2a.v1.A2AService/SendMessage").future
        for metadata, words in [
            ([], "Bearer"),
            ([("authorization", f"Bearer {server.token('ana')}")], "request_timeout"),
        ]:
            assert words in start(iter(over.wait, True), 30, metadata).details()
        over.set()


def test_a_port_in_use_is_named(serve):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(errors.Misconfigured, match="GRPC_PORT"):
        serve(grpc_port=taken.getsockname()[1])


def test_without_the_extra_the_error_says_what_to_install(serve, monkeypatch):
    monkeypatch.delitem(sys.modules, "handoff.adapters.a2a.grpc_server", raising=False)
    monkeypatch.setitem(sys.modules, "grpc", None)
    with pytest.raises(errors.Misconfigured, match=r"pip install '\.\[grpc\]'"):
        serve(grpc_port=free_port())


@pytest.mark.parametrize("binding", ["GRPC"])
async def test_what_protobuf_cannot_carry_arrives_as_text_and_breaks_nothing(serve, connect, binding):
    server = serve(max_nesting=100)
    ana, ben = await connect(server, "ana"), server.client("ben")
    deep = "bottom"
    for _ in range(60):
        deep = {"in": deep}
    odd = {"big": [10**309, -(10**309)], "small": 3, "deep": deep}
    task_id = (await ana.rpc_send({"data": odd}, metadata=odd))["result"]["task"]["id"]

    events = ana.subscribe(task_id)
    first = (await anext(events))["task"]
    ben.resume(task_id)
    ben.complete(task_id, artifacts=[{"parts": [{"data": odd}]}])
    streamed = [event["artifactUpdate"]["artifact"] async for event in events if "artifactUpdate" in event]
    [listed] = MessageToDict(await ana.list(includeArtifacts=True))["tasks"]

    asked = [task["history"][0] for task in (first, listed, await ana.get(task_id))]
    for value in [asked[0]["metadata"], *(holder["parts"][0]["data"] for holder in (*asked, streamed[0]))]:
        assert (value["big"], value["small"]) == ([str(10**309), str(-(10**309))], 3)
        levels, rest = 0, value["deep"]
        while isinstance(rest, dict):
            levels, rest = levels + 1, rest["in"]
        assert levels + rest.count("{") == 60


def test_grpcs_own_debug_records_are_kept_out(serve, caplog):
    caplog.set_level(logging.DEBUG)
    serve(grpc_port=free_port())
    assert not logging.getLogger("grpc._cython.cygrpc").isEnabledFor(logging.DEBUG)
