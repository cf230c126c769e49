import json
import logging

import httpx

SECRET = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"


def call(method, params=None, **members):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params} | members


def send(*parts, configuration=None, **fields):
    message = {"messageId": "m", "role": "ROLE_USER", "parts": list(parts)} | fields
    return call("SendMessage", {"message": message, "configuration": configuration})


def nested(depth):
    return json.dumps(send({"data": "here"})).replace('"here"', "[" * depth + "]" * depth).encode()


BAD_REQUESTS = [
    (b"", -32700, "line 1"),
    (f'{{"token": "{SECRET}", '.encode(), -32700, "broken"),
    (b'{"a": "\xff"}', -32700, "UTF-8"),
    (nested(100_000), -32700, "max_nesting"),
    (nested(40), -32602, "max_nesting"),
    ([call("GetTask")], -32600, "batches"),
    (call("GetTask", jsonrpc=SECRET), -32600, "jsonrpc"),
    (call([SECRET]), -32600, "method"),
    (call("GetTask", id={"a": SECRET}), -32600, "id"),
    (call("GetTask", id="\ud800"), -32600, "surrogate"),
    (call(SECRET), -32601, "SendMessage"),
    (call("GetTask", [SECRET]), -32602, "params"),
    (call("GetTask"), -32602, "id"),
    (call("GetTask", {"id": SECRET}), -32001, "No task"),
    (call("GetTask", {"id": "a", "historyLength": SECRET}), -32602, "historyLength"),
    (call("GetTask", {"id": "a", "historyLength": -1}), -32602, "historyLength"),
    (call("ListTasks", {"status": "working"}), -32602, "TASK_STATE_WORKING"),
    (call("ListTasks", {"pageSize": 101}), -32602, "pageSize"),
    (call("ListTasks", {"pageToken": SECRET}), -32602, "pageToken"),
    (call("ListTasks", {"statusTimestampAfter": SECRET}), -32602, "statusTimestampAfter"),
    (call("SendMessage", {"message": SECRET}), -32602, "message"),
    (call("SendStreamingMessage", {}), -32602, "message"),
    (call("message/send", {"message": {"messageId": "m", "role": [], "parts": [SECRET]}}), -32602, "role"),
    (call("CreateTaskPushNotificationConfig", {"token": SECRET}), -32602, "taskId"),
    (send({"text": "Hi"}, configuration={"taskPushNotificationConfig": {"token": SECRET}}), -32602, "url"),
    (send(), -32602, "parts"),
    (send({}), -32602, "exactly one"),
    (send({"kind": "file", "file": {"uri": SECRET}}), -32602, "exactly one"),
    (send({"text": " "}), -32602, "goal"),
    (send({"data": {"goal": ""}}), -32602, "goal"),
    (send({"data": {"goal": [SECRET]}}), -32602, "goal"),
    (send({"text": [SECRET]}), -32602, "parts[0].text"),
    (send({"text": f"{SECRET}\x00"}), -32602, "NUL"),
    (send({"data": {"\udc00": SECRET}}), -32602, "surrogate"),
    (send({"data": float("nan")}), -32602, "finite"),
    (send({"raw": "not base64!"}), -32602, "base64"),
    (send({"text": "x" * 2_200_000}), -32602, "max_attachment_bytes"),
    (send({"text": "Hi"}, messageId=""), -32602, "messageId"),
    (send({"text": "Hi"}, role=SECRET), -32602, "role"),
    (send({"text": "Hi"}, contextId=" padded"), -32602, "contextId"),
    (send({"text": '/create {"goal": "\\ud800"}'}), -32602, "surrogate"),
    (send({"text": f"/whoami {SECRET}"}), -32602, "JSON"),
]


async def test_bad_requests_get_their_error_and_leave_no_trace(ana, caplog):
    caplog.set_level(logging.DEBUG)
    for body, code, words in BAD_REQUESTS:
        error = (await ana.post(body))["error"]
        assert (error["code"], words in error["message"]) == (code, True), (error, words)
        assert error["data"][0]["metadata"]["code"] in ("invalid_input", "too_large", "not_found")
        assert SECRET not in json.dumps(error)
    assert SECRET not in caplog.text
    assert (await ana.list()).total_size == 0


async def test_no_content_reaches_the_log_from_a_stream(ana, caplog):
    caplog.set_level(logging.DEBUG)
    message = {"messageId": "m", "role": "ROLE_USER", "parts": [{"text": "/create Buy the rival"}]}
    response = await ana.http.post("/a2a", json=call("SendStreamingMessage", {"message": message}))
    assert "Buy the rival" in response.text
    assert "rival" not in caplog.text


async def test_a_fault_of_our_own_is_masked(ana, monkeypatch, caplog):
    def fail(*arguments, **options):
        raise RuntimeError(SECRET)

    monkeypatch.setattr("handoff.adapters.a2a.rendering.task", fail)
    error = (await ana.rpc_send("Hello"))["error"]
    assert (error["code"], error["data"][0]["metadata"]) == (-32603, {"code": "internal"})
    assert "RuntimeError" in caplog.text
    assert SECRET not in caplog.text + str(error)


async def test_versions_are_read_from_the_header_or_the_query(ana):
    for version in ("1.0", "1.0.1", ""):
        assert "result" in await ana.rpc("ListTasks", **{"A2A-Version": version})
    for version in ("1.7", "2.0", "latest"):
        assert (await ana.rpc("ListTasks", **{"A2A-Version": version}))["error"]["code"] == -32009
    del ana.http.headers["A2A-Version"]
    assert "result" in await ana.rpc("ListTasks", path="/a2a/?A2A-Version=1.0")
    assert (await ana.rpc("ListTasks", path="/a2a?A2A-Version=9.0"))["error"]["code"] == -32009


async def test_only_json_is_read(ana):
    assert "result" in await ana.rpc("ListTasks", **{"Content-Type": "application/a2a+json; charset=utf-8"})
    assert (await ana.rpc("ListTasks", **{"Content-Type": "text/plain"}))["error"]["code"] == -32005


async def test_protojson_may_use_snake_case_numbered_enums_nulls_and_newer_fields(ana):
    message = {"message_id": "m", "role": 1, "task_id": None, "parts": [{"text": "Hi", "tone": "warm"}]}
    reply = await ana.rpc("SendMessage", {"message": message, "configuration": {"return_immediately": True}})
    assert reply["result"]["task"]["history"][0]["parts"] == [{"text": "Hi"}]
    assert (await ana.rpc("ListTasks", {"status": 1, "pageSize": "5"}))["result"]["totalSize"] == 1


def test_a_call_needs_a_token(served):
    response = httpx.post(f"{served.url}/a2a", json=call("GetExtendedAgentCard"))
    assert (response.status_code, response.headers["WWW-Authenticate"].split()[0]) == (401, "Bearer")
