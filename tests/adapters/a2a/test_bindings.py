"""What every binding does alike, seen through the official client."""

import asyncio
import socket

import psycopg
import pytest
from a2a import types
from a2a.utils import errors

from handoff.adapters.a2a import rendering
from handoff.agent_card.extension import URI
from tests.adapters.a2a.helpers import arrival, said, state, until, watched


@pytest.fixture
def webhook():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/hook"


async def test_bad_input_gets_the_specifications_error(binding, served, connect, ana):
    for attempt, kind, code in [
        (ana.get("nothing"), errors.TaskNotFoundError, "not_found"),
        (anext(ana.subscribe("nothing")), errors.TaskNotFoundError, "not_found"),
        (ana.send({}), errors.InvalidParamsError, "invalid_input"),
        (anext(ana.stream()), errors.InvalidParamsError, "invalid_input"),
        (ana.list(pageSize=101), errors.InvalidParamsError, "invalid_input"),
    ]:
        with pytest.raises(kind) as refusal:
            await attempt
        assert refusal.value.data["code"] == code
    with pytest.raises(errors.VersionNotSupportedError):
        await (await connect(served, "ana", headers={"A2A-Version": "1.7"})).list()


async def test_an_agents_endpoint_addresses_it_and_lists_its_inbox(binding, served, connect, ana):
    served.token("ana", project="other")
    coder = await connect(served, "ana", at="/agents/team/Code%20Bot")
    packet = {"goal": "Fix it", "to_agent": "someone", "project": "other"}
    sent = [await coder.submit({"data": packet}), await coder.submit("/search is a command of that agent's own")]
    await ana.submit("For anyone", metadata={"project_id": "team"})
    await ana.submit("For a namesake", metadata={"project_id": "other", "target_agent": "Code Bot"})

    stored = [served.client("ben").get(task["id"]) for task in sent]
    assert {(handoff.project_id, handoff.target_agent) for handoff in stored} == {("team", "Code Bot")}
    assert {task.id for task in (await coder.list()).tasks} == {task["id"] for task in sent}
    collected = await coder.send(f"/get {stored[0].code}")
    assert collected["parts"][1]["data"]["goal"] == "Fix it"
    assert (await coder.sdk.get_extended_agent_card(types.GetExtendedAgentCardRequest())).name == "Code Bot"


@pytest.mark.parametrize("slash", ["", "/"])
async def test_a_handoff_url_itself_serves_the_card_and_takes_members_calls(served, connect, ana, ben, slash):
    url = f"{served.url}/agents/team/coder{slash}"
    message = {"messageId": "m", "role": "ROLE_USER", "parts": [{"text": "Fix it"}]}
    params = {"message": message, "configuration": {"returnImmediately": True}}
    call = {"jsonrpc": "2.0", "id": 1, "method": "SendMessage", "params": params}
    eve, nobody = await connect(served, "eve", project="elsewhere"), await connect(served)

    sent, refused, unknown = [await each.http.post(url, json=call) for each in (ana, eve, nobody)]

    assert ben.get(sent.json()["result"]["task"]["id"]).target_agent == "coder"
    assert refused.json()["error"]["data"][0]["metadata"]["code"] == "project_not_found"
    assert unknown.status_code == 401
    card = await nobody.http.get("/agents/team/coder/.well-known/agent-card.json")
    assert (await nobody.http.get(url)).json() == card.json()


async def test_to_an_outsider_an_agent_is_like_one_that_never_existed(served, connect, ben):
    async def seen(project):
        eve = await connect(served, "eve", project="elsewhere", at=f"/agents/{project}/coder")
        card = (await eve.http.get("/.well-known/agent-card.json")).json()
        replies = [await eve.rpc_send("Hello"), await eve.rpc("ListTasks")]
        assert [reply["error"]["code"] for reply in replies] == [-32602, -32602]
        return str([card | {"signatures": None}, replies]).replace(f"/{project}/", "/")

    assert await seen("team") == await seen("void")


async def test_a_tenant_addresses_an_agent_over_http_too(ana, ben):
    message = {"messageId": "m", "role": "ROLE_USER", "parts": [{"text": "Fix it"}]}
    params = {"message": message, "configuration": {"returnImmediately": True}}
    await ana.rpc("SendMessage", params | {"tenant": "team/one"})
    await ana.post(params, "/a2a/team/two/message:send")
    assert {item.target_agent for item in ben.list().items} == {"one", "two"}


@pytest.mark.parametrize(
    ("binding", "version"), [("JSONRPC", "1.0"), ("HTTP+JSON", "1.0"), ("GRPC", "1.0"), ("JSONRPC", "0.3")]
)
async def test_push_configs_are_kept_for_their_owner_alone(binding, version, serve, connect, webhook):
    server = serve(allowed_outbound=("127.0.0.1",))
    ana = await connect(server, "ana", version=version)
    eve = await connect(server, "eve", project="elsewhere", version=version)
    inline = {"returnImmediately": True, "taskPushNotificationConfig": {"id": "first", "url": webhook}}
    task_id = (await ana.send("Tell me", configuration=inline))["id"]
    second = types.TaskPushNotificationConfig(
        task_id=task_id, id="second", url=webhook, authentication={"scheme": "Bearer", "credentials": "hush"}
    )
    about = {"task_id": task_id, "id": "second"}
    calls = {
        "create_task_push_notification_config": second,
        "get_task_push_notification_config": types.GetTaskPushNotificationConfigRequest(**about),
        "list_task_push_notification_configs": types.ListTaskPushNotificationConfigsRequest(task_id=task_id),
        "delete_task_push_notification_config": types.DeleteTaskPushNotificationConfigRequest(**about),
    }
    for name, request in calls.items():
        with pytest.raises(errors.TaskNotFoundError):
            await getattr(eve.sdk, name)(request)
    made, got, listed, _ = [await getattr(ana.sdk, name)(request) for name, request in calls.items()]
    assert (got, got.url, got.authentication.scheme) == (made, webhook, "Bearer")
    assert [config.id for config in listed.configs] == ["first", "second"]
    with pytest.raises(errors.TaskNotFoundError):
        await ana.sdk.get_task_push_notification_config(calls["get_task_push_notification_config"])

    with pytest.raises(errors.InvalidParamsError, match="url"):
        await ana.send("Never made", configuration={"taskPushNotificationConfig": {"url": "not a URL"}})
    assert len(server.client("ben").list().items) == 1


async def test_the_extension_adds_the_packet_the_true_state_and_the_lease(binding, served, connect, ana, ben, clock):
    asking = await connect(served, "ana", headers={"A2A-Extensions": f"urn:other, {URI}"})
    events = asking.stream({"data": {"goal": "Fix it", "next_steps": ["Read the log"]}})
    task = (await anext(events))["task"]
    assert task["metadata"][URI]["packet"]["next_steps"] == ["Read the log"]
    assert URI not in (await ana.get(task["id"]))["metadata"]

    ben.resume(task["id"])
    held = (await anext(events))["statusUpdate"]["metadata"][URI]
    assert (held["state"], held["lease"]["holder"]) == ("accepted", {"subject": "ben", "agent": "coder"})
    ben.ask(task["id"], text="Which log?")
    assert [event["statusUpdate"]["metadata"][URI]["state"] async for event in events] == ["waiting"]
    clock.advance(days=8)
    [listed] = (await asking.list()).tasks
    assert (listed.status.state, listed.metadata[URI]["state"]) == (types.TaskState.TASK_STATE_FAILED, "expired")
    if binding == "GRPC":
        return
    for path in ("/a2a/tasks", "/a2a/tasks/nothing"):
        assert (await asking.http.get(path)).headers["A2A-Extensions"] == URI
        assert "A2A-Extensions" not in (await ana.http.get(path)).headers


async def test_a_stream_ends_with_its_token_and_tells_nothing_more(binding, served, connect, ana, ben, clock):
    task_id = (await ana.submit("Plan"))["id"]
    events = (await connect(served, "tem", expires_at="1h")).subscribe(task_id)
    await anext(events)
    clock.advance(hours=2)
    ben.resume(task_id)
    with pytest.raises(errors.InvalidRequestError) as end:
        await anext(events)
    assert end.value.data == {"code": "unauthenticated"}


async def test_an_idle_stream_ends_when_its_token_expires(served, connect, ana, clock, monkeypatch):
    monkeypatch.setattr("handoff.adapters.a2a.following.LONGEST_WAIT", 0.05)
    events = (await connect(served, "tem", expires_at="1h")).subscribe((await ana.submit("Plan"))["id"])
    await anext(events)
    clock.advance(hours=2)
    with pytest.raises(errors.InvalidRequestError, match="expired"):
        await anext(events)


async def test_subscribers_who_join_while_a_task_changes_each_get_every_chunk_once(binding, ana, ben):
    task_id = (await ana.submit("Count"))["id"]
    ben.resume(task_id)

    async def follow(events):
        parts = []
        async for event in events:
            update = event.get("artifactUpdate")
            for artifact in [update["artifact"]] if update else event.get("task", {}).get("artifacts", ()):
                parts += [part["text"] for part in artifact["parts"]] if artifact["artifactId"] == "count" else []
            joined.add(events)
        return parts

    joined, followers = set(), []
    for number in range(8):
        followers.append(asyncio.create_task(follow(ana.subscribe(task_id))))
        chunk = {"artifact_id": "count", "parts": [str(number)], "append": number > 0, "last_chunk": False}
        await asyncio.to_thread(ben.attach, task_id, artifacts=[chunk])
    await until(lambda: len(joined) == 8)
    ben.complete(task_id, result="Counted")
    assert await asyncio.gather(*followers) == [list("01234567")] * 8


async def test_a_slow_reader_is_served_at_its_own_pace_and_misses_nothing(ana, ben, monkeypatch):
    task_id = (await ana.submit("Write a lot"))["id"]
    ben.resume(task_id)
    events = ana.subscribe(task_id)
    await anext(events)
    rendered, render = [], rendering.events
    monkeypatch.setattr(rendering, "events", lambda *given, **named: rendered.append(None) or render(*given, **named))
    megabyte = "🌊" * 85_000  # Once it is escaped for the stream.
    for number in range(24):
        ben.attach(task_id, artifacts=[{"artifact_id": "log", "name": str(number), "parts": [megabyte]}])
    assert len(rendered) < 20
    assert [(await anext(events))["artifactUpdate"]["artifact"]["name"] for _ in range(24)] == [*map(str, range(24))]
    await events.aclose()


async def test_a_plain_reply_goes_to_a_sender_who_still_waits_and_is_a_result_to_others(binding, ana, ben):
    sending = asyncio.create_task(ana.send("What time is it?", contextId="chat"))
    task_id = await arrival(ben)
    ben.resume(task_id)
    ben.complete(task_id, result="Noon", reply=True)
    reply = await sending
    assert (reply["role"], reply["parts"], reply["contextId"]) == ("ROLE_AGENT", [{"text": "Noon"}], "chat")
    assert "taskId" not in reply
    task = await ana.get(task_id)
    assert (state(task), task["artifacts"][0]["parts"]) == ("COMPLETED", [{"text": "Noon"}])


async def test_a_send_outlasts_the_unclaimed_wait_while_its_agent_has_a_worker(serve, connect, clock):
    server = serve(unclaimed_wait=0)
    ana, worker = await connect(server, "ana", at="/agents/team/coder"), await connect(server, "ben", agent="coder")
    await worker.skill("claim", wait=0.01)
    sending = asyncio.create_task(ana.send("Fix it"))
    await arrival(server.client("cy"))
    assert not (await asyncio.wait([sending], timeout=0.2))[0]
    clock.advance(minutes=10)
    assert "Queued" in said(await sending)


@pytest.mark.parametrize("streamed", [False, True])
async def test_a_waiting_skill_stops_when_its_client_hangs_up(binding, streamed, served, ana):
    task_id = (await ana.submit("Plan"))["id"]
    call = {"data": {"operation": "get", "handoff_id": task_id, "wait": 600}}
    waiting = asyncio.ensure_future(anext(ana.stream(call)) if streamed else ana.send(call))
    await until(lambda: watched(served))
    waiting.cancel()
    await until(lambda: not watched(served))


async def test_a_streamed_skill_is_pinged_while_it_waits(ana, ben, monkeypatch):
    monkeypatch.setattr("handoff.adapters.a2a.routes._PING_SECONDS", 0.05)
    task_id = (await ana.submit("Plan"))["id"]
    parts = [{"data": {"operation": "get", "handoff_id": task_id, "wait": 600}}]
    body = {"message": {"messageId": "m", "role": "ROLE_USER", "parts": parts}}
    async with ana.http.stream("POST", "/a2a/message:stream", json=body) as response:
        lines = response.aiter_lines()
        assert (await anext(lines)).startswith(": ping")
        ben.decline(task_id)
        [answer] = [line async for line in lines if line.startswith("data:")]
    assert '"state":"declined"' in answer


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
async def test_a_store_that_cannot_be_written_gives_an_error_not_a_hang(database, ana):
    with psycopg.connect(database, autocommit=True) as admin:
        admin.execute(f'ALTER DATABASE "{admin.info.dbname}" SET default_transaction_read_only = on')
        others = "datname = current_database() AND pid <> pg_backend_pid()"
        admin.execute(f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE {others}")
    for _ in range(8):  # Until every connection has been opened again.
        response = await ana.http.post(
            "/a2a/message:send", json={"message": {"messageId": "m", "role": "ROLE_USER", "parts": [{"text": "Hi"}]}}
        )
        assert (response.status_code, response.headers["Retry-After"]) == (503, "1")
