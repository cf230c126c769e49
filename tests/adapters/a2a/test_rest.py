import json
import logging

import pytest

SECRET = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"


def send(*parts, **fields):
    message = {"messageId": "m", "role": "ROLE_USER", "parts": list(parts)} | fields
    return json.dumps({"message": message, "configuration": {"returnImmediately": True}})


BAD_REQUESTS = [
    ("POST message:send", f'{{"token": "{SECRET}", ', 400, "INVALID_REQUEST", "broken"),
    ("POST message:send", "[]", 400, "INVALID_REQUEST", "object"),
    ("POST message:send", "", 400, "INVALID_PARAMS", "message"),
    ("POST message:stream", "{}", 400, "INVALID_PARAMS", "message"),
    ("POST message:send", send({}), 400, "INVALID_PARAMS", "exactly one"),
    ("POST message:send", send({"text": [SECRET]}), 400, "INVALID_PARAMS", "parts[0].text"),
    ("POST message:send", send({"text": "Hi"}, taskId="nothing"), 404, "TASK_NOT_FOUND", "No task"),
    ("GET message:send", "", 405, "METHOD_NOT_FOUND", "POST"),
    (f"POST {SECRET}", "{}", 404, "METHOD_NOT_FOUND", "message:send"),
    (f"GET tasks/{SECRET}", "", 404, "TASK_NOT_FOUND", "No task"),
    ("GET tasks/nothing:subscribe", "", 404, "TASK_NOT_FOUND", "No task"),
    ("POST tasks/nothing%3Acancel", "", 404, "TASK_NOT_FOUND", "No task"),
    ("GET tasks/a%00b", "", 400, "INVALID_PARAMS", "NUL"),
    ("GET tasks/a?historyLength=-1", "", 400, "INVALID_PARAMS", "historyLength"),
    ("GET tasks?status=working", "", 400, "INVALID_PARAMS", "TASK_STATE_WORKING"),
    (f"GET tasks?pageSize={SECRET}", "", 400, "INVALID_PARAMS", "pageSize"),
    ("GET tasks?tenant=team", "", 400, "INVALID_PARAMS", "project/agent"),
    ("GET tasks?A2A-Version=1.7", "", 400, "VERSION_NOT_SUPPORTED", "1.0"),
]


async def test_bad_requests_get_their_error_and_leave_no_trace(ana, caplog):
    caplog.set_level(logging.DEBUG)
    caplog.set_level(logging.WARNING, "httpx")  # The test's own client logs its URLs.
    caplog.handler.setLevel(logging.DEBUG)
    ana.http.headers.pop("A2A-Version", None)
    for line, body, status, reason, words in BAD_REQUESTS:
        method, path = line.split()
        response = await ana.http.request(method, f"/a2a/{path}", content=body)
        error = response.json()["error"]
        assert (response.status_code, error["code"], error["details"][0]["reason"]) == (status, status, reason), line
        assert words in error["message"]
        assert SECRET not in response.text
    assert SECRET not in caplog.text
    assert (await ana.list()).total_size == 0


async def test_either_json_type_is_read_and_the_one_asked_for_is_written(ana):
    for asked, written in (("*/*", "application/json"), ("application/a2a+json", "application/a2a+json")):
        headers = {"Accept": asked, "Content-Type": written}
        response = await ana.http.post("/a2a/message:send", content=send({"text": "Hi"}), headers=headers)
        assert (response.status_code, response.headers["Content-Type"]) == (200, written)
    refused = await ana.http.post("/a2a/message:send", content="Hi", headers={"Content-Type": "text/plain"})
    assert (refused.status_code, refused.json()["error"]["details"][0]["reason"]) == (400, "CONTENT_TYPE_NOT_SUPPORTED")


async def test_a_name_with_a_slash_a_trailing_slash_and_empty_filters_all_work(ana, ben):
    made = ben.create(goal="Plan", name="plans/Q3: é")
    assert (await ana.http.get("/a2a/tasks/plans%2FQ3%3A%20%C3%A9")).json()["id"] == made.handoff_id
    listed = await ana.http.get("/a2a/tasks/?contextId=&page_size=5&status=1&includeArtifacts=true")
    assert [(task["id"], task["artifacts"]) for task in listed.json()["tasks"]] == [(made.handoff_id, [])]


async def test_numbers_come_back_as_they_went_in(ana):
    data = {"n": 3, "id": 9007199254740993, "ratio": 0.5}
    task_id = (await ana.http.post("/a2a/message:send", content=send({"data": data}))).json()["task"]["id"]
    got = await ana.http.get(f"/a2a/tasks/{task_id}")
    assert json.dumps(got.json()["history"][0]["parts"][0]["data"]) == json.dumps(data)


async def test_refusals_that_a2a_has_no_error_for_get_their_http_status(served, connect):
    nobody, reader = await connect(served), await connect(served, "rae", role="reader")
    assert (await nobody.http.get("/a2a/tasks")).status_code == 401
    assert (await reader.http.post("/a2a/message:send", content=send({"text": "Hi"}))).status_code == 403


@pytest.mark.parametrize("tenant", ["team/coder", "team%2Fcoder", "team%2fcoder"])
async def test_a_tenants_slash_may_be_encoded(ana, ben, tenant):
    task = (await ana.http.post(f"/a2a/{tenant}/message:send", content=send({"text": "Hi"}))).json()["task"]
    assert ben.get(task["id"]).target_agent == "coder"
    assert (await ana.http.get(f"/a2a/{tenant}/tasks/{task['id']}")).json()["id"] == task["id"]
    assert (await ana.http.get(f"/a2a/{tenant}/tasks")).json()["totalSize"] == 1
