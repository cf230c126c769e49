import asyncio

import pytest
from a2a.utils import errors

from handoff.gateway.base.errors import NotFound
from tests.adapters.a2a.helpers import arrival, faults, said, state, until, watched


async def test_a_blocking_send_returns_the_question_and_then_the_result(binding, ana, ben):
    sending = asyncio.create_task(ana.send("Book a room"))
    task_id = await arrival(ben)
    ben.resume(task_id)
    ben.ask(task_id, text="Which day?")
    asked = await sending
    assert (asked["id"], state(asked), said(asked)) == (task_id, "INPUT_REQUIRED", "Which day?")

    answering = asyncio.create_task(ana.send("Friday", taskId=task_id))
    await until(lambda: ben.get(task_id).state == "accepted")
    ben.complete(task_id, result="Room 4")
    done = await answering
    assert state(done) == "COMPLETED"
    assert done["artifacts"] == [{"artifactId": "result", "name": "result", "parts": [{"text": "Room 4"}]}]
    assert [(message["role"], message["parts"][0]["text"]) for message in done["history"]] == [
        ("ROLE_USER", "Book a room"),
        ("ROLE_AGENT", "Which day?"),
        ("ROLE_USER", "Friday"),
    ]
    assert (await ana.get(task_id, history_length=1))["history"] == done["history"][-1:]
    assert "history" not in await ana.get(task_id, history_length=0)


async def test_a_streamed_send_ends_at_a_question_and_the_answer_streams_the_rest(binding, ana, ben):
    events = ana.stream("Write the report")
    task_id = (await anext(events))["task"]["id"]
    ben.resume(task_id)
    ben.ask(task_id, text="How long?")
    assert [state(event) async for event in events] == ["WORKING", "INPUT_REQUIRED"]

    events = ana.stream("One page", taskId=task_id)
    assert state(await anext(events)) == "WORKING"
    ben.attach(task_id, artifacts=[{"artifact_id": "report", "parts": ["One "], "last_chunk": False}])
    ben.attach(task_id, artifacts=[{"artifact_id": "report", "parts": ["page"], "append": True}])
    ben.complete(task_id, result={"pages": 1})
    *chunks, end = [event async for event in events]
    updates = [chunk["artifactUpdate"] for chunk in chunks]
    assert [(update["artifact"]["parts"], update.get("append"), update.get("lastChunk")) for update in updates] == [
        ([{"text": "One "}], None, None),
        ([{"text": "page"}], True, True),
        ([{"data": {"pages": 1}}], None, True),
    ]
    assert state(end) == "COMPLETED"


async def test_a_subscriber_sees_each_change_once_as_the_work_is_passed_on(database, served, ana, ben):
    task = await ana.submit("Migrate the database")
    ben.resume(task["id"])
    ben.attach(task["id"], artifacts=["The plan"])
    events = ana.subscribe(task["id"])
    snapshot = (await anext(events))["task"]
    assert (state(snapshot), len(snapshot["artifacts"])) == ("WORKING", 1)

    successor = ben.create(goal="Finish the migration", supersedes_handoff_id=task["id"]).handoff_id
    cy = served.client("cy")
    cy.resume(successor)
    cy.ask(successor, text="Tonight?")
    await ana.submit("Yes", taskId=task["id"])
    cy.complete(successor, result="Migrated")
    seen = [event async for event in events]
    assert [state(event) if "statusUpdate" in event else "result" for event in seen] == [
        *("SUBMITTED", "WORKING", "INPUT_REQUIRED", "WORKING", "result", "COMPLETED")
    ]
    assert {update["taskId"] for event in seen for update in event.values()} == {task["id"]}


async def test_an_idle_stream_is_pinged_and_outlasts_the_unclaimed_wait(serve, connect):
    server = serve(unclaimed_wait=0)
    ana = await connect(server, "ana")
    task = await ana.submit("Wait for it")
    call = {"jsonrpc": "2.0", "id": 1, "method": "SubscribeToTask", "params": {"id": task["id"]}}
    async with ana.http.stream("POST", "/a2a", json=call, timeout=10) as response:
        lines = response.aiter_lines()
        while not (await anext(lines)).startswith(": ping"):
            pass
        serve().client("ben").decline(task["id"], text="Not\u2028mine")
        [last] = [line async for line in lines if line.startswith("data:")]
    assert "TASK_STATE_REJECTED" in last
    assert last.isascii()


async def test_work_that_nobody_takes_comes_back_queued(binding, serve, connect):
    server = serve(unclaimed_wait=0.05)
    ana = await connect(server, "ana")
    task = await ana.send("Review the contract")
    assert state(task) == "SUBMITTED"
    assert f"/get {task['metadata']['code']}" in said(task)
    assert server.client("ben").get(task["id"]).state == "open"


async def test_the_unclaimed_wait_stops_while_work_is_held_and_starts_again_on_release(serve, connect):
    server = serve(unclaimed_wait=0.05)
    ana, ben = await connect(server, "ana"), server.client("ben")
    task = await ana.submit("Review the contract")
    ben.resume(task["id"])
    sending = asyncio.create_task(ana.send("Clause 4 matters most", taskId=task["id"]))
    await until(lambda: watched(server))
    await asyncio.sleep(0.2)
    assert not sending.done()
    assert [message.kind for message in ben.get(task["id"]).messages] == ["request", "comment"]
    ben.release(task["id"])
    assert "Queued" in said(await sending)


@pytest.mark.parametrize("streamed", [False, True])
async def test_a_dropped_send_stops_waiting_and_its_retry_finds_the_same_task(
    binding, serve, connect, streamed, caplog
):
    server = serve(unclaimed_wait=3600)
    ana, ben = await connect(server, "ana"), server.client("ben")

    events = []

    async def stream():
        async for event in ana.stream("Build it", messageId="m1"):
            events.append(event)

    sending = asyncio.create_task(stream() if streamed else ana.send("Build it", messageId="m1"))
    # Before its first read, gRPC's client can be cancelled without telling the server.
    await until(lambda: watched(server) and (events or not streamed))
    sending.cancel()
    await until(lambda: not watched(server))

    [handoff] = ben.list().items
    assert handoff.state == "open"
    ben.resume(handoff.code)
    ben.complete(handoff.code, result="Built")
    again = await ana.send("Build it", messageId="m1")
    assert (again["id"], state(again)) == (handoff.handoff_id, "COMPLETED")
    assert not faults(caplog)


async def test_a_retried_answer_does_not_answer_the_next_question(ana, ben):
    task_id = (await ana.submit("Clean up"))["id"]
    ben.resume(task_id)
    ben.ask(task_id, text="Remove the logs?")
    await ana.submit("Yes", taskId=task_id, messageId="answer")
    ben.ask(task_id, text="And the backups?")
    again = await ana.submit("Yes", taskId=task_id, messageId="answer")
    assert (state(again), said(again)) == ("INPUT_REQUIRED", "And the backups?")


async def test_an_answer_that_names_its_question_goes_to_no_other(ana, ben):
    task_id = (await ana.submit("Clean up"))["id"]
    ben.resume(task_id)

    async def ask(text):
        ben.ask(task_id, text=text)
        return {"handoff_question_id": (await ana.get(task_id))["status"]["message"]["messageId"]}

    logs = await ask("Remove the logs?")
    await ana.submit("Yes", taskId=task_id, metadata=logs)
    backups = await ask("And the backups?")
    with pytest.raises(errors.A2AError, match="no longer the open one"):
        await ana.submit("Go ahead", taskId=task_id, metadata=logs)
    assert state(await ana.submit("No", taskId=task_id, metadata=backups)) == "WORKING"
    assert [each.text for each in ben.get(task_id).messages if each.kind == "answer"] == ["Yes", "No"]


async def test_deleting_a_handoff_cancels_for_those_who_wait(served, ana, ben):
    sending = asyncio.create_task(ana.send("Never mind"))
    task_id = await arrival(ben)
    events = ana.subscribe(task_id)
    await anext(events)
    await ana.skill("delete", handoff_id=task_id)
    assert state(await sending) == "CANCELED"
    assert [state(event) async for event in events] == ["CANCELED"]
    with pytest.raises(errors.TaskNotFoundError):
        await ana.get(task_id)


async def test_failure_and_expiry_give_their_reasons(ana, ben, clock):
    failed, expired = [(await ana.submit(goal))["id"] for goal in ("Fail", "Expire")]
    ben.resume(failed)
    ben.fail(failed, text="No disk")
    clock.advance(days=8)
    for task_id, reason in ((failed, "No disk"), (expired, "expired")):
        task = await ana.get(task_id)
        assert (state(task), said(task), task["metadata"]["reason"]) == ("FAILED", reason, reason)


async def test_an_ended_task_refuses_messages_subscriptions_and_cancels(binding, ana, ben):
    task_id = (await ana.submit("Order lunch"))["id"]
    assert state(await ana.cancel(task_id, metadata={"reason": "Ate already"})) == "CANCELED"
    assert ben.get(task_id).reason == "Ate already"
    with pytest.raises(errors.TaskNotCancelableError) as refusal:
        await ana.cancel(task_id)
    assert refusal.value.data == {"code": "illegal_transition", "state": "cancelled"}
    with pytest.raises(errors.UnsupportedOperationError, match="referenceTaskIds"):
        await ana.send("One more thing", taskId=task_id)
    with pytest.raises(errors.UnsupportedOperationError):
        await anext(ana.subscribe(task_id))


async def test_a_message_cannot_move_a_task_to_another_context(ana):
    task = await ana.submit("Plan", contextId="launch")
    assert task["contextId"] == "launch"
    with pytest.raises(errors.InvalidParamsError, match="contextId"):
        await ana.submit("More", taskId=task["id"], contextId="other")


async def test_to_an_outsider_a_task_is_like_one_that_never_existed(served, connect, ana):
    eve = await connect(served, "eve", project="elsewhere")

    async def refusals(task_id):
        about = [await eve.rpc(method, {"id": task_id}) for method in ("GetTask", "CancelTask", "SubscribeToTask")]
        return [reply["error"] for reply in (*about, await eve.rpc_send("Hello", taskId=task_id))]

    real = await refusals((await ana.submit("Private plan"))["id"])
    assert real == await refusals("01900000-0000-7000-8000-000000000000")
    assert {error["code"] for error in real} == {-32001}
    assert (await eve.list()).total_size == 0


async def test_a_reader_can_follow_a_task_but_not_change_it(binding, served, connect, ana):
    task_id = (await ana.submit("Plan"))["id"]
    reader = await connect(served, "rae", role="reader")
    assert state(await reader.get(task_id)) == "SUBMITTED"
    for attempt in (reader.cancel(task_id), reader.submit("Mine"), reader.submit("Hi", taskId=task_id)):
        with pytest.raises(errors.UnsupportedOperationError) as refusal:
            await attempt
        assert refusal.value.data["code"] == "forbidden"


async def test_a_draft_is_not_a_task(served, ana):
    own = served.client("ana")
    draft = own.create(goal="Half a thought", save_intent="auto")
    with pytest.raises(errors.TaskNotFoundError):
        await ana.cancel(draft.handoff_id)
    assert own.get(draft.code).state == "draft"
    with pytest.raises(NotFound):
        served.client("ben").get(draft.code)


@pytest.mark.parametrize(
    ("binding", "database"),
    [("JSONRPC", "postgresql"), ("HTTP+JSON", "sqlite"), ("GRPC", "sqlite")],
    indirect=True,
)
async def test_tasks_are_listed_by_their_last_change_with_filters_and_pages(binding, database, ana, ben):
    first, second, third = [(await ana.submit(goal, contextId=goal[0]))["id"] for goal in ("a1", "a2", "b1")]
    ben.resume(first)
    ben.complete(first, result="Done")

    async def ids(**filters):
        return [task.id for task in (await ana.list(**filters)).tasks]

    page = await ana.list(pageSize=2)
    assert ([task.id for task in page.tasks], page.total_size, page.page_size) == ([first, third], 3, 2)
    assert not page.tasks[0].artifacts
    assert await ids(pageToken=page.next_page_token) == [second]
    assert await ids(contextId="a") == [first, second]
    assert await ids(status="TASK_STATE_SUBMITTED") == [third, second]
    assert await ids(status="TASK_STATE_AUTH_REQUIRED") == []
    assert await ids(statusTimestampAfter=page.tasks[1].status.timestamp.ToJsonString()) == [first, third]
    assert (await ana.list(includeArtifacts=True)).tasks[0].artifacts[0].parts[0].text == "Done"
    assert (await ana.rpc("ListTasks"))["result"]["nextPageToken"] == ""


async def test_a_burst_of_sends_beside_a_subscriber_that_never_reads_is_all_kept(ana):
    events = ana.stream("Ignored")
    await anext(events)
    tasks = await asyncio.gather(*(ana.submit(f"Job {number}") for number in range(200)))
    assert len({task["id"] for task in tasks}) == 200
    assert (await ana.list(pageSize=1)).total_size == 201
    await events.aclose()


async def test_a_stopping_gateway_tells_its_streams_to_ask_again(binding, served, ana):
    events = ana.stream("Long job")
    await anext(events)
    stopping = asyncio.create_task(asyncio.to_thread(served.close))
    with pytest.raises(errors.InternalError) as stop:
        await anext(events)
    assert stop.value.data == {"code": "unavailable"}
    await stopping
