"""One chain through three agents, three doors and a restart, as MLflow, `explain` and `handoff trace` show it."""

import asyncio
from types import SimpleNamespace

import httpx
import pytest
from a2a import types
from a2a.client import ClientConfig, create_client
from google.protobuf.json_format import ParseDict

from conformance.doors.mcp import McpDoor
from handoff import Client, errors
from tests.adapters.a2a.conftest import send_params
from tests.support.programs import run_isolated
from tests.support.remote_agents import RemoteAgent, eventually, says
from tests.support.servers import HANDOFF, Spawned

AGENTS = ["planner", "coder", "reviewer"]
PROGRESS = {
    "goal": "Review the fix for the login timeout",
    "changed_files": [{"path": "auth/session.py", "intent": "Renew the cookie before it expires"}],
    "validation": [
        {"check": "pytest tests/test_session.py", "result": "passed"},
        {"check": "pytest tests/test_sso.py", "result": "failed"},
    ],
    "blockers": [{"text": "The staging identity provider is down", "unblock": "Ask operations to restart it"}],
    "next_steps": ["Run the sign-in tests against staging"],
}


async def review(agent, task, message):
    await task.start_work(says(task, "Reading the diff"))
    await asyncio.sleep(1)
    await task.complete(says(task, "Approved"))


async def delegate(url, token, text):
    async with httpx.AsyncClient(headers={"Authorization": f"Bearer {token}"}) as http:
        client = await create_client(url, ClientConfig(httpx_client=http, streaming=False))
        params = send_params(text, configuration={"returnImmediately": True}, metadata={"target_agent": "coder"})
        [reply] = [reply async for reply in client.send_message(ParseDict(params, types.SendMessageRequest()))]
    return reply.task.id


async def pass_on(url, token, task_id):
    async with McpDoor(url, token) as coder:
        await coder.call("resume", handoff_id=task_id)
        await asyncio.sleep(1)  # So that the time it was held can be told from the time of a call.
        return await coder.call("create", supersedes_handoff_id=task_id, target_agent="reviewer", **PROGRESS)


@pytest.fixture(scope="module")
def chain(tmp_path_factory, mlflow):
    home = tmp_path_factory.mktemp("home")
    with RemoteAgent(review).start() as reviewer:
        variables = mlflow.exporting | {"OTEL_BSP_SCHEDULE_DELAY": "200"}
        with Spawned(home, environment=variables, allowed_outbound="loopback") as gateway:
            admin = gateway.client("adam", role="admin")
            admin.agent_add("reviewer", card_url=reviewer.url)
            ana, ben = gateway.token("ana", "planner"), gateway.token("ben", "coder")

            task_id = asyncio.run(delegate(gateway.url, ana, "Fix the login timeout"))
            gateway.stop()
            gateway.start()
            successor = asyncio.run(pass_on(gateway.url, ben, task_id))

            [received] = eventually(lambda: reviewer.messages)
            trace_id = received.metadata["traceparent"].split("-")[1]
            eventually(lambda: "invoke_agent reviewer" in [span.name for span in mlflow.spans(trace_id)])
            yield SimpleNamespace(
                mlflow=mlflow, gateway=gateway, token=ana, task_id=task_id, code=successor["code"], trace_id=trace_id
            )


def test_mlflow_returns_one_trace_with_the_three_agents_in_order(chain):
    spans = chain.mlflow.spans(chain.trace_id)
    by_id, named = {span.id: span for span in spans}, {span.name: span for span in spans}

    def ancestry(span):
        return [*(ancestry(by_id[span.parent]) if span.parent else []), span.name]

    assert list(dict.fromkeys(filter(None, (span.attributes.get("gen_ai.agent.id") for span in spans)))) == AGENTS
    assert {ancestry(span)[0] for span in spans} == {"SendMessage"}
    assert ancestry(named["invoke_agent reviewer"]) == [
        "SendMessage",
        "invoke_agent coder",
        "tools/call memory_handoff_create",
        "invoke_agent reviewer",
    ]
    assert named["SendMessage"].attributes["handoff.id"] == chain.task_id
    assert [span.name for span in spans].count("handoff.wait_for_agent") == 2
    assert not any(word in str(spans) for word in ("login", "staging", "session.py", "Approved", chain.token))


def test_the_five_questions_get_cited_answers(chain):
    with Client(chain.gateway.url, chain.token) as ana:
        answers = {answer.question: answer.items for answer in ana.explain(chain.code).answers}

    assert [item.by.agent for item in answers["who"]] == AGENTS[::-1]
    assert [(item.text, item.by.agent) for item in answers["blockers"]] == [(PROGRESS["blockers"][0]["text"], "coder")]
    assert [item.text for item in answers["files"]] == ["auth/session.py"]
    assert [item.text for item in answers["tests"] if item.status == "passed"] == ["pytest tests/test_session.py"]
    assert [item.status for item in answers["next"]] == ["completed"]  # So the coder's next steps no longer hold.
    sources = [answers[question][0].source for question in ("who", "blockers", "files", "tests", "next")]
    assert [source.field for source in sources] == [
        "holder",
        "blockers[0]",
        "changed_files[0]",
        "validation[1]",
        "state",
    ]
    assert {items[0].source.code for items in answers.values()} == {chain.code}


def test_a_non_member_gets_none(chain):
    eve = chain.gateway.client("eve", project="elsewhere")

    for ask in (eve.explain, eve.trace):
        with pytest.raises(errors.NotFound):
            ask(chain.code)
    assert [answer.items for answer in eve.explain(file="auth/session.py").answers] == [[]] * 5


def test_handoff_trace_shows_the_chain(chain, tmp_path):
    place = {"HANDOFF_URL": chain.gateway.url, "HANDOFF_TOKEN": chain.token}
    tree = run_isolated([*HANDOFF, "trace", chain.task_id], tmp_path, **place)

    assert sorted(AGENTS, key=tree.index) == AGENTS
    assert all(each in tree for each in (chain.task_id, chain.code, chain.trace_id, "a2a", "mcp", "ana", "ben"))
