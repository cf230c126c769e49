import asyncio
import json
from uuid import uuid4

import httpx
import pytest
from a2a.helpers import new_data_part, new_text_part
from google.protobuf.json_format import MessageToDict
from starlette.responses import JSONResponse, PlainTextResponse

from conformance.doors.mcp import McpDoor
from handoff.agent_card.signing import Signer
from tests.adapters.outbound.conftest import QUICK
from tests.support.remote_agents import RemoteAgent, eventually, says


@pytest.fixture
def ana(server):
    return server.client("ana" + uuid4().hex[:8], project=uuid4().hex, role="admin")


async def translate(agent, task, message):
    await task.start_work(says(task, "Reading"))
    await task.add_artifact([new_text_part("Bon")], "text")
    await agent.held_up()
    await task.add_artifact([new_text_part("jour")], "text", append=True, last_chunk=True)
    await task.complete()


async def ask_first(agent, task, message):
    if len(agent.messages) == 1:
        await task.requires_input(says(task, "Formal or casual?"))
    else:
        await task.add_artifact([new_data_part({"words": 3, "tone": message.parts[0].text})], name="count")
        await task.complete(says(task, "Bonjour, Madame"))


def send(client, agent, **fields):
    client.agent_add("translator", card_url=agent.url)
    return client.create(goal="Translate the greeting", target_agent="Translator", **fields).code


def said(client, code):
    return [message.text for message in client.get(code).messages]


def under_way(client, code):
    eventually(lambda: client.get(code).artifacts)


async def test_work_outlives_an_agent_that_is_down_and_a_gateway_that_is_killed(database, spawn, remote):
    agent = remote(translate)
    gateway = spawn(allowed_outbound="loopback", retry_delay=0.02, worker_lease=2)
    admin = gateway.client("adam", role="admin")
    admin.agent_add("translator", card_url=agent.url)
    token = gateway.token("ana", "claude-code")
    async with McpDoor(gateway.url, token) as ana:
        code = (await ana.call("create", goal="Translate the greeting", target_agent="translator"))["code"]
    assert "cannot be reached" in eventually(lambda: said(admin, code))[0]
    assert admin.get(code).state == "open"

    agent.start()
    under_way(admin, code)
    gateway.kill()
    agent.may_finish.set()
    gateway.start()

    async with McpDoor(gateway.url, token) as ana:
        done = await ana.call("get", handoff_id=code, wait=25)
    assert (done["state"], done["result"], len(agent.messages)) == ("completed", "Bonjour", 1)
    assert [event.action for event in admin.audit(code).items].count("complete") == 1
    assert said(admin, code).count("Reading") == 1


@pytest.mark.parametrize(
    "card",
    [
        {},
        {"version": "0.3"},
        {"binding": "HTTP+JSON"},
        {"binding": "HTTP+JSON", "version": "0.3"},
        {"streaming": False},
    ],
    ids=str,
)
def test_a_question_comes_back_and_its_answer_goes_forward(ana, remote, card):
    agent = remote(ask_first, **card).start()
    code = send(ana, agent, next_steps=["Keep it short"])
    assert ana.get(code, wait=20).question == "Formal or casual?"
    ana.answer(code, "Formal")
    done = ana.get(code, wait=20)

    assert (done.state, done.result) == ("completed", "Bonjour, Madame")
    assert json.dumps(done.artifacts[0].parts[0].data, sort_keys=True) == '{"tone": "Formal", "words": 3}'
    brief, packet = agent.messages[0].parts
    assert "Keep it short" in brief.text
    assert MessageToDict(packet.data) == {"goal": "Translate the greeting", "next_steps": ["Keep it short"]}


def test_the_agent_gets_the_senders_own_parts_and_only_its_own_credential(ana, remote):
    agent = remote(translate).start()
    agent.may_finish.set()
    ana.agent_add("translator", card_url=agent.url, credential="open-sesame", header="X-API-Key")
    message = {"parts": ["Hello", {"raw": "iVBORw0KGgo=", "filename": "a.png"}]}
    code = ana.create(summary="Hello", message=message, target_agent="translator").code

    assert ana.get(code, wait=20).result == "Bonjour"
    assert [(part.text, part.raw) for part in agent.messages[0].parts] == [("Hello", b""), ("", b"\x89PNG\r\n\x1a\n")]
    assert {(each.get("x-api-key"), each.get("authorization")) for each in agent.headers} == {("open-sesame", None)}
    assert eventually(lambda: ana.agent_list("translating").items)[0].description == "Turns documents into French."


def test_a_retry_reuses_the_message_id_and_uses_up_no_lease(ana, remote):
    agent, bodies = remote(translate).start(), []
    agent.may_finish.set()

    async def overloaded(scope, receive, send):
        bodies.append(json.loads((await receive())["body"]))
        await PlainTextResponse("Later", 503)(scope, receive, send)

    agent.intercept = lambda headers: overloaded if len(bodies) < 6 else None
    code = send(ana, agent)

    assert ana.get(code, wait=20).result == "Bonjour"
    assert {body["params"]["message"]["messageId"] for body in bodies} == {agent.messages[0].message_id}
    assert sum("HTTP 503" in text for text in said(ana, code)) == 1
    assert ana.agent_get("translator").last_error is None


@pytest.mark.parametrize("ending", ["cancel", "delete"])
def test_withdrawn_work_is_called_off(ana, remote, ending):
    agent = remote(translate).start()
    under_way(ana, code := send(ana, agent))
    getattr(ana, ending)(code)
    assert eventually(lambda: agent.cancelled) == [agent.messages[0].task_id]


def test_a_cancel_still_goes_forward_after_a_restart(serve, remote):
    agent, first = remote(translate).start(), serve(**QUICK)
    ana = first.client("ana", role="admin")
    under_way(ana, code := send(ana, agent))
    agent.intercept = lambda headers: PlainTextResponse("Later", 503)
    ana.cancel(code)
    eventually(lambda: ana.agent_get("translator").last_error)
    first.close()
    agent.intercept = lambda headers: None
    serve(**QUICK)
    assert eventually(lambda: agent.cancelled) == [agent.messages[0].task_id]


def test_two_replicas_deliver_each_handoff_once(database, serve, remote):
    agent = remote(translate).start()
    agent.may_finish.set()
    ana, _ = serve(**QUICK).client("ana", role="admin"), serve(**QUICK)
    codes = [send(ana, agent) for _ in range(6)]
    assert [ana.get(code, wait=20).result for code in codes] == ["Bonjour"] * 6
    assert len(agent.messages) == 6


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (PlainTextResponse("<html>"), "not valid A2A"),
        (JSONResponse({"jsonrpc": "2.0", "id": 1, "result": {"task": {}}}), "`task.id` is missing"),
        (JSONResponse({"jsonrpc": "2.0", "id": 1, "error": {"code": -32005, "message": "Only PDF"}}), "Only PDF"),
    ],
)
def test_nonsense_or_a_refusal_fails_the_handoff_with_the_reason(ana, remote, answer, reason):
    agent = remote(translate, streaming=False).start()
    agent.intercept = lambda headers: answer
    ended = ana.get(send(ana, agent), wait=20)
    assert ended.state == "failed"
    assert reason in ended.reason


def test_an_agent_that_forgets_the_task_fails_it(ana, remote):
    agent = remote(translate).start()
    under_way(ana, code := send(ana, agent))
    agent.stop()
    agent.start()
    assert "no longer knows the task" in ana.get(code, wait=20).reason


def test_an_agent_that_never_answers_fails_the_handoff(serve, remote):
    agent = remote(translate).start()
    agent.intercept = lambda headers: lambda *request: asyncio.sleep(60)
    ana = serve(**QUICK, outbound_timeout=0.3, reply_timeout=0.3).client("ana", role="admin")
    assert "did not answer in time" in ana.get(send(ana, agent), wait=20).reason


def test_a_task_that_stalls_is_failed_and_called_off(serve, remote):
    agent = remote(translate).start()
    ana = serve(**QUICK, worker_lease=1.5, lease=1).client("ana", role="admin")
    assert "stalled" in ana.get(send(ana, agent), wait=20).reason
    assert eventually(lambda: agent.cancelled)


def test_a_card_whose_signature_does_not_match_gets_no_work(server, ana, remote):
    agent = remote(translate)
    signature = httpx.get(f"{server.url}/.well-known/agent-card.json").json()["signatures"][0]
    agent.card.signatures.add(**signature)
    code = send(ana, agent.start())
    assert "signature does not match" in eventually(lambda: said(ana, code))[0]
    assert (ana.get(code).state, agent.messages) == ("open", [])


def test_a_card_is_also_found_at_the_path_from_before_0_3(ana, remote):
    agent = remote(translate, version="0.3", card_path="/.well-known/agent.json").start()
    agent.may_finish.set()
    assert ana.get(send(ana, agent), wait=20).result == "Bonjour"


def test_one_good_signature_is_enough_though_the_first_names_no_real_key_set(server, ana, remote):
    agent, signer = remote(translate), Signer(server.gateway.secret("card signing"))
    for base_url in (f"{server.url}/moved", server.url):
        signer.sign(agent.card, base_url)
    agent.start().may_finish.set()
    assert ana.get(send(ana, agent), wait=20).result == "Bonjour"


def test_removing_an_agent_reopens_its_work(ana, remote):
    under_way(ana, code := send(ana, remote(translate).start()))
    ana.agent_remove("translator")
    assert ana.get(code).state == "open"


def test_gateways_cannot_pass_work_round_in_a_loop(server):
    project = uuid4().hex
    ana = server.client("looper", project=project, role="admin")
    ana.agent_add(
        "echo", card_url=f"{server.url}/agents/{project}/echo", credential=server.token("peer", project=project)
    )
    ended = ana.get(ana.create(goal="Go round", target_agent="echo").code, wait=20)
    assert "loop of gateways" in ended.reason
    assert [item.state for item in ana.list().items] == ["failed", "failed"]


def test_an_agent_may_think_for_longer_than_a_card_may_take(serve, remote):
    class Slow(RemoteAgent):
        async def execute(self, context, event_queue):
            await asyncio.sleep(1.5)
            await super().execute(context, event_queue)

    with Slow(translate) as agent:
        agent.start().may_finish.set()
        ana = serve(outbound_timeout=1, **QUICK).client("ana", role="admin")
        assert (ana.get(send(ana, agent), wait=20).result, len(agent.messages)) == ("Bonjour", 1)


def test_the_result_arrives_though_the_reply_to_an_answer_is_lost(ana, remote):
    agent = remote(ask_first, streaming=False).start()
    code = send(ana, agent)
    ana.get(code, wait=20)

    async def losing(scope, receive, respond):
        async def nowhere(message):
            pass

        await agent._app(scope, receive, nowhere)
        if len(agent.messages) == 2:
            agent.intercept = lambda headers: None
        await asyncio.sleep(0.2)
        await PlainTextResponse("", 502)(scope, receive, respond)

    agent.intercept = lambda headers: losing
    ana.answer(code, "Formal")
    assert ana.get(code, wait=20).result == "Bonjour, Madame"


def answering_with(agent, tasks):
    """Shows the first task of the list, which the test may change."""

    async def app(scope, receive, respond):
        call = json.loads((await receive())["body"])
        task = {"id": "t", "contextId": "c", **tasks[0]}
        result = task if call["method"] == "GetTask" else {"task": task}
        await JSONResponse({"jsonrpc": "2.0", "id": call["id"], "result": result})(scope, receive, respond)

    agent.intercept = lambda headers: app


def test_a_task_that_waits_may_end_by_itself_with_its_words_in_its_history(ana, remote):
    agent, tasks = remote(None, streaming=False).start(), [{"status": {"state": "TASK_STATE_AUTH_REQUIRED"}}]
    answering_with(agent, tasks)
    ana.agent_add("translator", card_url=agent.url, credential="open-sesame")
    code = ana.create(goal="Translate", target_agent="translator").code
    assert ana.get(code, wait=20).state == "waiting"
    words = {"messageId": "m", "role": "ROLE_AGENT", "parts": [{"text": "Done with open-sesame"}]}
    tasks[0] = {"status": {"state": "TASK_STATE_COMPLETED"}, "history": [words]}
    assert eventually(lambda: ana.get(code).result) == "Done with [credential]"


def test_an_agent_that_still_asks_after_the_answer_is_asking_again(serve, remote):
    agent = remote(None, streaming=False).start()
    answering_with(agent, [{"status": {"state": "TASK_STATE_INPUT_REQUIRED"}}])
    ana = serve(outbound_timeout=1, **QUICK).client("ana", role="admin")
    code = send(ana, agent)
    assert ana.get(code, wait=20).state == "waiting"
    assert ana.answer(code, "Formal").state == "accepted"
    assert ana.get(code, wait=20).state == "waiting"
