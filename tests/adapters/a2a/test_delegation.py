import base64

import pytest
from a2a.utils import errors

SECRET = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"


async def test_text_a_packet_and_a_file_become_one_handoff(ana, ben):
    parts = [
        {"text": "Fix the login test\nIt fails at midnight."},
        {"data": {"next_steps": ["Freeze the clock"], "name": "Login"}},
        {"raw": base64.b64encode(b"\x00\xff").decode(), "filename": "trace.bin", "mediaType": "application/x-trace"},
        {"url": "https://example.com/log", "metadata": {"lines": 3}},
    ]
    task = await ana.submit(*parts, metadata={"target_agent": "coder"}, contextId="auth", referenceTaskIds=["t0"])
    assert task["history"][0]["parts"] == parts
    handoff = ben.get("Login")
    assert (handoff.handoff_id, handoff.thread_id, handoff.created_by.door) == (task["id"], "auth", "a2a")
    assert (handoff.goal, handoff.summary) == ("Fix the login test", parts[0]["text"])
    assert (handoff.next_steps, handoff.source_agent, handoff.target_agent) == (
        ["Freeze the clock"],
        "planner",
        "coder",
    )
    assert handoff.messages[0].references == ["t0"]


@pytest.mark.parametrize(
    ("parts", "goal"),
    [
        (["/etc/hosts is wrong"], "/etc/hosts is wrong"),
        (["/search/index.html is gone"], "/search/index.html is gone"),
        (["search for prices"], "search for prices"),
        ([{"data": {"goal": "Ship", "save_intent": "auto"}}], "Ship"),
        ([{"data": {"packet": {"goal": "Ship"}}}], "Ship"),
        (["Ship it\nsoon", {"data": {"summary": "Nearly there"}}], "Ship it"),
        (["Add these", {"data": {"operation": "add", "a": 1}}], "Add these"),
        ([{"data": {"name": "Bob", "status": "overdue"}}], "Handle the attached data (name, status)"),
        ([{"data": [1, 2]}, {"raw": "aGk=", "filename": "hi.txt"}], "Handle the attached data, file hi.txt"),
    ],
)
async def test_every_delegation_gets_a_goal(ana, ben, parts, goal):
    handoff = ben.get((await ana.rpc_send(*parts))["result"]["task"]["id"])
    assert (handoff.goal, handoff.state, handoff.name) == (goal, "open", None)


@pytest.mark.parametrize("line", ["A line of the log.\n", "日志的一行。\n", "\x01\x02\x03\n"])
async def test_text_too_big_for_a_packet_is_shortened_in_the_summary_only(ana, ben, line):
    text = "Read this log\n" + line * 20_000
    handoff = ben.get((await ana.submit(text))["id"])
    assert handoff.goal == "Read this log"
    assert handoff.summary.endswith("has the whole text.]")
    assert handoff.messages[0].text == text


async def test_shortening_leaves_no_half_of_a_secret(ana, ben):
    task = await ana.submit("word " * 56 + SECRET, {"data": {"summary": "So far"}})
    assert SECRET[:12] not in str(task) + ben.get(task["id"]).model_dump_json()
    assert "Redacted" in task["metadata"]["notices"][0]


async def test_numbers_are_stored_and_returned_as_they_were_sent(ana, ben):
    numbers = {"n": 3, "id": 9007199254740993, "ratio": 0.5}
    task = (await ana.rpc_send({"data": {"goal": "Count", **numbers}}))["result"]["task"]
    assert repr(ben.get(task["id"]).extra) == repr(numbers)
    ben.resume(task["id"])
    ben.complete(task["id"], result=numbers)
    done = (await ana.rpc("GetTask", {"id": task["id"]}))["result"]
    assert repr(done["artifacts"][0]["parts"][0]["data"]) == repr(numbers)

    through_protobuf = await ana.submit({"data": {"goal": "Count", "n": [3]}})
    assert repr(ben.get(through_protobuf["id"]).extra) == "{'n': [3]}"


async def test_only_the_same_id_with_the_same_content_is_a_repeat(ana):
    async def task_id(message_id, **data):
        return (await ana.rpc_send("Sum", {"data": data}, messageId=message_id))["result"]["task"]["id"]

    first = await task_id("m1", a=1, b=2)
    assert first == await task_id("m1", a=1, b=2) == await task_id("m1", b=2, a=1)
    assert len({first, await task_id("m2", a=1, b=2), await task_id("m1", a=1, b=3)}) == 3


async def test_a_caller_in_several_projects_names_one(served, ana):
    served.token("ana", project="second")
    with pytest.raises(errors.InvalidParamsError, match="second"):
        await ana.submit("Where?")
    assert (await ana.submit("Here", metadata={"projectId": "second"}))["metadata"]["projectId"] == "second"
