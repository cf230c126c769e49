import json

import pytest
from a2a.compat.v0_3 import types as old
from a2a.utils.errors import TaskNotCancelableError


def message(*parts):
    return {"kind": "message", "messageId": "m", "role": "user", "parts": list(parts)}


async def test_the_official_client_speaks_0_3_from_delegation_to_result(served, connect, ben):
    ana = await connect(served, "ana", version="0.3")
    events = ana.stream("Book a room")
    task_id = (await anext(events))["task"]["id"]
    ben.resume(task_id)
    ben.ask(task_id, text="Which day?")
    *_, asked = [event async for event in events]
    assert asked["statusUpdate"]["status"]["message"]["parts"] == [{"text": "Which day?"}]

    events = ana.stream("Friday", taskId=task_id)
    await anext(events)
    ben.complete(task_id, result=[4, 5])
    result, _ = [event async for event in events]
    assert result["artifactUpdate"]["artifact"]["parts"][0]["data"] == [4, 5]
    assert (await ana.get(task_id))["status"]["state"] == "TASK_STATE_COMPLETED"
    assert (await ana.skill("whoami"))["subject"] == "ana"
    with pytest.raises(TaskNotCancelableError):
        await ana.cancel(task_id)


async def test_every_kind_of_part_comes_back_as_it_went_in(ana):
    parts = [
        {"kind": "text", "text": "Look", "metadata": {"lang": "en"}},
        {"kind": "data", "data": {"id": 9007199254740993}},
        {"kind": "data", "data": {"value": [1]}, "metadata": {"data_part_compat": True}},
        {"kind": "file", "file": {"bytes": "aGk=", "name": "hi.txt", "mimeType": "text/plain"}},
        {"kind": "file", "file": {"uri": "https://example.com/a"}},
    ]
    task = (await ana.rpc("message/send", {"message": message(*parts), "configuration": {"blocking": False}}))["result"]
    assert old.Task.model_validate(task).status.state == old.TaskState.submitted
    assert "message" not in task["status"]
    assert task["history"][0]["parts"] == parts
    assert "history" not in (await ana.rpc("tasks/get", {"id": task["id"], "historyLength": 0}))["result"]


async def test_the_last_event_of_a_stream_is_marked_final(ana, ben):
    call = {"jsonrpc": "2.0", "id": 1, "method": "message/stream", "params": {"message": message({"text": "Go"})}}
    async with ana.http.stream("POST", "/a2a", json=call) as response:
        events = (json.loads(line[5:])["result"] async for line in response.aiter_lines() if line.startswith("data:"))
        task_id = (await anext(events))["id"]
        ben.resume(task_id)
        ben.ask(task_id, text="Where?")
        seen = [(event["status"]["state"], event["final"]) async for event in events]
    assert seen == [("working", False), ("input-required", True)]


async def test_both_cards_read_as_0_3_cards(served, ana):
    public = (await ana.http.get("/.well-known/agent-card.json")).json()
    extended = (await ana.rpc("agent/getAuthenticatedExtendedCard"))["result"]
    assert {old.AgentCard.model_validate(card).url for card in (public, extended)} == {f"{served.url}/a2a"}
    assert "url" not in (await ana.rpc("GetExtendedAgentCard"))["result"]
